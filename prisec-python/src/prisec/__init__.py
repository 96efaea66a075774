"""End-to-end encrypted MQTT and CoAP payloads, with keys from a PRISEC gateway.

Start with `connect`, or with `prisec.aio.connect` for asyncio. `enrol` fetches a device's credentials.
"""

from prisec import aio
from prisec._blocking import Client, connect
from prisec._client_base import Subscription
from prisec._credentials import Credentials
from prisec._enrolment import enrol
from prisec._errors import InvalidInputError, PrisecError, Reason
from prisec._events import Message, Rejection
from prisec._settings import Options, Will

__all__ = [
    "Client",
    "Credentials",
    "InvalidInputError",
    "Message",
    "Options",
    "PrisecError",
    "Reason",
    "Rejection",
    "Subscription",
    "Will",
    "aio",
    "connect",
    "enrol",
]
