import asyncio
from time import monotonic

from paho.mqtt.client import MQTTMessage

from prisec._errors import Reason
from prisec._mqtt.broker_subscriptions import BrokerSubscriptions
from prisec._mqtt.connection import Connection
from prisec._mqtt.packet_ids import CONVINCING_RUN, SkippedIds
from prisec._mqtt.receipts import Receipts
from prisec._network import Host

_BURST = 100
_PATIENCE_SECONDS = 30  # For messages that wait for a handler, which may never come.


class DropDetector:
    """Decides when skipped packet ids mean that an outside broker has dropped messages from a full queue.

    Time cannot tell, because a queue stands still while a handler blocks. But a broker sends the head of its queue once
    all before it has been acknowledged. So this waits for those acknowledgements, and pings. If the answer comes before
    any late message does, the skipped ones are not in the queue.
    """

    def __init__(self, host: Host, subscriptions: BrokerSubscriptions, *, persistent: bool, mqtt5: bool) -> None:
        self._host = host
        self._subscriptions = subscriptions
        self._persistent = persistent
        self._mqtt5 = mqtt5
        self._ids = SkippedIds()
        self._is_first = True
        # Among the redeliveries to a new process, a skipped id may be one that the last process handled out of order.
        self._countable = True
        self._after_redelivery = False
        self._late_messages = self._deliveries = 0
        self._check: asyncio.Task[None] | None = None
        self._burst_watch: asyncio.Task[None] | None = None

    def on_connected(self, connection: Connection, receipts: Receipts) -> None:
        self._connection, self._receipts, self._is_first = connection, receipts, True
        if not connection.resumed:
            self._ids = SkippedIds()  # The gap is reported anyway.
        elif self._persistent:
            # An earlier process may have had all but the end of a burst.
            self._deliveries = max(self._deliveries, _BURST - CONVINCING_RUN)
        if self._check:
            self._check.cancel()
        self._check = self._host.spawn(self._confirm_suspects())

    def on_message(self, message: MQTTMessage, topic: str) -> None:
        if self._is_first and not self._ids.continues_with(message.mid, redelivered=message.dup):
            self.close()
        self._is_first = False
        # On MQTT 3.1.1, Mosquitto numbers a message once for each filter that it matches, and sends it once.
        spare = 0 if self._mqtt5 else max(self._subscriptions.count_matching(topic) - 1, 0)
        self._late_messages += self._ids.add(message.mid, redelivered=message.dup, spare=spare)
        if self._ids.suspects:
            self._countable &= not self._after_redelivery
            if not self._check or self._check.done():
                self._check = self._host.spawn(self._confirm_suspects())
        self._after_redelivery = message.dup
        self._deliveries += 1
        if self._deliveries >= _BURST and not self._burst_watch:
            self._burst_watch = self._host.spawn(self._probe_after_burst())

    def close(self) -> None:
        """Reports what can no longer be checked."""
        if self._ids.suspects:
            self._subscriptions.report_all(Reason.MISSED)
        self._ids = SkippedIds()

    async def _confirm_suspects(self) -> None:
        while self._ids.suspects and self._connection.is_open():
            ids, checked, late_before = self._ids, set(self._ids.suspects), self._late_messages
            await self._await_acknowledgements()
            answered: asyncio.Future[object] = asyncio.get_running_loop().create_future()
            self._connection.ping(answered.set_result)
            await asyncio.shield(answered)
            lost = checked & ids.suspects
            if lost and ids is self._ids and self._late_messages == late_before and self._connection.is_open():
                ids.suspects -= lost
                self._subscriptions.report_all(Reason.MISSED, len(lost) if self._countable else None)
                self._countable |= not ids.suspects

    async def _await_acknowledgements(self) -> None:
        awaited, deadline = list(self._receipts.unacknowledged), monotonic() + _PATIENCE_SECONDS
        while awaited and not (monotonic() > deadline and all(receipt.postponed for receipt in awaited)):
            await asyncio.sleep(0.05)
            awaited = [receipt for receipt in awaited if not receipt.acknowledged]

    async def _probe_after_burst(self) -> None:
        before = -1
        while self._deliveries != before:
            before = self._deliveries
            await asyncio.sleep(1)
        self._deliveries, self._burst_watch = 0, None
        self._subscriptions.probe()
