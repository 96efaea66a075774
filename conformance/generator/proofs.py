"""The section "Proofs", as a reader sees it."""

from dataclasses import replace

from script import FIRST_RETRY, PAUSE, Cases, Script, delivered, read
from wire import CHECK, LISTEN, PLAIN, SIGNED, STATE, UNKNOWN_STATUS, Key, Message, Status, flip, text

cases = Cases()
KEY = Key(slots=4, slot=2)
SIGNED_KEY = Key(form=SIGNED, slots=2, slot=0)
SLOTLESS = Key(slots=2, slot=0)


def forgery(message: Message) -> bytes:
    """What another reader can make: its own payload with a right tag, and the writer's proof."""
    return message.header + replace(message, payload="forged").body + message.proof


def states_abilities(s: Script, abilities: bytes) -> None:
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.count(LISTEN + text("home/#") + abilities, 1)
    s.count(read(KEY) + abilities, 1)


@cases.requiring("ed25519")
def abilities_with_ed25519(s: Script) -> None:
    """A client with proofs and Ed25519 sets bits 0 and 1 of its abilities."""
    states_abilities(s, b"\3")


@cases.requiring("no-ed25519")
def abilities_without_ed25519(s: Script) -> None:
    """A client with proofs and no Ed25519 sets only bit 0 of its abilities."""
    states_abilities(s, b"\1")


@cases.add
def own_slot(s: Script) -> None:
    """A reader that has a slot checks that slot's tag, wherever it lies, and sends no CHECK."""
    keys = KEY, Key(id=301, slots=16, slot=15), Key(id=302, form=SIGNED)
    s.reader(*keys)
    for key in keys:
        s.delivers(s.message(key, 0))
    s.count(CHECK, 0, 0)


@cases.add
def forged_by_a_reader(s: Script) -> None:
    """Another holder of the key cannot reuse the writer's proof, and its attempt uses up no counter."""
    s.reader(KEY)
    message = s.message(KEY, 0)
    s.fails_to_open(message, "BAD_PROOF", forgery(message))
    s.delivers(message)


@cases.add
def wrong_slot_tag(s: Script) -> None:
    """A wrong tag in the reader's slot is BAD_PROOF, although the other slots and the signature are right."""
    key = replace(KEY, form=SIGNED)
    s.reader(key)
    message = s.message(key, 0)
    start = message.frame.index(message.tag(key.slot))
    for index in start, start + 15:
        s.fails_to_open(message, "BAD_PROOF", flip(message.frame, index))


@cases.add
def proof_covers_header_and_topic(s: Script) -> None:
    """Another holder of the key cannot give a proven message a new counter, time or topic."""
    s.reader(KEY)
    message = s.message(KEY, 0)
    for other in replace(message, counter=1), replace(message, sealed_at=-1), replace(message, topic="home/lock/a"):
        s.fails_to_open(other, "BAD_PROOF", other.header + other.body + message.proof)


@cases.add
def proof_left_off(s: Script) -> None:
    """A proven message without its proof, or with a part of it, is rejected."""
    s.reader(KEY)
    message = s.message(KEY, 0)
    for frame in message.header + message.body, message.frame[:-16], message.frame[:-1]:
        s.fails_to_open(message, "BAD_PROOF BAD_TAG MALFORMED", frame)


@cases.add
def plain_frame_under_proven_key(s: Script) -> None:
    """A plain frame under a proven key is BAD_PROOF, even if the key has no slots."""
    keys = KEY, Key(id=301, slots=0, slot=0)
    s.reader(*keys)
    for key in keys:
        s.fails_to_open(s.message(replace(key, form=PLAIN), 0), "BAD_PROOF")


@cases.add
def proven_frame_under_plain_key(s: Script) -> None:
    """A proven frame under a plain key is BAD_PROOF."""
    s.reader(Key(form=PLAIN))
    s.fails_to_open(s.message(Key(slots=0), 0), "BAD_PROOF")


@cases.add
def only_reader(s: Script) -> None:
    """Under a proven key with no slots and no signature, the message's own tag is enough."""
    key = Key(slots=0, slot=0)
    s.reader(key)
    s.delivers(s.message(key, 0))
    altered = s.message(key, 1)
    s.fails_to_open(altered, "BAD_TAG", flip(altered.frame, -1))
    s.count(CHECK, 0, 0)


@cases.add
def long_subject(s: Script) -> None:
    """A subject of 255 bytes is proven as it is, and a longer one by its hash."""
    s.reader(KEY)
    for counter, length in enumerate((216, 217)):
        message = s.message(KEY, counter, payload="x" * length)
        assert len(message.subject) == (255, 33)[counter]
        s.delivers(message)


@cases.requiring("ed25519")
def signature(s: Script) -> None:
    """A reader without a slot checks the signature, and sends no CHECK."""
    s.reader(SIGNED_KEY)
    message = s.message(SIGNED_KEY, 0)
    s.fails_to_open(message, "BAD_PROOF", forgery(message))
    s.fails_to_open(message, "BAD_PROOF", flip(message.frame, -64))
    s.delivers(message)
    s.delivers(s.message(SIGNED_KEY, 1, payload="x" * 300))
    s.count(CHECK, 0, 0)


def checks_each(s: Script, key: Key) -> None:
    s.reader(key)
    for message in s.message(key, 0), s.message(key, 1, payload="x" * 300):
        s.answer(message.check_request, Status.OK)
        s.delivers(message)
        s.count(message.check_request, 1)


@cases.add
def check_with_tag(s: Script) -> None:
    """A reader with no slot and no signature sends CHECK for each message, with its subject and the tag of slot 0."""
    checks_each(s, SLOTLESS)


@cases.requiring("no-ed25519")
def check_with_signature(s: Script) -> None:
    """A reader with no slot and no Ed25519 sends the signature of a signed key's message in a CHECK."""
    checks_each(s, SIGNED_KEY)


@cases.add
def check_refused(s: Script) -> None:
    """A message that fails its CHECK is BAD_PROOF, and uses up no counter."""
    s.reader(SLOTLESS)
    message = s.message(SLOTLESS, 0)
    s.answer(CHECK, Status.BAD_PROOF)
    s.answer(message.check_request, Status.OK)
    s.fails_to_open(message, "BAD_PROOF", forgery(message))
    s.delivers(message, within=PAUSE)


@cases.add
def check_is_for_one_message(s: Script) -> None:
    """The answer to a CHECK does not count for another message with the same header."""
    key = replace(SLOTLESS, kind=STATE)
    s.reader(key)
    message = s.message(key, 0, "retained")
    s.answer(CHECK, Status.BAD_PROOF)
    s.answer(message.check_request, Status.OK)
    s.delivers(message)
    s.fails_to_open(message, "BAD_PROOF", forgery(message))


def waits_for_check(s: Script) -> None:
    first, second = s.message(SLOTLESS, 0), s.message(SLOTLESS, 1)
    s.holds(first)
    s.holds(second)
    s.wait(3)
    s.expect("nothing")
    s.answer(CHECK, Status.OK)
    s.wait(FIRST_RETRY)
    s.expect(delivered(first))
    s.expect(delivered(second))


@cases.add
def check_unanswered(s: Script) -> None:
    """Messages wait unacknowledged while a CHECK is unanswered."""
    s.reader(SLOTLESS)
    waits_for_check(s)


@cases.add
def check_busy(s: Script) -> None:
    """Messages wait unacknowledged while a CHECK is BUSY."""
    s.reader(SLOTLESS)
    s.busy(CHECK)
    waits_for_check(s)


@cases.add
def check_forged(s: Script) -> None:
    """A forged OK does not answer a CHECK."""
    s.reader(SLOTLESS)
    s.answer(CHECK, Status.OK, forge="tag")
    waits_for_check(s)


@cases.add
def check_unknown_status(s: Script) -> None:
    """An unknown status in answer to a CHECK is a refusal."""
    s.reader(SLOTLESS)
    s.answer(CHECK, UNKNOWN_STATUS)
    s.fails_to_open(s.message(SLOTLESS, 0), "UNSUPPORTED_VERSION")


@cases.add
def no_check_for_outsiders(s: Script) -> None:
    """A reader checks the message's own tag before it sends CHECK."""
    s.reader(SLOTLESS)
    s.answer(CHECK, Status.OK)
    message = s.message(SLOTLESS, 0)
    s.fails_to_open(message, "BAD_TAG", flip(message.frame, len(message.header)))
    s.count(CHECK, 0, 0)
