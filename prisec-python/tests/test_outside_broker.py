"""On Mosquitto, which knows nothing of rights, and drops messages without a word."""

import threading
from contextlib import closing

import pytest
from support.home import Inbox, subscribe
from support.network import Eavesdropper, TcpProxy
from support.servers import Mosquitto, until

from prisec import PrisecError, Reason

both_versions = pytest.mark.parametrize("mqtt5", [False, True], ids=["3.1.1", "5"])


@pytest.fixture
def home(outside_home):
    return outside_home


def test_the_broker_can_neither_read_nor_forge(home):
    reader = home.connect("reader")
    inbox = subscribe(reader, f"{home.events}/#")
    topic = f"{home.events}/a"
    with closing(Eavesdropper(home.gateway.mqtt, topic)) as broker:
        home.connect("writer").publish(topic, "a secret payload")
        frame = broker.seen.get(timeout=30)
        assert inbox.next().payload == b"a secret payload"

        broker.publish(topic, frame)
        broker.publish(topic, frame[:8] + bytes([frame[8] ^ 1]) + frame[9:])
        broker.publish(f"{home.events}/b", frame)
        broker.publish(topic, b"clear text")
        reasons = [reader.rejections.next().reason for _ in range(4)]

    assert b"secret" not in frame
    assert reasons == [Reason.DUPLICATE, Reason.BAD_PROOF, Reason.BAD_PROOF, Reason.NOT_SEALED]
    assert inbox.empty()


def test_a_blocked_reader_opens_no_later_message(home):
    leaver = home.connect("leaver")
    left, stayed = subscribe(leaver, f"{home.events}/#"), subscribe(home.connect("stayer"), f"{home.events}/#")
    writer = home.connect("writer")
    writer.publish(f"{home.events}/a", "before")
    assert left.next().payload == stayed.next().payload == b"before"

    with closing(Eavesdropper(home.gateway.mqtt, f"prisec/{home.id('writer')}/down")) as hints:
        home.set_level("leaver", "BLOCKED")
        until(lambda: hints.seen.get(timeout=30).startswith(b"\xb4"))
        hints.publish(f"{home.name}/flush", b"")
    writer.publish(f"{home.events}/a", "after")

    assert stayed.next().payload == b"after"
    assert until(lambda: (one := leaver.rejections.next()).of_subscription is False and one).reason is Reason.DENIED
    assert left.empty()


def test_a_reconnection_without_a_session_is_a_gap(home):
    with closing(TcpProxy(home.gateway.mqtt)) as proxy:
        reader = home.connect("reader", proxy.url)
        inbox = subscribe(reader, f"{home.events}/#")

        proxy.cut()

        gap = reader.rejections.next()
        assert (gap.topic, gap.reason, gap.count) == (f"{home.events}/#", Reason.MISSED, None)
        home.connect("writer").publish(f"{home.events}/a", "afterwards")
        assert inbox.next().payload == b"afterwards"


@both_versions
def test_what_a_full_queue_drops_is_counted(home, mqtt5):
    release, inbox = threading.Event(), Inbox()
    reader = home.connect("reader", mqtt5=mqtt5)
    reader.subscribe(f"{home.events}/#", lambda message: (release.wait(60), inbox(message)))
    writer = home.connect("writer", mqtt5=mqtt5)

    for number in range(600):
        writer.enqueue(f"{home.events}/a", str(number))
    writer.close()
    release.set()

    gap = reader.rejections.next()
    assert gap.reason is Reason.MISSED
    assert gap.count > 0
    assert gap.count + inbox.qsize() == 600


@both_versions
def test_overlapping_filters_are_no_gap(home, mqtt5):
    reader = home.connect("reader", mqtt5=mqtt5)
    wide, narrow = subscribe(reader, f"{home.events}/#"), subscribe(reader, f"{home.events}/a")
    writer = home.connect("writer")

    for number in range(60):
        writer.publish(f"{home.events}/{'a' if number > 30 else 'b'}", str(number))

    assert (wide.payloads(60)[-1], narrow.payloads(29)[-1]) == (b"59", b"59")
    reader.close()
    assert {rejection.reason for rejection in reader.rejections.queue} <= {Reason.DUPLICATE}


@pytest.mark.parametrize(("mqtt5", "reason"), [(False, Reason.BROKER_REFUSED), (True, Reason.TOO_LARGE)])
def test_only_the_message_that_is_too_large_fails(home, mqtt5, reason):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    writer = home.connect("writer", mqtt5=mqtt5)

    outcomes = [writer.enqueue(f"{home.events}/a", payload) for payload in (b"first", bytes(200_000), b"last")]

    with pytest.raises(PrisecError) as caught:
        outcomes[1].result(60)
    assert caught.value.reason is reason
    assert inbox.payloads(2) == [b"first", b"last"]


def test_a_prefix_reaches_the_gateway_across_a_bridge(home, mosquitto, tmp_path):
    bridge = f'connection house\naddress 127.0.0.1:{mosquitto.ports["plain"]}\ntopic # both 1 house/ ""'
    central = Mosquitto(tmp_path, bridge)
    try:
        inbox = subscribe(far := home.connect("far", central.url, topic_prefix="house"), f"{home.events}/#")

        home.connect("near").publish(f"{home.events}/a", "bridged")

        assert inbox.next().topic == f"{home.events}/a"
        far.close()
    finally:
        central.stop()
