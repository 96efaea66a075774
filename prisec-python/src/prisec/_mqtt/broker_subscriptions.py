from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from prisec._core.transport import Outcome
from prisec._errors import PrisecError, Reason
from prisec._events import Rejection
from prisec._mqtt.connection import Connection
from prisec._mqtt.gateway_link import GatewayLink
from prisec._topics import TopicFilter

_MOST_EARLY_NOTICES = 1024


@dataclass(eq=False)
class _Filter:
    topics: TopicFilter
    waiting: list[Callable[[], None]] = field(default_factory=list)
    asked: bool = False
    in_place: bool = False
    interrupted: bool = False
    """Whether it was in place in a session that is gone, and the application has yet to hear of that."""


class BrokerSubscriptions:
    """Keeps a client's filters subscribed on one connection after another, and tells it of the gaps."""

    def __init__(self, link: GatewayLink) -> None:
        self._link = link
        self._host = link.host
        self._filters: dict[str, _Filter] = {}
        # A filter stays here until the broker agrees, or a persistent session would keep it for ever.
        self._unwanted: set[str] = set()
        # Filters of a persistent session that overflowed, and that this program has yet to subscribe to.
        self._overflowed: set[str] = set()
        self._connection: Connection | None = None

    def add(self, text: str, active: Callable[[], None]) -> None:
        if text not in self._filters:
            self._filters[text] = _Filter(TopicFilter(text), interrupted=text in self._overflowed)
            self._overflowed.discard(text)
            self._unwanted.discard(self._link.prefix + text)
        entry = self._filters[text]
        if entry.in_place and self._connection and self._connection.is_open():
            self._host.post(active)
            return
        entry.waiting = [active]  # It stands for the earlier ones too.
        if not entry.asked:
            self._ask(entry)

    def remove(self, text: str) -> None:
        self._filters.pop(text, None)
        self._withdraw(self._link.prefix + text)

    def remove_all(self) -> None:
        for text in list(self._filters):
            self.remove(text)

    def count_matching(self, topic: str) -> int:
        return sum(entry.topics.matches(topic) for entry in self._filters.values())

    def on_connected(self, connection: Connection) -> None:
        self._connection = connection
        for at_broker in list(self._unwanted):
            self._withdraw(at_broker)
        for entry in self._filters.values():
            entry.interrupted |= entry.in_place and not connection.resumed
            entry.in_place &= connection.resumed
            # Even in a resumed session, since a broker that crashed may have an earlier copy of it.
            self._ask(entry)

    def refuse_all(self, failure: PrisecError) -> None:
        for text in self._filters:
            self._host.post(self._host.session.subscriptions.on_broker_refusal, text, failure)

    def report_all(self, reason: Reason, count: int | None = None) -> None:
        """The session has one queue, so the messages may have been of any filter."""
        for text in self._filters:
            self._report(text, reason, count if len(self._filters) == 1 else None)

    def on_overflow_notice(self, at_broker: str) -> None:
        text = at_broker.removeprefix(self._link.prefix)
        if text in self._filters:
            self._report(text, Reason.MISSED)
        elif len(self._overflowed) < _MOST_EARLY_NOTICES:
            self._overflowed.add(text)

    def probe(self) -> None:
        """An overflow shows only in the next delivery. The one that every reader can cause is a reply on its link."""
        if self._connection and (text := next(iter(self._filters), None)):
            self._unwanted.add(self._link.reply_topic)
            listen_again = self._host.session.subscriptions.listen_again
            self._connection.subscribe(self._link.reply_topic, lambda _: self._host.post(listen_again, text))

    def end_probe(self) -> None:
        if self._link.reply_topic in self._unwanted:
            self._withdraw(self._link.reply_topic)

    def _ask(self, entry: _Filter) -> None:
        if self._connection:
            entry.asked = True
            self._connection.subscribe(self._link.prefix + entry.topics.text, partial(self._on_answer, entry))

    def _on_answer(self, entry: _Filter, outcome: Outcome | PrisecError) -> None:
        entry.asked = False
        if isinstance(outcome, PrisecError):
            entry.interrupted |= entry.in_place
            entry.in_place, entry.waiting = False, []
            self._host.post(self._host.session.subscriptions.on_broker_refusal, entry.topics.text, outcome)
        elif outcome is Outcome.DELIVERED:
            # Not before, so that what the application then does about the gap falls into none.
            if entry.interrupted:
                self._report(entry.topics.text, Reason.MISSED)
            entry.in_place, entry.interrupted = True, False
            while entry.waiting:
                self._host.post(entry.waiting.pop())

    def _withdraw(self, at_broker: str) -> None:
        def on_answer(outcome: Outcome | PrisecError) -> None:
            if outcome is Outcome.DELIVERED:
                self._unwanted.discard(at_broker)

        self._unwanted.add(at_broker)
        if self._connection:
            self._connection.unsubscribe(at_broker, on_answer)

    def _report(self, text: str, reason: Reason, count: int | None = None) -> None:
        self._host.post(self._host.session.report, Rejection(text, reason, count))
