"""Refuses proven messages that are too old. A plain message does not say when it was sealed, and always passes."""

from math import inf
from operator import attrgetter
from typing import NamedTuple

from prisec._core.lease import SHORTEST_LEASE, Lease
from prisec._core.limits import Lru
from prisec._errors import PrisecError, Reason
from prisec._protocol.envelope import Envelope, MessageType

_TOPICS_KEPT = 20_000
_KEYS_KEPT = 4


class _Mark(NamedTuple):
    """A retained value or a will that was accepted. A will is sealed before the values that it is to replace."""

    type: MessageType
    fingerprint: int
    counter: int
    sealed_at: float
    replaced: bool = False

    def has_key_of(self, other: "_Mark") -> bool:
        return self.type is other.type and self.fingerprint == other.fingerprint


def sealed_by(lease: Lease, envelope: Envelope, arrived_at: float) -> float:
    """The latest that a message can have been sealed, as far as its header and its arrival tell."""
    return min(arrived_at, lease.age.time_of(envelope.seconds) + lease.tolerance) if envelope.proven else arrived_at


class AgeRules:
    def __init__(self) -> None:
        self._marks: Lru[str, list[_Mark]] = Lru(_TOPICS_KEPT)

    def admit(self, lease: Lease, envelope: Envelope, topic: str, arrived_at: float, expected_since: float) -> bool:
        """For a message whose proof and tag were right. It is false while the gateway has to be asked first."""
        if not envelope.proven:
            return True
        latest = sealed_by(lease, envelope, arrived_at)
        delay = arrived_at - latest if lease.for_commands else 0
        if envelope.retained:
            too_old = self._is_outdated(topic, _mark_of(lease, envelope, arrived_at), lease.tolerance)
        else:
            too_old = latest < min(expected_since, arrived_at) or delay > lease.channel_lease
        needs_channel_lease = delay > SHORTEST_LEASE and lease.channel_lease == inf
        undecided = lease.age.is_in_doubt() if too_old else needs_channel_lease
        if undecided:
            lease.renew_soon()
            return False
        if too_old:
            raise PrisecError(Reason.TOO_OLD)
        return True

    def record_retained(self, lease: Lease, envelope: Envelope, topic: str, arrived_at: float) -> None:
        """For a retained value or a will that has passed every check."""
        if not envelope.proven:
            return
        accepted = _mark_of(lease, envelope, arrived_at)
        marks = [mark._replace(replaced=True) for mark in self._marks.get(topic) or () if not mark.has_key_of(accepted)]
        # Keys that wrote within the tolerance of each other can only be told apart by their own marks.
        alike = [mark for mark in marks if mark.type is accepted.type]
        if len(alike) == _KEYS_KEPT:
            marks.remove(min(alike, key=attrgetter("sealed_at")))
        self._marks.put(topic, [*marks, accepted])

    def _is_outdated(self, topic: str, offered: _Mark, tolerance: float) -> bool:
        outdated = False
        for mark in self._marks.get(topic) or ():
            if not mark.has_key_of(offered):
                outdated |= mark.type is offered.type and offered.sealed_at + tolerance < mark.sealed_at
            elif offered.counter < mark.counter or not mark.replaced:
                return offered.counter < mark.counter
            else:
                # A broker sends the same will again when its device comes back and is lost once more.
                outdated |= offered.counter == mark.counter and offered.type is MessageType.RETAINED
        return outdated


def _mark_of(lease: Lease, envelope: Envelope, arrived_at: float) -> _Mark:
    """A time in the future counts as now, or one writer could shut the others out of a topic."""
    sealed_at = min(arrived_at, lease.age.time_of(envelope.seconds))
    return _Mark(envelope.type, lease.fingerprint, envelope.counter, sealed_at)
