CONVINCING_RUN = 16
_LAST_ID = 65_535
_BEHIND = _LAST_ID // 8  # An id that is further below the highest has jumped, and wrapped.


class SkippedIds:
    """The packet ids that a broker has skipped and not yet sent.

    Mosquitto numbers a message before it drops it from a full queue, and says nothing else. It may also send a new
    message ahead of its queue, so a skipped id can still follow. Other brokers reuse ids and pass over those in
    use. So a jump counts only once the ids have been seen to count up, and never after one has been used twice.
    """

    def __init__(self) -> None:
        self.suspects: set[int] = set()
        self._seen = bytearray(_LAST_ID + 1)
        self._highest = self._spare = self._run = 0
        self._reused = False

    def add(self, packet_id: int, *, redelivered: bool, spare: int) -> bool:
        """Returns whether it came late. `spare` is how many further ids its message may have used up unsent."""
        if self._reused:
            return False
        late = packet_id in self.suspects or (self._highest > 0 and _distance(packet_id, self._highest) < _BEHIND)
        if late and self._seen[packet_id] and not redelivered:
            self._reused = True
            self.suspects.clear()
        elif late:
            self.suspects -= {_after(packet_id, step) for step in range(spare + 1)}
        else:
            self._advance_to(packet_id)
            self._spare = spare
        self._seen[packet_id] = True
        return late

    def continues_with(self, packet_id: int, *, redelivered: bool) -> bool:
        """Whether the first id of a new connection shows that the broker counts on from where it was."""
        behind = _distance(packet_id, self._highest) < _BEHIND
        return packet_id == _after(self._highest, 1) or packet_id in self.suspects or (redelivered and behind)

    def _advance_to(self, packet_id: int) -> None:
        jump = _distance(self._highest, packet_id) if self._highest else 1
        for step in range(1, jump):
            self._seen[_after(self._highest, step)] = False
            if self._run >= CONVINCING_RUN and step > self._spare:
                self.suspects.add(_after(self._highest, step))
        if self._run < CONVINCING_RUN:
            self._run = self._run + 1 if jump <= 1 + self._spare else 0
        self._highest = packet_id


def _after(packet_id: int, steps: int) -> int:
    return (packet_id + steps - 1) % _LAST_ID + 1


def _distance(start: int, end: int) -> int:
    return (end - start) % _LAST_ID
