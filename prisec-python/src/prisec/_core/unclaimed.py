from collections import Counter, deque
from collections.abc import Iterable

from prisec._core.incoming import Incoming
from prisec._errors import Reason
from prisec._events import Rejection
from prisec._topics import TopicFilter

MAX_BYTES = 32 << 20
_BYTES_PER_ENTRY = 512


class UnclaimedMessages:
    """A persistent session's messages that wait for the program to subscribe to them."""

    def __init__(self) -> None:
        self.waiting: deque[Incoming] = deque()
        self._bytes = 0

    def add(self, incoming: Incoming) -> list[Incoming]:
        """Returns the oldest, if there is no more room for them."""
        self.waiting.append(incoming)
        self._bytes += _size_of(incoming)
        incoming.receipt.postpone()
        dropped = []
        while self._bytes > MAX_BYTES:
            dropped.append(self.waiting.popleft())
            self._bytes -= _size_of(dropped[-1])
        return dropped

    def claim(self, topic_filter: TopicFilter) -> list[Incoming]:
        claimed = [incoming for incoming in self.waiting if topic_filter.matches(incoming.topic)]
        self.waiting = deque(incoming for incoming in self.waiting if not topic_filter.matches(incoming.topic))
        for incoming in claimed:
            self._bytes -= _size_of(incoming)
            incoming.receipt.resume()
        return claimed


def losses(unhandled: Iterable[Incoming]) -> list[Rejection]:
    """What is lost with a client that closes, because it was acknowledged early to make room."""
    counts = Counter(incoming.topic for incoming in unhandled if incoming.receipt.acknowledged)
    return [Rejection(topic, Reason.NO_HANDLER, count) for topic, count in counts.items()]


def _size_of(incoming: Incoming) -> int:
    return _BYTES_PER_ENTRY + len(incoming.topic) + len(incoming.frame)
