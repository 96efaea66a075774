"""What the transports share, beside the core's interface."""

import asyncio
import threading
from abc import abstractmethod
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, ParamSpec, Protocol, TypeVar

from prisec._core.futures import running_future
from prisec._core.session import Session
from prisec._core.transport import Transport

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Host(Protocol):
    """The network thread, as a transport sees it."""

    device: str
    session: Session

    def post(self, action: Callable[_P, object], /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        """Runs an action in the session's next step. Only such actions may touch the session."""

    def wake(self) -> None:
        """Causes a step, after a change that the session need not be told of."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs work until it is done or the client closes."""


class NetworkTransport(Transport):
    def check_topic(self, topic: str) -> None:
        """Raises InvalidInputError if this transport cannot carry a valid topic. Any thread may ask."""

    def is_connected(self) -> bool:
        return True

    @abstractmethod
    async def connect(self) -> None:
        """Returns once requests can be answered. From then on the transport reconnects by itself."""

    @abstractmethod
    async def close(self, *, send_will: bool) -> None:
        """Also follows a `connect` that failed."""


def call_on(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    """For any thread. A loop that has closed has nobody left to wake."""
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(callback)


async def in_thread(blocking_call: Callable[[], _T]) -> _T:
    """Unlike asyncio.to_thread, it does not delay the program's exit, and works after the main thread has ended."""
    result: Future[_T] = running_future()

    def run() -> None:
        try:
            result.set_result(blocking_call())
        except Exception as failure:
            result.set_exception(failure)

    threading.Thread(target=run, name="prisec-connect", daemon=True).start()
    return await asyncio.wrap_future(result)
