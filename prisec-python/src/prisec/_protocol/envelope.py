from enum import IntEnum, auto

from prisec._errors import PrisecError, Reason
from prisec._protocol.wire import MAX_COUNTER, Cursor, require, var

MAX_OVERHEAD_BYTES = 357
"""The longest header, tag and proof."""

_SHORTEST_TAG_BYTES = 8


class MessageType(IntEnum):
    LIVE = auto()
    RETAINED = auto()
    WILL = auto()


# Each first byte's type, and whether it is proven. A plain will looks like a retained value.
_FORMS = {
    0xB0: (MessageType.LIVE, False),
    0xB1: (MessageType.RETAINED, False),
    0xB6: (MessageType.LIVE, True),
    0xB7: (MessageType.RETAINED, True),
    0xB8: (MessageType.WILL, True),
}
_FIRST_BYTES = {form: bytes([first]) for first, form in _FORMS.items()} | {(MessageType.WILL, False): b"\xb1"}


def header(message_type: MessageType, key_id: int, counter: int, seconds: int | None) -> bytes:
    """Only a proven message has `seconds`, the age of its key."""
    start = _FIRST_BYTES[message_type, seconds is not None] + var(key_id) + var(counter)
    return start if seconds is None else start + var(seconds)


class Envelope:
    """A sealed message whose header has been read. Nothing in it can be trusted until its tag has been checked."""

    __slots__ = ("counter", "frame", "header_bytes", "key_id", "proven", "retained", "seconds", "type")

    def __init__(self, frame: bytes) -> None:
        first = frame[0] if frame else 0
        if first not in _FORMS:
            raise PrisecError(_why_no_message(first))
        fields = Cursor(frame, 1)
        self.frame = frame
        self.type, self.proven = _FORMS[first]
        self.retained = self.type is not MessageType.LIVE
        self.key_id = fields.var()
        self.counter = fields.var(MAX_COUNTER)
        self.seconds = fields.var(MAX_COUNTER) if self.proven else 0
        self.header_bytes = fields.position
        require(fields.remaining >= _SHORTEST_TAG_BYTES)


def _why_no_message(first: int) -> Reason:
    if not 0xB0 <= first <= 0xBF:
        return Reason.NOT_SEALED
    return Reason.UNSUPPORTED_VERSION if first > max(_FORMS) else Reason.MALFORMED
