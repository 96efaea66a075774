"""Calls the application's code in order, for the blocking client and the asyncio one alike."""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from functools import partial
from typing import Any

from prisec import _clock
from prisec._core.futures import running_future
from prisec._core.reader import Delivery, Notice
from prisec._driver import Driver
from prisec._errors import PrisecError, Reason
from prisec._events import Message, Rejection
from prisec._fork import this_process
from prisec._handler_queue import FaultChange
from prisec._logging import RejectionLog, log_failure
from prisec._settings import Settings

Step = Callable[[], object] | Future[Any] | None
"""What the consumer is to do next: make a call, wait for a future, or (None) sleep until the queue wakes it."""

Steps = Generator[Step, BaseException | None, None]
"""The consumer sends in what a call has raised."""


class Dispatcher:
    def __init__(self, driver: Driver, settings: Settings) -> None:
        self._driver = driver
        self._queue = driver.handlers
        self._on_rejection = settings.on_rejection or RejectionLog()
        self._on_fault = settings.on_fault
        self._on_handler_error = settings.on_handler_error

    def steps(self) -> Steps:
        while not self._queue.stopping:
            match item := self._queue.take():
                case Delivery():
                    yield from self._deliver(item)
                case Notice():
                    yield from self._notify(item)
                case FaultChange() if self._on_fault:
                    yield from _call("on_fault", partial(self._on_fault, item.fault))
                case None:
                    yield None
            if self._driver.process is not this_process():
                return  # A handler has forked, and this is the child.
        self._queue.stopped.set_result(None)
        yield self._driver.ended
        for gap in self._queue.remaining_gaps():
            yield from self._notify(gap)

    def _deliver(self, delivery: Delivery) -> Steps:
        """Earlier handlers may have taken long, so the message is checked again before each."""
        message, validity, subscribers, incoming = delivery
        reader = self._driver.session.reader
        subscribers = [subscriber for subscriber in subscribers if not subscriber.abandoned]
        if not subscribers:
            self._driver.post(reader.take_back, incoming)
            return
        for subscriber in subscribers:
            if not validity.is_certain(_clock.now()):
                answer: Future[Reason | None] = running_future()
                try:
                    self._driver.submit(reader.revalidate, validity, answer)
                    yield answer
                    refusal = answer.result()
                except PrisecError:
                    self._queue.add(delivery)  # The client closes, and a persistent session gets it again.
                    return
                if refusal:
                    yield from self._report(Rejection(message.topic, refusal))
                    break
            if not subscriber.closed and (failure := (yield partial(subscriber.handler, message))):
                yield from self._on_failure(message, failure)
        self._driver.post(incoming.receipt.acknowledge)

    def _notify(self, notice: Notice) -> Steps:
        if notice.rejection:
            yield from self._report(notice.rejection)
        if notice.incoming:
            self._driver.post(notice.incoming.receipt.acknowledge)

    def _report(self, rejection: Rejection) -> Steps:
        yield from _call("on_rejection", partial(self._on_rejection, rejection))

    def _on_failure(self, message: Message, failure: BaseException) -> Steps:
        log_failure(failure, f"in the handler of a message from {message.writer} on {message.topic!r}")
        if self._on_handler_error:
            yield from _call("on_handler_error", partial(self._on_handler_error, message, failure))


def _call(name: str, listener: Callable[[], object]) -> Steps:
    if failure := (yield listener):
        log_failure(failure, f"in {name}")
