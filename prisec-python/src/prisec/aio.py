"""PRISEC's client for asyncio. Handlers run on the application's loop, and all sealing and I/O on another thread."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import partial
from itertools import count
from typing import Any, Self, Unpack

from prisec._client_base import ClientBase, Subscription
from prisec._credentials import Credentials
from prisec._dispatch import Dispatcher, Steps
from prisec._driver import Driver
from prisec._events import Message
from prisec._fork import this_process
from prisec._handler_queue import HandlerQueue
from prisec._network import call_on
from prisec._outcomes import Outcomes
from prisec._settings import Options, Payload, Settings

__all__ = ["Client", "Connecting", "connect"]

_STEPS_BETWEEN_YIELDS = 64

# The tasks that a handler starts inherit it, so they too can close the client without waiting for that handler.
_handling_for: ContextVar[Driver] = ContextVar("prisec_handling_for")


def connect(url: str, credentials: Credentials, **options: Unpack[Options]) -> "Connecting":
    """As `prisec.connect`. Use the result in `async with`, or await it."""
    return Connecting(Settings.of(url, credentials, options))


class Client(ClientBase):
    """As `prisec.Client`, for one event loop. Handlers and listeners may be coroutine functions."""

    async def publish(self, topic: str, payload: Payload, *, retain: bool = False) -> None:
        """Seals a payload, and returns once the broker has it. Once cancelled, it is sent no more."""
        await (await self.enqueue(topic, payload, retain=retain))

    async def enqueue(self, topic: str, payload: Payload, *, retain: bool = False) -> asyncio.Future[None]:
        """As `publish`, but waits only while earlier messages fill the backlog. Messages leave in order."""
        message = self._outgoing(topic, payload, retain)
        driver = await self._connected_driver()
        async with self._turn:
            while room := driver.try_publish(message):
                await asyncio.wrap_future(room)
        return self._outcomes.follow(message.outcome)

    async def subscribe(self, topic_filter: str, handler: Callable[[Message], object]) -> Subscription:
        """As `prisec.Client.subscribe`. Each call of a handler is awaited before the next begins."""
        subscription = Subscription(await self._connected_driver(), topic_filter, handler)
        try:
            await asyncio.wrap_future(subscription._subscriber.settled)
        except BaseException:
            subscription._abandon()
            raise
        return subscription

    async def close(self) -> None:
        """As `prisec.Client.close`. A handler that is still running after the timeout is cancelled."""
        await self._close(None)

    async def _close(self, failure: BaseException | None) -> None:
        driver = self._begin_closing(failure)
        if driver and _handling_for.get(None) is not driver:
            await asyncio.wrap_future(driver.ended)
            if driver.handlers.stopped.done():
                await asyncio.wait([self._handler_task], timeout=self._settings.timeout)
            self._handler_task.cancel()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _type: object, failure: BaseException | None, _traceback: object) -> None:
        await self._close(failure)

    async def _connected_driver(self) -> Driver:
        driver = self._driver_here()
        if not driver.has_connected:
            await asyncio.wrap_future(driver.connected)
        return driver

    def _start(self, settings: Settings) -> Driver:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        driver = Driver(settings, HandlerQueue(partial(call_on, loop, woken.set)))
        self._turn = asyncio.Lock()
        self._outcomes = Outcomes(loop)
        steps, context = Dispatcher(driver, settings).steps(), copy_context()
        context.run(_handling_for.set, driver)
        self._handler_task = loop.create_task(_run(steps, woken), name="prisec-handlers", context=context)
        self._handler_task.add_done_callback(lambda _: _close_without_handlers(driver))
        driver.start()
        return driver


class Connecting(Coroutine[Any, Any, Client]):
    """What `connect` returns: a coroutine that is also a context manager."""

    def __init__(self, settings: Settings) -> None:
        self._connecting = _connect(settings)

    def __await__(self) -> Generator[Any, None, Client]:
        return self._connecting.__await__()

    def send(self, value: Any) -> Any:
        return self._connecting.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._connecting.throw(*exception)

    def close(self) -> None:
        self._connecting.close()

    async def __aenter__(self) -> Client:
        self._client = await self._connecting
        return self._client

    async def __aexit__(self, _type: object, failure: BaseException | None, _traceback: object) -> None:
        await self._client._close(failure)


async def _connect(settings: Settings) -> Client:
    client = Client(settings)
    try:
        await client._connected_driver()
    except BaseException:
        client._begin_closing()
        raise
    return client


async def _run(steps: Steps, woken: asyncio.Event) -> None:
    failure = None
    with suppress(StopIteration):
        for number in count():
            step, failure = steps.send(failure), None
            if step is None:
                await woken.wait()
                woken.clear()
            elif isinstance(step, Future):
                await asyncio.gather(asyncio.wrap_future(step), return_exceptions=True)
            else:
                failure = await _call(step)
            if number % _STEPS_BETWEEN_YIELDS == 0:
                await asyncio.sleep(0)


async def _call(function: Callable[[], object]) -> BaseException | None:
    try:
        # A task that a handler has started is its own business, so only a coroutine is awaited.
        if inspect.iscoroutine(result := function()):
            await result
    except (Exception, asyncio.CancelledError) as failure:
        task = asyncio.current_task()
        if task and task.cancelling() and isinstance(failure, asyncio.CancelledError):
            raise
        return failure
    return None


def _close_without_handlers(driver: Driver) -> None:
    """For a loop that ends with the client still open."""
    if driver.process is this_process() and not driver.handlers.stopped.done():
        driver.close(send_will=True)
        driver.handlers.stopped.set_result(None)
