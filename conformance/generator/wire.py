"""The protocol's bytes, as docs/protocol.md gives them."""

from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, ChaCha20Poly1305

WRITE, READ, RENEW, LISTEN, CHECK, BATCH, FRESH = (bytes([n]) for n in (1, 2, 3, 4, 6, 7, 8))
AES_128_GCM, AES_256_GCM, CHACHA20, AES_128_CCM = 1, 3, 16, 17
COMMANDS, EVENTS, STATE = range(3)
PLAIN, PROVEN, SIGNED = range(3)

# The date at which a case's clock reads 0.
EPOCH = 1_800_000_000


class Status(IntEnum):
    OK = 0
    DENIED = 1
    NO_CHANNEL = 2
    NO_SUITE = 3
    UNKNOWN_KEY = 4
    REVOKED = 5
    BEFORE_JOIN = 6
    BUSY = 7
    MALFORMED = 8
    NEEDS_PROOF = 9
    BAD_PROOF = 10


def var(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + var(number >> 7)


def sized(content: bytes) -> bytes:
    return var(len(content)) + content


def text(content: str) -> bytes:
    return sized(content.encode())


def flip(frame: bytes, index: int) -> bytes:
    altered = bytearray(frame)
    altered[index] ^= 1
    return bytes(altered)


@dataclass(frozen=True)
class Key:
    id: int = 300
    suite: int = AES_256_GCM
    kind: int = EVENTS
    scope: str = "home/lock/+"
    writer: str = "lock"
    lease: int = 100
    born: int = -1000
    form: int = PROVEN
    slots: int = 2
    slot: int = 1
    # Tells apart the keys that a rolled-back gateway issues with one id.
    issue: int = 0

    @property
    def material(self) -> bytes:
        return self._secret("key")

    @property
    def origin(self) -> bytes:
        return self._secret("origin")

    @property
    def check(self) -> int:
        return int.from_bytes(sha256(b"prisec key check 1" + self.material).digest()[:4])

    @property
    def signer(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self._derive(0xFFFFFFFF, 32))

    def slot_key(self, slot: int) -> bytes:
        return self._derive(slot, len(self.material))

    def seal(self, secret: bytes, number: int, plaintext: bytes, associated: bytes) -> bytes:
        nonce = self.id.to_bytes(8) + number.to_bytes(4)
        if self.suite == AES_128_CCM:
            return AESCCM(secret, 8).encrypt(b"\0" + nonce, plaintext, associated)
        cipher = ChaCha20Poly1305(secret) if self.suite == CHACHA20 else AESGCM(secret)
        return cipher.encrypt(nonce, plaintext, associated)

    def _derive(self, number: int, length: int) -> bytes:
        return self.seal(self.origin, number, bytes(length), b"")[:length]

    def _secret(self, name: str) -> bytes:
        length = 16 if self.suite in (AES_128_GCM, AES_128_CCM) else 32
        return sha256(f"{name} {self.id} {self.issue}".encode()).digest()[:length]


@dataclass(frozen=True)
class Message:
    key: Key
    counter: int
    # On the case's clock.
    sealed_at: int
    type: str = "live"
    topic: str = "home/lock/state"
    payload: str = "hello"

    @property
    def header(self) -> bytes:
        numbers = var(self.key.id) + var(self.counter)
        if self.key.form == PLAIN:
            return (b"\xb0" if self.type == "live" else b"\xb1") + numbers
        first = {"live": b"\xb6", "retained": b"\xb7", "will": b"\xb8"}[self.type]
        return first + numbers + var(self.sealed_at - self.key.born)

    @property
    def associated(self) -> bytes:
        return self.header + text(self.topic)

    @property
    def body(self) -> bytes:
        return self.key.seal(self.key.material, self.counter, self.payload.encode(), self.associated)

    @property
    def subject(self) -> bytes:
        whole = sized(self.associated) + self.body
        return whole if len(whole) <= 255 else b"\0" + sha256(whole).digest()

    def tag(self, slot: int) -> bytes:
        return self.key.seal(self.key.slot_key(slot), self.counter, b"", self.subject)

    @property
    def signature(self) -> bytes:
        return self.key.signer.sign(b"prisec proof" + self.subject) if self.key.form == SIGNED else b""

    @property
    def proof(self) -> bytes:
        if self.key.form == PLAIN:
            return b""
        return b"".join(self.tag(slot) for slot in range(self.key.slots)) + self.signature

    @property
    def frame(self) -> bytes:
        return self.header + self.body + self.proof

    @property
    def check_request(self) -> bytes:
        proof = self.signature or self.tag(0)
        return CHECK + var(self.key.id) + var(self.counter) + sized(self.subject) + sized(proof)


@dataclass(frozen=True)
class Reply:
    """A plaintext. If `born` is set, a key's age stands between `start` and `rest`."""

    note: str
    start: bytes
    born: int | None = None
    rest: bytes = b""

    def followed_by(self, more: bytes) -> "Reply":
        note = f"{self.note}, and more bytes"
        if self.born is None:
            return Reply(note, self.start + more)
        return Reply(note, self.start, self.born, self.rest + more)


UNKNOWN_STATUS = Reply("an unknown status", bytes([200]))


def status(code: Status) -> Reply:
    return Reply(code.name, bytes([code]))


def grant(key: Key, request: bytes, state: int = 0) -> Reply:
    note = f"key {key.id} of kind {key.kind} and form {key.form}, in state {state} for {key.lease} s"
    start = bytes([0, state]) + var(key.lease) + var(key.id) + bytes([key.suite, key.kind]) + key.material
    start += text(key.scope) + text(key.writer) + bytes([key.form])
    if key.form == PLAIN:
        return Reply(note, start)
    rest = bytes([key.slots])
    if request == WRITE:
        rest += key.origin
    else:
        rest += bytes([key.slot]) + (key.slot_key(key.slot) if key.slot else b"")
        rest += key.signer.public_key().public_bytes_raw() if key.form == SIGNED else b""
    return Reply(note, start + var(EPOCH + key.born), key.born, rest)


def renewal(key: Key, state: int = 0) -> Reply:
    start = bytes([0, state]) + var(key.lease)
    return Reply(f"state {state} for {key.lease} s", start, key.born, var(key.check) + var(key.lease))
