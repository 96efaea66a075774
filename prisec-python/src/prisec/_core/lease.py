from collections.abc import Callable
from math import inf

from prisec._core.key_age import KeyAge
from prisec._core.limits import Lru
from prisec._core.link import Call, Link
from prisec._errors import Reason
from prisec._protocol import requests
from prisec._protocol.replies import ChannelKind, Grant, Refused, Renewal, Reply

SHORTEST_LEASE = 1000
_RENEWAL_SPACING = 1000
_HINTS_REMEMBERED = 256


class Lease:
    """The right to use one key.

    When there is cause to doubt the key, it is held back until a renewal is answered or the gateway proves to be down,
    so that a change of access takes effect with the next message.
    """

    def __init__(self, grant: Grant, sent_at: float, link: Link, battery: Callable[[], int]) -> None:
        self.key_id = grant.key_id
        self.fingerprint = grant.fingerprint
        self.suite = grant.suite
        self.scope = grant.scope
        self.writer = grant.writer
        self.made_at = grant.made_at
        self.proven = grant.proof is not None
        self.for_commands = grant.kind is ChannelKind.COMMANDS
        self.retainable = grant.kind is ChannelKind.STATE
        self.age = KeyAge()
        self.retired = False
        self.refusal: Reason | None = None
        """Why its last renewal was refused, which is final."""
        self.held = False
        self.doubts = 0
        """Changes with each cause to doubt the key. The handlers' thread may read this and `ends_at`."""
        self.channel_lease = inf
        """How old a command may be. It is unlimited until a renewal has given it."""

        self._link = link
        self._battery = battery
        self._renewal: Call | None = None
        self._used_at = self._renewed_at = self._next_renewal_at = -inf
        self._renew_again = self._hold_through_next_renewal = False
        self._extend(grant, sent_at)
        if self.age.is_in_doubt():
            self.confirm()

    def is_ready(self) -> bool:
        """Whether the key can be used at this moment. Asking counts as use, so it starts a renewal that is due."""
        now = self._used_at = self._link.now
        self.renew_if_due()
        return self.refusal is None and now < self.ends_at and (not self.held or self._link.is_silent())

    def has_ended(self) -> bool:
        return self._link.now >= self.ends_at

    def is_withdrawn(self) -> bool:
        return self.retired or self.refusal is not None

    def is_renewing(self) -> bool:
        return self._renewal is not None

    def was_just_renewed(self) -> bool:
        return self._renewed_at > self._link.now - _RENEWAL_SPACING

    def renew_if_due(self) -> None:
        if self._link.now >= self.renews_at:
            self.renew_soon()

    def renew_soon(self) -> None:
        if self.refusal is None and not self._renewal:
            self._renew_at(self._next_renewal_at)

    def renew_early(self) -> None:
        """Joins another key's renewal, if this one is in use and will soon be due. From then on they share a BATCH."""
        quarter_ago = self._link.now - self._length / 4
        if not self.for_commands and self._used_at > quarter_ago >= self.confirmed_at:
            self.renew_soon()

    def confirm(self) -> None:
        """Asks the gateway at once, and holds the key until it answers."""
        if self.refusal is None:
            self.release()
            self._renew_at(self._link.now)
            self.held = True

    def on_hint(self) -> None:
        if self.refusal:
            return
        self.doubts += 1
        if not self._renewal:
            self._renew_at(self._next_renewal_at)
        elif self._renewal.attempts:
            # That answer may be from before the change. A hold is not prolonged, or hints could stop the key.
            self._renew_again = True
            self._hold_through_next_renewal |= not self.held
        self.held = True

    def on_reconnect(self) -> None:
        """Hints may have been missed. The renewal waits for the key's next use, as most keys will have none."""
        self.doubts += 1
        self.renews_at: float = -inf
        self.held = self.refusal is None

    def release(self) -> None:
        """For a key that is being dropped."""
        self._link.cancel(self._renewal)
        self._renewal = None
        self.held = False

    def follow_on(self, earlier: "Lease") -> None:
        """For a key that is granted again after a refused renewal, so that grants and renewals cannot loop."""
        self._renewed_at = earlier._renewed_at
        self._next_renewal_at = max(self._next_renewal_at, earlier._next_renewal_at)
        self.channel_lease = earlier.channel_lease

    def supersede(self) -> None:
        """For a key whose id now names another."""
        self.release()
        self._refuse(Reason.UNKNOWN_KEY)

    def _refuse(self, reason: Reason) -> None:
        self.refusal = reason
        self.doubts += 1

    def _renew_at(self, at: float) -> None:
        self._next_renewal_at = max(at, self._link.now) + _RENEWAL_SPACING
        self._renewal = self._link.ask(requests.renew(self.key_id, self._battery()), self._on_reply, at)

    def _on_reply(self, reply: Reply, sent_at: float) -> None:
        self._renewal = None
        self._renewed_at = self._link.now
        if isinstance(reply, Renewal):
            self._on_renewal(reply, sent_at)
        elif isinstance(reply, Refused) and reply.reason is not Reason.BUSY:
            self._refuse(reply.reason)
        else:
            self._renew_again = True
        self.held = self.refusal is None and self._hold_through_next_renewal
        if self._renew_again:
            self.renew_soon()
        self._renew_again = self._hold_through_next_renewal = False

    def _on_renewal(self, renewal: Renewal, sent_at: float) -> None:
        if renewal.key_check not in (None, self.fingerprint >> 32):
            self._refuse(Reason.UNKNOWN_KEY)
            return
        if renewal.channel_lease_seconds is not None:
            self.channel_lease = 1000 * renewal.channel_lease_seconds
        self._extend(renewal, sent_at)
        if self.age.is_in_doubt():
            self._renew_again = self._hold_through_next_renewal = True

    def _extend(self, terms: Grant | Renewal, sent_at: float) -> None:
        self.retired |= terms.retired
        self._length = 1000 * terms.lease_seconds
        self.tolerance = 5000 + self._length // 100
        self.confirmed_at = sent_at
        self.renews_at = sent_at + self._length // 2
        self.ends_at = sent_at + self._length
        if self.proven:
            self.age.on_answer(terms.age_seconds, sent_at, self._link.now, self.tolerance)


class LeaseFactory:
    """Turns the gateway's grants into leases, for writer and reader alike."""

    def __init__(self, link: Link, battery: Callable[[], int], granted: Callable[[Lease], None]) -> None:
        self.battery = battery
        self._link = link
        self._granted = granted
        self._hinted_at: Lru[int, float] = Lru(_HINTS_REMEMBERED)

    def on_hint(self, key_id: int) -> None:
        self._hinted_at.put(key_id, self._link.now)

    def accept(self, grant: Grant, sent_at: float, earlier: Lease | None = None) -> Lease:
        lease = Lease(grant, sent_at, self._link, self.battery)
        if earlier and earlier.fingerprint == lease.fingerprint:
            lease.follow_on(earlier)
        # A hint can overtake the grant of the key that it is about.
        hinted_at = self._hinted_at.get(lease.key_id)
        if hinted_at is not None and hinted_at >= sent_at:
            lease.on_hint()
        self._granted(lease)
        return lease
