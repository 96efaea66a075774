from math import inf

_REPEATS = 2


class KeyAge:
    """When a key was made, on this client's own clock.

    The gateway gives the key's age at some moment between a request and its answer. A reader takes the earliest such
    moment and a writer the latest, so a delay only makes messages look older.
    """

    def __init__(self) -> None:
        self._earliest = -inf
        self._latest = inf
        self._vague_answers = 0

    def on_answer(self, age_seconds: int, sent_at: float, arrived_at: float, tolerance: float) -> None:
        start, end = sent_at - 1000 * age_seconds, arrived_at - 1000 * age_seconds
        # A slow answer only narrows what is known. A quick one replaces it, because clocks drift.
        slow = end - start > tolerance
        self._earliest = min(max(self._earliest, start), end) if slow else start
        self._latest = max(min(self._latest, end), start) if slow else end
        self._vague_answers = self._vague_answers + 1 if self._latest - self._earliest > tolerance else 0

    def is_in_doubt(self) -> bool:
        """Whether the gateway should be asked again. A link that is always slow is not asked without end."""
        return 0 < self._vague_answers <= _REPEATS

    def seconds_at(self, now: float) -> int:
        """What a writer puts in a header."""
        return int(max(0, now - self._latest) // 1000)

    def time_of(self, seconds: int) -> float:
        """What a reader makes of a header."""
        return self._earliest + 1000 * seconds
