"""SPECK128 in GCM and CCM-8, for microcontrollers that have no other suite, since `cryptography` lacks it.

The cipher is that of Beaulieu et al. (ePrint 2013/404), with little-endian words and y before x. No branch and no index
depends on a secret, but Python's integers make no promise of constant time.
"""

import hmac
from abc import ABC, abstractmethod
from collections.abc import Iterator

from cryptography.exceptions import InvalidTag

_BLOCK = 16
_WORD = (1 << 64) - 1
_CHUNK = 1024 * _BLOCK

# GHASH keeps each coefficient in a byte of its own, so that an ordinary product has no carries between them.
_PRODUCT_BITS = int.from_bytes(b"\x01" * 256)
_ELEMENT_WIDTH = 8 * 128
_ELEMENT_BITS = int.from_bytes(b"\x01" * 128)


class _Speck(ABC):
    _TAG_BYTES: int

    def __init__(self, key: bytes) -> None:
        round_key, *words = (int.from_bytes(key[i : i + 8], "little") for i in range(0, len(key), 8))
        self._round_keys = []
        for number in range(31 + len(words)):
            self._round_keys.append(round_key)
            word = words.pop(0)
            words.append((((word >> 8 | word << 56) + round_key) & _WORD) ^ number)
            round_key = ((round_key << 3 | round_key >> 61) & _WORD) ^ words[-1]

    def encrypt(self, nonce: bytes, data: bytes, associated_data: bytes) -> bytes:
        ciphertext = self._apply_key_stream(nonce, data)
        return ciphertext + self._tag(nonce, associated_data, data, ciphertext)

    def decrypt(self, nonce: bytes, data: bytes, associated_data: bytes) -> bytes:
        ciphertext, tag = data[: -self._TAG_BYTES], data[-self._TAG_BYTES :]
        plaintext = self._apply_key_stream(nonce, ciphertext)
        if not hmac.compare_digest(tag, self._tag(nonce, associated_data, plaintext, ciphertext)):
            raise InvalidTag
        return plaintext

    @abstractmethod
    def _counter_block(self, nonce: bytes, number: int) -> bytes:
        """Number 0 masks the tag, and the others encrypt the data."""

    @abstractmethod
    def _mac(self, nonce: bytes, associated_data: bytes, plaintext: bytes, ciphertext: bytes) -> bytes: ...

    def _tag(self, nonce: bytes, associated_data: bytes, plaintext: bytes, ciphertext: bytes) -> bytes:
        mask = self._encrypt_blocks(self._counter_block(nonce, 0))
        return _xor(self._mac(nonce, associated_data, plaintext, ciphertext), mask)[: self._TAG_BYTES]

    def _apply_key_stream(self, nonce: bytes, data: bytes) -> bytes:
        chunks = []
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            offsets = range(start, start + len(chunk), _BLOCK)
            counters = b"".join(self._counter_block(nonce, 1 + offset // _BLOCK) for offset in offsets)
            chunks.append(_xor(chunk, self._encrypt_blocks(counters)))
        return b"".join(chunks)

    def _encrypt_blocks(self, blocks: bytes) -> bytes:
        """All blocks at once: each has a lane of 128 bits in one integer, whose upper half takes what overflows."""
        lanes = int.from_bytes((1).to_bytes(_BLOCK) * (len(blocks) // _BLOCK))
        words = lanes * _WORD
        both = int.from_bytes(blocks, "little")
        x, y = both >> 64 & words, both & words
        for round_key in self._round_keys:
            x = (((x >> 8 | x << 56) & words) + y & words) ^ round_key * lanes
            y = (y << 3 | y >> 61) & words ^ x
        return (x << 64 | y).to_bytes(len(blocks), "little")


class SpeckGcm(_Speck):
    _TAG_BYTES = 16

    def __init__(self, key: bytes) -> None:
        super().__init__(key)
        self._hash_key = _spread(self._encrypt_blocks(bytes(_BLOCK)))

    def _counter_block(self, nonce: bytes, number: int) -> bytes:
        return nonce + (number + 1).to_bytes(4)

    def _mac(self, nonce: bytes, associated_data: bytes, plaintext: bytes, ciphertext: bytes) -> bytes:
        lengths = (8 * len(associated_data)).to_bytes(8) + (8 * len(ciphertext)).to_bytes(8)
        state = 0
        for block in _padded_blocks(associated_data, ciphertext, lengths):
            state = (state ^ _spread(block)) * self._hash_key & _PRODUCT_BITS
            for _ in range(2):
                high = state >> _ELEMENT_WIDTH
                state = state & _ELEMENT_BITS ^ high ^ high << 8 ^ high << 16 ^ high << 56
        digits = (state | _ELEMENT_BITS * ord("0")).to_bytes(128, "little")
        return int(digits, 2).to_bytes(_BLOCK)


class SpeckCcm8(_Speck):
    _TAG_BYTES = 8

    def _counter_block(self, nonce: bytes, number: int) -> bytes:
        return b"\x01" + nonce + number.to_bytes(2)

    def _mac(self, nonce: bytes, associated_data: bytes, plaintext: bytes, ciphertext: bytes) -> bytes:
        first = (b"\x59" if associated_data else b"\x19") + nonce + len(plaintext).to_bytes(2)
        associated = len(associated_data).to_bytes(2) + associated_data if associated_data else b""
        state = bytes(_BLOCK)
        for block in _padded_blocks(first, associated, plaintext):
            state = self._encrypt_blocks(_xor(state, block))
        return state


def _xor(data: bytes, mask: bytes) -> bytes:
    return (int.from_bytes(data) ^ int.from_bytes(mask[: len(data)])).to_bytes(len(data))


def _spread(block: bytes) -> int:
    return int.from_bytes(f"{int.from_bytes(block):0128b}".encode(), "little") & _ELEMENT_BITS


def _padded_blocks(*parts: bytes) -> Iterator[bytes]:
    for part in parts:
        for start in range(0, len(part), _BLOCK):
            yield part[start : start + _BLOCK].ljust(_BLOCK, b"\0")
