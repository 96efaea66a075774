from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, ChaCha20Poly1305

from prisec._errors import PrisecError, Reason
from prisec._protocol.speck import SpeckCcm8, SpeckGcm

MAX_PAYLOAD_BYTES = 16 << 20
LAST_KNOWN_ID = 24


class _Aead(Protocol):
    def encrypt(self, nonce: bytes, data: bytes, associated_data: bytes) -> bytes: ...

    def decrypt(self, nonce: bytes, data: bytes, associated_data: bytes) -> bytes: ...


@dataclass(frozen=True)
class Suite:
    id: int
    name: str
    key_bytes: int
    aead: Callable[[bytes], _Aead]
    nonce_bytes: int = 12
    tag_bytes: int = 16
    max_payload_bytes: int = MAX_PAYLOAD_BYTES

    @property
    def is_constant_time(self) -> bool:
        """Whether it runs in OpenSSL, and not in Python."""
        return self.aead not in (SpeckGcm, SpeckCcm8)


def _sizes(first_id: int, name: str, aead: Callable[[bytes], _Aead], *limits: int) -> list[Suite]:
    return [Suite(first_id + i, name.format(8 * size), size, aead, *limits) for i, size in enumerate((16, 24, 32))]


_CCM_8 = (13, 8, 65_535)

SUITES = {
    suite.id: suite
    for suite in [
        *_sizes(1, "AES-{}-GCM", AESGCM),
        *_sizes(10, "SPECK128-{}-GCM", SpeckGcm),
        Suite(16, "CHACHA20-POLY1305", 32, ChaCha20Poly1305),
        *_sizes(17, "AES-{}-CCM-8", partial(AESCCM, tag_length=8), *_CCM_8),
        *_sizes(20, "SPECK128-{}-CCM-8", SpeckCcm8, *_CCM_8),
    ]
}


class Cipher:
    """A suite under one key. It takes the protocol's nonces of 12 bytes."""

    __slots__ = ("_aead", "_padding", "_suite")

    def __init__(self, suite: Suite, key: bytes) -> None:
        self._suite = suite
        self._aead = suite.aead(key)
        self._padding = bytes(suite.nonce_bytes - 12)

    def seal(self, nonce: bytes, associated_data: bytes, plaintext: bytes) -> bytes:
        return self._aead.encrypt(self._padding + nonce, plaintext, associated_data)

    def open(self, nonce: bytes, associated_data: bytes, sealed: bytes) -> bytes:
        if len(sealed) - self._suite.tag_bytes > self._suite.max_payload_bytes:
            raise PrisecError(Reason.TOO_LARGE)
        try:
            return self._aead.decrypt(self._padding + nonce, sealed, associated_data)
        except InvalidTag:
            raise PrisecError(Reason.BAD_TAG) from None
