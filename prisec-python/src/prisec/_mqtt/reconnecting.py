import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic

from prisec._errors import PrisecError, Reason
from prisec._logging import log
from prisec._mqtt import refusals
from prisec._mqtt.connection import Connection
from prisec._network import Host

_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_AFTER_REFUSAL = 0.05, 2, 10
_SHORT_LIFE_SECONDS = 5
_SHORT_LIVES_OF_A_TAKEOVER = 4


class Reconnecting:
    """Keeps one connection after another."""

    def __init__(
        self,
        host: Host,
        open_connection: Callable[[], Awaitable[Connection]],
        on_takeover: Callable[[], None] | None = None,
    ) -> None:
        self.last_refusal: PrisecError | None = None
        self._host = host
        self._open_connection = open_connection
        self._on_takeover = on_takeover
        self._connection: Connection | None = None
        self._wanted = asyncio.Event()
        self._opened_at = 0.0
        self._short_lives = 0

    @property
    def current(self) -> Connection | None:
        return self._connection if self._connection and self._connection.is_open() else None

    def is_down(self) -> bool:
        """Whether it has been connected, and is not now."""
        return self._connection is not None and not self._connection.is_open()

    async def open(self) -> None:
        """Makes one attempt. An earlier connection is closed only once the new one is there."""
        self._wanted.clear()
        earlier, self._connection = self._connection, await self._open_connection()
        if self.last_refusal:
            log.info("%s is connected again", self._host.device)
        self._opened_at, self.last_refusal = monotonic(), None
        self._host.wake()
        self._connection.ended.add_done_callback(self._on_ended)
        if earlier:
            await earlier.close()

    def replace(self) -> None:
        self._wanted.set()

    async def keep(self) -> None:
        """Runs until it is cancelled."""
        while True:
            await self._wanted.wait()
            if self._short_lives > 1:
                await asyncio.sleep(min(_SHORTEST_PAUSE * 2 ** min(self._short_lives, 8), _LONGEST_PAUSE))
            await self._open_at_last()

    async def _open_at_last(self) -> None:
        pause = _SHORTEST_PAUSE
        while True:
            try:
                return await self.open()
            except PrisecError as failure:
                self._note(failure)
                pause = min(2 * pause, _PAUSE_AFTER_REFUSAL if refusals.is_permanent(failure) else _LONGEST_PAUSE)
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._wanted.wait()

    def _on_ended(self, ended: asyncio.Future[PrisecError | None]) -> None:
        if not self._connection or ended is not self._connection.ended:
            return
        self._short_lives = self._short_lives + 1 if monotonic() - self._opened_at < _SHORT_LIFE_SECONDS else 0
        cause = ended.result()
        # MQTT 3.1.1 gives no reason, but two clients with one id keep ending each other's connections.
        if self._on_takeover and not cause and self._short_lives == _SHORT_LIVES_OF_A_TAKEOVER:
            cause = PrisecError(Reason.TAKEN_OVER)
        if cause:
            self._note(cause)
            if self._on_takeover and cause.reason is Reason.TAKEN_OVER:
                self._on_takeover()
        self._host.wake()
        self._wanted.set()

    def _note(self, failure: PrisecError) -> None:
        if str(failure) != str(self.last_refusal):
            log.warning("%s keeps trying: %s", self._host.device, failure)
        self.last_refusal = failure
        self._host.wake()
