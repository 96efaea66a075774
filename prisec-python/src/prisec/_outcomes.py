import asyncio
from collections import deque
from concurrent.futures import Future

from prisec._network import call_on


class Outcomes:
    """As asyncio.wrap_future, but it wakes the loop once for all that finish together, and cancels without delay."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        # Not in the callbacks, where they would make a cycle for every message and keep the garbage collector busy.
        self._followers: dict[Future[None], _Follower] = {}
        self._finished: deque[Future[None]] = deque()
        self._is_scheduled = False

    def follow(self, source: Future[None]) -> asyncio.Future[None]:
        follower = self._followers[source] = _Follower(loop=self._loop)
        follower.source = source
        source.add_done_callback(self._on_done)
        return follower

    def _on_done(self, source: Future[None]) -> None:
        self._finished.append(source)
        if not self._is_scheduled:
            self._is_scheduled = True
            call_on(self._loop, self._pass_on)

    def _pass_on(self) -> None:
        self._is_scheduled = False
        while self._finished:
            source = self._finished.popleft()
            follower = self._followers.pop(source)
            if follower.cancelled():
                continue
            if failure := source.exception():
                follower.set_exception(failure)
            else:
                follower.set_result(None)


class _Follower(asyncio.Future[None]):
    __slots__ = ("source",)
    source: Future[None]

    def cancel(self, msg: object = None) -> bool:
        self.source.cancel()
        return super().cancel(msg)
