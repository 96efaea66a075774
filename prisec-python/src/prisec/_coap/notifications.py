from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from aiocoap import Message

from prisec._backlog import Backlog
from prisec._coap.blocks import download, send_receipt
from prisec._coap.endpoint import Endpoint
from prisec._errors import PrisecError
from prisec._network import Host
from prisec._protocol.wire import Cursor

_MOST_BEHIND_A_DOWNLOAD = 256


class _Receipt:
    """The gateway had its acknowledgement at the arrival, and there is no session to wait for."""

    acknowledged = False

    def __init__(self, backlog: Backlog, size: int) -> None:
        self._backlog, self._size = backlog, size
        backlog.enter(size)

    def acknowledge(self) -> None:
        self._backlog.leave(self._size)

    def postpone(self) -> None:
        raise AssertionError("CoAP has no persistent session")

    resume = postpone


@dataclass
class _Slot:
    malformed: Callable[[], None]
    finished: bool = False
    body: bytes | None = None


class Notifications:
    """Hands messages to the session in the order in which they began to arrive. Hints overtake them."""

    def __init__(self, endpoint: Endpoint, host: Host) -> None:
        self._endpoint = endpoint
        self._host = host
        self._backlog = Backlog()
        self._slots: deque[_Slot] = deque()

    def has_room_for(self, response: Message) -> bool:
        return _is_hint(response) or not (self._backlog.is_full or len(self._slots) >= _MOST_BEHIND_A_DOWNLOAD)

    def accept(self, response: Message, malformed: Callable[[], None]) -> None:
        if _is_hint(response):
            self._deliver(response.payload, malformed)
            return
        slot = _Slot(malformed)
        self._slots.append(slot)
        if response.opt.block2:
            self._host.spawn(self._download(slot, response))
        else:
            self._finish(slot, response.payload)

    async def _download(self, slot: _Slot, first: Message) -> None:
        body = await download(self._endpoint, first)
        self._finish(slot, body)
        if body is not None:
            await send_receipt(self._endpoint, first)

    def _finish(self, slot: _Slot, body: bytes | None) -> None:
        slot.finished, slot.body = True, body
        while self._slots and self._slots[0].finished:
            first = self._slots.popleft()
            if first.body is not None:
                self._deliver(first.body, first.malformed)

    def _deliver(self, body: bytes, malformed: Callable[[], None]) -> None:
        fields, session = Cursor(body), self._host.session
        try:
            topic, frame = fields.text(), fields.rest()
        except PrisecError:
            malformed()
            return
        if topic:
            self._host.post(session.reader.add, topic, frame, _Receipt(self._backlog, len(frame)))
        else:
            self._host.post(session.on_link_frame, frame)


def _is_hint(response: Message) -> bool:
    return response.payload.startswith(b"\0") and not response.opt.block2
