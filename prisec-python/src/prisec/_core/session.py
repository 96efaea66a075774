from collections.abc import Callable
from contextlib import suppress
from math import inf

from prisec._core.lease import Lease, LeaseFactory
from prisec._core.link import Link
from prisec._core.outgoing import Outgoing
from prisec._core.read_keys import ReadKeys
from prisec._core.reader import Dispatch, Notice, Reader
from prisec._core.subscriptions import Subscriber, Subscriptions
from prisec._core.transport import Transport
from prisec._core.will_key import WillKey
from prisec._core.write_keys import WriteKeys
from prisec._core.writer import Writer
from prisec._errors import PrisecError
from prisec._events import Rejection
from prisec._protocol.link_cipher import LinkCipher, hinted_ids

_BUSY_TICK = 50  # While a received message waits, its budgets and pauses are looked at this often.
_IDLE_TICK = 5000  # Timers stop while a device sleeps, so the clock is looked at this often whatever is due.
_EARLY_RENEWAL_SPACING = 1000  # Looking for keys to renew early takes a pass over all of them.


class Session:
    """The client's whole protocol. Its owner sets the time, tells it what has happened, and then calls `advance`."""

    def __init__(
        self,
        cipher: LinkCipher,
        transport: Transport,
        dispatch: Dispatch,
        *,
        now: float,
        timeout: float,
        battery: Callable[[], int],
    ) -> None:
        self._dispatch = dispatch
        self.link = Link(cipher, transport, now)
        self._leases = LeaseFactory(self.link, battery, self._on_granted)
        self._write_keys = WriteKeys(self.link, self._leases)
        self._read_keys = ReadKeys(self.link, self._leases)
        self._will = WillKey(self.link)
        self._next_early_renewal_at = -inf
        self.subscriptions = Subscriptions(self.link, transport, self.report, timeout)
        self.writer = Writer(self.link, self._write_keys, self._will, transport, timeout)
        self.reader = Reader(self.link, self._read_keys, self.subscriptions, dispatch, persistent=transport.persistent)

    def set_time(self, now: float) -> None:
        self.link.now = now

    def advance(self) -> float:
        """Does what can now be done, and returns when something will next be due by itself."""
        now = self.link.now
        self.subscriptions.fail_overdue()
        self.writer.pump()
        self.reader.pump()
        self._will.pump()
        if now >= self._next_early_renewal_at and self.link.is_about_to_renew():
            self._next_early_renewal_at = now + _EARLY_RENEWAL_SPACING
            self._write_keys.renew_early()
            self._read_keys.renew_early()
        # Last, so that all the requests of this step can share a BATCH.
        self.link.send_due()
        return min(
            now + (_BUSY_TICK if self.reader.is_waiting() else _IDLE_TICK),
            self.link.next_due_at(),
            self.writer.next_due_at(),
            self.subscriptions.next_due_at(),
            self._will.next_due_at(),
        )

    def subscribe(self, subscriber: Subscriber) -> None:
        self.subscriptions.add(subscriber)
        self.reader.on_subscribed(subscriber.filter)

    def seal_will(self, will: Outgoing, outdated: Callable[[], None]) -> None:
        """`outdated` is called when its key is withdrawn, or after a failure when the device's rights change."""
        self._will.on_sealing(outdated)
        self.writer.add(will)

    def report(self, rejection: Rejection) -> None:
        self._dispatch(Notice(rejection))

    def on_link_frame(self, frame: bytes) -> None:
        # Anyone may be able to publish on the link's topic. A request that got no true reply is repeated.
        with suppress(PrisecError):
            key_ids = hinted_ids(frame)
            if key_ids is None:
                self.link.on_reply(frame)
            else:
                self._on_hint(key_ids)

    def on_reconnect(self) -> None:
        """Hints may have been missed, so keys are renewed before their next use, and each LISTEN is repeated."""
        self.link.repeat_unanswered()
        self._write_keys.on_reconnect()
        self._read_keys.on_reconnect()
        self._will.on_reconnect()
        self.writer.plain_values.doubt(lambda _: True)
        self.subscriptions.listen_again()

    def on_requests_refused(self, failure: PrisecError) -> None:
        self.writer.fail_keyless(failure)
        self.subscriptions.fail_unanswered(failure)

    def close(self) -> None:
        self.writer.close()
        self.reader.close()
        self.subscriptions.close()

    def _on_granted(self, granted: Lease) -> None:
        self._write_keys.on_granted(granted)
        if granted.proven:
            # This tells a client that gets no hints.
            self.writer.plain_values.doubt(lambda lease: lease.scope.overlaps(granted.scope))

    def _on_hint(self, key_ids: list[int]) -> None:
        self.link.on_gateway_heard()
        if not key_ids:
            self.link.on_rights_changed()
            self._read_keys.on_rights_changed()
            self._will.on_rights_changed()
            self.subscriptions.listen_again()
        named = set(key_ids)
        for key_id in named:
            self._leases.on_hint(key_id)
            self._write_keys.on_hint(key_id)
            self._read_keys.on_hint(key_id)
            self._will.on_hint(key_id)
        self.writer.plain_values.doubt(lambda lease: lease.key_id in named)
