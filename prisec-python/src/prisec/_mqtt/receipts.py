import asyncio

from paho.mqtt.client import MQTTMessage

from prisec._backlog import Backlog
from prisec._logging import log
from prisec._mqtt.connection import Connection

EMBEDDED_WINDOW = 256
_SMALL_WINDOW = 10
_GRACE_SECONDS, _GRACE_WHILE_SMALL_SECONDS = 3, 30


class MqttReceipt:
    __slots__ = ("_message", "_receipts", "_size", "acknowledged", "postponed")

    def __init__(self, receipts: "Receipts", message: MQTTMessage) -> None:
        self.acknowledged = self.postponed = False
        self._receipts = receipts
        self._message = message
        self._size: int | None = len(message.payload)
        receipts.backlog.enter(self._size)

    def acknowledge(self) -> None:
        self._leave_backlog()
        if not self.acknowledged:
            self.acknowledged = True
            del self._receipts.unacknowledged[self]
            self._receipts.connection.acknowledge(self._message)

    def postpone(self) -> None:
        self._leave_backlog()
        self.postponed = True
        self._receipts.on_postponed()

    def resume(self) -> None:
        self.postponed = False

    def _leave_backlog(self) -> None:
        if self._size is not None:
            self._receipts.backlog.leave(self._size)
            self._size = None


class Receipts:
    """The unacknowledged deliveries on one connection.

    A broker sends only so many, so those that wait for a subscription would in the end stop the rest. They stay
    unacknowledged, and so safe at the broker, for as long as there is known to be room beside them.
    """

    def __init__(self, connection: Connection, backlog: Backlog, known_window: int) -> None:
        self.connection = connection
        self.backlog = backlog
        self.unacknowledged: dict[MqttReceipt, None] = {}
        self._window = known_window
        self._grace = float("inf")
        self._making_room = False

    def add(self, message: MQTTMessage) -> MqttReceipt:
        receipt = MqttReceipt(self, message)
        self.unacknowledged[receipt] = None
        self._window = max(self._window, len(self.unacknowledged))
        return receipt

    def on_postponed(self) -> None:
        grace = _GRACE_WHILE_SMALL_SECONDS if self._window < _SMALL_WINDOW else _GRACE_SECONDS
        if self._making_room:
            for receipt in self._excess():
                receipt.acknowledge()
        elif grace < self._grace and self._excess():
            self._grace = grace
            asyncio.get_running_loop().call_later(grace, self._end_grace)

    def _end_grace(self) -> None:
        self._grace = float("inf")
        if not self._making_room and (excess := self._excess()):
            self._making_room = True
            log.warning(
                "the session has messages on %r and no handler for them. So that others can pass, some now wait in"
                " memory, and are lost if this program ends first. Subscribe to their filter; closing that subscription"
                " ends it for good",
                excess[0]._message.topic,
            )
            self.on_postponed()

    def _excess(self) -> list[MqttReceipt]:
        postponed = [receipt for receipt in self.unacknowledged if receipt.postponed]
        return postponed[: max(len(postponed) - self._window // 2, 0)] if self.connection.is_open() else []
