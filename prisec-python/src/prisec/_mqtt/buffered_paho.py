from paho.mqtt.client import DISCONNECT, Client

_BUFFER_BYTES = 1 << 16


class BufferedPaho(Client):
    """Paho makes three system calls to read a packet and one to write it. This makes one for all that are waiting."""

    _received = b""
    _position = 0
    _unsent = b""

    def has_unread_bytes(self) -> bool:
        """They do not make the socket readable, and neither do those that TLS has already decrypted."""
        return self._position < len(self._received) or getattr(self.socket(), "pending", int)() > 0

    def _sock_recv(self, bufsize: int) -> bytes:
        if self._position >= len(self._received):
            self._received, self._position = super()._sock_recv(_BUFFER_BYTES), 0
        start = self._position
        self._position += bufsize
        return self._received[start : self._position]

    def _sock_send(self, buf: bytes | bytearray) -> int:
        # Paho keeps a packet for as long as this raises, so nothing is left here once its own queue is empty.
        if self.want_write() and len(self._unsent) + len(buf) <= _BUFFER_BYTES and buf[0] != DISCONNECT:
            self._unsent += buf
            return len(buf)
        while self._unsent:
            self._unsent = self._unsent[super()._sock_send(self._unsent) :]
        return super()._sock_send(buf)
