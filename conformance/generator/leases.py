"""The rules for leases in "Leases and hints"."""

from dataclasses import replace

from script import FIRST_RETRY, LATER_RETRY, PAUSE, Cases, Script, delivered, read, renew, sealed
from wire import BATCH, PLAIN, READ, RENEW, WRITE, Key, Reply, Status, grant, renewal

cases = Cases()
KEY = Key(form=PLAIN)
NEXT_KEY = replace(KEY, id=301)


def reader_waits_for_renewal(s: Script) -> None:
    message = s.message(KEY, 9)
    s.holds(message)
    s.wait(FIRST_RETRY)
    s.expect("nothing")
    s.offer(KEY)
    s.wait(LATER_RETRY)
    s.expect(delivered(message))


def writer_waits_for_renewal(s: Script, counter: int) -> None:
    s.publish(s.message(KEY, counter))
    s.wait(FIRST_RETRY)
    s.expect("nothing")
    s.answer(renew(KEY), renewal(KEY))
    s.wait(LATER_RETRY)
    s.expect(sealed(s.message(KEY, counter)))


@cases.add
def reader_renews_at_half(s: Script) -> None:
    """A reader renews a key that it is using when half of the lease has passed, and so outlasts the first lease."""
    s.reader(KEY)
    for counter in range(6):
        s.delivers(s.message(KEY, counter))
        s.wait(10)
    s.count(renew(KEY), 1, 2)
    s.silence(READ, RENEW)
    s.wait(50)
    s.delivers(s.message(KEY, 6))


@cases.add
def writer_renews_at_half(s: Script) -> None:
    """A writer renews a key that it is using when half of the lease has passed, and goes on counting."""
    s.writer(KEY)
    for counter in range(6):
        s.seals(s.message(KEY, counter))
        s.wait(10)
    s.count(renew(KEY) + b"\xff", 1, 2)
    s.silence(WRITE, RENEW)
    s.wait(50)
    s.seals(s.message(KEY, 6))


@cases.add
def idle_keys(s: Script) -> None:
    """A client does not go on renewing keys that it no longer uses."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.issue(NEXT_KEY)
    s.seals(s.message(NEXT_KEY, 0))
    s.wait(3 * KEY.lease)
    s.step("mark")
    s.wait(2 * KEY.lease)
    s.count(RENEW, 0, 0)


@cases.add
def reader_lease_ends(s: Script) -> None:
    """While the gateway is silent, a reader uses a key until its lease ends, and then not until a RENEW succeeds."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.silence(READ, RENEW)
    s.wait(KEY.lease - 1)
    s.delivers(s.message(KEY, 1))
    s.wait(1)
    reader_waits_for_renewal(s)


@cases.add
def writer_lease_ends(s: Script) -> None:
    """While the gateway is silent, a writer uses a key until its lease ends, and then not until a RENEW succeeds."""
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.silence(WRITE, RENEW)
    s.wait(KEY.lease - 1)
    s.seals(s.message(KEY, 1))
    s.wait(1)
    writer_waits_for_renewal(s, 2)


@cases.add
def reader_lease_starts_at_request(s: Script) -> None:
    """A lease starts when READ is sent, not when the reply arrives."""
    s.reader()
    s.answer(read(KEY), grant(KEY, READ), delay=1)
    s.delivers(s.message(KEY, 0), within=1)
    s.silence(READ)
    s.wait(KEY.lease - 1)
    reader_waits_for_renewal(s)


@cases.add
def writer_lease_starts_at_request(s: Script) -> None:
    """A lease starts when WRITE is sent, not when the reply arrives."""
    s.start()
    s.answer(WRITE, grant(KEY, WRITE), delay=1)
    s.seals(s.message(KEY, 0), within=1)
    s.silence(WRITE)
    s.wait(KEY.lease - 1)
    writer_waits_for_renewal(s, 1)


@cases.add
def renewed_lease_starts_at_request(s: Script) -> None:
    """A renewed lease starts when RENEW is sent, and is as long as that reply says."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.answer(renew(KEY), renewal(replace(KEY, lease=30)), delay=1)
    s.sleep(KEY.lease)
    s.delivers(s.message(KEY, 1), within=1)
    s.silence(READ, RENEW)
    s.wait(29)
    reader_waits_for_renewal(s)


@cases.add
def lease_runs_during_sleep(s: Script) -> None:
    """A lease runs on while the device sleeps."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.silence(READ, RENEW)
    s.sleep(2**16 + 1)
    reader_waits_for_renewal(s)


@cases.requiring("wake")
def unmeasured_sleep(s: Script) -> None:
    """A device that cannot measure its sleep renews on waking."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.silence(READ, RENEW)
    s.step("wake")
    reader_waits_for_renewal(s)


@cases.add
def busy_renewal(s: Script) -> None:
    """BUSY does not extend a lease."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.silence(READ)
    s.busy(renew(KEY))
    s.sleep(KEY.lease)
    reader_waits_for_renewal(s)


@cases.add
def forged_renewal(s: Script) -> None:
    """A forged reply does not extend a lease."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.silence(READ)
    s.answer(renew(KEY), renewal(KEY), forge="tag")
    s.sleep(KEY.lease)
    reader_waits_for_renewal(s)


@cases.add
def replayed_renewal(s: Script) -> None:
    """Neither an earlier grant nor an earlier renewal answers a later RENEW."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.sleep(KEY.lease)
    s.delivers(s.message(KEY, 1), within=PAUSE)
    s.silence(READ, RENEW)
    s.sleep(KEY.lease)
    s.holds(s.message(KEY, 2))
    s.wait(PAUSE)
    s.step("replay")
    s.expect("nothing")


@cases.add
def retired_key_opens(s: Script) -> None:
    """A retired key still opens messages."""
    s.reader()
    s.answer(read(KEY), grant(KEY, READ, state=1))
    s.delivers(s.message(KEY, 0))
    s.answer(renew(KEY), renewal(KEY, state=1))
    s.silence(READ)
    s.sleep(KEY.lease)
    s.delivers(s.message(KEY, 1), within=PAUSE)


@cases.add
def revoked_key(s: Script) -> None:
    """A reader stops using a key whose renewal is refused, although some of its lease is left."""
    s.reader(KEY)
    s.delivers(s.message(KEY, 0))
    s.answer(renew(KEY), Status.REVOKED)
    s.answer(read(KEY), Status.REVOKED)
    s.wait(KEY.lease // 2)
    s.arrive(s.message(KEY, 1))
    s.wait(PAUSE)
    s.expect(delivered(s.message(KEY, 1)), "rejected REVOKED")
    s.rejects(s.message(KEY, 2), "REVOKED", within=PAUSE)


def writer_discards(s: Script, reply: Reply | Status) -> None:
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.answer(renew(KEY), reply)
    s.issue(NEXT_KEY)
    s.sleep(KEY.lease)
    s.seals(s.message(NEXT_KEY, 0), within=PAUSE)


@cases.add
def writer_key_retired(s: Script) -> None:
    """A writer discards a key if a renewal says that it is retired."""
    writer_discards(s, renewal(KEY, state=1))


@cases.add
def writer_renewal_refused(s: Script) -> None:
    """A writer discards a key if its renewal is refused."""
    writer_discards(s, Status.REVOKED)


@cases.add
def writer_renewal_unknown_state(s: Script) -> None:
    """An unknown state in a renewal is a refusal."""
    writer_discards(s, renewal(KEY, state=2))


@cases.add
def short_renewal(s: Script) -> None:
    """A client accepts the renewal of a plain key without its last two fields."""
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.answer(renew(KEY), replace(renewal(KEY), rest=b""))
    s.silence(WRITE)
    s.sleep(KEY.lease)
    s.seals(s.message(KEY, 1), within=PAUSE)


@cases.requiring("batch")
def renewals_share_a_batch(s: Script) -> None:
    """Renewals that are due together go in one BATCH, and each key gets its own answer."""
    s.reader(KEY, NEXT_KEY)
    s.delivers(s.message(KEY, 0))
    s.delivers(s.message(NEXT_KEY, 0))
    s.answer(renew(NEXT_KEY), Status.REVOKED)
    s.answer(read(NEXT_KEY), Status.REVOKED)
    s.wait(PAUSE)
    s.step("mark")
    s.hint(KEY, NEXT_KEY)
    s.wait(PAUSE)
    s.count(BATCH + b"\2", 1, 1)
    s.delivers(s.message(KEY, 1))
    s.rejects(s.message(NEXT_KEY, 1), "REVOKED", within=PAUSE)
