"""Seals and opens the messages of one key, with their proofs. The caller owns the counter."""

import hashlib
import hmac
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from prisec._errors import PrisecError, Reason
from prisec._protocol import requests
from prisec._protocol.envelope import Envelope, MessageType, header
from prisec._protocol.suites import Cipher, Suite
from prisec._protocol.wire import nonce, require, sized, text

_SIGNATURE_BYTES = 64
_SIGNATURE_LABEL = b"prisec proof"
_SIGNING_INDEX = 0xFFFF_FFFF
_MAX_SUBJECT_BYTES = 255


@dataclass(frozen=True, repr=False)
class ProofKeys:
    """What one party has of a proven key's proof: a writer the origin, and a reader at most a slot and a public key."""

    slots: int
    signed: bool
    origin: bytes | None = None
    slot: int = 0
    slot_key: bytes | None = None
    public_key: bytes | None = None


class Sealer:
    def __init__(self, key_id: int, suite: Suite, key: bytes, proof: ProofKeys | None) -> None:
        self._key_id = key_id
        self._cipher = Cipher(suite, key)
        self._slots: list[Cipher] = []
        self._signing_key = None
        if proof and proof.origin:
            origin = Cipher(suite, proof.origin)
            self._slots = [Cipher(suite, self._derive(origin, slot, suite.key_bytes)) for slot in range(proof.slots)]
            if proof.signed:
                self._signing_key = Ed25519PrivateKey.from_private_bytes(self._derive(origin, _SIGNING_INDEX, 32))

    def seal(self, message_type: MessageType, counter: int, seconds: int | None, topic: str, payload: bytes) -> bytes:
        start = header(message_type, self._key_id, counter, seconds)
        message_nonce = nonce(self._key_id, counter)
        associated_data = start + text(topic)
        body = self._cipher.seal(message_nonce, associated_data, payload)
        if not self._slots and not self._signing_key:
            return start + body
        subject = _subject(associated_data, body)
        tags = [slot.seal(message_nonce, subject, b"") for slot in self._slots]
        signature = self._signing_key.sign(_SIGNATURE_LABEL + subject) if self._signing_key else b""
        return b"".join([start, body, *tags, signature])

    def _derive(self, origin: Cipher, index: int, length: int) -> bytes:
        return origin.seal(nonce(self._key_id, index), b"", bytes(length))[:length]


class Opener:
    def __init__(self, key_id: int, suite: Suite, key: bytes, proof: ProofKeys | None) -> None:
        self._key_id = key_id
        self._cipher = Cipher(suite, key)
        self._tag_bytes = suite.tag_bytes
        self._proven = proof is not None
        self._proof_bytes = proof.slots * suite.tag_bytes + proof.signed * _SIGNATURE_BYTES if proof else 0
        self._slot = Cipher(suite, proof.slot_key) if proof and proof.slot_key else None
        self._slot_offset = proof.slot * suite.tag_bytes if proof else 0
        self._public_key = Ed25519PublicKey.from_public_bytes(proof.public_key) if proof and proof.public_key else None
        self.needs_check = self._proof_bytes > 0 and not self._slot and not self._public_key
        """Whether this reader can check no part of the proof, so that the gateway must confirm each message first."""

    def open(self, envelope: Envelope, topic: str) -> bytes:
        """Checks the form, the tag, and all that this reader can of the proof."""
        message_nonce = nonce(self._key_id, envelope.counter)
        associated_data, body, proof = self._split(envelope, topic)
        if self._slot:
            tag = self._slot.seal(message_nonce, _subject(associated_data, body), b"")
            if not hmac.compare_digest(tag, proof[self._slot_offset : self._slot_offset + self._tag_bytes]):
                raise PrisecError(Reason.BAD_PROOF)
        if self._slot or not self._public_key:
            return self._cipher.open(message_nonce, associated_data, body)
        try:
            # The tag goes first here, so that an outsider's junk costs no verification.
            payload = self._cipher.open(message_nonce, associated_data, body)
            self._public_key.verify(proof[-_SIGNATURE_BYTES:], _SIGNATURE_LABEL + _subject(associated_data, body))
        except (PrisecError, InvalidSignature):
            raise PrisecError(Reason.BAD_PROOF) from None
        return payload

    def check_request(self, envelope: Envelope, topic: str) -> bytes:
        """The question for the gateway. The tag is checked first, so that only a holder of the key can cause one."""
        self.open(envelope, topic)
        associated_data, body, proof = self._split(envelope, topic)
        return requests.check(self._key_id, envelope.counter, _subject(associated_data, body), proof[: self._tag_bytes])

    def _split(self, envelope: Envelope, topic: str) -> tuple[bytes, bytes, bytes]:
        # A frame of the other form is refused, or any holder of a proven key could leave the proof off.
        if envelope.proven != self._proven:
            raise PrisecError(Reason.BAD_PROOF)
        frame, body_at = envelope.frame, envelope.header_bytes
        proof_at = len(frame) - self._proof_bytes
        require(proof_at - body_at >= self._tag_bytes)
        return frame[:body_at] + text(topic), frame[body_at:proof_at], frame[proof_at:]


def _subject(associated_data: bytes, body: bytes) -> bytes:
    whole = sized(associated_data) + body
    return whole if len(whole) <= _MAX_SUBJECT_BYTES else b"\0" + hashlib.sha256(whole).digest()
