import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import inf

from prisec._core.transport import Transport
from prisec._errors import Reason
from prisec._protocol import replies, requests
from prisec._protocol.link_cipher import FreshKey, LinkCipher, sequence_of_reply
from prisec._protocol.replies import Refused, Reply
from prisec._protocol.wire import MAX_COUNTER

_SILENCE = 1500
_FIRST_RETRY, _SLOWEST_RETRY = 2000, 4000
_FRESH_KEY_LIFE = 5 * 60_000
_ATTEMPTS_KEPT = 4
_UNAUTHORIZED_LIMIT = 3

# For sizing a BATCH. An answer that does not fit after all is asked for again.
_FRAME_OVERHEAD_BYTES, _GRANT_BYTES, _LEASE_BYTES = 91, 180, 15

Answered = Callable[[Reply, float], None]
"""Takes a reply and when its request was sent. A lease counts from then, so a reply that is held back gains no time."""


@dataclass(eq=False, repr=False)
class Call:
    """A request that is repeated until it is answered or cancelled."""

    request: bytes
    due_at: float
    answered: Answered
    listen_filter: str | None
    attempts: list["_Attempt"] = field(default_factory=list)
    retry: int = _FIRST_RETRY
    times_unauthorized: int = 0
    sent_before_rights_changed: bool = False


@dataclass(eq=False, repr=False)
class _Attempt:
    """One frame, with its calls in the order of the request's parts."""

    calls: list[Call]
    sequence: int
    header: bytes
    fresh_key: FreshKey | None
    sent_at: float


class Link:
    """A device's end of its link. Requests that are due together go in one BATCH, and those for keys go in FRESH."""

    def __init__(self, cipher: LinkCipher, transport: Transport, now: float) -> None:
        self.now = now
        """The time of this step. It stands still, so that no lease ends halfway through a queue."""
        self._cipher = cipher
        self._transport = transport
        self._calls: dict[Call, None] = {}
        self._attempts: dict[int, _Attempt] = {}
        self._run = secrets.randbits(64)
        self._next_sequence = secrets.randbits(31)
        self._unanswered_since = inf
        self._fresh_key: FreshKey | None = None
        self._fresh_key_ends_at = -inf

    def ask(self, request: bytes, answered: Answered, at: float = -inf, listen_filter: str | None = None) -> Call:
        call = Call(request, at, answered, listen_filter)
        self._calls[call] = None
        return call

    def cancel(self, call: Call | None) -> None:
        if call:
            self._calls.pop(call, None)
            self._forget_attempts(call, kept=0)

    @property
    def silent_from(self) -> float:
        """When the gateway counts as down, so that what can go on without it does."""
        return self._unanswered_since + _SILENCE

    def is_silent(self) -> bool:
        return self.now >= self.silent_from

    def is_unanswered(self) -> bool:
        """Whether the gateway is silent to a request that is still being repeated."""
        return bool(self._attempts) and self.is_silent()

    def next_due_at(self) -> float:
        return min((call.due_at for call in self._calls), default=inf)

    def is_about_to_renew(self) -> bool:
        return any(call.request[0] == requests.RENEW and not call.attempts for call in self._due())

    def start_new_run(self) -> None:
        """From now on the gateway takes this client for one that has forgotten the command keys that it held."""
        self._run = secrets.randbits(64)

    def send_due(self) -> None:
        if self.now >= self._fresh_key_ends_at:
            self._fresh_key = None
        if self._calls:
            for calls in self._frames_of(self._due()):
                self._send(calls)

    def on_reply(self, frame: bytes) -> None:
        attempt = self._attempts.get(sequence_of_reply(frame))
        if not attempt:
            return  # It is late, repeated, or for another process with the same credentials.
        body = self._cipher.open_reply(attempt.header, frame)
        if attempt.fresh_key:
            body = attempt.fresh_key.unwrap(attempt.header, body)
        self.on_gateway_heard()
        answers = replies.parse_all([call.request for call in attempt.calls], body)
        for call, reply in zip(attempt.calls, answers, strict=True):
            if attempt in call.attempts:
                self._finish(call, reply, attempt.sent_at)
        self._unanswered_since = self.now if self._attempts else inf

    def on_unauthorized(self, frame: bytes) -> None:
        """A repeated datagram is answered as unauthorized too, so only several in a row mean bad credentials."""
        attempt = next((attempt for attempt in self._attempts.values() if frame.startswith(attempt.header)), None)
        for call in attempt.calls if attempt else ():
            if call in self._calls:
                call.times_unauthorized += 1
                call.due_at = self.now
                if call.times_unauthorized >= _UNAUTHORIZED_LIMIT:
                    self.cancel(call)
                    call.answered(Refused(Reason.LOGIN_REFUSED), self.now)

    def on_rights_changed(self) -> None:
        """A refusal that is still on its way may be older than the change, so such requests will be asked again."""
        for call in self._calls:
            call.sent_before_rights_changed = bool(call.attempts)

    def on_gateway_heard(self) -> None:
        if self.is_silent():
            self.repeat_unanswered()

    def repeat_unanswered(self) -> None:
        self._unanswered_since = inf
        for call in self._calls:
            if call.attempts:
                call.retry, call.due_at = _FIRST_RETRY, self.now

    def _due(self) -> list[Call]:
        return [call for call in self._calls if call.due_at <= self.now]

    def _frames_of(self, calls: list[Call]) -> Iterator[list[Call]]:
        room = self._transport.link_frame_bytes - _FRAME_OVERHEAD_BYTES
        batch: list[Call] = []
        used = 0
        for call in calls:
            if call.request[0] in (requests.WRITE, requests.LISTEN):
                yield [call]
                continue
            size = max(2 + len(call.request), _GRANT_BYTES if call.request[0] == requests.READ else _LEASE_BYTES)
            if batch and (used + size > room or len(batch) == requests.MAX_BATCH_PARTS):
                yield batch
                batch, used = [], 0
            batch.append(call)
            used += size
        if batch:
            yield batch

    def _send(self, calls: list[Call]) -> None:
        if self._next_sequence > MAX_COUNTER:
            self.start_new_run()
            self._next_sequence = 0
        sequence = self._next_sequence
        self._next_sequence += 1
        parts = [call.request for call in calls]
        request = parts[0] if len(parts) == 1 else requests.batch(parts)
        asks_for_key = any(part[0] in (requests.WRITE, requests.READ) for part in parts)
        fresh_key = self._current_fresh_key() if asks_for_key else None
        header, frame = self._cipher.seal_request(
            self._run, sequence, fresh_key.wrap(request) if fresh_key else request
        )
        attempt = self._attempts[sequence] = _Attempt(calls, sequence, header, fresh_key, self.now)
        for call in calls:
            call.attempts.append(attempt)
            self._forget_attempts(call, kept=_ATTEMPTS_KEPT)
            call.due_at = self.now + call.retry
            call.retry = min(2 * call.retry, _SLOWEST_RETRY)
        self._unanswered_since = min(self._unanswered_since, self.now)
        self._transport.request(frame, calls[0].listen_filter)

    def _finish(self, call: Call, reply: Reply, sent_at: float) -> None:
        self.cancel(call)
        if isinstance(reply, Refused) and call.sent_before_rights_changed:
            call.sent_before_rights_changed = False
            call.due_at = self.now
            self._calls[call] = None
        else:
            call.answered(reply, sent_at)

    def _forget_attempts(self, call: Call, kept: int) -> None:
        while len(call.attempts) > kept:
            oldest = call.attempts.pop(0)
            if not any(oldest in other.attempts for other in reversed(oldest.calls)):
                del self._attempts[oldest.sequence]

    def _current_fresh_key(self) -> FreshKey:
        if not self._fresh_key:
            self._fresh_key = FreshKey()
            self._fresh_key_ends_at = self.now + _FRESH_KEY_LIFE
        return self._fresh_key
