"""Which counters a reader has seen. Only messages whose tag was right come here."""

from dataclasses import dataclass
from math import inf

from prisec._core.lease import Lease
from prisec._core.limits import Lru
from prisec._errors import PrisecError, Reason

WINDOW = 4096
_WINDOW_BITS = (2 << WINDOW) - 1
_TOPICS_KEPT = 20_000
_TRACES_KEPT = 100_000
_FILTER_BITS = 1 << 24


class ReplayWindow:
    """The counters of one key. Those of commands must rise, so that "unlock" cannot be moved behind "lock"."""

    def __init__(self, *, must_rise: bool, floor: float = -1) -> None:
        self.highest = -1
        self.floor = floor
        """Counters up to this are refused, because they may have been seen before the key was forgotten."""
        self.late_floor = -1
        self._must_rise = must_rise
        self._seen = 0  # Bit n stands for the counter that is n behind the highest.

    def is_late(self, counter: int) -> bool:
        """Whether a counter lies behind the window, where the caller may know from elsewhere that it is new."""
        return self.highest - counter > WINDOW and not self._must_rise and counter > max(self.floor, self.late_floor)

    def accept(self, counter: int) -> None:
        behind = self.highest - counter
        if counter <= self.floor or behind > WINDOW:
            raise PrisecError(Reason.TOO_OLD)
        if behind < 0:
            self._seen = (self._seen << min(-behind, WINDOW + 1) | 1) & _WINDOW_BITS
            self.highest = counter
        elif self._seen >> behind & 1:
            raise PrisecError(Reason.DUPLICATE)
        elif self._must_rise:
            raise PrisecError(Reason.TOO_OLD)
        else:
            self._seen |= 1 << behind


@dataclass(slots=True)
class _TopicCounter:
    window: ReplayWindow
    highest: int = -1

    def forget(self) -> None:
        self.window.late_floor = max(self.window.late_floor, self.highest)


class ReceivedCounters:
    """A broker keeps a queue for each filter, so one topic of a key can fall behind the others by more than the window.

    The topic is under the tag, so such a message is still new if its counter is the highest on its own topic.
    """

    def __init__(self, topics_kept: int = _TOPICS_KEPT) -> None:
        self._by_topic: Lru[tuple[ReplayWindow, str], _TopicCounter] = Lru(topics_kept, _TopicCounter.forget)

    def accept(self, window: ReplayWindow, topic: str, counter: int) -> None:
        seen = self._by_topic.get((window, topic))
        if not seen:
            seen = _TopicCounter(window)
            self._by_topic.put((window, topic), seen)
        if not window.is_late(counter):
            window.accept(counter)
        elif counter <= seen.highest:
            raise PrisecError(Reason.TOO_OLD)
        seen.highest = max(seen.highest, counter)


class ForgottenKeys:
    """How far a reader had got under the keys that it no longer keeps, so that getting one again lets no replay in."""

    def __init__(self, traces_kept: int = _TRACES_KEPT) -> None:
        self._traces: Lru[int, tuple[int, int, float]] = Lru(traces_kept, self._on_untraced)
        self._untraced = bytearray()  # A Bloom filter of the keys whose traces are gone.
        self._highest_untraced_id = -1

    def add(self, lease: Lease, window: ReplayWindow) -> None:
        self._traces.put(lease.fingerprint, (lease.key_id, lease.fingerprint, max(window.highest, window.floor)))

    def window_for(self, lease: Lease) -> ReplayWindow:
        """Only retained messages open under a key that may be one whose trace is gone."""
        floor: float = -1
        if trace := self._traces.pop(lease.fingerprint):
            floor = trace[2]
        elif lease.key_id <= self._highest_untraced_id and all(
            self._untraced[index] & bit for index, bit in _filter_bits(lease.fingerprint)
        ):
            floor = inf
        return ReplayWindow(must_rise=lease.for_commands, floor=floor)

    def _on_untraced(self, trace: tuple[int, int, float]) -> None:
        key_id, fingerprint, _ = trace
        self._highest_untraced_id = max(self._highest_untraced_id, key_id)
        self._untraced = self._untraced or bytearray(_FILTER_BITS // 8)
        for index, bit in _filter_bits(fingerprint):
            self._untraced[index] |= bit


def _filter_bits(fingerprint: int) -> list[tuple[int, int]]:
    places = (fingerprint % _FILTER_BITS, fingerprint // _FILTER_BITS % _FILTER_BITS)
    return [(place // 8, 1 << place % 8) for place in places]
