from bisect import insort
from collections import deque
from collections.abc import Callable
from functools import partial
from math import inf
from operator import attrgetter

from prisec._core.link import Link
from prisec._core.outgoing import Outgoing
from prisec._core.plain_values import PlainValues
from prisec._core.transport import Outcome, Transport
from prisec._core.will_key import WillKey
from prisec._core.write_keys import WriteKey, WriteKeys
from prisec._errors import PrisecError, Reason
from prisec._protocol.envelope import MessageType

_RESEND_PAUSE = 200
_UNHINTED_TRUST = 1000  # For how long a writer that gets no hints relies on the gateway's last answer.
_TEMPORARY = (Reason.UNREACHABLE, Reason.BUSY, Reason.OUTCOME_UNKNOWN)


class Writer:
    """Seals and sends messages in the order of their publishing.

    A message that waits for its key holds up the rest. Only while the gateway is down may those on other topics pass.
    """

    def __init__(self, link: Link, keys: WriteKeys, will: WillKey, transport: Transport, timeout: float) -> None:
        self.plain_values = PlainValues()
        self._link = link
        self._keys = keys
        self._will = will
        self._transport = transport
        self._timeout = timeout
        self._waiting: deque[Outgoing] = deque()
        self._in_flight: dict[int, Outgoing] = {}
        # Only the last retained message of a topic may be repeated later, or it would replace a newer value.
        self._last_retained: dict[str, Outgoing] = {}
        self._last_serial = 0
        self._queue_moved_at = -inf
        self._resumes_at: float | None = None

    def add(self, message: Outgoing) -> None:
        message.serial = self._last_serial = self._last_serial + 1
        message.waiting_since = self._link.now
        self._waiting.append(message)
        if message.type is MessageType.RETAINED:
            self.plain_values.remove(message.topic)
            self._last_retained[message.topic] = message

    def is_idle(self) -> bool:
        """A will that is yet to be sealed does not count, since closing drops it anyway."""
        return not self._in_flight and all(message.type is MessageType.WILL for message in self._waiting)

    def next_due_at(self) -> float:
        """When the passing of time alone can next move the queue."""
        if not self._waiting:
            return inf
        times = (self._times_out_at(self._waiting[0]), self._resumes_at or -inf, self._link.silent_from)
        return min((time for time in times if time > self._link.now), default=inf)

    def pump(self) -> None:
        self._fail_overdue()
        for repeat in self.plain_values.revoked():
            self.add(repeat)
        # After a loss, all that was in flight must be queued again before any of it is sent again.
        if self._resumes_at is not None and (self._in_flight or self._link.now < self._resumes_at):
            return
        self._resumes_at = None
        stuck_topics = set()
        held = []
        window = self._transport.send_window()
        while self._waiting and len(self._in_flight) < window:
            message = self._waiting.popleft()
            if message.topic in stuck_topics or not self._advance(message):
                held.append(message)
                stuck_topics.add(message.topic)
                if not self._link.is_silent():
                    break
        self._waiting.extendleft(reversed(held))

    def fail_keyless(self, failure: PrisecError) -> None:
        """For when no key can be asked for."""
        for message in self._take(lambda one: not one.key and not self._keys.find(one.topic, len(one.payload))):
            self._keys.stop_asking(message.topic)
            self._fail(message, failure)

    def close(self) -> None:
        for message in self._take(lambda _: True):
            message.fail(Reason.OUTCOME_UNKNOWN if message.may_have_arrived else Reason.CLOSED)
        while self._in_flight:
            self._in_flight.popitem()[1].fail(Reason.OUTCOME_UNKNOWN)

    def _fail_overdue(self) -> None:
        """A message's time runs only while nothing ahead of it is moving."""
        while self._waiting and self._link.now >= self._times_out_at(first := self._waiting[0]):
            if min(self._in_flight, default=inf) < first.serial:
                return
            self._waiting.popleft()
            # Later messages still need the key. Asking anew for each would throw away every slow reply.
            if not any(later.topic == first.topic for later in self._waiting):
                self._keys.stop_asking(first.topic)
            self._fail(first, first.timeout_failure(self._transport.last_refusal()))

    def _times_out_at(self, message: Outgoing) -> float:
        return max(message.waiting_since, self._queue_moved_at) + self._timeout

    def _advance(self, message: Outgoing) -> bool:
        """Returns whether the message has left the queue."""
        if message.outcome.given_up:
            self._fail(message, Reason.OUTCOME_UNKNOWN)
            return True
        if not message.key:
            return self._seal_and_send(message)
        if message.unauthorized:
            return self._after_unauthorized(message, message.key)
        return self._send_again(message, message.key)

    def _seal_and_send(self, message: Outgoing) -> bool:
        key = self._keys.find(message.topic, len(message.payload))
        if not key:
            self._keys.ask(message.topic, len(message.payload), partial(self._on_refusal, message, self._last_serial))
            return False
        lease = key.lease
        if not self._transport.brings_hints and not message.key_confirmed:
            # A former reader could overhear a message that the gateway refuses, and a command is never sealed twice.
            message.key_confirmed = True
            if lease.confirmed_at < message.waiting_since - (0 if lease.for_commands else _UNHINTED_TRUST):
                lease.confirm()
        if not lease.is_ready():
            return False
        if message.type is not MessageType.LIVE and not lease.retainable:
            self._fail(message, Reason.NOT_RETAINABLE)
        elif message.is_repeat and not lease.proven:
            self._fail(message, Reason.REVOKED)
        elif not message.start():
            self._drop_if_last_retained(message)
        else:
            message.key, message.envelope = key, key.seal(message.type, message.topic, message.payload, self._link.now)
            if message.type is MessageType.WILL:
                self._will.on_sealed(lease, message.topic)
                message.outcome.set_result(None)
            else:
                self._send(message, key)
        return True

    def _send_again(self, message: Outgoing, key: WriteKey) -> bool:
        """Readers drop the copy if both arrive."""
        if refusal := key.lease.refusal:
            self._fail(message, refusal if refusal is Reason.REVOKED else Reason.OUTCOME_UNKNOWN)
        elif key.lease.is_ready():
            self._send(message, key)
        else:
            return False
        return True

    def _after_unauthorized(self, message: Outgoing, key: WriteKey) -> bool:
        """Anyone on the path can forge the gateway's refusal, so only an answer on the link allows a second sealing.

        If an earlier copy may have got through, nothing does: readers would take the two envelopes for two messages.
        """
        if key.lease.held:
            return False
        if key.lease.for_commands or not key.lease.is_withdrawn() or message.sealed_again or message.may_have_arrived:
            self._fail(message, Reason.OUTCOME_UNKNOWN)
            return True
        message.key, message.unauthorized, message.sealed_again = None, False, True
        return self._seal_and_send(message)

    def _send(self, message: Outgoing, key: WriteKey) -> None:
        self._in_flight[message.serial] = message
        retain = message.type is MessageType.RETAINED
        self._transport.publish(message.topic, message.envelope, retain, partial(self._on_outcome, message, key))

    def _on_outcome(self, message: Outgoing, key: WriteKey, outcome: Outcome | PrisecError) -> None:
        if not self._in_flight.pop(message.serial, None):
            return  # The writer has closed.
        first_loss = outcome is Outcome.LOST and not message.may_have_arrived
        moved = first_loss or outcome not in (Outcome.LOST, Outcome.NOT_SENT)
        if moved and (not self._waiting or message.serial < self._waiting[0].serial):
            self._queue_moved_at = self._link.now
        if outcome is Outcome.DELIVERED:
            if self._drop_if_last_retained(message) and not key.lease.proven:
                self.plain_values.add(message.topic, message.payload, key.lease)
            message.outcome.set_result(None)
        elif isinstance(outcome, PrisecError):
            self._fail(message, outcome)
        else:
            self._queue_again(message, key, outcome)

    def _queue_again(self, message: Outgoing, key: WriteKey, outcome: Outcome) -> None:
        insort(self._waiting, message, key=attrgetter("serial"))
        if outcome is Outcome.UNAUTHORIZED:
            message.unauthorized = True
            key.lease.confirm()
            return
        self._resumes_at = self._link.now + _RESEND_PAUSE
        message.may_have_arrived |= outcome is Outcome.LOST
        # The loss may have set off the will, and readers do not take the same value again after that.
        under_will = (
            outcome is Outcome.LOST and message.type is MessageType.RETAINED and message.topic == self._will.topic
        )
        # And by the time that an unsent message can leave, its key may be one that a former reader has.
        if under_will or not message.may_have_arrived:
            message.key = None

    def _on_refusal(self, asker: Outgoing, asked_up_to: int, reason: Reason) -> None:
        """A refusal applies to the messages on its topic that were queued when the request was made."""

        def is_concerned(message: Outgoing) -> bool:
            too_small = reason is Reason.NO_SUITE and len(message.payload) < len(asker.payload)
            return message.serial <= asked_up_to and not message.key and message.topic == asker.topic and not too_small

        if reason is Reason.BUSY:
            for message in filter(is_concerned, self._waiting):
                message.reason_if_timed_out = reason
        else:
            for message in self._take(is_concerned):
                self._fail(message, reason)

    def _fail(self, message: Outgoing, failure: Reason | PrisecError) -> None:
        message.fail(failure)
        reason = failure if isinstance(failure, Reason) else failure.reason
        # Nobody waits for a repeated value, so the client itself tries again.
        if self._drop_if_last_retained(message) and message.is_repeat and reason in _TEMPORARY:
            self.add(Outgoing(message.topic, message.payload, MessageType.RETAINED, is_repeat=True))

    def _drop_if_last_retained(self, finished: Outgoing) -> bool:
        is_last = self._last_retained.get(finished.topic) is finished
        if is_last:
            del self._last_retained[finished.topic]
        return is_last

    def _take(self, concerned: Callable[[Outgoing], bool]) -> list[Outgoing]:
        taken: list[Outgoing] = []
        kept: deque[Outgoing] = deque()
        for message in self._waiting:
            (taken if concerned(message) else kept).append(message)
        self._waiting = kept
        return taken
