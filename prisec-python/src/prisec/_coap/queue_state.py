from typing import NamedTuple

from aiocoap import Message, OptionNumber
from aiocoap.optiontypes import OpaqueOption

from prisec._errors import PrisecError
from prisec._protocol.wire import Cursor, var

_OPTION = OptionNumber(65_000)


class QueueState(NamedTuple):
    """The Queue option: what the gateway says of one filter's queue."""

    id: int = 0
    dropped: int = 0
    breaks: int = 0

    @classmethod
    def of(cls, message: Message) -> "QueueState | None":
        try:
            fields = Cursor(message.opt.get_option(_OPTION)[0].value)
            return cls(fields.var(), fields.var(), fields.var())
        except (IndexError, PrisecError):
            return None

    def add_to(self, request: Message) -> None:
        request.opt.add_option(OpaqueOption(_OPTION, b"".join(map(var, self))))

    def followed_by(self, now: "QueueState") -> tuple["QueueState", list[int | None]]:
        """What is known afterwards, and the size of each new gap if it has one."""
        if self.id not in (0, now.id):
            return now, [None]
        gaps: list[int | None] = [now.dropped - self.dropped] if now.dropped > self.dropped else []
        if now.breaks > self.breaks:
            gaps.append(None)
        # Datagrams overtake each other, so these may be older totals.
        return QueueState(now.id, max(now.dropped, self.dropped), max(now.breaks, self.breaks)), gaps
