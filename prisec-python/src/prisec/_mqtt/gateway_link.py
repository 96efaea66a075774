import asyncio

from paho.mqtt.client import MQTTMessage

from prisec._core.transport import Outcome
from prisec._errors import PrisecError, Reason
from prisec._mqtt import refusals
from prisec._mqtt.connection import Connection
from prisec._mqtt.login import BrokerSession
from prisec._mqtt.reconnecting import Reconnecting
from prisec._network import Host
from prisec._settings import Settings


class GatewayLink:
    """The connection for requests, replies and publications. It learns what kind of broker this is."""

    def __init__(self, settings: Settings, host: Host) -> None:
        self.settings = settings
        self.host = host
        self.prefix = settings.topic_prefix and settings.topic_prefix.removesuffix("/") + "/"
        self.reply_topic = f"{self.prefix}prisec/{settings.credentials.device}/down"
        self.is_embedded = False
        """Whether the broker is the gateway's own."""
        self.connections = Reconnecting(host, self._open)
        self._request_topic = f"{self.prefix}prisec/{settings.credentials.device}/up"
        self._rewrites_dots = False
        self._connected_before = False

    def refusal_to_carry(self, topic: str) -> PrisecError | None:
        """The tag covers the topic, so a message whose topic was rewritten would not open."""
        rewritten = self._rewrites_dots and any(char in self.prefix + topic for char in ".*")
        return refusals.of_dots() if rewritten else None

    def request(self, frame: bytes) -> None:
        if connection := self.connections.current:
            connection.publish(self._request_topic, frame, False, self._on_request_sent)

    async def _open(self) -> Connection:
        try:
            connection = await Connection.open(self.settings, BrokerSession.of_link())
        except PrisecError as failure:
            if failure.reason is Reason.LOGIN_REFUSED:
                self.host.post(self.host.session.subscriptions.on_login_refused)
            raise
        self.is_embedded = connection.resumed
        connection.receive = lambda message: self._receive(connection, message)
        connection.set_reading(True)
        try:
            await self._subscribe_to_replies(connection)
        except BaseException:
            connection.abort()
            raise
        if self._connected_before:
            self.host.post(self.host.session.on_reconnect)
        self._connected_before = True
        return connection

    async def _subscribe_to_replies(self, connection: Connection) -> None:
        answer: asyncio.Future[Outcome | PrisecError] = asyncio.get_running_loop().create_future()
        connection.subscribe(self.reply_topic, answer.set_result)
        await asyncio.wait([answer], timeout=self.settings.timeout)
        outcome = answer.result() if answer.done() else Outcome.LOST
        if isinstance(outcome, PrisecError):
            raise PrisecError(Reason.LOGIN_REFUSED, f"cannot subscribe to {self.reply_topic}: {outcome}")
        if outcome is not Outcome.DELIVERED:
            raise PrisecError(Reason.UNREACHABLE, f"{self.settings.address} took the login, and then did not answer")

    def _receive(self, connection: Connection, message: MQTTMessage) -> None:
        connection.acknowledge(message)
        if message.payload == b"NO DOTS":
            self._rewrites_dots = True
        else:
            self.host.post(self.host.session.on_link_frame, bytes(message.payload))

    def _on_request_sent(self, outcome: Outcome | PrisecError) -> None:
        if isinstance(outcome, PrisecError) and refusals.is_permanent(outcome):
            reason = Reason.LOGIN_REFUSED if outcome.reason is Reason.DENIED else outcome.reason
            failure = PrisecError(reason, f"no request can be sent on {self._request_topic}, since {outcome}")
            self.host.post(self.host.session.on_requests_refused, failure)
