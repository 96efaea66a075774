"""Sessions, wills, TLS and lost connections, on the embedded broker."""

import os
import threading
import time
from contextlib import closing

import pytest
from support.home import Inbox, subscribe
from support.network import TcpProxy
from support.servers import until

import prisec
from prisec import PrisecError, Reason, Will, _backlog

both_versions = pytest.mark.parametrize("mqtt5", [False, True], ids=["3.1.1", "5"])


@pytest.fixture
def proxy(gateway):
    with closing(TcpProxy(gateway.mqtt)) as made:
        yield made


@both_versions
def test_cut_connections_lose_and_repeat_nothing(proxy, home, mqtt5):
    reader, inbox = home.connect("reader", proxy.url, mqtt5=mqtt5), Inbox()

    def handle(message):
        inbox(message)
        if int(message.payload) % 300 == 100:
            proxy.cut()

    reader.subscribe(f"{home.events}/#", handle)
    writer = home.connect("writer", proxy.url, mqtt5=mqtt5)
    payloads = [str(number).encode() for number in range(1000)]

    outcomes = [writer.enqueue(f"{home.events}/a", payload) for payload in payloads]

    assert [outcome.result(60) for outcome in outcomes] == [None] * 1000
    assert inbox.payloads(1000) == payloads
    assert {rejection.reason for rejection in reader.rejections.queue} == {Reason.DUPLICATE}


def test_a_message_that_cannot_leave_fails_or_can_be_withdrawn(proxy, home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    writer = home.connect("writer", proxy.url, timeout=3)
    proxy.refusing = True
    proxy.cut()

    with pytest.raises(PrisecError, match=r"cannot publish on .*cannot connect to") as caught:
        writer.publish(f"{home.events}/a", "too late")
    assert caught.value.reason is Reason.UNREACHABLE
    assert writer.enqueue(f"{home.events}/a", "withdrawn").cancel()
    proxy.refusing = False
    until(lambda: writer.enqueue(f"{home.events}/a", "sent").exception() is None)

    assert inbox.next().payload == b"sent"


def test_a_message_that_was_given_up_on_its_way_is_not_sent_again(proxy, home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    writer = home.connect("writer", proxy.url)
    writer.publish(f"{home.events}/a", "first")
    proxy.swallowing = True

    with pytest.raises(PrisecError) as caught:
        writer.publish(f"{home.events}/a", "unlock", timeout=1)
    proxy.cut()
    proxy.swallowing = False
    writer.publish(f"{home.events}/a", "lock")

    assert caught.value.reason is Reason.OUTCOME_UNKNOWN
    assert inbox.payloads(2) == [b"first", b"lock"]


def test_a_fault_is_told_when_it_begins_and_ends(proxy, home):
    faults = Inbox()
    client = home.connect("device", proxy.url, on_fault=faults)
    subscribe(client, f"{home.events}/#")
    until(lambda: client.fault is None)
    proxy.refusing = True
    proxy.cut()

    assert until(faults.next).reason is until(lambda: client.fault).reason is Reason.UNREACHABLE
    proxy.refusing = False
    until(lambda: faults.next() is None and client.fault is None)
    home.gateway.call("DELETE", f"devices/{home.id('device')}/credentials")
    until(lambda: (fault := faults.next()) and fault.reason is Reason.LOGIN_REFUSED)
    client.close()
    assert client.fault.reason is Reason.CLOSED


def test_subscribing_waits_while_a_slow_handler_works_through_a_backlog(home, monkeypatch):
    monkeypatch.setattr(_backlog, "MAX_BYTES", 1 << 20)
    release = threading.Event()
    reader, writer = home.connect("reader", timeout=2), home.connect("writer")
    reader.subscribe(f"{home.events}/#", lambda _: (release.wait(60), time.sleep(0.2)))
    for _ in range(30):
        writer.publish(f"{home.events}/a", bytes(100_000))
    release.set()

    assert reader.subscribe(f"{home.state}/#", print).refusal is None


@both_versions
def test_a_persistent_session_keeps_messages_between_runs(home, mqtt5):
    first = home.connect("reader", session="main", mqtt5=mqtt5)
    subscribe(first, f"{home.events}/#")
    subscribe(first, f"{home.state}/#")
    first.close()
    writer = home.connect("writer")
    writer.publish(f"{home.state}/a", "waits for its handler")
    for number in range(5):
        writer.publish(f"{home.events}/a", str(number))

    second, had = home.connect("reader", session="main", mqtt5=mqtt5), Inbox()
    second.subscribe(f"{home.events}/#", lambda message: (had(message), message.payload == b"1" and second.close()))
    assert had.payloads(2) == [b"0", b"1"]
    second.close()

    third = home.connect("reader", session="main", mqtt5=mqtt5)
    assert subscribe(third, f"{home.events}/#").payloads(3) == [b"2", b"3", b"4"]
    assert subscribe(third, f"{home.state}/#").next().payload == b"waits for its handler"
    assert had.empty()


def test_messages_with_no_handler_let_others_pass_and_are_reported_if_lost(home):
    first = home.connect("reader", session="main")
    subscribe(first, f"{home.name}/#")
    first.close()
    writer = home.connect("writer")
    for _ in range(300):
        writer.enqueue(f"{home.state}/a", "unwanted")
    writer.publish(f"{home.events}/a", "wanted")

    second = home.connect("reader", session="main")
    assert subscribe(second, f"{home.events}/#").next().payload == b"wanted"
    second.close()

    lost = second.rejections.next()
    assert (lost.topic, lost.reason, lost.count) == (f"{home.state}/a", Reason.NO_HANDLER, 300 - 128)
    assert len(subscribe(home.connect("reader", session="main"), f"{home.state}/#").payloads(128)) == 128


@both_versions
def test_two_programs_with_one_session_are_told(home, mqtt5):
    first, second = (home.connect("reader", session="main", mqtt5=mqtt5) for _ in range(2))
    subscribe(first, f"{home.events}/#")

    second.subscribe(f"{home.events}/#", print)

    until(lambda: Reason.TAKEN_OVER in [rejection.reason for rejection in first.rejections.queue])


def test_a_blocked_handler_keeps_its_connection(home):
    release, inbox = threading.Event(), Inbox()
    reader = home.connect("reader", keep_alive=1)
    reader.subscribe(f"{home.events}/#", lambda message: (release.wait(60), inbox(message)))
    writer, payload = home.connect("writer"), os.urandom(12 << 20)

    for _ in range(4):  # More than the client holds, so that it stops reading.
        writer.publish(f"{home.events}/a", payload)
    threading.Timer(4, release.set).start()

    assert inbox.payloads(4) == [payload] * 4
    reader.close()
    assert reader.rejections.empty()


@both_versions
def test_a_will_follows_its_key_and_fires_only_without_close(proxy, home, mqtt5):
    will = Will(f"{home.state}/online", "no")
    first = subscribe(home.connect("first"), f"{home.state}/#")
    home.connect("tidy", will=Will(f"{home.state}/tidy", "no"), mqtt5=mqtt5).close()
    device = home.connect("device", proxy.url, will=will, mqtt5=mqtt5)
    wills = device._driver.transport._will
    device.publish(will.topic, "yes", retain=True)
    assert first.next().payload == b"yes"
    registered = wills.current

    home.set_level("first", "BLOCKED")
    until(lambda: not registered.is_open())
    second = subscribe(home.connect("second"), f"{home.state}/#")
    assert second.next().payload == b"yes"
    proxy.refusing = True
    proxy.cut()

    message = second.next()
    assert (message.topic, message.payload, message.retained, message.writer_proven) == (will.topic, b"no", True, True)
    assert first.empty()


def test_a_will_that_cannot_be_sealed_fails_the_connect(home):
    with pytest.raises(PrisecError) as caught:
        home.connect("device", will=Will(f"{home.events}/a", "gone"))

    assert caught.value.reason is Reason.NOT_RETAINABLE


def test_a_plain_retained_value_is_sealed_again_when_proofs_begin(home):
    topic = home.channel("late", kind="state", proveWriter=False) + "/a"
    home.connect("writer").publish(topic, "kept", retain=True)

    home.channel("late", kind="state", proveWriter=True)

    message = subscribe(home.connect("reader"), topic).next()
    assert (message.payload, message.writer_proven) == (b"kept", True)


@pytest.mark.parametrize("scheme", ["mqtts", "wss"])
def test_tls_carries_small_and_large_messages(secure_home, trust, scheme):
    client = secure_home.connect("both", secure_home.gateway.mqtt.replace("mqtts", scheme), tls=trust)
    inbox = subscribe(client, f"{secure_home.events}/#")
    payloads = [os.urandom(size) for size in [10] * 300 + [300_000, 10]]

    for payload in payloads:
        client.enqueue(f"{secure_home.events}/a", payload)

    assert inbox.payloads(len(payloads)) == payloads


def test_tls_refuses_an_unknown_authority_and_another_name(secure_home, trust):
    url, credentials = secure_home.gateway.mqtt, secure_home.credentials("device")

    with pytest.raises(PrisecError, match="certificate is not trusted"):
        prisec.connect(url, credentials)
    with pytest.raises(PrisecError, match=r"certificate is not trusted \(Hostname mismatch"):
        prisec.connect(url.replace("127.0.0.1", "localhost"), credentials, tls=trust)


def test_a_port_that_is_not_mqtt_is_named(home):
    with pytest.raises(PrisecError, match=r"does not answer in MQTT|no answer in time"):
        prisec.connect(home.gateway.rest.replace("http", "mqtt"), home.credentials("device"), timeout=2)
