from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from math import inf

from prisec._core.futures import running_future
from prisec._core.link import Call, Link
from prisec._core.transport import Transport
from prisec._errors import PrisecError, Reason
from prisec._events import Message, Rejection
from prisec._protocol import requests
from prisec._protocol.replies import Refused, Reply
from prisec._topics import TopicFilter

_REFUSED_RETRY = 30_000  # In case the hint that would end a refusal is lost.
_BUSY_RETRY = 1000
_LISTEN_SPACING = 100


class Subscriber:
    """One call of `subscribe`. The application's threads read its fields too."""

    def __init__(self, topic_filter: TopicFilter, handler: Callable[[Message], object]) -> None:
        self.filter = topic_filter
        self.handler = handler
        self.settled: Future[None] = running_future()
        """Done at the gateway's first refusal, or once messages flow."""
        self.refusal: Reason | None = None
        self.closed = False
        self.abandoned = False
        """Whether `subscribe` failed or was cancelled. Unlike closing, that gives up no message of a session."""
        self.has_had_message = False
        self.awaits_broker = False
        self.times_out_at = inf
        self.backlog_progress = 0


@dataclass(eq=False)
class _Filter:
    topics: TopicFilter
    subscribed_at: float
    subscribers: list[Subscriber] = field(default_factory=list)
    listen: Call | None = None
    next_listen_at: float = -inf


class Subscriptions:
    """Keeps each filter that the application wants both listened for at the gateway and subscribed at the broker."""

    def __init__(self, link: Link, transport: Transport, report: Callable[[Rejection], None], timeout: float) -> None:
        self._link = link
        self._transport = transport
        self._report = report
        self._timeout = timeout
        self._filters: dict[str, _Filter] = {}
        self._unsettled: list[Subscriber] = []

    def add(self, subscriber: Subscriber) -> None:
        entry = self._filters.setdefault(subscriber.filter.text, _Filter(subscriber.filter, self._link.now))
        entry.subscribers.append(subscriber)
        self._start_timeout(subscriber)
        self._listen_at(self._link.now, entry)

    def remove(self, subscriber: Subscriber) -> None:
        entry = self._filters.get(subscriber.filter.text)
        if entry and subscriber in entry.subscribers:
            entry.subscribers.remove(subscriber)
            if not entry.subscribers:
                self._link.cancel(entry.listen)
                del self._filters[entry.topics.text]
                if not (subscriber.abandoned and self._transport.persistent):
                    self._transport.unsubscribe(entry.topics.text)

    def matching(self, topic: str) -> tuple[list[Subscriber], float]:
        """A topic's subscribers, and since when they expect messages. A persistent session expects any."""
        subscribers = []
        since = -inf if self._transport.persistent else self._link.now
        for entry in self._filters.values():
            if entry.topics.matches(topic):
                subscribers += [subscriber for subscriber in entry.subscribers if not subscriber.abandoned]
                since = min(since, entry.subscribed_at)
        return subscribers, since

    def listen_again(self, text: str | None = None) -> None:
        """With no filter it includes the allowed ones: they may cover a channel that is new to this reader."""
        for entry in self._filters.values():
            if text in (None, entry.topics.text):
                self._listen_at(entry.next_listen_at, entry)

    def on_login_refused(self) -> None:
        for entry in list(self._filters.values()):
            self._refuse(entry, PrisecError(Reason.LOGIN_REFUSED), fails=True)

    def on_broker_refusal(self, text: str, failure: PrisecError) -> None:
        """A `subscribe` that is still waiting raises, and a running subscription is tried again."""
        if entry := self._filters.get(text):
            self._listen_at(self._link.now + _REFUSED_RETRY, entry)
            self._refuse(entry, failure, fails=True)

    def fail_unanswered(self, failure: PrisecError) -> None:
        for subscriber in list(self._unsettled):
            if not subscriber.awaits_broker:
                self._fail(subscriber, failure)

    def fail_overdue(self) -> None:
        while self._unsettled and self._link.now >= (first := self._unsettled[0]).times_out_at:
            if first.awaits_broker and first.backlog_progress != self._transport.backlog_progress():
                self._start_timeout(self._unsettled.pop(0))
            else:
                text = "the broker did not answer; check that it runs, and that no handler is stuck"
                silence = PrisecError(Reason.UNREACHABLE, text if first.awaits_broker else None)
                self._fail(first, self._transport.last_refusal() or silence)

    def next_due_at(self) -> float:
        return self._unsettled[0].times_out_at if self._unsettled else inf

    def close(self) -> None:
        while self._unsettled:
            self._fail(self._unsettled[0], PrisecError(Reason.CLOSED))

    def _start_timeout(self, subscriber: Subscriber) -> None:
        subscriber.times_out_at = self._link.now + self._timeout
        subscriber.backlog_progress = self._transport.backlog_progress()
        self._unsettled.append(subscriber)

    def _listen_at(self, at: float, entry: _Filter) -> None:
        self._link.cancel(entry.listen)
        if at <= self._link.now:
            entry.next_listen_at = self._link.now + _LISTEN_SPACING
        text = entry.topics.text
        entry.listen = self._link.ask(requests.listen(text), partial(self._on_reply, entry), at, listen_filter=text)

    def _on_reply(self, entry: _Filter, reply: Reply, _sent_at: float) -> None:
        entry.listen = None
        if isinstance(reply, Refused):
            self._listen_at(self._link.now + (_BUSY_RETRY if reply.reason is Reason.BUSY else _REFUSED_RETRY), entry)
            self._refuse(entry, PrisecError(reply.reason), fails=reply.reason is Reason.LOGIN_REFUSED)
            return
        allowed = list(entry.subscribers)
        for subscriber in allowed:
            subscriber.awaits_broker = True
        self._transport.subscribe(entry.topics.text, partial(self._on_active, allowed))

    def _on_active(self, subscribers: list[Subscriber]) -> None:
        for subscriber in subscribers:
            subscriber.refusal = None
            self._settle(subscriber)

    def _refuse(self, entry: _Filter, failure: PrisecError, *, fails: bool) -> None:
        changed = False
        for subscriber in list(entry.subscribers):
            if fails and subscriber in self._unsettled and not subscriber.has_had_message:
                self._fail(subscriber, failure)
            else:
                changed |= subscriber.refusal is not failure.reason
                subscriber.refusal = failure.reason
                self._settle(subscriber)
        if changed:
            self._report(Rejection(entry.topics.text, failure.reason, None, of_subscription=True, detail=str(failure)))

    def _settle(self, subscriber: Subscriber) -> None:
        if subscriber in self._unsettled:
            self._unsettled.remove(subscriber)
            subscriber.settled.set_result(None)

    def _fail(self, subscriber: Subscriber, failure: PrisecError) -> None:
        """One that is getting messages is running, and only the broker's answer is queued behind them."""
        if subscriber.has_had_message:
            self._settle(subscriber)
            return
        self._unsettled.remove(subscriber)
        subscriber.abandoned = True
        self.remove(subscriber)
        text = f"cannot subscribe to {subscriber.filter.text!r}: {failure}"
        subscriber.settled.set_exception(PrisecError(failure.reason, text))
