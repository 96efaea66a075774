"""The section "Writing", and what a writer puts in its frames."""

from dataclasses import replace

from script import FIRST_RETRY, PAUSE, Cases, Script, renew, sealed
from wire import AES_128_CCM, CHACHA20, COMMANDS, EVENTS, PLAIN, SIGNED, STATE, WRITE, Key, Status, grant, renewal, text

cases = Cases()
KEY = Key(form=PLAIN, writer="device")
PROVEN_KEY = Key(writer="device", kind=STATE)


@cases.add
def counters_from_zero(s: Script) -> None:
    """A writer sends WRITE for a topic, and numbers its messages from 0 on every topic in the key's scope."""
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.seals(s.message(KEY, 1))
    s.seals(replace(s.message(KEY, 2), topic="home/lock/küche"))
    s.count(WRITE + text("home/lock/state"), 1, 1)
    s.count(WRITE, 1, 1)


@cases.add
def key_for_each_scope(s: Script) -> None:
    """A topic outside the scope needs another key, which has its own counter."""
    other = replace(KEY, id=301, scope="home/bell/+")
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.issue(other)
    s.seals(s.message(other, 0))
    s.seals(s.message(KEY, 1))


@cases.add
def new_key_after_restart(s: Script) -> None:
    """After a restart, a writer has a new run and asks for a new key."""
    new = replace(KEY, id=301)
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.writer(new)
    s.seals(s.message(new, 0))


@cases.add
def refused_write(s: Script) -> None:
    """A publication whose key is refused fails with that status."""
    s.start()
    for refusal in Status.DENIED, Status.NO_CHANNEL, Status.NO_SUITE, Status.NEEDS_PROOF:
        s.answer(WRITE, refusal)
        s.publish(replace(s.message(KEY, 0), topic=f"home/lock/{refusal.value}"))
        s.expect(f"failed {refusal.name}")


@cases.add
def busy_write(s: Script) -> None:
    """Publications wait, in order, while WRITE is BUSY."""
    s.start()
    s.busy(WRITE)
    s.publish(s.message(KEY, 0))
    s.publish(s.message(KEY, 1))
    s.expect("nothing")
    s.issue(KEY)
    s.wait(FIRST_RETRY)
    s.expect(sealed(s.message(KEY, 0)))
    s.expect(sealed(s.message(KEY, 1)))


def seals_each_type(s: Script, key: Key) -> None:
    s.writer(key)
    for counter, type in enumerate(("live", "retained", "will")):
        s.seals(s.message(key, counter, type))


@cases.add
def plain_types(s: Script) -> None:
    """Under a plain key, a message is B0, and a retained message or a will is B1."""
    seals_each_type(s, replace(KEY, kind=STATE))


@cases.add
def proven_types(s: Script) -> None:
    """Under a proven key, a message is B6, a retained message B7 and a will B8, each with a tag for every slot."""
    seals_each_type(s, PROVEN_KEY)


@cases.requiring("aes-ccm")
def write_aes_ccm(s: Script) -> None:
    """A writer seals and proves in AES-CCM-8 if the grant says so."""
    seals_each_type(s, replace(PROVEN_KEY, suite=AES_128_CCM))


@cases.requiring("chacha20")
def write_chacha20(s: Script) -> None:
    """A writer seals and proves in ChaCha20-Poly1305 if the grant says so."""
    seals_each_type(s, replace(PROVEN_KEY, suite=CHACHA20))


@cases.requiring("ed25519")
def write_signed(s: Script) -> None:
    """Under a signed key, the signature follows the tags."""
    seals_each_type(s, replace(PROVEN_KEY, form=SIGNED))


@cases.add
def write_any_slots(s: Script) -> None:
    """A key may have from 0 to 16 slots."""
    for slots in (0, 1, 16):
        key = replace(PROVEN_KEY, id=300 + slots, slots=slots)
        s.writer(key)
        s.seals(s.message(key, 0))


@cases.add
def write_long_subject(s: Script) -> None:
    """A writer proves a subject of 255 bytes as it is, and a longer one by its hash."""
    s.writer(PROVEN_KEY)
    for counter, length in enumerate((216, 217)):
        message = s.message(PROVEN_KEY, counter, payload="x" * length)
        assert len(message.subject) == (255, 33)[counter]
        s.seals(message)


@cases.add
def retaining_needs_state(s: Script) -> None:
    """A retained message or a will cannot be sealed under a key of the kind commands or events."""
    for kind in COMMANDS, EVENTS:
        key = replace(KEY, id=300 + kind, kind=kind)
        s.writer(key)
        for type in "retained", "will":
            s.publish(s.message(key, 0, type))
            s.expect("failed NOT_RETAINABLE")


@cases.add
def granted_retired(s: Script) -> None:
    """A writer never seals under a key that is granted as retired."""
    new = replace(KEY, id=301)
    s.start()
    s.answer(WRITE, grant(KEY, WRITE, state=1), delay=1)
    s.publish(s.message(KEY, 0))
    s.issue(new)
    s.wait(FIRST_RETRY)
    s.expect(sealed(s.message(new, 0)))


@cases.add
def id_granted_for_writing(s: Script) -> None:
    """A writer discards a key when a WRITE brings a different key with the same id."""
    reissued, new = replace(KEY, issue=1, scope="home/bell/+"), replace(KEY, id=301)
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.issue(reissued)
    s.seals(s.message(reissued, 0))
    s.issue(new)
    s.seals(s.message(new, 0))


@cases.add
def id_granted_for_reading(s: Script) -> None:
    """A writer discards a key when a READ brings a different key with the same id."""
    reissued, new = replace(KEY, issue=1, scope="home/bell/+", writer="bell"), replace(KEY, id=301)
    s.reader()
    s.issue(KEY)
    s.seals(s.message(KEY, 0))
    s.offer(reissued)
    s.delivers(s.message(reissued, 0))
    s.issue(new)
    s.seals(s.message(new, 0))


@cases.add
def reading_own_key(s: Script) -> None:
    """A writer that is granted its own key for reading goes on counting."""
    s.reader(KEY)
    s.issue(KEY)
    s.seals(s.message(KEY, 0))
    s.delivers(s.message(KEY, 0))
    s.seals(s.message(KEY, 1))


@cases.requiring("key-check")
def writer_key_check_differs(s: Script) -> None:
    """A writer discards its key if a renewal has another key's check."""
    new = replace(KEY, id=301)
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.answer(renew(KEY), renewal(replace(KEY, issue=1)))
    s.issue(new)
    s.sleep(KEY.lease)
    s.seals(s.message(new, 0), within=PAUSE)


@cases.requiring("queues")
def retained_again_after_will(s: Script) -> None:
    """If a lost connection may have set off its will, a writer seals its retained value again."""
    s.writer(PROVEN_KEY)
    s.seals(s.message(PROVEN_KEY, 0, "will"))
    s.step("lose")
    value = s.message(PROVEN_KEY, 1, "retained")
    s.seals(value)
    s.wait(PAUSE)
    s.expect(*(sealed(replace(value, counter=2, sealed_at=second)) for second in range(PAUSE + 1)))
