"""Steps 1 to 4 of "Reading": the header, the key, the scope and the tag."""

from dataclasses import replace

from script import Cases, Script, delivered, read
from wire import (
    AES_128_CCM,
    AES_128_GCM,
    CHACHA20,
    COMMANDS,
    EVENTS,
    PLAIN,
    PROVEN,
    READ,
    STATE,
    Key,
    Reply,
    Status,
    flip,
    grant,
    var,
)

cases = Cases()
KEY = Key(form=PLAIN)


@cases.add
def plain_message(s: Script) -> None:
    """A reader asks once for a message's key, and opens later messages with it."""
    s.reader(KEY)
    for counter in range(3):
        s.delivers(s.message(KEY, counter))
    s.count(read(KEY), 1, 1)


@cases.add
def unusual_message(s: Script) -> None:
    """A key id may take 64 bits, a counter 32, a topic any UTF-8, and a payload no bytes."""
    key = replace(KEY, id=2**64 - 1)
    s.reader(key)
    s.delivers(replace(s.message(key, 2**32 - 1), topic="home/lock/küche", payload=""))


def opens_in(s: Script, suite: int) -> None:
    plain, proven = replace(KEY, suite=suite), Key(id=301, suite=suite)
    s.reader(plain, proven)
    s.delivers(s.message(plain, 0))
    s.delivers(s.message(proven, 0))


@cases.add
def read_aes_128_gcm(s: Script) -> None:
    """The suite determines the length of the keys in a grant."""
    opens_in(s, AES_128_GCM)


@cases.requiring("aes-ccm")
def read_aes_ccm(s: Script) -> None:
    """A longer nonce is padded with leading zeros, and a proof's tags are as long as the suite's."""
    opens_in(s, AES_128_CCM)


@cases.requiring("chacha20")
def read_chacha20(s: Script) -> None:
    """A message is opened in its key's suite, which need not be the link's."""
    opens_in(s, CHACHA20)


def rejects_unasked(s: Script, reasons: str, *frames: bytes) -> None:
    s.reader(KEY)
    for frame in frames:
        s.rejects(s.message(KEY, 0), reasons, frame)
    s.count(READ, 0, 0)


def starting_with(*firsts: int) -> list[bytes]:
    return [bytes([first]) + var(KEY.id) + bytes(40) for first in firsts]


@cases.add
def not_sealed(s: Script) -> None:
    """A payload whose first byte is outside B0 to BF is NOT_SEALED."""
    rejects_unasked(s, "NOT_SEALED", b"21.5", *starting_with(0x00, 0xAF, 0xC0, 0xFF))


@cases.add
def later_version(s: Script) -> None:
    """The first bytes B9 to BF are for later versions."""
    rejects_unasked(s, "UNSUPPORTED_VERSION", *starting_with(*range(0xB9, 0xC0)))


@cases.add
def link_frame_as_message(s: Script) -> None:
    """A request, a reply or a hint is not a message."""
    rejects_unasked(s, "MALFORMED", *starting_with(0xB2, 0xB3, 0xB4))


@cases.add
def malformed_header(s: Script) -> None:
    """A header is MALFORMED if it is cut short, or has a number that is too large or not in its shortest form."""
    key_id, body = var(KEY.id), bytes(40)
    rejects_unasked(
        s,
        "MALFORMED",
        b"\xb0",
        b"\xb0" + key_id[:1],
        b"\xb0" + key_id,
        b"\xb6" + key_id + var(0),
        b"\xb0\xac\x82\x00" + var(0) + body,
        b"\xb0" + key_id + b"\x80\x00" + body,
        b"\xb0" + var(2**64) + var(0) + body,
        b"\xb0" + key_id + var(2**32) + body,
        b"\xb6" + key_id + var(0) + var(2**32) + body,
    )


@cases.add
def order_behind_a_read(s: Script) -> None:
    """While a message waits for its key, later ones wait behind it, even if their key is there."""
    other = replace(KEY, id=301, writer="bell")
    s.reader(KEY, other)
    s.delivers(s.message(other, 0))
    s.answer(read(KEY), grant(KEY, READ), delay=1)
    waiting = [s.message(KEY, 0), s.message(other, 1), s.message(KEY, 1)]
    for message in waiting:
        s.holds(message)
    s.wait(1)
    for message in waiting:
        s.expect(delivered(message))


@cases.add
def refused_key(s: Script) -> None:
    """A message whose key is refused is rejected with that status, and does not hold up the next."""
    s.reader(KEY)
    refusals = ["DENIED", "NO_CHANNEL", "NO_SUITE", "UNKNOWN_KEY", "REVOKED", "BEFORE_JOIN", "NEEDS_PROOF"]
    for key_id, refusal in enumerate(refusals, 400):
        key = replace(KEY, id=key_id)
        s.answer(read(key), Status[refusal])
        s.rejects(s.message(key, 0), refusal)
    s.delivers(s.message(KEY, 0))


@cases.add
def unused_ids(s: Script) -> None:
    """The unused ids say nothing about keys outside them."""
    below, invented, above = (replace(KEY, id=key_id) for key_id in (399, 450, 501))
    s.reader(below, above)
    s.answer(read(invented), Reply("UNKNOWN_KEY from 400 to 500", bytes([Status.UNKNOWN_KEY]) + var(400) + var(500)))
    s.rejects(s.message(invented, 0), "UNKNOWN_KEY")
    s.delivers(s.message(below, 0))
    s.delivers(s.message(above, 0))


@cases.add
def unused_id_is_issued(s: Script) -> None:
    """Unused ids that reach 2^63 - 1 hold only until the next key is created."""
    s.reader()
    unused = bytes([Status.UNKNOWN_KEY]) + var(KEY.id) + var(2**63 - 1)
    s.answer(read(KEY), Reply("UNKNOWN_KEY from 300 on", unused))
    s.fails_to_open(s.message(KEY, 0), "UNKNOWN_KEY")
    s.offer(KEY)
    s.delivers(s.message(KEY, 0))


@cases.add
def scope(s: Script) -> None:
    """A message whose topic does not match its key's scope is WRONG_TOPIC, although its tag is right."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    for topic in ("home/bell/state", "home/lock", "home/lock/state/more", "home/locks/state"):
        s.fails_to_open(replace(s.message(KEY, 1), topic=topic), "WRONG_TOPIC")


@cases.add
def scope_with_all_levels(s: Script) -> None:
    """A scope is an MQTT filter, in which # stands for any number of levels, or none."""
    key = replace(KEY, scope="home/lock/#")
    s.reader(key)
    for counter, topic in enumerate(("home/lock", "home/lock/a/b")):
        s.delivers(replace(s.message(key, counter), topic=topic))
    s.fails_to_open(replace(s.message(key, 2), topic="home/locks"), "WRONG_TOPIC")


@cases.add
def moved_message(s: Script) -> None:
    """The tag covers the topic, so a message cannot be moved within its key's scope."""
    s.reader(KEY)
    message = s.message(KEY, 0)
    s.fails_to_open(replace(message, topic="home/lock/battery"), "BAD_TAG", message.frame)


@cases.add
def altered_message(s: Script) -> None:
    """The tag covers the first byte, the counter and the ciphertext. A message that fails uses up no counter."""
    key = replace(KEY, kind=STATE)
    s.reader(key)
    message = s.message(key, 0)
    for index in (0, len(message.header) - 1, len(message.header), -1):
        s.fails_to_open(message, "BAD_TAG", flip(message.frame, index))
    s.fails_to_open(message, "BAD_TAG", message.frame + b"\0")
    s.fails_to_open(message, "BAD_TAG MALFORMED", message.frame[: len(message.header) + 15])
    s.delivers(message)


@cases.add
def retained_needs_state(s: Script) -> None:
    """A retained message or a will is accepted only under a key of the kind state."""
    keys = [
        Key(id=300 + 3 * kind + form, kind=kind, form=form) for kind in (COMMANDS, EVENTS) for form in (PLAIN, PROVEN)
    ]
    s.reader(*keys)
    for key in keys:
        s.rejects(s.message(key, 0, "retained"), "NOT_RETAINABLE")
        s.rejects(s.message(key, 1, "will"), "NOT_RETAINABLE")
