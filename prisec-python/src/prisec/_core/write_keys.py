from collections.abc import Callable
from functools import partial

from prisec._core.lease import Lease, LeaseFactory
from prisec._core.limits import Lru
from prisec._core.link import Call, Link
from prisec._errors import Reason
from prisec._protocol import requests
from prisec._protocol.envelope import MessageType
from prisec._protocol.message_cipher import Sealer
from prisec._protocol.replies import Grant, Refused, Reply

MOST_MESSAGES, MOST_BYTES = 1 << 24, 1 << 36
_KEYS_KEPT = 1000
_BUSY_PAUSE = 200


class WriteKey:
    """A key that only this client seals with, beside its counter. They live and die together, so no nonce repeats."""

    def __init__(self, grant: Grant, lease: Lease) -> None:
        self.lease = lease
        self._sealer = Sealer(grant.key_id, grant.suite, grant.key, grant.proof)
        self._messages = self._bytes = 0

    def is_spent(self) -> bool:
        """Whether the writer needs another. No renewal extends a command key."""
        worn_out = self._messages >= MOST_MESSAGES or self._bytes >= MOST_BYTES
        return worn_out or self.lease.is_withdrawn() or (self.lease.for_commands and self.lease.has_ended())

    def fits(self, topic: str, payload_bytes: int) -> bool:
        return payload_bytes <= self.lease.suite.max_payload_bytes and self.lease.scope.matches(topic)

    def seal(self, message_type: MessageType, topic: str, payload: bytes, now: float) -> bytes:
        counter = self._messages
        self._messages += 1
        self._bytes += len(payload)
        seconds = self.lease.age.seconds_at(now) if self.lease.proven else None
        return self._sealer.seal(message_type, counter, seconds, topic, payload)


class WriteKeys:
    """A writer's current keys, one for each scope, and its requests for new ones."""

    def __init__(self, link: Link, leases: LeaseFactory) -> None:
        self._link = link
        self._leases = leases
        self._by_scope: Lru[str, WriteKey] = Lru(_KEYS_KEPT, lambda key: key.lease.release())
        self._asked: dict[str, Call] = {}

    def find(self, topic: str, payload_bytes: int) -> WriteKey | None:
        for key in self._by_scope.values():
            if key.fits(topic, payload_bytes) and not key.is_spent():
                return self._by_scope.get(key.lease.scope.text)  # This marks it as recently used.
        return None

    def ask(self, topic: str, payload_bytes: int, refused: Callable[[Reason], None]) -> None:
        """Requests a key, unless a request is pending. `refused` gets BUSY too, but then the request is repeated."""
        if topic not in self._asked:
            self._ask_at(self._link.now, topic, payload_bytes, refused)

    def stop_asking(self, topic: str) -> None:
        self._link.cancel(self._asked.pop(topic, None))

    def renew_early(self) -> None:
        for key in self._by_scope.values():
            if not key.is_spent():
                key.lease.renew_early()

    def on_hint(self, key_id: int) -> None:
        for key in self._by_scope.values():
            if key.lease.key_id == key_id:
                key.lease.on_hint()

    def on_granted(self, granted: Lease) -> None:
        """A database that went back in time issues ids again, and readers then get the newer key."""
        for key in self._by_scope.values():
            if key.lease.key_id == granted.key_id and key.lease.fingerprint != granted.fingerprint:
                key.lease.supersede()

    def on_reconnect(self) -> None:
        for key in self._by_scope.values():
            key.lease.on_reconnect()

    def _ask_at(self, at: float, topic: str, payload_bytes: int, refused: Callable[[Reason], None]) -> None:
        request = requests.write(topic, payload_bytes, self._leases.battery())
        self._asked[topic] = self._link.ask(request, partial(self._on_reply, topic, payload_bytes, refused), at)

    def _on_reply(
        self, topic: str, payload_bytes: int, refused: Callable[[Reason], None], reply: Reply, sent_at: float
    ) -> None:
        del self._asked[topic]
        if isinstance(reply, Grant):
            key = WriteKey(reply, self._leases.accept(reply, sent_at))
            if key.fits(topic, payload_bytes):
                self._by_scope.put(key.lease.scope.text, key)
                return
        reason = reply.reason if isinstance(reply, Refused) else Reason.NO_SUITE
        if reason is Reason.BUSY:
            self._ask_at(self._link.now + _BUSY_PAUSE, topic, payload_bytes, refused)
        refused(reason)
