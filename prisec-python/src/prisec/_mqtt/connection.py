import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Self

from paho.mqtt.client import Client, ConnectFlags, DisconnectFlags, MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from prisec._connect_errors import explain
from prisec._core.transport import Outcome, Published
from prisec._errors import PrisecError, Reason
from prisec._mqtt import refusals
from prisec._mqtt.buffered_paho import BufferedPaho
from prisec._mqtt.login import BrokerSession, dial, expiry_property
from prisec._mqtt.paho_socket import PahoSocket
from prisec._network import in_thread
from prisec._settings import Settings

_MOST_IN_FLIGHT = 2048
_CLOSE_SECONDS = 2
_UNUSED_FILTER = "prisec/none"


class Connection:
    """One connection to a broker, from its CONNECT to its end. Every callback is called exactly once."""

    def __init__(self, paho: BufferedPaho, settings: Settings) -> None:
        self._loop = asyncio.get_running_loop()
        self.resumed = False
        self.capabilities = refusals.Capabilities()
        self.ended: asyncio.Future[PrisecError | None] = self._loop.create_future()
        """Has the broker's reason, if it gave one."""
        self.receive: Callable[[MQTTMessage], None] = self.acknowledge
        self._paho = paho
        self._settings = settings
        self._answered: asyncio.Future[PrisecError | None] = self._loop.create_future()
        self._in_flight: dict[int, Published] = {}
        self._unsent: deque[tuple[str, bytes, bool, Published]] = deque()
        self._closing = False
        self._timer = self._loop.call_later(self._timer_seconds(), self._keep_alive)
        paho.on_connect, paho.on_disconnect, paho.on_message = self._on_connect, self._on_disconnect, self._on_message
        paho.on_publish = paho.on_subscribe = paho.on_unsubscribe = self._on_answer
        self._socket = PahoSocket(paho, self.abort)

    @classmethod
    async def open(cls, settings: Settings, session: BrokerSession, will: tuple[str, bytes] | None = None) -> Self:
        """Nothing after the CONNACK is read until `set_reading` is called."""
        try:
            async with asyncio.timeout(settings.timeout):
                connection = cls(await in_thread(partial(dial, settings, session, will)), settings)
                try:
                    connection.set_reading(True)
                    if refusal := await connection._answered:
                        raise refusal
                except BaseException:
                    connection.abort()
                    raise
        except OSError as failure:
            raise PrisecError(Reason.UNREACHABLE, f"cannot connect to {settings.address}: {explain(failure)}") from None
        except PrisecError as failure:
            raise PrisecError(failure.reason, f"cannot connect to {settings.address}: {failure}") from None
        return connection

    def is_open(self) -> bool:
        return not self.ended.done()

    def set_reading(self, reading: bool) -> None:
        self._socket.set_reading(reading)

    def publish(self, topic: str, payload: bytes, retain: bool, done: Published) -> None:
        if not self.is_open():
            done(Outcome.NOT_SENT)
        elif refusal := self.capabilities.refusal_to_publish(topic, payload, retain):
            done(refusal)
        else:
            self._unsent.append((topic, payload, retain, done))
            self._send_unsent()

    def subscribe(self, topic_filter: str, done: Published) -> None:
        if refusal := self.capabilities.refusal_to_subscribe(topic_filter):
            done(refusal)
        else:
            self._await_answer(self._paho.subscribe(topic_filter, qos=1)[1], done)

    def unsubscribe(self, topic_filter: str, done: Published = lambda _: None) -> None:
        self._await_answer(self._paho.unsubscribe(topic_filter)[1], done)

    def ping(self, done: Published = lambda _: None) -> None:
        """Paho keeps PINGREQ to itself, so this is the request that has an answer and no effect."""
        self.unsubscribe(_UNUSED_FILTER, done)

    def acknowledge(self, message: MQTTMessage) -> None:
        if self.is_open():
            self._paho.ack(message.mid, message.qos)

    async def close(self, *, end_session: bool = False) -> None:
        """Sends what is queued and then a DISCONNECT, so that the broker drops the will."""
        try:
            if self.is_open():
                self._closing = True
                ending = expiry_property(PacketTypes.DISCONNECT, 0) if end_session and self._settings.mqtt5 else None
                self._paho.disconnect(properties=ending)
                with suppress(TimeoutError):
                    await asyncio.wait_for(asyncio.shield(self.ended), _CLOSE_SECONDS)
                    await self._socket.linger()
        finally:
            self.abort()

    def abort(self) -> None:
        self._end(None)
        self._socket.close()

    def _await_answer(self, packet_id: int | None, done: Published) -> None:
        if packet_id is None or not self.is_open():
            done(Outcome.NOT_SENT)
        else:
            self._in_flight[packet_id] = done

    def _send_unsent(self) -> None:
        while self._unsent and len(self._in_flight) < min(self.capabilities.receive_maximum, _MOST_IN_FLIGHT):
            topic, payload, retain, done = self._unsent.popleft()
            self._in_flight[self._paho.publish(topic, payload, 1, retain).mid] = done

    def _on_connect(
        self, _paho: Client, _data: None, flags: ConnectFlags, code: ReasonCode, properties: Properties | None
    ) -> None:
        self.set_reading(False)
        self.resumed, self.capabilities = flags.session_present, refusals.Capabilities(properties)
        if code.is_failure:
            self._answer(refusals.of_login(code))
        elif not self.capabilities.has_qos_1:
            self._answer(PrisecError(Reason.BROKER_REFUSED, "the broker allows only QoS 0, which loses messages"))
        else:
            self._answer(None)

    def _answer(self, refusal: PrisecError | None) -> None:
        if not self._answered.done():
            self._answered.set_result(refusal)

    def _on_answer(
        self, _paho: Client, _data: None, packet_id: int, codes: ReasonCode | list[ReasonCode], _properties: object
    ) -> None:
        code = (codes[0] if codes else None) if isinstance(codes, list) else codes
        if done := self._in_flight.pop(packet_id, None):
            done(refusals.of_packet(code) if code is not None and code.is_failure else Outcome.DELIVERED)
            self._send_unsent()

    def _on_message(self, _paho: Client, _data: None, message: MQTTMessage) -> None:
        self.receive(message)

    def _on_disconnect(
        self, _paho: Client, _data: None, flags: DisconnectFlags, code: ReasonCode, _properties: object
    ) -> None:
        self._end(refusals.of_disconnection(code) if flags.is_disconnect_packet_from_server else None)
        if not self._closing:
            self._socket.close()

    def _end(self, cause: PrisecError | None) -> None:
        if self.is_open():
            self.ended.set_result(cause)
            self._answer(
                PrisecError(Reason.UNREACHABLE, "it does not answer in MQTT; check that the broker is up, and the URL")
            )
            self._timer.cancel()
            self._socket.detach()
            for packet_id in list(self._in_flight):
                self._in_flight.pop(packet_id)(Outcome.LOST)
            while self._unsent:
                self._unsent.popleft()[3](Outcome.NOT_SENT)

    def _timer_seconds(self) -> float:
        return self._paho.keepalive / 4 or self._settings.keep_alive

    def _keep_alive(self) -> None:
        self._timer = self._loop.call_later(self._timer_seconds(), self._keep_alive)
        if self._socket.reading:
            self._paho.loop_misc()
        else:
            # Paho would take the silence for a dead connection, but it is only that the handlers are behind.
            self.ping()
