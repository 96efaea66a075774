"""The plaintexts of a device's requests. The first byte of each is its type."""

from prisec._protocol.suites import SUITES
from prisec._protocol.wire import sized, text, var

WRITE, READ, RENEW, LISTEN, CHECK, BATCH, FRESH = 1, 2, 3, 4, 6, 7, 8
UNKNOWN_BATTERY = 255
MAX_BATCH_PARTS = 256

_SUITES = sum(1 << suite.id - 1 for suite in SUITES.values())
_SLOW_SUITES = sum(1 << suite.id - 1 for suite in SUITES.values() if suite.is_slow)
_ABILITIES = b"\x03" + var(_SUITES) + var(_SLOW_SUITES)  # It has proofs and Ed25519.


def write(topic: str, usual_bytes: int, battery: int) -> bytes:
    return bytes([WRITE]) + text(topic) + var(usual_bytes) + bytes([battery]) + _ABILITIES


def read(key_id: int) -> bytes:
    return bytes([READ]) + var(key_id) + _ABILITIES


def renew(key_id: int, battery: int) -> bytes:
    return bytes([RENEW]) + var(key_id) + bytes([battery])


def listen(topic_filter: str) -> bytes:
    return bytes([LISTEN]) + text(topic_filter) + _ABILITIES


def check(key_id: int, counter: int, subject: bytes, proof: bytes) -> bytes:
    return bytes([CHECK]) + var(key_id) + var(counter) + sized(subject) + sized(proof)


def batch(parts: list[bytes]) -> bytes:
    return bytes([BATCH]) + var(len(parts)) + b"".join(map(sized, parts))


def fresh(public_key: bytes, request: bytes) -> bytes:
    return bytes([FRESH]) + public_key + request
