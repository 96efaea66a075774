from collections.abc import Callable
from math import inf

from prisec._core.lease import Lease
from prisec._core.link import Link

_ATTEMPT_SPACING = 250  # Anyone can forge a hint, so hints must not cause attempts without limit.


class WillKey:
    """Keeps renewing the key of the will that the broker holds, and says when the will must be sealed again."""

    def __init__(self, link: Link) -> None:
        self.topic: str | None = None
        self._link = link
        self._outdated: Callable[[], None] = lambda: None
        self._lease: Lease | None = None
        self._rights_changed = False
        self._next_attempt_at = -inf

    def on_sealing(self, outdated: Callable[[], None]) -> None:
        """The will is about to be sealed. Until that succeeds, each change of rights causes another attempt."""
        self._outdated, self._lease, self._rights_changed = outdated, None, False

    def on_sealed(self, lease: Lease, topic: str) -> None:
        self.topic, self._lease, self._rights_changed = topic, lease, False

    def on_hint(self, key_id: int) -> None:
        if self._lease and self._lease.key_id == key_id:
            self._lease.on_hint()

    def on_rights_changed(self) -> None:
        self._rights_changed = self._lease is None

    def on_reconnect(self) -> None:
        self.on_rights_changed()
        if self._lease:
            self._lease.on_reconnect()

    def next_due_at(self) -> float:
        if self._lease:
            return self._lease.renews_at if self._lease.renews_at > self._link.now else inf
        return self._next_attempt_at if self._rights_changed else inf

    def pump(self) -> None:
        """A retired key will be destroyed, and may be in a suite that a new reader lacks."""
        if self._lease and not self._lease.is_withdrawn():
            self._lease.renew_if_due()
        elif self._lease or (self._rights_changed and self._link.now >= self._next_attempt_at):
            self._lease, self._rights_changed = None, False
            self._next_attempt_at = self._link.now + _ATTEMPT_SPACING
            self._outdated()
