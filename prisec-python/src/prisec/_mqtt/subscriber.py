from collections.abc import Callable

from paho.mqtt.client import MQTTMessage

from prisec._backlog import Backlog
from prisec._errors import PrisecError, Reason
from prisec._logging import log
from prisec._mqtt import refusals
from prisec._mqtt.broker_subscriptions import BrokerSubscriptions
from prisec._mqtt.connection import Connection
from prisec._mqtt.drops import DropDetector
from prisec._mqtt.gateway_link import GatewayLink
from prisec._mqtt.login import BrokerSession
from prisec._mqtt.receipts import EMBEDDED_WINDOW, Receipts
from prisec._mqtt.reconnecting import Reconnecting

_OVERFLOW_NOTICE = b"MISSED "


class SubscriberConnection:
    """Incoming messages have a connection of their own, so that a key never waits behind the messages that need it."""

    def __init__(self, link: GatewayLink) -> None:
        settings = link.settings
        self.subscriptions = BrokerSubscriptions(link)
        self.connections = Reconnecting(link.host, self._open, lambda: self.subscriptions.report_all(Reason.TAKEN_OVER))
        self._link = link
        self._host = link.host
        self._named = BrokerSession.named(settings.credentials.device, settings.session) if settings.session else None
        self._of_this_run = BrokerSession.of_this_run()
        self.backlog = Backlog(self._on_room)
        self._drops = DropDetector(link.host, self.subscriptions, persistent=bool(self._named), mqtt5=settings.mqtt5)
        self._started = self._connected_before = False

    def subscribe(self, topic_filter: str, active: Callable[[], None]) -> None:
        self.subscriptions.add(topic_filter, active)
        if not self._started:
            self._started = True
            self._host.spawn(self.connections.keep())
            self.connections.replace()

    async def close(self) -> None:
        self._drops.close()
        self.subscriptions.end_probe()
        if connection := self.connections.current:
            if not self._named:
                # MQTT 3.1.1 cannot end a session with its DISCONNECT, but one without subscriptions collects nothing.
                self.subscriptions.remove_all()
            await connection.close(end_session=not self._named)

    async def _open(self) -> Connection:
        try:
            connection = await Connection.open(self._link.settings, self._session())
            if self._named:
                await self._check_session(connection, self._named.client_id)
        except PrisecError as failure:
            # The link reports a refused login, unless it has got in itself.
            of_both = failure.reason is Reason.LOGIN_REFUSED and not self._link.connections.current
            if refusals.is_permanent(failure) and not of_both:
                self.subscriptions.refuse_all(failure)
            raise
        self._connected_before = True
        receipts = Receipts(connection, self.backlog, EMBEDDED_WINDOW if self._link.is_embedded else 0)
        self._drops.on_connected(connection, receipts)
        self.subscriptions.on_connected(connection)
        connection.receive = lambda message: self._receive(receipts, message)
        connection.set_reading(not self.backlog.is_full)
        return connection

    def _session(self) -> BrokerSession:
        """An outside broker on MQTT 3.1.1 would keep the session of a crashed run for ever, so it is asked for none."""
        expires = self._link.is_embedded or self._link.settings.mqtt5
        return self._named or (self._of_this_run if expires else BrokerSession.clean())

    async def _check_session(self, connection: Connection, name: str) -> None:
        seconds = connection.capabilities.session_expiry
        if seconds == 0:
            await connection.close()
            raise PrisecError(Reason.BROKER_REFUSED, "the broker keeps no session; raise its limit on session expiry")
        if seconds and not self._connected_before:
            log.info("the broker keeps the session %s for %d seconds after its client has gone", name, seconds)
        if not connection.resumed and not self._connected_before:
            log.info("the broker has no session %s, so it starts now and has no earlier messages", name)

    def _receive(self, receipts: Receipts, message: MQTTMessage) -> None:
        at_broker, payload = message.topic, bytes(message.payload)
        topic = at_broker.removeprefix(self._link.prefix)
        receipt = receipts.add(message)
        # The embedded broker skips the ids of what a device may not read, and says so when it drops messages.
        if message.qos and not self._link.is_embedded:
            self._drops.on_message(message, topic)
        if at_broker == self._link.reply_topic:
            self.subscriptions.end_probe()
            if payload.startswith(_OVERFLOW_NOTICE):
                self.subscriptions.on_overflow_notice(payload[len(_OVERFLOW_NOTICE) :].decode(errors="replace"))
        if at_broker.startswith(self._link.prefix):
            self._host.post(self._host.session.reader.add, topic, payload, receipt)
        else:
            receipt.acknowledge()
        if self.backlog.is_full:
            receipts.connection.set_reading(False)

    def _on_room(self) -> None:
        if connection := self.connections.current:
            connection.set_reading(True)
