from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

from prisec._core.limits import TokenBucket
from prisec._core.link import Link
from prisec._errors import Reason
from prisec._protocol.replies import Refused

_KEPT = 10_000
_FRESH, _LONGEST = 1000, 60_000
_ALL_HIGHER_IDS = (1 << 63) - 1
_first_id = attrgetter("first_id")


class _Refusal(NamedTuple):
    first_id: int
    last_id: int
    reason: Reason
    last_arrival: int
    answered_at: float
    may_be_issued_later: bool


class RefusedKeys:
    """The key ids that a reader has been refused.

    A refusal applies to the messages that had arrived when the request was made. It applies to later ones for a second,
    and in a flood for up to a minute.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._repeats = TokenBucket(per_second=5, burst=50, now=link.now)
        self._refusals: list[_Refusal] = []

    def reason_for(self, key_id: int, arrival: int) -> Reason | None:
        """None if the gateway must be asked."""
        key_id = min(key_id, _ALL_HIGHER_IDS)
        index = bisect_right(self._refusals, key_id, key=_first_id) - 1
        if index < 0 or self._refusals[index].last_id < key_id:
            return None
        refusal = self._refusals[index]
        if arrival <= refusal.last_arrival:
            return refusal.reason
        if refusal.may_be_issued_later:
            return None
        age = self._link.now - refusal.answered_at
        if age < _FRESH or (age < _LONGEST and not self._repeats.try_take(self._link.now)):
            return refusal.reason
        del self._refusals[index]
        return None

    def add(self, key_id: int, refused: Refused, last_arrival: int) -> None:
        key_id, unused = min(key_id, _ALL_HIGHER_IDS), refused.unused_ids
        first, last = unused if unused and unused[0] <= key_id <= unused[1] else (key_id, key_id)
        later = refused.reason is Reason.UNKNOWN_KEY and (not unused or last >= _ALL_HIGHER_IDS)
        if len(self._refusals) >= _KEPT:
            del self._refusals[0]
        covered = slice(
            bisect_left(self._refusals, first, key=_first_id), bisect_right(self._refusals, last, key=_first_id)
        )
        self._refusals[covered] = [_Refusal(first, last, refused.reason, last_arrival, self._link.now, later)]

    def clear(self) -> None:
        self._refusals.clear()
