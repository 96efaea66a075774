import asyncio
import atexit
import selectors
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain
from typing import Any, ParamSpec

from prisec import _clock
from prisec._backlog import Backlog
from prisec._core.futures import running_future
from prisec._core.outgoing import Outgoing
from prisec._core.session import Session
from prisec._core.unclaimed import losses
from prisec._errors import PrisecError, Reason
from prisec._fork import this_process
from prisec._handler_queue import FaultChange, HandlerQueue
from prisec._logging import log_failure
from prisec._mqtt.transport import MqttTransport
from prisec._network import Host, NetworkTransport, call_on
from prisec._protocol.requests import UNKNOWN_BATTERY
from prisec._settings import Settings

_P = ParamSpec("_P")
_DISCONNECT_SECONDS = 5

# Not epoll or kqueue, whose state a forked child would share.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Driver:
    """Runs a session and its transport on a thread of their own.

    Only that thread seals, and a forked child does not inherit it. So no child can use a counter of its parent's.
    """

    def __init__(self, settings: Settings, handlers: HandlerQueue) -> None:
        self.process = this_process()
        self.device = settings.credentials.device
        self.handlers = handlers
        self.fault: PrisecError | None = None
        self.connected: Future[None] = running_future()
        self.has_connected = False
        self.ended: Future[None] = running_future()
        self.transport = _transport_for(settings, self)
        self.session = Session(
            settings.credentials._link_cipher(),
            self.transport,
            handlers.add,
            now=_clock.now(),
            timeout=1000 * settings.timeout,
            battery=self._battery,
        )
        self._settings = settings
        self._loop = asyncio.SelectorEventLoop(_Selector())
        self._loop.set_exception_handler(self._on_own_error)
        self._thread = threading.Thread(target=self._run, name="prisec-network", daemon=True)
        self._posted: deque[tuple[Callable[..., object], tuple[Any, ...], dict[str, Any]]] = deque()
        self._step_is_scheduled = self._halted = self._sends_will = False
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due_at = 0.0
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing, self._drained = asyncio.Event(), asyncio.Event()

        # It is reentrant, because a signal handler may close the client.
        self._lock = threading.RLock()
        self._accepting = True
        self._backlog = Backlog(self._on_room)
        self._sizes: dict[Future[None], int] = {}
        self._room: Future[None] | None = None

    def start(self) -> None:
        self.process.drivers.add(self)
        self._thread.start()

    def post(self, action: Callable[_P, object], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self._posted.append((action, args, kwargs))
        self.wake()

    def wake(self) -> None:
        if not self._step_is_scheduled:
            self._step_is_scheduled = True
            if self.is_own_thread():
                self._loop.call_soon(self._step)
            else:
                call_on(self._loop, self._step)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def submit(self, action: Callable[_P, object], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        """As `post`, for an action that someone waits for: it either runs, or this raises CLOSED."""
        with self._lock:
            self._check_open()
            self.post(action, *args, **kwargs)

    def try_publish(self, message: Outgoing) -> Future[None] | None:
        """Returns None if the message is on its way, and otherwise what to wait for before trying again."""
        size = len(message.payload)
        with self._lock:
            self._check_open()
            if self._backlog.is_full:
                self._room = self._room or running_future()
                return self._room
            self._backlog.enter(size)
            self._sizes[message.outcome] = size
            message.outcome.add_done_callback(self._leave_backlog)
            self.post(self.session.writer.add, message)
        return None

    def is_own_thread(self) -> bool:
        return threading.current_thread() is self._thread

    def check_may_block(self) -> None:
        if self.is_own_thread():
            raise RuntimeError("this would wait on the thread that it waits for; do not call it in a done callback")

    def close(self, *, send_will: bool = False) -> None:
        """Returns at once, and `ended` follows."""
        with self._lock:
            if self._accepting:
                self._accepting, self._sends_will = False, send_will
                self.handlers.stop()
                self._on_room()
                self.post(self._closing.set)

    def await_end(self) -> None:
        """It gives up in the end, since a signal handler may hold a lock that the network thread needs."""
        self._thread.join(self._settings.timeout + _DISCONNECT_SECONDS)

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._serve())
        finally:
            self._loop.close()
            self.process.drivers.discard(self)
            self.ended.set_result(None)

    async def _serve(self) -> None:
        failure = None
        try:
            await self.transport.connect()
        except Exception as fault:
            failure = fault
        else:
            self.has_connected = True
            self.connected.set_result(None)
            await self._closing.wait()
            await self._let_work_finish()
        self._halt()
        try:
            self._step()
            await self._cancel_tasks()
            await self.transport.close(send_will=self._sends_will)
            await self._cancel_tasks()
            self._step()
        finally:
            self._end_session()
            if failure:
                self.connected.set_exception(failure)

    def _halt(self) -> None:
        """From now on nothing is sealed, opened or asked for."""
        self._halted = True
        self.close(send_will=self.has_connected)
        self._closing.set()
        self._drained.set()

    async def _cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _let_work_finish(self) -> None:
        """Messages on their way, and a handler that is running, get the timeout to finish."""
        self.post(self.session.reader.close)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.timeout):
                await self._drained.wait()
                await asyncio.wrap_future(self.handlers.stopped)

    def _end_session(self) -> None:
        self.session.close()
        reader = self.session.reader
        for loss in losses(chain(self.handlers.unhandled(), reader.queue, reader.unclaimed.waiting)):
            self.session.report(loss)

    def _step(self) -> None:
        self._step_is_scheduled = False
        now = _clock.now()
        self.session.set_time(now)
        for _ in range(len(self._posted)):
            action, args, kwargs = self._posted.popleft()
            action(*args, **kwargs)
        if self._halted:
            return
        due_at = self.session.advance()
        self._follow_fault()
        if self._closing.is_set() and self.session.writer.is_idle():
            self._drained.set()
        if not self._timer or due_at < self._timer_due_at:
            if self._timer:
                self._timer.cancel()
            self._timer, self._timer_due_at = self._loop.call_later((due_at - now) / 1000, self._on_timer), due_at

    def _follow_fault(self) -> None:
        fault = None
        if not self.transport.is_connected() or self.session.link.is_unanswered():
            fault = self.transport.last_refusal() or PrisecError(Reason.UNREACHABLE)
        if (fault and fault.reason) != (self.fault and self.fault.reason):
            self.handlers.add(FaultChange(fault))
        self.fault = fault

    def _on_timer(self) -> None:
        self._timer = None
        self._step()

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.result()

    def _on_own_error(self, _loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """After a fault of its own the client's state is unknown, so it seals nothing more."""
        if failure := context.get("exception"):
            log_failure(failure, "in PRISEC's client, which now closes; please report this")
            self._halt()

    def _check_open(self) -> None:
        if not self._accepting:
            raise PrisecError(Reason.CLOSED)

    def _leave_backlog(self, outcome: Future[None]) -> None:
        with self._lock:
            self._backlog.leave(self._sizes.pop(outcome))

    def _on_room(self) -> None:
        room, self._room = self._room, None
        if room:
            room.set_result(None)

    def _battery(self) -> int:
        try:
            percent = self._settings.battery() if self._settings.battery else None
            return int(percent) if percent is not None and 0 <= percent <= 100 else UNKNOWN_BATTERY
        except Exception as failure:
            log_failure(failure, "in the battery function")
            return UNKNOWN_BATTERY


@atexit.register
def _close_at_exit() -> None:
    """Messages that are on their way still leave. A client that was never closed has vanished, so its will is sent."""
    drivers = [driver for driver in this_process().drivers.copy() if isinstance(driver, Driver)]
    for driver in drivers:
        driver.close(send_will=True)
    for driver in drivers:
        driver.await_end()


def _transport_for(settings: Settings, host: Host) -> NetworkTransport:
    if settings.address.scheme != "coap":
        return MqttTransport(settings, host)
    try:
        from prisec._coap.transport import CoapTransport
    except ModuleNotFoundError as missing:
        raise ModuleNotFoundError("CoAP needs aiocoap; install prisec with its extra [coap]") from missing
    return CoapTransport(settings, host)
