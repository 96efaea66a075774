"""The section "The link": which replies a client takes, and what it makes of them."""

from dataclasses import replace

from script import FIRST_RETRY, LATER_RETRY, PAUSE, Cases, Script, delivered, read, renew, sealed
from wire import FRESH, LISTEN, PLAIN, READ, UNKNOWN_STATUS, WRITE, Key, Reply, Status, grant, renewal, status, text

cases = Cases()
KEY = Key(form=PLAIN)


@cases.add
def listen_first(s: Script) -> None:
    """A client subscribes only once LISTEN is OK, and repeats a LISTEN that is unanswered."""
    s.start()
    s.step("subscribe", filter="home/+/state")
    s.count(LISTEN + text("home/+/state"), 1, 1)
    s.expect("nothing")
    s.answer(LISTEN, Status.OK)
    s.wait(FIRST_RETRY)
    s.expect("subscribed")


def message_waits(s: Script) -> None:
    message = s.message(KEY, 0)
    s.holds(message)
    s.wait(FIRST_RETRY)
    s.expect("nothing")
    s.count(read(KEY), 2)
    s.offer(KEY)
    s.wait(LATER_RETRY)
    s.expect(delivered(message))


@cases.add
def unanswered_read(s: Script) -> None:
    """A request that gets no reply is repeated, each time with the next sequence."""
    s.reader()
    message_waits(s)


@cases.add
def busy_read(s: Script) -> None:
    """A message waits while READ is BUSY."""
    s.reader()
    s.busy(READ)
    message_waits(s)


def ignores_forgery(s: Script, reply: Reply | Status, forge: str) -> None:
    s.reader()
    s.answer(READ, reply, forge=forge)
    message_waits(s)


@cases.add
def forged_grant(s: Script) -> None:
    """A grant with a wrong tag is ignored."""
    ignores_forgery(s, grant(KEY, READ), "tag")


@cases.add
def forged_refusal(s: Script) -> None:
    """A refusal with a wrong tag is ignored."""
    ignores_forgery(s, Status.DENIED, "tag")


@cases.add
def reply_to_another_run(s: Script) -> None:
    """A reply to the same sequence in another run is ignored."""
    ignores_forgery(s, grant(KEY, READ), "run")


@cases.add
def reply_to_another_sequence(s: Script) -> None:
    """A reply that was sealed for another request of this run is ignored."""
    ignores_forgery(s, grant(KEY, READ), "sequence")


@cases.add
def replayed_grant(s: Script) -> None:
    """A client takes one reply for each request, so a repeated grant changes neither the counter nor the key's age."""
    key = Key()
    s.writer(key)
    s.seals(s.message(key, 0))
    s.wait(3)
    s.step("replay")
    s.seals(s.message(key, 1))


@cases.add
def replayed_grant_after_restart(s: Script) -> None:
    """A grant to an earlier run does not answer a WRITE, or its nonces would repeat."""
    s.writer(KEY)
    s.seals(s.message(KEY, 0))
    s.start()
    s.silence(WRITE)
    s.publish(s.message(KEY, 0))
    s.step("replay")
    s.expect("nothing")


@cases.add
def late_grant_to_earlier_try(s: Script) -> None:
    """Once a retry has been answered, a late reply to the first try does not start the counter again."""
    s.start()
    s.answer(WRITE, grant(KEY, WRITE), delay=FIRST_RETRY + PAUSE)
    s.publish(s.message(KEY, 0))
    s.issue(KEY)
    s.wait(FIRST_RETRY)
    s.expect(sealed(s.message(KEY, 0)))
    s.wait(PAUSE)
    s.seals(s.message(KEY, 1))


@cases.add
def trailing_bytes(s: Script) -> None:
    """A client ignores bytes after the fields that it knows, in every reply."""
    more = b"\xff\x01\x02"
    proven, refused, own = Key(id=301), Key(id=302), Key(id=303, writer="device")
    s.start()
    s.answer(LISTEN, status(Status.OK).followed_by(more))
    s.step("subscribe", filter="home/#")
    s.expect("subscribed")
    s.answer(WRITE, grant(own, WRITE).followed_by(more))
    s.seals(s.message(own, 0))
    s.answer(read(refused), status(Status.DENIED).followed_by(more))
    s.rejects(s.message(refused, 0), "DENIED")
    for key in KEY, proven:
        s.answer(read(key), grant(key, READ).followed_by(more))
        s.delivers(s.message(key, 0))
        s.silence(read(key))
        s.answer(renew(key), renewal(key).followed_by(more))
        s.sleep(key.lease)
        s.delivers(s.message(key, 1), within=PAUSE)


def refuses_both(s: Script, key: Key, reasons: str = "UNSUPPORTED_VERSION", state: int = 0) -> None:
    s.reader()
    s.answer(READ, grant(key, READ, state))
    s.rejects(s.message(key, 0), reasons)
    s.answer(WRITE, grant(key, WRITE, state))
    s.publish(s.message(key, 0))
    s.expect(*(f"failed {reason}" for reason in reasons.split()))


@cases.add
def unknown_suite(s: Script) -> None:
    """A grant with an unknown suite is a refusal."""
    refuses_both(s, replace(KEY, suite=200), "UNSUPPORTED_VERSION NO_SUITE")


@cases.add
def unknown_state(s: Script) -> None:
    """A grant with an unknown state is a refusal."""
    refuses_both(s, KEY, state=2)


@cases.add
def unknown_kind(s: Script) -> None:
    """A grant with an unknown kind is a refusal."""
    refuses_both(s, replace(KEY, kind=3))


@cases.add
def unknown_form(s: Script) -> None:
    """A grant with an unknown form is a refusal."""
    refuses_both(s, Key(form=3))


@cases.add
def unknown_status(s: Script) -> None:
    """An unknown status is a refusal, even if a whole grant follows it."""
    s.reader()
    for request in READ, WRITE:
        s.answer(request, UNKNOWN_STATUS.followed_by(grant(KEY, request).start[1:]))
    s.rejects(s.message(KEY, 0), "UNSUPPORTED_VERSION")
    s.publish(s.message(KEY, 0))
    s.expect("failed UNSUPPORTED_VERSION")
    s.start()
    s.answer(LISTEN, UNKNOWN_STATUS)
    s.step("subscribe", filter="home/#")
    s.expect("refused UNSUPPORTED_VERSION")


@cases.add
def malformed_grant(s: Script) -> None:
    """Nothing is sealed under a grant that is empty or cut short, or that has more than 16 slots."""
    whole, proven = grant(KEY, WRITE).start, grant(Key(), WRITE)
    cut = [Reply(f"the first {length} bytes of a grant", whole[:length]) for length in (0, 1, 20, len(whole) - 2)]
    for reply in *cut, replace(proven, rest=proven.rest[:-1]), grant(Key(slots=17), WRITE):
        s.start()
        s.answer(WRITE, reply)
        s.publish(s.message(KEY, 0))
        s.expect("failed MALFORMED")


@cases.requiring("fresh")
def fresh_answer_is_sealed(s: Script) -> None:
    """A client takes no grant in answer to FRESH unless it is sealed to the client's public key."""
    s.start()
    s.answer(FRESH, grant(KEY, WRITE))
    s.publish(s.message(KEY, 0))
    s.expect("failed MALFORMED", "nothing")
    s.count(FRESH, 1)


@cases.requiring("fresh")
def fresh_is_refused(s: Script) -> None:
    """A refusal of a FRESH is not sealed, and stands for the request inside it."""
    s.start()
    s.answer(FRESH, Status.DENIED)
    s.publish(s.message(KEY, 0))
    s.expect("failed DENIED")
