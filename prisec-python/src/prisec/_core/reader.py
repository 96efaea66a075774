from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from prisec._core.ages import AgeRules, sealed_by
from prisec._core.incoming import Incoming
from prisec._core.link import Link
from prisec._core.read_keys import ReadKeys
from prisec._core.replay import ReceivedCounters
from prisec._core.subscriptions import Subscriber, Subscriptions
from prisec._core.transport import Receipt
from prisec._core.unclaimed import UnclaimedMessages
from prisec._core.validity import Validity
from prisec._errors import PrisecError, Reason
from prisec._events import Message, Rejection
from prisec._protocol.envelope import Envelope
from prisec._topics import TopicFilter

_LOOK_AHEAD = 64
_LAST_DATE = 253_402_300_799


class Delivery(NamedTuple):
    """A message for its subscribers' handlers."""

    message: Message
    validity: Validity
    subscribers: list[Subscriber]
    incoming: Incoming


class Notice(NamedTuple):
    """A rejection for the listener, or a message that nobody is to get. MQTT wants acknowledgements in order."""

    rejection: Rejection | None
    incoming: Incoming | None = None


Dispatch = Callable[[Delivery | Notice], None]


class Reader:
    """Opens messages in the order of their arrival.

    A message that waits for its key holds up the rest. Only while the gateway is down may those of other writers pass.
    """

    def __init__(
        self, link: Link, keys: ReadKeys, subscriptions: Subscriptions, dispatch: Dispatch, *, persistent: bool
    ) -> None:
        self.queue: deque[Incoming] = deque()
        self.unclaimed = UnclaimedMessages()
        self._link = link
        self._keys = keys
        self._subscriptions = subscriptions
        self._dispatch = dispatch
        self._persistent = persistent
        self._ages = AgeRules()
        self._counters = ReceivedCounters()
        self._in_doubt: dict[Future[Reason | None], Validity] = {}

    def add(self, topic: str, frame: bytes, receipt: Receipt) -> None:
        self._keys.last_arrival += 1
        self.queue.append(Incoming(self._keys.last_arrival, self._link.now, topic, frame, receipt))

    def take_back(self, incoming: Incoming) -> None:
        """For a message whose subscribers were all abandoned before they had it."""
        self.queue.append(incoming)

    def revalidate(self, validity: Validity, answer: Future[Reason | None]) -> None:
        """Answers why an opened message must be dropped, if it must, waiting for the gateway as a new one would."""
        self._in_doubt[answer] = validity

    def on_subscribed(self, topic_filter: TopicFilter) -> None:
        self.queue.extendleft(reversed(self.unclaimed.claim(topic_filter)))

    def is_waiting(self) -> bool:
        return bool(self.queue or self._in_doubt)

    def close(self) -> None:
        while self._in_doubt:
            self._in_doubt.popitem()[0].set_exception(PrisecError(Reason.CLOSED))

    def pump(self) -> None:
        for answer, validity in list(self._in_doubt.items()):
            if validity.is_decided(self._link.now):
                del self._in_doubt[answer]
                answer.set_result(validity.refusal(self._link.now))
        stuck_writers: set[str | None] = set()
        held = []
        while self.queue:
            incoming = self.queue.popleft()
            if self._advance(incoming, stuck_writers):
                if incoming.check:
                    incoming.check.cancel()
                continue
            held.append(incoming)
            if not self._link.is_silent():
                self._prefetch()
                break
        self.queue.extendleft(reversed(held))

    def _advance(self, incoming: Incoming, stuck_writers: set[str | None]) -> bool:
        """Returns whether the message has left the queue."""
        subscribers, expected_since = self._subscriptions.matching(incoming.topic)
        # An empty payload only clears a retained message, and a wide filter takes in the links as well.
        no_message = not incoming.frame or incoming.topic.partition("/")[0] == "prisec"
        if no_message or not (subscribers or self._persistent):
            self._dispatch(Notice(None, incoming))
        elif not subscribers:
            for dropped in self.unclaimed.add(incoming):
                self._dispatch(Notice(Rejection(dropped.topic, Reason.NO_HANDLER), dropped))
        else:
            try:
                incoming.opened = incoming.opened or self._open(incoming, expected_since, stuck_writers)
            except PrisecError as fault:
                self._dispatch(Notice(Rejection(incoming.topic, fault.reason), incoming))
                return True
            if not incoming.opened:
                return False
            for subscriber in subscribers:
                subscriber.has_had_message = True
            self._dispatch(Delivery(*incoming.opened, subscribers, incoming))
        return True

    def _open(
        self, incoming: Incoming, expected_since: float, stuck_writers: set[str | None]
    ) -> tuple[Message, Validity] | None:
        """Parse, find the key, check the scope, the proof, the tag and the time, and only then record the counter."""
        topic, arrived_at, now = incoming.topic, incoming.arrived_at, self._link.now
        envelope = Envelope(incoming.frame)
        key = self._keys.ready(envelope.key_id, incoming.arrival)
        if not key or key.lease.writer in stuck_writers:
            stuck_writers.add(self._keys.writer_of(envelope.key_id))
            return None
        lease = key.lease
        payload = self._keys.open(key, incoming, envelope)
        if payload is None:
            if incoming.check and incoming.check.is_pending():
                stuck_writers.add(lease.writer)
            return None
        if envelope.retained and not lease.retainable:
            raise PrisecError(Reason.NOT_RETAINABLE)
        validity = Validity(lease, sealed_by(lease, envelope, arrived_at), now)
        if not (self._ages.admit(lease, envelope, topic, arrived_at, expected_since) and validity.is_decided(now)):
            stuck_writers.add(lease.writer)
            return None
        if envelope.retained:
            self._ages.record_retained(lease, envelope, topic, arrived_at)
        else:
            self._counters.accept(key.window, topic, envelope.counter)
        if refusal := validity.refusal(now):
            raise PrisecError(refusal)
        date = datetime.fromtimestamp(min(lease.made_at + envelope.seconds, _LAST_DATE), UTC) if lease.proven else None
        return Message(topic, payload, lease.writer, lease.suite.name, envelope.retained, date), validity

    def _prefetch(self) -> None:
        for incoming in islice(self.queue, _LOOK_AHEAD):
            # What is no envelope needs no key, and is rejected when it is first in the queue.
            with suppress(PrisecError):
                self._keys.prefetch(incoming, Envelope(incoming.frame))
