import inspect
import threading
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from typing import Self, Unpack

from prisec._client_base import ClientBase, Subscription
from prisec._credentials import Credentials
from prisec._dispatch import Dispatcher, Steps
from prisec._driver import Driver
from prisec._events import Message
from prisec._handler_queue import HandlerQueue
from prisec._settings import Options, Payload, Settings


def connect(url: str, credentials: Credentials, **options: Unpack[Options]) -> "Client":
    """Connects to an mqtt://, mqtts://, ws://, wss:// or coap:// URL, or raises PrisecError."""
    settings = Settings.of(url, credentials, options)
    _check_not_async(settings.on_rejection)
    _check_not_async(settings.on_handler_error)
    client = Client(settings)
    try:
        client._connected_driver()
    except BaseException:
        client._begin_closing()
        raise
    return client


class Client(ClientBase):
    """One device's connection. It fetches keys, seals, opens and reconnects by itself, and never sends clear text.

    Any thread may use it, and so may a forked child.
    """

    def publish(self, topic: str, payload: Payload, *, retain: bool = False) -> None:
        """Seals a payload of up to 16 MiB, and returns once the broker has it. A str is sent as UTF-8."""
        self._driver.check_may_block()
        outcome = self.enqueue(topic, payload, retain=retain)
        try:
            outcome.result()
        finally:
            outcome.cancel()

    def enqueue(self, topic: str, payload: Payload, *, retain: bool = False) -> Future[None]:
        """As `publish`, but waits only while earlier messages fill the backlog. Messages leave in order.

        Cancelling the future withdraws a message that has not been sealed yet. Its callbacks must not block.
        """
        message = self._outgoing(topic, payload, retain)
        driver = self._connected_driver()
        while room := driver.try_publish(message):
            driver.check_may_block()
            room.result()
        return message.outcome

    def subscribe(self, topic_filter: str, handler: Callable[[Message], object]) -> Subscription:
        """Passes each authentic message under an MQTT filter to `handler`, on one thread and in order.

        A message is acknowledged when its handler returns. The handler may block, raise and use this client. A refusal
        is no exception here: the subscription tells of it, and starts by itself when the device gains the right.
        """
        _check_not_async(handler)
        driver = self._connected_driver()
        driver.check_may_block()
        subscription = Subscription(driver, topic_filter, handler)
        try:
            subscription._subscriber.settled.result()
        except BaseException:
            subscription._abandon()
            raise
        return subscription

    def close(self) -> None:
        """Gives messages that are on their way the timeout to arrive, and disconnects.

        Called from a handler it returns at once, and that handler's message is the last to be acknowledged.
        """
        driver = self._begin_closing()
        if driver and threading.current_thread() is not self._handler_thread:
            driver.check_may_block()
            driver.ended.result()
            if driver.handlers.stopped.done():
                self._handler_thread.join(self._settings.timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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


def _check_not_async(function: object) -> None:
    if inspect.iscoroutinefunction(function):
        raise TypeError("nothing would await this function; connect with prisec.aio.connect, or pass a plain one")


def _check_was_run(result: object) -> None:
    if result is not None and inspect.iscoroutine(result):
        result.close()
        raise TypeError("nothing would await this coroutine; connect with prisec.aio.connect")
