"""The conformance kit's known answers, and the published ones if PRISEC_TEST_VECTORS names their folder."""

import json
import os
import random
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher as BlockCipher
from cryptography.hazmat.primitives.ciphers import algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM
from support.servers import ROOT

from prisec import PrisecError
from prisec._protocol.envelope import Envelope
from prisec._protocol.link_cipher import FreshKey, LinkCipher
from prisec._protocol.message_cipher import Opener, ProofKeys, Sealer
from prisec._protocol.speck import SpeckCcm8, SpeckGcm
from prisec._protocol.suites import SUITES
from prisec._protocol.wire import Cursor

BY_NAME = {suite.name: suite for suite in SUITES.values()}
TEXT_FIELDS = {"suite", "type", "topic", "source", "run", "note"}


def vectors(*names, of_type=None):
    folders = [ROOT / "conformance/vectors", *filter(None, [os.environ.get("PRISEC_TEST_VECTORS")])]
    paths = [path for folder in folders for name in names if (path := Path(folder, name)).exists()]
    entries = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    entries = [one for one in entries if one.get("type") == of_type and one.get("suite", "AES-128-GCM") in BY_NAME]
    assert entries
    return [
        {name: bytes.fromhex(v) if isinstance(v, str) and name not in TEXT_FIELDS else v for name, v in one.items()}
        for one in entries
    ]


@pytest.mark.parametrize("suite", SUITES.values(), ids=list(BY_NAME))
def test_known_answers(suite):
    answers = [one for one in vectors("known-answers.jsonl", "aead.jsonl") if one["suite"] == suite.name]
    answers = [one for one in answers if len(one["nonce"]) == suite.nonce_bytes]
    assert answers
    for one in answers:
        aead, sealed = suite.aead(one["key"]), one["ciphertext"] + one["tag"]
        assert aead.encrypt(one["nonce"], one["plaintext"], one["aad"]) == sealed
        assert aead.decrypt(one["nonce"], sealed, one["aad"]) == one["plaintext"]


@pytest.mark.parametrize(
    ("mode", "reference", "nonce_bytes"), [(SpeckGcm, AESGCM, 12), (SpeckCcm8, lambda key: AESCCM(key, 8), 13)]
)
def test_specks_modes_agree_with_openssls_when_given_aes(mode, reference, nonce_bytes):
    chance = random.Random(1)
    key = chance.randbytes(16)

    class WithAes(mode):
        def _encrypt_blocks(self, blocks):
            return BlockCipher(algorithms.AES(key), modes.ECB()).encryptor().update(blocks)

    for size in [*range(50), 16_383, 16_384, 16_385, 65_535]:
        arguments = chance.randbytes(nonce_bytes), chance.randbytes(size), chance.randbytes(size % 41)
        assert WithAes(key).encrypt(*arguments) == reference(key).encrypt(*arguments)


def test_messages_are_sealed_and_opened_as_the_vectors_say():
    for one in vectors("frames.jsonl", "proofs.jsonl", of_type="message"):
        if one.get("binding"):
            continue
        suite, envelope = BY_NAME[one["suite"]], Envelope(one["frame"])
        key = one["keyId"], suite, one["key"]
        writer, readers = None, [None]
        if envelope.proven:
            shape, slot_keys = (len(one["slotKeys"]), one["form"] == 2), map(bytes.fromhex, one["slotKeys"][1:])
            writer = ProofKeys(*shape, origin=one["origin"])
            readers = [ProofKeys(*shape, slot=slot, slot_key=given) for slot, given in enumerate(slot_keys, 1)]
            readers.append(ProofKeys(*shape, public_key=one["publicKey"]))

        sealed = Sealer(*key, writer).seal(
            envelope.type, one["counter"], one.get("seconds"), one["topic"], one["payload"]
        )

        assert sealed == one["frame"]
        assert {Opener(*key, reader).open(envelope, one["topic"]) for reader in readers} == {one["payload"]}


def test_no_altered_bit_opens():
    for one in vectors("frames.jsonl", of_type="message"):
        opener = Opener(one["keyId"], BY_NAME[one["suite"]], one["key"], None)
        for bit in range(0, 8 * min(len(one["frame"]), 40), 3):
            altered = bytearray(one["frame"])
            altered[bit // 8] ^= 1 << bit % 8
            with pytest.raises(PrisecError):
                opener.open(Envelope(bytes(altered)), one["topic"])


def test_link_frames():
    for one in vectors("frames.jsonl", of_type="request"):
        cipher = LinkCipher(one["number"], BY_NAME[one["suite"]], one["key"], one["key"])
        assert cipher.seal_request(int(one["run"]), one["sequence"], one["body"])[1] == one["frame"]
    for one in vectors("frames.jsonl", of_type="reply"):
        cipher = LinkCipher(0, BY_NAME[one["suite"]], one["key"], one["key"])
        assert cipher.open_reply(one["requestHeader"], one["frame"]) == one["body"]


def test_fresh():
    for one in vectors("proofs.jsonl", of_type="fresh"):
        key = FreshKey(X25519PrivateKey.from_private_bytes(one["privateKey"]))
        assert key.wrap(Cursor(one["requestBody"], 33).rest()) == one["requestBody"]
        assert key.unwrap(one["requestHeader"], one["replyBody"]) == one["innerReplyBody"]
        assert key.unwrap(b"another header", one["replyBody"]) == b""
        assert key.unwrap(one["requestHeader"], bytes(60)) == b""
