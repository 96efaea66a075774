import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

from prisec._fork import this_process
from prisec._mqtt.buffered_paho import BufferedPaho

_READS_PER_TURN = 128
_LINGER_SECONDS = 1


class PahoSocket:
    """Moves the bytes of a connected Paho client on the running event loop."""

    def __init__(self, paho: BufferedPaho, broken: Callable[[], None]) -> None:
        stream = paho.socket()
        if stream is None:
            raise ConnectionResetError("the connection was closed")
        self.reading = False
        self._paho = paho
        self._stream = stream
        self._broken = broken
        self._loop = asyncio.get_running_loop()
        # A handle of its own works under TLS and WebSocket too, and outlasts Paho's.
        self._tcp = socket.socket(fileno=socket.dup(stream.fileno()))
        self._tcp.setblocking(False)
        self._tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._open = True
        self._awaits_room = False
        this_process().sockets.update((stream, self._tcp))
        paho.on_socket_register_write = self._write_soon
        self._write()

    def set_reading(self, reading: bool) -> None:
        if self._open and reading != self.reading:
            self.reading = reading
            if reading:
                self._loop.add_reader(self._tcp, self._read)
                self._loop.call_soon(self._read)
            else:
                self._loop.remove_reader(self._tcp)

    def detach(self) -> None:
        if self._open:
            self.set_reading(False)
            self._open = False
            self._loop.remove_writer(self._tcp)
            self._paho.on_socket_register_write = None

    async def linger(self) -> None:
        """Waits for the broker to hang up. Closing with bytes unread would send a reset, and lose the last sent."""
        with suppress(OSError):
            self._tcp.shutdown(socket.SHUT_WR)
            async with asyncio.timeout(_LINGER_SECONDS):
                while await self._loop.sock_recv(self._tcp, 1 << 16):
                    pass

    def close(self) -> None:
        self.detach()
        for handle in (self._stream, self._tcp):
            handle.close()
            this_process().sockets.discard(handle)

    def _read(self) -> None:
        for _ in range(_READS_PER_TURN):
            if not self.reading:
                return
            try:
                self._paho.loop_read()
            except Exception:  # Paho raises whatever a malformed packet happens to cause.
                self._broken()
            if not self._paho.has_unread_bytes():
                return
        self._loop.call_soon(self._read)

    def _write_soon(self, *_: object) -> None:
        self._loop.call_soon(self._write)

    def _write(self) -> None:
        if self._open:
            self._paho.loop_write()
        if self._open and self._paho.want_write() != self._awaits_room:
            self._awaits_room = not self._awaits_room
            if self._awaits_room:
                self._loop.add_writer(self._tcp, self._write)
            else:
                self._loop.remove_writer(self._tcp)
