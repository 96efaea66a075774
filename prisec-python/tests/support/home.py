import json
import queue
from contextlib import ExitStack
from itertools import count

import prisec

_numbers = count(1)


class Inbox(queue.Queue):
    """A handler or a listener that keeps what it is given."""

    __call__ = queue.Queue.put

    def next(self):
        return self.get(timeout=30)

    def payloads(self, number):
        return [self.next().payload for _ in range(number)]


class Home(ExitStack):
    """An environment of one test's own, with a channel of each kind. It closes the clients that it has made."""

    def __init__(self, gateway):
        super().__init__()
        self.gateway = gateway
        self.name = f"h{next(_numbers)}"
        self._credentials = {}
        gateway.call("PUT", f"environments/{self.name}", {"type": "PRIVATE"})
        self.state = self.channel("state", kind="state")
        self.events = self.channel("events", kind="events")

    def channel(self, name, topic="#", **fields):
        """Returns the start of its topics."""
        rules = {"environment": self.name, "topic": f"{self.name}/{name}/{topic}", "write": "GUEST", "read": "GUEST"}
        self.gateway.call("PUT", f"channels/{self.name}-{name}", rules | fields)
        return f"{self.name}/{name}"

    def id(self, device):
        return f"{self.name}-{device}"

    def add(self, device, level="BASIC", **fields):
        self.gateway.call("PUT", f"devices/{self.id(device)}", {"profile": "raspberry-pi-4"} | fields)
        self.set_level(device, level)
        return f"devices/{self.id(device)}"

    def set_level(self, device, level):
        self.gateway.call("PUT", f"environments/{self.name}/devices/{self.id(device)}", {"level": level})

    def credentials(self, device, **fields):
        if device not in self._credentials:
            issued = self.gateway.call("POST", self.add(device, **fields) + "/credentials")
            self._credentials[device] = prisec.Credentials(json.dumps(issued))
        return self._credentials[device]

    def connect(self, device, url=None, **options):
        """The client has its rejections in an attribute."""
        rejections = Inbox()
        options = {"on_rejection": rejections, "timeout": 20} | options
        client = self.enter_context(prisec.connect(url or self.gateway.mqtt, self.credentials(device), **options))
        client.rejections = rejections
        return client


def subscribe(client, topic_filter):
    inbox = Inbox()
    assert client.subscribe(topic_filter, inbox).refusal is None
    return inbox
