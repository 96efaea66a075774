from math import inf

from prisec._core.lease import SHORTEST_LEASE, Lease
from prisec._errors import Reason


class Validity:
    """Whether an opened message may still be acted on, since it can wait long for its handler."""

    __slots__ = ("_doubts", "_lease", "_since", "_uncertain_from")

    def __init__(self, lease: Lease, since: float, now: float) -> None:
        """A command's time on its way counts towards its lease, so `since` can be before its arrival."""
        self._lease = lease
        self._since = since
        self._doubts = lease.doubts
        lease_left = lease.channel_lease - (now - since)
        self._uncertain_from = now + min(SHORTEST_LEASE, lease_left + 1) if lease.for_commands else inf

    def is_certain(self, now: float) -> bool:
        """Whether nothing has changed since it was opened. This alone may be asked on the handlers' thread."""
        return self._lease.doubts == self._doubts and now < self._lease.ends_at and now < self._uncertain_from

    def refusal(self, now: float) -> Reason | None:
        """An event or a value that was rightly opened is still true once its key is gone, unless that was revoked."""
        lease = self._lease
        if lease.refusal is Reason.REVOKED:
            return Reason.REVOKED
        if not lease.for_commands:
            return None
        return Reason.EXPIRED if lease.has_ended() or now - self._since > lease.channel_lease else lease.refusal

    def is_decided(self, now: float) -> bool:
        """Starts a renewal if one is needed. A command that has waited needs a fresh one, in case a hint was lost."""
        lease = self._lease
        if lease.refusal or self.refusal(now):
            return True
        may_be_too_old = lease.for_commands and now - self._since >= SHORTEST_LEASE
        if may_be_too_old and not lease.held and not lease.was_just_renewed():
            lease.confirm()
        # Other keys are used while the gateway is silent, but a broker can cause that to pass off an old command.
        return lease.is_ready() and not (may_be_too_old and lease.proven and lease.channel_lease == inf)
