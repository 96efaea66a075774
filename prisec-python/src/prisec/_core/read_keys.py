from dataclasses import dataclass, field
from functools import partial
from math import inf

from prisec._core.incoming import Incoming
from prisec._core.lease import Lease, LeaseFactory
from prisec._core.limits import Lru, TokenBucket
from prisec._core.link import Link
from prisec._core.proof_check import ProofCheck
from prisec._core.refused_keys import RefusedKeys
from prisec._core.replay import ForgottenKeys, ReplayWindow
from prisec._errors import PrisecError, Reason
from prisec._logging import log
from prisec._protocol import requests
from prisec._protocol.envelope import Envelope
from prisec._protocol.message_cipher import Opener
from prisec._protocol.replies import Grant, Refused, Reply
from prisec._topics import is_topic

KEYS_KEPT = 10_000
_UNOPENED_KEPT = 4096
_ASKED_AT_ONCE = 32
_REFETCH_SPACING = 1000
_UPGRADE_PAUSE = 5000
_COMMAND_KEY_MARGIN = 60_000


@dataclass(eq=False, repr=False)
class ReadKey:
    lease: Lease
    opener: Opener
    window: ReplayWindow
    """It outlives a refusal, so that being granted the key again lets no message in twice."""
    current_for_arrival: int
    """Messages up to this arrival, and any until `current_until`, cause no new fetch if they do not open."""
    current_until: float = -inf
    unopened: set[int] = field(default_factory=set)
    """The arrivals that wait for the key to be fetched again, and need not be tried meanwhile."""

    def covers(self, topic: str) -> bool:
        return self.lease.scope.matches(topic) and is_topic(topic)


class ReadKeys:
    """A reader's keys, fetched as messages name them.

    Anyone can send a message with a made-up key id, so requests that bring no new key have a budget. Beyond it,
    messages wait.
    """

    def __init__(self, link: Link, leases: LeaseFactory) -> None:
        self.last_arrival = 0
        self._link = link
        self._leases = leases
        self._keys: Lru[int, ReadKey] = Lru(KEYS_KEPT, self._on_forgetting)
        self._budget = TokenBucket(per_second=50, burst=1000, now=link.now)
        self._refusals = RefusedKeys(link)
        self._forgotten = ForgottenKeys()
        self._asked: set[int] = set()
        self._warned_of_old_gateway = False

    def ready(self, key_id: int, arrival: int) -> ReadKey | None:
        """None while the key is being fetched or renewed."""
        if key := self._held(key_id):
            return key if key.lease.is_ready() else None
        if reason := self._refusals.reason_for(key_id, arrival):
            raise PrisecError(reason)
        self._ask(key_id)
        return None

    def open(self, key: ReadKey, incoming: Incoming, envelope: Envelope) -> bytes | None:
        """None while the gateway checks the proof, or while the key is fetched again.

        A message that does not open may be under a newer key with the same id, from a database that went back in time.
        """
        if incoming.arrival not in key.unopened:
            try:
                if not key.covers(incoming.topic):
                    raise PrisecError(Reason.WRONG_TOPIC)
                if key.opener.needs_check and not self._check_of(key, incoming, envelope).has_passed():
                    return None
                return key.opener.open(envelope, incoming.topic)
            except PrisecError:
                if incoming.arrival <= key.current_for_arrival or self._link.now < key.current_until:
                    raise
            if len(key.unopened) < _UNOPENED_KEPT:
                key.unopened.add(incoming.arrival)
        self._ask(envelope.key_id)
        return None

    def prefetch(self, incoming: Incoming, envelope: Envelope) -> None:
        """Asks for what a message further back in the queue will wait for, so that the requests share a BATCH."""
        if key := self._held(envelope.key_id):
            key.lease.renew_if_due()
            if key.opener.needs_check and key.covers(incoming.topic):
                self._check_of(key, incoming, envelope)
        elif len(self._asked) < _ASKED_AT_ONCE // 2 and not self._refusals.reason_for(
            envelope.key_id, incoming.arrival
        ):
            self._ask(envelope.key_id)

    def writer_of(self, key_id: int) -> str | None:
        key = self._keys.get(key_id)
        return key.lease.writer if key else None

    def renew_early(self) -> None:
        for key in self._keys.values():
            key.lease.renew_early()

    def on_hint(self, key_id: int) -> None:
        if key := self._keys.get(key_id):
            key.lease.on_hint()

    def on_rights_changed(self) -> None:
        self._refusals.clear()

    def on_reconnect(self) -> None:
        self._refusals.clear()
        for key in self._keys.values():
            key.lease.on_reconnect()
            key.current_until = -inf

    def _held(self, key_id: int) -> ReadKey | None:
        """A key whose renewal was refused is asked for again like any unknown one, since the right may be back."""
        key = self._keys.get(key_id)
        return key if key and key.lease.refusal is None else None

    def _check_of(self, key: ReadKey, incoming: Incoming, envelope: Envelope) -> ProofCheck:
        if not incoming.check or incoming.check.opener is not key.opener:
            if incoming.check:
                incoming.check.cancel()
            incoming.check = ProofCheck(self._link, key.opener, envelope, incoming.topic)
        return incoming.check

    def _ask(self, key_id: int) -> None:
        too_many = len(self._asked) >= _ASKED_AT_ONCE and self._link.is_silent()
        if key_id not in self._asked and not too_many and self._budget.try_take(self._link.now):
            self._ask_at(self._link.now, key_id)

    def _ask_at(self, at: float, key_id: int) -> None:
        self._asked.add(key_id)
        self._link.ask(requests.read(key_id), partial(self._on_reply, key_id, self.last_arrival), at)

    def _on_reply(self, key_id: int, last_arrival: int, reply: Reply, sent_at: float) -> None:
        self._asked.discard(key_id)
        held = self._held(key_id)
        if isinstance(reply, Refused):
            if reply.reason is Reason.MALFORMED:
                self._await_upgrade(key_id)
            if reply.reason in (Reason.BUSY, Reason.MALFORMED):
                return
            self._refusals.add(key_id, reply, last_arrival)
        elif isinstance(reply, Grant) and not (held and held.lease.fingerprint == reply.fingerprint):
            before = self._keys.get(key_id)
            lease = self._leases.accept(reply, sent_at, before.lease if before else None)
            opener = Opener(reply.key_id, reply.suite, reply.key, reply.proof)
            self._keys.put(key_id, ReadKey(lease, opener, self._window_for(lease, before), last_arrival))
            self._budget.give_back()
            return
        if held:
            held.unopened.clear()
            held.current_for_arrival = last_arrival
            held.current_until = self._link.now + _REFETCH_SPACING

    def _await_upgrade(self, key_id: int) -> None:
        """A gateway that cannot read the request is older than this client. Rejecting the message would lose it."""
        if not self._warned_of_old_gateway:
            self._warned_of_old_gateway = True
            log.warning("messages wait, because the gateway cannot read this client's requests; upgrade the gateway")
        self._ask_at(self._link.now + _UPGRADE_PAUSE, key_id)

    def _window_for(self, lease: Lease, before: ReadKey | None) -> ReplayWindow:
        """Counters belong to the key itself, and not to its id."""
        if before:
            if before.lease.fingerprint == lease.fingerprint:
                return before.window
            before.lease.supersede()
            self._forgotten.add(before.lease, before.window)
        return self._forgotten.window_for(lease)

    def _on_forgetting(self, key: ReadKey) -> None:
        key.lease.release()
        self._forgotten.add(key.lease, key.window)
        if key.lease.for_commands and key.lease.ends_at >= self._link.now - _COMMAND_KEY_MARGIN:
            self._link.start_new_run()
