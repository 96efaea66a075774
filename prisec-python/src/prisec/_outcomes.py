import asyncio
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from functools import partial


class Outcomes:
    """As asyncio.wrap_future, but it wakes the loop once for all that finish together, and cancels without delay."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._finished: deque[tuple[Future[None], asyncio.Future[None]]] = deque()
        self._is_scheduled = False

    def follow(self, source: Future[None]) -> asyncio.Future[None]:
        follower = _Follower(loop=self._loop)
        follower.source = source
        source.add_done_callback(partial(self._on_done, follower))
        return follower

    def _on_done(self, follower: asyncio.Future[None], source: Future[None]) -> None:
        self._finished.append((source, follower))
        if not self._is_scheduled:
            self._is_scheduled = True
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._pass_on)

    def _pass_on(self) -> None:
        self._is_scheduled = False
        while self._finished:
            source, follower = self._finished.popleft()
            if follower.cancelled():
                continue
            if failure := source.exception():
                follower.set_exception(failure)
            else:
                follower.set_result(None)


class _Follower(asyncio.Future[None]):
    source: Future[None]

    def cancel(self, msg: object = None) -> bool:
        self.source.cancel()
        return super().cancel(msg)
