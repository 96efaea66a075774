import inspect
import threading
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic
from typing import Self, Unpack

from prisec._client_base import ClientBase, Subscription
from prisec._core.outgoing import Outgoing
from prisec._credentials import Credentials
from prisec._dispatch import Dispatcher, Steps
from prisec._driver import Driver
from prisec._errors import PrisecError, Reason
from prisec._events import Message
from prisec._handler_queue import HandlerQueue
from prisec._settings import Options, Payload, Settings


def connect(url: str, credentials: Credentials, **options: Unpack[Options]) -> "Client":
    """Connects to an mqtt://, mqtts://, ws://, wss:// or coap:// URL, or raises PrisecError."""
    settings = Settings.of(url, credentials, options)
    for listener in settings.on_rejection, settings.on_handler_error, settings.on_fault:
        _check_not_async(listener)
    client = Client(settings)
    try:
        client._connected_driver()
    except BaseException:
        client._begin_closing()
        raise
    return client


class _Calls(threading.local):
    """Counts a thread's calls that hold locks which the network thread needs, so that a signal handler can tell."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Client(ClientBase):
    """One device's connection. It fetches keys, seals, opens and reconnects by itself, and never sends clear text.

    Any thread may use it, and so may a forked child.
    """

    _calls = _Calls()

    def publish(self, topic: str, payload: Payload, *, retain: bool = False, timeout: float | None = None) -> None:
        """Seals a payload of up to 16 MiB, and returns once the broker has it. A str is sent as UTF-8.

        After `timeout` seconds, the message is given up even if it is on its way.
        """
        self._driver.check_may_block()
        deadline = None if timeout is None else monotonic() + timeout
        message = self._outgoing(topic, payload, retain)
        try:
            self._submit(message, deadline)
            with self._calls:
                message.outcome.result(_seconds_until(deadline))
        except TimeoutError:
            reason = Reason.UNREACHABLE if message.outcome.cancel() else Reason.OUTCOME_UNKNOWN
            raise PrisecError(reason, f"cannot publish on {topic!r} in {timeout} s: {reason.explanation}") from None
        finally:
            message.outcome.cancel()

    def enqueue(self, topic: str, payload: Payload, *, retain: bool = False) -> Future[None]:
        """As `publish`, but waits only while earlier messages fill the backlog. Messages leave in order.

        Cancelling the future withdraws the message, or keeps it from being sent again. Callbacks must not block.
        """
        message = self._outgoing(topic, payload, retain)
        self._submit(message, None)
        return message.outcome

    def subscribe(self, topic_filter: str, handler: Callable[[Message], object]) -> Subscription:
        """Passes each authentic message under an MQTT filter to `handler`, on one thread and in order.

        A message is acknowledged when its handler returns. The handler may block, raise and use this client. A refusal
        is no exception here: the subscription tells of it, and starts by itself when the device gains the right.
        """
        _check_not_async(handler)
        driver = self._connected_driver()
        driver.check_may_block()
        with self._calls:
            subscription = Subscription(driver, topic_filter, handler)
        try:
            subscription._subscriber.settled.result()
        except BaseException:
            subscription._abandon()
            raise
        return subscription

    def close(self) -> None:
        """Gives messages that are on their way the timeout to arrive, and disconnects.

        Called from a handler it returns at once, and that handler's message is the last to be acknowledged. It may also
        return at once in a signal handler, and the program's exit then waits for it.
        """
        self._close(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, failure: BaseException | None, _traceback: object) -> None:
        self._close(failure)

    def _close(self, failure: BaseException | None) -> None:
        interrupts_a_call = self._calls.depth > 0
        with self._calls:
            driver = self._begin_closing(failure)
        in_callback = driver and (driver.is_own_thread() or threading.current_thread() is self._handler_thread)
        if driver and not in_callback and not interrupts_a_call:
            driver.await_end()
            if driver.handlers.stopped.done():
                self._handler_thread.join(self._settings.timeout)

    def _submit(self, message: Outgoing, deadline: float | None) -> None:
        driver = self._connected_driver()
        with self._calls:
            while room := driver.try_publish(message):
                driver.check_may_block()
                room.result(_seconds_until(deadline))

    def _connected_driver(self) -> Driver:
        driver = self._driver_here()
        if not driver.has_connected:
            driver.connected.result()
        return driver

    def _start(self, settings: Settings) -> Driver:
        woken = threading.Event()
        driver = Driver(settings, HandlerQueue(woken.set))
        steps = Dispatcher(driver, settings).steps()
        self._handler_thread = threading.Thread(target=_run, args=(steps, woken), name="prisec-handlers", daemon=True)
        self._handler_thread.start()
        driver.start()
        return driver


def _run(steps: Steps, woken: threading.Event) -> None:
    failure = None
    with suppress(StopIteration):
        while True:
            step, failure = steps.send(failure), None
            if step is None:
                woken.wait()
                woken.clear()
            elif isinstance(step, Future):
                futures.wait([step])
            else:
                try:
                    _check_was_run(step())
                except BaseException as raised:  # Even sys.exit must not end the deliveries unnoticed.
                    failure = raised


def _seconds_until(deadline: float | None) -> float | None:
    return None if deadline is None else max(deadline - monotonic(), 0)


def _check_not_async(function: object) -> None:
    if inspect.iscoroutinefunction(function):
        raise TypeError("nothing would await this function; connect with prisec.aio.connect, or pass a plain one")


def _check_was_run(result: object) -> None:
    if result is not None and inspect.iscoroutine(result):
        result.close()
        raise TypeError("nothing would await this coroutine; connect with prisec.aio.connect")
