"""The plaintexts of a device's requests. The first byte of each is its type."""

from prisec._protocol.suites import SUITES
from prisec._protocol.wire import sized, text, var

WRITE, READ, RENEW, LISTEN, CHECK, BATCH, FRESH = 1, 2, 3, 4, 6, 7, 8
UNKNOWN_BATTERY = 255
MAX_BATCH_PARTS = 256

_SUITES = sum(1 << suite.id - 1 for suite in SUITES.values())
_PROOFS_AND_ED25519 = b"\x03"
_IMPLEMENTATION = b"\x05"
_DECLARATION = _PROOFS_AND_ED25519 + var(_SUITES) + _IMPLEMENTATION


def write(topic: str, usual_bytes: int, battery: int) -> bytes:
    return bytes([WRITE]) + text(topic) + var(usual_bytes) + bytes([battery]) + _DECLARATION


def read(key_id: int) -> bytes:
    return bytes([READ]) + var(key_id) + _DECLARATION


def renew(key_id: int, battery: int) -> bytes:
    return bytes([RENEW]) + var(key_id) + bytes([battery])


def listen(topic_filter: str) -> bytes:
    return bytes([LISTEN]) + text(topic_filter) + _DECLARATION


def check(key_id: int, counter: int, subject: bytes, proof: bytes) -> bytes:
    return bytes([CHECK]) + var(key_id) + var(counter) + sized(subject) + sized(proof)


def batch(parts: list[bytes]) -> bytes:
    return bytes([BATCH]) + var(len(parts)) + b"".join(map(sized, parts))


def fresh(public_key: bytes, request: bytes) -> bytes:
    return bytes([FRESH]) + public_key + request
