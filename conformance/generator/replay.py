"""Step 6 of "Reading", and the rules for an id that is issued twice."""

from dataclasses import replace

from script import PAUSE, Cases, Script, delivered, read, rejected, renew
from wire import COMMANDS, PLAIN, STATE, Key, Message, Status, flip

cases = Cases()
KEY = Key(form=PLAIN)


@cases.add
def duplicate(s: Script) -> None:
    """A counter that has been seen is DUPLICATE, under a plain key or a proven one, and on any topic."""
    keys = KEY, Key(id=301)
    s.reader(*keys)
    for key in keys:
        s.delivers(s.message(key, 0))
        s.delivers(s.message(key, 1))
        s.rejects(s.message(key, 1), "DUPLICATE")
        s.rejects(s.message(key, 0), "DUPLICATE")
        s.rejects(replace(s.message(key, 0), topic="home/lock/battery"), "DUPLICATE")


@cases.add
def out_of_order(s: Script) -> None:
    """An event or a value may arrive after higher counters, once."""
    keys = KEY, replace(KEY, id=301, kind=STATE)
    s.reader(*keys)
    for key in keys:
        for counter in (40, 39, 9, 20):
            s.delivers(s.message(key, counter))
        s.rejects(s.message(key, 9), "DUPLICATE")


@cases.add
def window_moves(s: Script) -> None:
    """The record moves with the highest counter: it keeps what was seen, and takes nothing else for seen."""
    s.reader(KEY)
    for counter in (0, 1, 31):
        s.delivers(s.message(KEY, counter))
    s.rejects(s.message(KEY, 0), "DUPLICATE")
    for counter in (34, 32, 33, 4098, 4096, 4097, 4162, 4160, 4161):
        s.delivers(s.message(KEY, counter))


@cases.add
def behind_the_window(s: Script) -> None:
    """A counter that is more than 4,096 behind the highest is TOO_OLD."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.delivers(s.message(KEY, 5000))
    s.rejects(s.message(KEY, 5000 - 4097), "TOO_OLD")
    s.rejects(s.message(KEY, 0), "TOO_OLD")


@cases.add
def replay_at_any_distance(s: Script) -> None:
    """Whatever the size of the window, no counter at its edge is accepted twice."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    for highest in (31, 32, 33, 64, 4095, 4096, 4097):
        s.delivers(s.message(KEY, highest))
        s.rejects(s.message(KEY, 0), "DUPLICATE TOO_OLD")


@cases.requiring("window-4096")
def edge_of_the_window(s: Script) -> None:
    """A counter that is 4,096 behind the highest is accepted, once."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 5000))
    s.delivers(s.message(KEY, 5000 - 4096))
    s.rejects(s.message(KEY, 5000 - 4096), "DUPLICATE")


@cases.add
def forged_counter(s: Script) -> None:
    """A message with a wrong tag does not move the window."""
    s.reader(KEY)
    forged = s.message(KEY, 100_000)
    s.fails_to_open(forged, "BAD_TAG", flip(forged.frame, -1))
    s.delivers(s.message(KEY, 0))


@cases.add
def commands_rise(s: Script) -> None:
    """A command's counter must be higher than all earlier ones."""
    keys = replace(KEY, kind=COMMANDS), Key(id=301, kind=COMMANDS)
    s.reader(*keys)
    for key in keys:
        s.delivers(s.message(key, 0))
        s.delivers(s.message(key, 2))
        s.rejects(s.message(key, 1), "TOO_OLD")
        s.rejects(s.message(key, 2), "DUPLICATE")
        s.delivers(s.message(key, 3))


@cases.add
def retained_skips_counters(s: Script) -> None:
    """A plain retained message is marked as retained, and its counter is neither checked nor recorded."""
    key = replace(KEY, kind=STATE)
    s.reader(key)
    s.delivers(s.message(key, 9000, "retained"))
    s.delivers(s.message(key, 9000, "retained"))
    s.delivers(s.message(key, 0))
    s.delivers(s.message(key, 9001))
    s.delivers(s.message(key, 1, "retained"))


@cases.add
def record_outlives_lease(s: Script) -> None:
    """Neither the end of a lease nor a reconnection resets the record of counters."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.sleep(3 * KEY.lease)
    s.rejects(s.message(KEY, 0), "DUPLICATE", within=PAUSE)
    s.step("reconnect")
    s.rejects(s.message(KEY, 0), "DUPLICATE", within=PAUSE)


@cases.add
def same_key_after_failure(s: Script) -> None:
    """Receiving the same key again, after a message has failed to open, does not reset the record."""
    s.reader(KEY)
    first = s.message(KEY, 0)
    s.delivers(first)
    s.wait(PAUSE)
    s.fails_to_open(first, "BAD_TAG", flip(first.frame, -1))
    s.rejects(first, "DUPLICATE")


@cases.add
def same_key_after_refusal(s: Script) -> None:
    """Receiving the same key again, after its renewal was refused, does not reset the record."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.answer(renew(KEY), Status.DENIED)
    s.answer(read(KEY), Status.DENIED)
    s.sleep(KEY.lease)
    s.rejects(s.message(KEY, 1), "DENIED", within=PAUSE)
    s.offer(KEY)
    s.hint()
    s.rejects(s.message(KEY, 0), "DUPLICATE TOO_OLD", within=PAUSE)
    s.delivers(s.message(KEY, 2))


@cases.add
def same_key_after_many_others(s: Script) -> None:
    """Receiving the same key again, after it may have made room for others, does not reset the record."""
    keys = [replace(KEY, id=300 + n, writer=f"lock{n}") for n in range(24)]
    s.reader(*keys)
    for key in keys:
        s.delivers(s.message(key, 0))
    for key in keys[0], keys[12]:
        s.rejects(s.message(key, 0), "DUPLICATE TOO_OLD", within=PAUSE)


def roll_back(s: Script, first: Message, reasons: str) -> None:
    """The id now names the key of `first`. That message may be lost, because it is what reveals the change."""
    s.wait(PAUSE)
    s.offer(first.key)
    s.answer(renew(first.key), Status.UNKNOWN_KEY)
    s.arrive(first)
    s.wait(PAUSE)
    s.expect(delivered(first), rejected(reasons))


def reads_reissued(s: Script, old: Key, new: Key, reasons: str) -> None:
    s.reader(old)
    s.delivers(s.message(old, 0))
    s.delivers(s.message(old, 1))
    roll_back(s, s.message(new, 0), reasons)
    s.delivers(s.message(new, 1), within=PAUSE)


@cases.add
def reissued_key(s: Script) -> None:
    """After a wrong tag, a reader asks for the key again. A different key has its own record of counters."""
    reads_reissued(s, KEY, replace(KEY, issue=1), "BAD_TAG")


@cases.add
def reissued_scope(s: Script) -> None:
    """After a topic outside the scope, a reader asks for the key again."""
    reads_reissued(s, KEY, replace(KEY, issue=1, scope="home/bell/+", writer="bell"), "WRONG_TOPIC")


@cases.add
def reissued_form(s: Script) -> None:
    """After a frame of the wrong form, a reader asks for the key again."""
    reads_reissued(s, KEY, Key(issue=1), "BAD_PROOF")


@cases.add
def reissued_proof(s: Script) -> None:
    """After a wrong proof, a reader asks for the key again."""
    reads_reissued(s, Key(), Key(issue=1), "BAD_PROOF BAD_TAG")


@cases.add
def reissued_and_restored(s: Script) -> None:
    """The record of counters belongs to the key's bytes, so it is still there when the first key comes back."""
    reads_reissued(s, KEY, replace(KEY, issue=1), "BAD_TAG")
    roll_back(s, s.message(KEY, 2), "BAD_TAG")
    s.rejects(s.message(KEY, 1), "DUPLICATE TOO_OLD", within=PAUSE)


@cases.add
def asks_again_once_a_second(s: Script) -> None:
    """However many messages fail to open, a reader asks about their key at most once a second."""
    s.reader(KEY)
    message = s.message(KEY, 0)
    s.delivers(message)
    s.wait(PAUSE)
    s.step("mark")
    for _ in range(3):
        for _ in range(4):
            s.arrive(message, flip(message.frame, -1))
        s.wait(1)
    s.count(read(KEY), 0, 4)
    s.count(renew(KEY), 0, 4)
    s.wait(12)
    for _ in range(12):
        s.expect(rejected("BAD_TAG"))


@cases.requiring("key-check")
def key_check_differs(s: Script) -> None:
    """A reader discards its copy of a key if a renewal has another key's check."""
    new = replace(KEY, issue=1)
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.offer(new)
    s.sleep(KEY.lease)
    s.fails_to_open(s.message(KEY, 1), "BAD_TAG UNKNOWN_KEY")
    s.delivers(s.message(new, 0), within=PAUSE)
