"""The frames of a device's link: requests, replies, hints, and the second seal of FRESH."""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from prisec._protocol import requests
from prisec._protocol.suites import Cipher, Suite
from prisec._protocol.wire import MAX_COUNTER, Cursor, nonce, require, var

_REQUEST, _REPLY, _HINT = b"\xb2", b"\xb3", b"\xb4"
_HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)


class LinkCipher:
    def __init__(self, number: int, suite: Suite, up_key: bytes, down_key: bytes) -> None:
        self._number = number
        self._up = Cipher(suite, up_key)
        self._down = Cipher(suite, down_key)

    def seal_request(self, run: int, sequence: int, request: bytes) -> tuple[bytes, bytes]:
        """Returns the header, which the reply is bound to, and the whole frame."""
        header = _REQUEST + var(self._number) + var(run) + var(sequence)
        return header, header + self._up.seal(nonce(run, sequence), header, request)

    def open_reply(self, request_header: bytes, frame: bytes) -> bytes:
        fields = Cursor(frame, 1)
        fields.var()
        reply_nonce = fields.take(12)
        return self._down.open(reply_nonce, frame[: fields.position] + request_header, fields.rest())


class FreshKey:
    """A short-lived key to which the gateway seals grants. Once it is gone, the credentials open no recording."""

    def __init__(self, private_key: X25519PrivateKey | None = None) -> None:
        self._private_key = private_key or X25519PrivateKey.generate()

    def wrap(self, request: bytes) -> bytes:
        return requests.fresh(self._private_key.public_key().public_bytes_raw(), request)

    def unwrap(self, request_header: bytes, reply: bytes) -> bytes:
        """The inner answer, or the gateway's refusal of the wrapping. What does not open is empty, and so MALFORMED."""
        if not reply.startswith(b"\0"):
            return reply
        try:
            return _HPKE.decrypt(reply[1:], self._private_key, b"prisec link" + request_header)
        except (InvalidTag, ValueError):
            return b""


def sequence_of_reply(frame: bytes) -> int:
    require(frame.startswith(_REPLY))
    return Cursor(frame, 1).var(MAX_COUNTER)


def hinted_ids(frame: bytes) -> list[int] | None:
    """None if the frame is no hint."""
    if not frame.startswith(_HINT):
        return None
    fields = Cursor(frame, 1)
    ids = []
    while fields.remaining:
        ids.append(fields.var())
    return ids
