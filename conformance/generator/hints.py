"""The rules for hints and reconnections in "Leases and hints". A client may put a renewal off until the key's next use."""

from dataclasses import replace

from script import FIRST_RETRY, PAUSE, Cases, Script, delivered, read, renew, sealed
from wire import LISTEN, PLAIN, READ, RENEW, WRITE, Key, Status, grant, renewal

cases = Cases()
KEY = Key(form=PLAIN)
NEXT_KEY = replace(KEY, id=301)
OWN_KEY = replace(KEY, id=302, writer="device")


def use_both(s: Script, counter: int) -> None:
    s.delivers(s.message(KEY, counter), within=PAUSE)
    s.seals(s.message(OWN_KEY, counter), within=PAUSE)


def reader_and_writer(s: Script) -> None:
    s.reader(KEY)
    s.issue(OWN_KEY)
    use_both(s, 0)
    s.step("mark")


@cases.add
def hint_prompts_renewal(s: Script) -> None:
    """A client renews each key that a hint names."""
    reader_and_writer(s)
    s.hint(NEXT_KEY, KEY, OWN_KEY)
    use_both(s, 1)
    s.count(renew(KEY), 1)
    s.count(renew(OWN_KEY), 1)


@cases.add
def reconnection_prompts_renewal(s: Script) -> None:
    """A client renews its keys after it reconnects."""
    reader_and_writer(s)
    s.step("reconnect")
    use_both(s, 1)
    s.count(renew(KEY), 1)
    s.count(renew(OWN_KEY), 1)


@cases.add
def hint_about_another_key(s: Script) -> None:
    """A hint about a key that the client does not have prompts nothing."""
    reader_and_writer(s)
    s.hint(NEXT_KEY)
    use_both(s, 1)
    s.count(READ, 0, 0)
    s.count(RENEW, 0, 0)


@cases.add
def hint_decides_nothing(s: Script) -> None:
    """A hint only prompts a request, so a key stays in use if the gateway is silent."""
    reader_and_writer(s)
    s.silence(WRITE, READ, RENEW)
    s.hint(KEY, OWN_KEY)
    s.delivers(s.message(KEY, 1), within=FIRST_RETRY + PAUSE)
    s.seals(s.message(OWN_KEY, 1), within=FIRST_RETRY + PAUSE)


@cases.add
def flood_of_hints(s: Script) -> None:
    """However many hints name a key, a client renews it at most once a second, and goes on using it."""
    reader_and_writer(s)
    for second in range(3):
        for counter in range(4 * second + 1, 4 * second + 5):
            s.hint(KEY)
            s.arrive(s.message(KEY, counter))
        s.wait(1)
    s.count(renew(KEY), 1, 4)
    s.wait(PAUSE)
    for counter in range(1, 13):
        s.expect(delivered(s.message(KEY, counter)))


@cases.add
def writer_moves_after_hint(s: Script) -> None:
    """A writer moves to a new key once the renewal that a hint prompted says that its key is retired."""
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.answer(renew(KEY), renewal(KEY, state=1))
    s.issue(NEXT_KEY)
    s.hint(KEY)
    first = s.message(KEY, 1)
    s.publish(first)
    s.wait(PAUSE)
    s.expect(sealed(first), sealed(replace(first, key=NEXT_KEY, counter=0)))
    second = s.message(NEXT_KEY, 1)
    s.publish(second)
    s.expect(sealed(second), sealed(replace(second, counter=0)))


def withdraw_both(s: Script) -> None:
    reader_and_writer(s)
    s.answer(renew(KEY), Status.REVOKED)
    s.answer(read(KEY), Status.REVOKED)
    s.answer(renew(OWN_KEY), renewal(OWN_KEY, state=1))
    s.issue(NEXT_KEY)


def uses_neither(s: Script) -> None:
    s.rejects(s.message(KEY, 1), "REVOKED", within=PAUSE)
    s.seals(s.message(NEXT_KEY, 0), within=PAUSE)


@cases.requiring("holds")
def held_after_hint(s: Script) -> None:
    """After a hint, the very next message waits for the renewal."""
    withdraw_both(s)
    s.answer(renew(KEY), Status.REVOKED, delay=1)
    s.hint(KEY, OWN_KEY)
    uses_neither(s)


@cases.requiring("holds")
def held_after_reconnection(s: Script) -> None:
    """After a reconnection, the very next message waits for the renewal."""
    withdraw_both(s)
    s.step("reconnect")
    uses_neither(s)


@cases.requiring("holds")
def hint_overtakes_grant(s: Script) -> None:
    """A hint that arrives before the grant of its key still prompts a renewal."""
    s.start()
    s.answer(WRITE, grant(KEY, WRITE), delay=1)
    s.answer(renew(KEY), renewal(KEY, state=1))
    s.publish(s.message(NEXT_KEY, 0))
    s.issue(NEXT_KEY)
    s.hint(KEY)
    s.wait(1 + PAUSE)
    s.expect(sealed(s.message(NEXT_KEY, 0)))


@cases.add
def rights_changed_for_listen(s: Script) -> None:
    """A client does not subscribe while LISTEN is refused, and repeats it after a hint without ids."""
    s.start()
    s.answer(LISTEN, Status.DENIED)
    s.step("subscribe", filter="home/#")
    s.expect("refused DENIED")
    s.wait(PAUSE)
    s.expect("nothing")
    s.answer(LISTEN, Status.OK)
    s.hint()
    s.wait(PAUSE)
    s.expect("subscribed")


@cases.add
def rights_changed_for_keys(s: Script) -> None:
    """After a hint without ids, a client asks again for keys that were refused."""
    s.reader()
    s.answer(READ, Status.DENIED)
    s.answer(WRITE, Status.DENIED)
    s.rejects(s.message(KEY, 0), "DENIED")
    s.publish(s.message(OWN_KEY, 0))
    s.expect("failed DENIED")
    s.offer(KEY)
    s.issue(OWN_KEY)
    s.hint()
    use_both(s, 0)


@cases.add
def junk_on_the_link(s: Script) -> None:
    """A client ignores whatever is neither a hint nor a reply that it awaits."""
    reader_and_writer(s)
    for junk in b"", b"junk", b"\xb3", b"\xb3\x01" + bytes(40), b"\xb4\x80", b"\xbf\x00", s.message(KEY, 1).frame:
        s.step("down", frame=junk)
    use_both(s, 1)
    s.count(READ, 0, 0)
    s.count(WRITE, 0, 0)
