"""The section "Time". A lease of 100 seconds makes the tolerance 6."""

from dataclasses import replace

from script import FIRST_RETRY, LATER_RETRY, PAUSE, Cases, Script, delivered, read, rejected, renew, sealed
from wire import COMMANDS, PLAIN, READ, STATE, WRITE, Key, grant, renewal

cases = Cases()
KEY = Key()
COMMAND_KEY = Key(kind=COMMANDS)
STATE_KEY = Key(kind=STATE)
OTHER_STATE_KEY = Key(id=301, kind=STATE, born=-5000)


@cases.add
def before_subscribing(s: Script) -> None:
    """A B6 from before the subscription, by more than the tolerance, is TOO_OLD, and uses up no counter."""
    s.start()
    s.wait(50)
    s.subscribe()
    s.offer(KEY)
    s.rejects(s.message(KEY, 9000, age=7), "TOO_OLD")
    s.delivers(s.message(KEY, 0, age=6))


@cases.add
def tolerance_grows_with_lease(s: Script) -> None:
    """The tolerance is 5 seconds plus 1% of the lease."""
    key = Key(lease=1000)
    s.reader(key)
    s.rejects(s.message(key, 0, age=16), "TOO_OLD")
    s.delivers(s.message(key, 1, age=15))


@cases.add
def late_event(s: Script) -> None:
    """An event from after the first subscription is accepted however late it is, even after a reconnection."""
    s.reader(KEY)
    s.sleep(500)
    s.step("reconnect")
    s.delivers(s.message(KEY, 0, age=499), within=PAUSE)


@cases.add
def before_restart(s: Script) -> None:
    """A B6 that an earlier run received is TOO_OLD after a restart."""
    message = s.message(KEY, 0)
    s.reader(KEY)
    s.delivers(message)
    s.wait(7)
    s.reader()
    s.rejects(message, "TOO_OLD")


@cases.add
def persistent_session(s: Script) -> None:
    """A persistent session accepts a B6 from before the subscription, but not a command that is too old."""
    commands = replace(COMMAND_KEY, id=301)
    s.start(persistent=True)
    s.subscribe()
    s.offer(KEY, commands)
    s.delivers(s.message(KEY, 0, age=900))
    s.rejects(s.message(commands, 0, age=900), "TOO_OLD", within=PAUSE)


@cases.add
def retained_before_subscribing(s: Script) -> None:
    """A retained message or a will may be from before the subscription."""
    s.reader(STATE_KEY)
    s.delivers(s.message(STATE_KEY, 1, "retained", age=800))
    s.delivers(s.message(STATE_KEY, 0, "will", age=900))


@cases.add
def reader_counts_from_request(s: Script) -> None:
    """A reader counts a key's age from when it sent the request, so a late answer makes no message look newer."""
    s.reader(KEY)
    s.answer(read(KEY), grant(KEY, READ), delay=1)
    s.rejects(s.message(KEY, 0, age=7), "TOO_OLD", within=1)
    s.delivers(s.message(KEY, 1, age=7))


@cases.add
def writer_counts_from_answer(s: Script) -> None:
    """A writer counts a key's age from the answer's arrival, and goes on with its own clock."""
    s.start()
    s.answer(WRITE, grant(KEY, WRITE), delay=1)
    s.seals(s.message(KEY, 0), within=1)
    s.wait(10)
    s.seals(s.message(KEY, 1, age=1))
    s.sleep(10)
    s.seals(s.message(KEY, 2, age=1))


@cases.add
def renewal_corrects_age(s: Script) -> None:
    """Each renewal says how old the key is, which corrects a clock that has fallen behind."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.answer(renew(KEY), renewal(replace(KEY, born=KEY.born - 50)))
    s.sleep(KEY.lease)
    s.rejects(s.message(KEY, 1, age=KEY.lease - 40), "TOO_OLD", within=PAUSE)


@cases.add
def slow_answer(s: Script) -> None:
    """A client asks again if an answer took longer than the tolerance, and then has the right age."""
    s.writer(KEY)
    s.answer(WRITE, grant(KEY, WRITE), delay=7)
    first = s.message(KEY, 0)
    s.publish(first)
    s.wait(20)
    s.expect(*(sealed(replace(first, sealed_at=second)) for second in range(21)))
    s.seals(s.message(KEY, 1))


@cases.add
def fresh_command(s: Script) -> None:
    """A command that is younger than the tolerance needs no renewal."""
    s.reader(COMMAND_KEY)
    s.silence(renew(COMMAND_KEY))
    s.wait(10)
    s.delivers(s.message(COMMAND_KEY, 0, age=4))


@cases.add
def older_command_needs_renewal(s: Script) -> None:
    """A command that is older than the tolerance waits for a renewal, which tells the channel's leaseSeconds."""
    s.reader(COMMAND_KEY)
    s.silence(renew(COMMAND_KEY))
    s.wait(10)
    command = s.message(COMMAND_KEY, 0, age=7)
    s.holds(command)
    s.wait(FIRST_RETRY)
    s.expect("nothing")
    s.offer(COMMAND_KEY)
    s.wait(LATER_RETRY)
    s.expect(delivered(command))


@cases.add
def old_command(s: Script) -> None:
    """A command that is older than its channel's leaseSeconds, by more than the tolerance, is TOO_OLD."""
    s.reader(COMMAND_KEY)
    s.wait(200)
    s.rejects(s.message(COMMAND_KEY, 0, age=107), "TOO_OLD", within=PAUSE)
    s.delivers(s.message(COMMAND_KEY, 1, age=103), within=PAUSE)


@cases.add
def command_age_is_the_channels(s: Script) -> None:
    """A command's limit is the channel's leaseSeconds, and not what is left of the key's lease."""
    key = replace(COMMAND_KEY, lease=20)
    s.reader(key)
    s.answer(renew(key), replace(renewal(key), rest=renewal(COMMAND_KEY).rest))
    s.wait(200)
    s.delivers(s.message(key, 0, age=60), within=PAUSE)


def drops_waiting_command(s: Script, key: Key) -> None:
    s.reader()
    s.holds(s.message(key, 0))
    s.wait(key.lease + 7)
    s.offer(key)
    s.wait(LATER_RETRY + PAUSE)
    s.expect(rejected("EXPIRED TOO_OLD"))


@cases.add
def proven_command_waits_too_long(s: Script) -> None:
    """A proven command that has waited in the client for longer than the channel's leaseSeconds is dropped."""
    drops_waiting_command(s, COMMAND_KEY)


@cases.requiring("queues")
def plain_command_waits_too_long(s: Script) -> None:
    """A plain command that has waited in the client for longer than the channel's leaseSeconds is dropped."""
    drops_waiting_command(s, replace(COMMAND_KEY, form=PLAIN))


@cases.add
def retained_by_counter(s: Script) -> None:
    """Between two B7 under one key the counter decides, with no tolerance. The newest may arrive again."""
    s.reader(STATE_KEY)
    s.delivers(s.message(STATE_KEY, 5, "retained"))
    s.rejects(s.message(STATE_KEY, 4, "retained"), "TOO_OLD")
    s.delivers(s.message(STATE_KEY, 5, "retained"))
    s.delivers(s.message(STATE_KEY, 6, "retained", age=20))


def orders_by_time(s: Script, type: str) -> None:
    s.reader(STATE_KEY, OTHER_STATE_KEY)
    s.delivers(s.message(STATE_KEY, 0, type))
    s.rejects(s.message(OTHER_STATE_KEY, 8, type, age=7), "TOO_OLD")
    s.delivers(s.message(OTHER_STATE_KEY, 9, type, age=6))


@cases.add
def retained_by_time(s: Script) -> None:
    """A B7 that is older than an accepted B7 under another key, by more than the tolerance, is TOO_OLD."""
    orders_by_time(s, "retained")


@cases.add
def will_by_time(s: Script) -> None:
    """A B8 that is older than an accepted B8 under another key, by more than the tolerance, is TOO_OLD."""
    orders_by_time(s, "will")


@cases.requiring("will-counters")
def will_by_counter(s: Script) -> None:
    """Between two B8 under one key the counter decides, with no tolerance."""
    s.reader(STATE_KEY)
    s.delivers(s.message(STATE_KEY, 5, "will"))
    s.rejects(s.message(STATE_KEY, 4, "will"), "TOO_OLD")


@cases.add
def retained_for_each_topic(s: Script) -> None:
    """Retained messages are ordered on each topic apart."""
    s.reader(STATE_KEY)
    s.delivers(s.message(STATE_KEY, 5, "retained"))
    s.delivers(replace(s.message(STATE_KEY, 1, "retained", age=500), topic="home/lock/battery"))
    s.rejects(s.message(STATE_KEY, 4, "retained"), "TOO_OLD")


@cases.add
def retained_after_will(s: Script) -> None:
    """A will may be older than the value that it replaces. That value may not come back, but a newer one may follow."""
    s.reader(STATE_KEY)
    value, will = s.message(STATE_KEY, 1, "retained"), s.message(STATE_KEY, 0, "will", age=500)
    s.delivers(value)
    s.delivers(will)
    s.rejects(value, "TOO_OLD")
    s.delivers(s.message(STATE_KEY, 2, "retained"))
    s.delivers(will)


@cases.add
def forged_retained(s: Script) -> None:
    """A B7 that is rejected does not make later ones look old."""
    s.reader(STATE_KEY)
    forged = s.message(STATE_KEY, 9, "retained")
    s.fails_to_open(forged, "BAD_PROOF", forged.header + forged.body + bytes(len(forged.proof)))
    s.delivers(s.message(STATE_KEY, 1, "retained", age=500))


@cases.add
def future_counts_as_now(s: Script) -> None:
    """A time in the future counts as now, so one writer cannot shut another out of a topic."""
    s.reader(STATE_KEY, OTHER_STATE_KEY)
    future = s.message(STATE_KEY, 0, "retained", age=-10_000)
    s.arrive(future)
    s.expect(delivered(future), delivered(replace(future, sealed_at=s.now)))
    s.rejects(s.message(OTHER_STATE_KEY, 0, "retained", age=7), "TOO_OLD")
    s.delivers(s.message(OTHER_STATE_KEY, 1, "retained"))
