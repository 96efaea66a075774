"""The protocol's field types. Each value has exactly one encoding."""

from functools import lru_cache

from prisec._errors import PrisecError, Reason

MAX_COUNTER = 0xFFFF_FFFF
_MAX_VAR = (1 << 64) - 1
_MAX_TEXT_BYTES = 1024


def var(value: int) -> bytes:
    if value <= 0x7F:
        return value.to_bytes()
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def sized(data: bytes) -> bytes:
    return var(len(data)) + data


@lru_cache(maxsize=256)
def text(value: str) -> bytes:
    return sized(value.encode())


def nonce(high: int, low: int) -> bytes:
    """A u64 and a u32: a key id and a counter, or a run and a sequence."""
    return (high << 32 | low).to_bytes(12)


def require(well_formed: bool) -> None:
    if not well_formed:
        raise PrisecError(Reason.MALFORMED)


class Cursor:
    """Reads fields in turn, and raises MALFORMED for one that is cut short or badly formed."""

    __slots__ = ("_data", "position")

    def __init__(self, data: bytes, position: int = 0) -> None:
        self._data = data
        self.position = position

    @property
    def remaining(self) -> int:
        return len(self._data) - self.position

    def u8(self) -> int:
        return self.take(1)[0]

    def var(self, most: int = _MAX_VAR) -> int:
        value = shift = 0
        for byte in self._data[self.position : self.position + 10]:
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                require(value <= most and (byte != 0 or shift == 0))
                self.position += shift // 7 + 1
                return value
            shift += 7
        raise PrisecError(Reason.MALFORMED)

    def take(self, length: int) -> bytes:
        require(length <= self.remaining)
        self.position += length
        return self._data[self.position - length : self.position]

    def rest(self) -> bytes:
        return self.take(self.remaining)

    def sized(self) -> bytes:
        return self.take(self.var())

    def text(self) -> str:
        try:
            return self.take(self.var(_MAX_TEXT_BYTES)).decode()
        except UnicodeDecodeError:
            raise PrisecError(Reason.MALFORMED) from None
