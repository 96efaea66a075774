"""One UDP socket to the gateway.

aiocoap encodes and decodes the messages. Its own client would acknowledge every notification at once and keep only the
newest, whereas a reader that is behind must leave them with the gateway.
"""

import asyncio
import random
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self

from aiocoap import ACK, CON, EMPTY, RST, Code, Message
from aiocoap.error import UnparsableMessage

from prisec._address import Address
from prisec._connect_errors import explain
from prisec._errors import PrisecError, Reason
from prisec._fork import this_process
from prisec._network import in_thread

MID_TRANSFER_SECONDS = 30
"""A transfer that has begun outlasts this much silence, since giving up loses all its blocks."""

_ACK_SECONDS = 1  # Half of CoAP's usual wait, so that a datagram is sent about four times within the default timeout.
_MAX_DATAGRAM_BYTES = 65_535


@dataclass
class Exchange:
    """A confirmable message that has been sent."""

    done: asyncio.Future[None]
    acknowledged: bool = False
    reset: bool = False
    repeated: bool = False
    response: Message | None = None

    def finish(self, response: Message | None = None) -> bool:
        if not self.done.done():
            self.response = response
            self.done.set_result(None)
        return True


class Endpoint:
    def __init__(self, sock: socket.socket) -> None:
        self.listeners: dict[bytes, Callable[[Message], bool]] = {}
        """By token. One that returns false leaves a response unacknowledged, so that the gateway sends it again."""
        self._socket = sock
        self._loop = asyncio.get_running_loop()
        self._exchanges: dict[int, Exchange] = {}
        self._message_id = secrets.randbits(16)
        sock.setblocking(False)
        this_process().sockets.add(sock)
        self._loop.add_reader(sock, self._read)

    @classmethod
    async def open(cls, address: Address, seconds: float) -> Self:
        """Pings the host's addresses, and uses the first that answers."""
        try:
            async with asyncio.timeout(seconds):
                found = await in_thread(partial(socket.getaddrinfo, address.host, address.port, type=socket.SOCK_DGRAM))
        except OSError as failure:
            raise PrisecError(Reason.UNREACHABLE, f"cannot connect to {address}: {explain(failure)}") from None
        pings = [asyncio.create_task(cls._answering(family, peer, seconds)) for family, _, _, _, peer in found]
        chosen = None
        for ping in asyncio.as_completed(pings):
            if chosen := await ping:
                break
        for task in pings:
            task.cancel()
        for other in await asyncio.gather(*pings, return_exceptions=True):
            if isinstance(other, cls) and other is not chosen:
                other.close()
        if not chosen:
            advice = "check that the gateway runs, and that this is its CoAP port"
            raise PrisecError(Reason.UNREACHABLE, f"cannot connect to {address}: nothing answered; {advice}")
        return chosen

    @classmethod
    async def _answering(cls, family: int, peer: tuple[object, ...], seconds: float) -> Self | None:
        endpoint = exchange = None
        try:
            with suppress(OSError):  # This host lacks that kind of address, or a route to it.
                endpoint = cls(socket.socket(family, socket.SOCK_DGRAM))
                endpoint._socket.connect(peer)
                exchange = await endpoint.ask(Message(code=EMPTY), seconds)
        finally:
            if endpoint and not (exchange and exchange.reset):
                endpoint.close()
                endpoint = None
        return endpoint

    def close(self) -> None:
        self._loop.remove_reader(self._socket)
        this_process().sockets.discard(self._socket)
        self._socket.close()

    def send(self, request: Message, token: bytes) -> None:
        """Sends it once, as confirmable."""
        self._message_id = (self._message_id + 1) & 0xFFFF
        request.mtype, request.mid, request.token = CON, self._message_id, token
        self._write(request)

    async def ask(self, request: Message, seconds: float, *, repeat: bool = True) -> Exchange:
        """Sends it until it is acknowledged, and waits for the response. That is None after a timeout or a reset."""
        exchange = Exchange(self._loop.create_future())
        token = b"" if request.code is EMPTY else secrets.token_bytes(8)
        self.send(request, token)
        self._exchanges[request.mid], self.listeners[token] = exchange, exchange.finish
        deadline, pause = self._loop.time() + seconds, _ACK_SECONDS * random.uniform(1, 1.5)
        try:
            while True:
                await asyncio.wait([exchange.done], timeout=min(pause, deadline - self._loop.time()))
                if exchange.done.done() or self._loop.time() >= deadline:
                    return exchange
                if repeat and not exchange.acknowledged:
                    exchange.repeated = True
                    self._write(request)
                pause *= 2
        finally:
            self._exchanges.pop(request.mid, None)
            del self.listeners[token]

    def _read(self) -> None:
        try:
            message = Message.decode(self._socket.recv(_MAX_DATAGRAM_BYTES))
        except (OSError, UnparsableMessage, ValueError):
            return  # Junk, or word that an earlier datagram was not delivered.
        if message.mtype in (ACK, RST) and (exchange := self._exchanges.get(message.mid)):
            exchange.acknowledged = True
            if message.mtype is RST:
                exchange.reset = exchange.finish()
        listener = self.listeners.get(message.token) if message.code.is_response() else None
        taken = listener and listener(message)
        if message.mtype is CON and (taken or not listener):
            answer = Message(code=EMPTY)
            answer.mtype, answer.mid = ACK if taken else RST, message.mid
            self._write(answer)

    def _write(self, message: Message) -> None:
        with suppress(OSError):  # It counts as a lost datagram.
            self._socket.send(message.encode())


def new_request(code: Code, *path: str, payload: bytes = b"") -> Message:
    return Message(code=code, uri_path=path, payload=payload)
