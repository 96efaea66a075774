import asyncio
from collections.abc import Callable
from functools import partial

from prisec._core.transport import Outcome, Published
from prisec._errors import PrisecError
from prisec._mqtt.gateway_link import GatewayLink
from prisec._mqtt.hang_ups import HangUps
from prisec._mqtt.subscriber import SubscriberConnection
from prisec._mqtt.will import WillConnection
from prisec._network import Host, NetworkTransport
from prisec._settings import Settings


class MqttTransport(NetworkTransport):
    """Uses up to three connections: one for the link and publications, one for subscriptions, and one for the will."""

    def __init__(self, settings: Settings, host: Host) -> None:
        self.persistent = settings.session is not None
        self._host = host
        self._link = GatewayLink(settings, host)
        self._subscriber = SubscriberConnection(self._link)
        self._hang_ups = HangUps()
        self._will = WillConnection(self._link, settings.will).connections if settings.will else None

    async def connect(self) -> None:
        for connections in filter(None, [self._link.connections, self._will]):
            await connections.open()
            self._host.spawn(connections.keep())

    async def close(self, *, send_will: bool) -> None:
        will = self._will.current if self._will else None
        await asyncio.gather(
            self._subscriber.close(),
            *(each.close() for each in (self._link.connections.current, None if send_will else will) if each),
        )
        # Last, so that no message of this client's can follow its will.
        if will:
            will.abort()

    def is_connected(self) -> bool:
        return not (self._link.connections.is_down() or self._subscriber.connections.is_down())

    def backlog_progress(self) -> int:
        return self._subscriber.backlog.progress_while_full

    def last_refusal(self) -> PrisecError | None:
        return self._link.connections.last_refusal or self._subscriber.connections.last_refusal

    def send_window(self) -> int:
        return self._hang_ups.window if self._link.connections.current else 0

    def request(self, frame: bytes, listen_filter: str | None) -> None:
        self._link.request(frame)

    def subscribe(self, topic_filter: str, active: Callable[[], None]) -> None:
        if refusal := self._link.refusal_to_carry(topic_filter):
            self._host.post(self._host.session.subscriptions.on_broker_refusal, topic_filter, refusal)
        else:
            self._subscriber.subscribe(topic_filter, active)

    def unsubscribe(self, topic_filter: str) -> None:
        self._subscriber.subscriptions.remove(topic_filter)

    def publish(self, topic: str, envelope: bytes, retain: bool, done: Published) -> None:
        if refusal := self._link.refusal_to_carry(topic):
            self._host.post(done, refusal)
        elif connection := self._link.connections.current:
            connection.publish(self._link.prefix + topic, envelope, retain, partial(self._on_outcome, envelope, done))
        else:
            self._host.post(done, Outcome.NOT_SENT)

    def _on_outcome(self, envelope: bytes, done: Published, outcome: Outcome | PrisecError) -> None:
        self._host.post(done, self._hang_ups.judge(envelope, outcome))
