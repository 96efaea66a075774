"""What holds on MQTT and CoAP alike, through a real gateway."""

import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from support.home import Inbox, subscribe
from support.servers import free_port, until

import prisec
from prisec import PrisecError, Reason


def reason_of(call, *arguments, **options):
    with pytest.raises(PrisecError) as caught:
        call(*arguments, **options)
    return caught.value.reason


def test_a_message_arrives_with_its_proven_writer(home, url):
    inbox = subscribe(home.connect("reader", url), f"{home.events}/+")

    home.connect("writer", url).publish(f"{home.events}/küche", "21.5 °C")

    message = inbox.next()
    assert (message.topic, message.payload) == (f"{home.events}/küche", "21.5 °C".encode())
    assert (message.writer, message.writer_proven, message.retained) == (home.id("writer"), True, False)
    assert abs(message.sealed_at - datetime.now(UTC)) < timedelta(seconds=30)
    assert "21.5" not in repr(message)


def test_a_plain_channel_proves_nothing(home, url):
    plain = home.channel("plain", kind="events", proveWriter=False)
    client = home.connect("both", url)
    inbox = subscribe(client, f"{plain}/#")

    client.publish(f"{plain}/a", b"hello")

    message = inbox.next()
    assert (message.payload, message.writer_proven, message.sealed_at) == (b"hello", False, None)


def test_payloads_of_every_size_keep_their_order(home, url):
    payloads = [os.urandom(size) for size in (0, 1, 900, 1024, 3, 70_000, 5, 2048, 1 << 20, 7)]
    inbox = subscribe(home.connect("reader", url), f"{home.events}/#")
    writer = home.connect("writer", url)

    for payload in payloads:
        writer.enqueue(f"{home.events}/a", payload)

    assert inbox.payloads(len(payloads)) == payloads


def test_threads_share_a_client(home, url):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    writer = home.connect("writer", url)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda number: writer.publish(f"{home.events}/a", str(number)), range(200)))

    assert sorted(map(int, inbox.payloads(200))) == list(range(200))


def test_a_late_reader_gets_the_retained_value(home, url):
    writer = home.connect("writer", url)
    writer.publish(f"{home.state}/a", "old", retain=True)
    writer.publish(f"{home.state}/a", "new", retain=True)

    for name in ("first", "second", "third"):  # The key has a tag for one reader, so the others ask the gateway.
        message = subscribe(home.connect(name, url), f"{home.state}/#").next()
        assert (message.payload, message.retained, message.writer_proven) == (b"new", True, True)


def test_many_readers_check_a_signature(home):
    inboxes = [subscribe(home.connect(f"reader{number}"), f"{home.events}/#") for number in range(17)]

    home.connect("writer").publish(f"{home.events}/a", "signed")

    assert [inbox.next().payload for inbox in inboxes] == [b"signed"] * 17
    (key,) = home.gateway.call("GET", f"keys?channel={home.name}-events")["items"]
    assert key["proof"]["form"] == "SIGNED"


def test_a_refusal_names_its_reason(home, url):
    admins = home.channel("admins", kind="events", write="ADMIN")
    client = home.connect("writer", url)

    assert reason_of(client.publish, f"{admins}/a", "x") is Reason.DENIED
    assert reason_of(client.publish, "no/such/channel", "x") is Reason.NO_CHANNEL
    assert reason_of(client.publish, f"{home.events}/a", "x", retain=True) is Reason.NOT_RETAINABLE
    assert reason_of(client.publish, f"{home.events}/a", bytes((16 << 20) + 1)) is Reason.TOO_LARGE
    client.close()
    assert reason_of(client.publish, f"{home.events}/a", "x") is Reason.CLOSED
    assert reason_of(client.subscribe, "#", print) is Reason.CLOSED


def test_a_refused_subscription_starts_when_the_right_comes(home, url):
    home.credentials("reader", level="BLOCKED")
    reader, inbox = home.connect("reader", url), Inbox()

    subscription = reader.subscribe(f"{home.events}/#", inbox)

    assert subscription.refusal is Reason.DENIED
    rejection = reader.rejections.next()
    assert (rejection.reason, rejection.of_subscription, rejection.count) == (Reason.DENIED, True, None)
    home.set_level("reader", "GUEST")
    until(lambda: subscription.refusal is None)
    home.connect("writer").publish(f"{home.events}/a", "welcome")
    assert inbox.next().payload == b"welcome"


def test_a_closed_subscription_gets_nothing_more(home, url):
    client, ended = home.connect("both", url), Inbox()
    client.subscribe(f"{home.events}/a", ended).close()
    running = subscribe(client, f"{home.events}/#")

    client.publish(f"{home.events}/a", "one")

    assert running.next().payload == b"one"
    assert ended.empty()


def test_a_command_that_waited_for_a_slow_handler_expires(home, url):
    commands = home.channel("commands", "{reader}", kind="commands", leaseSeconds=2)
    topic, release, inbox = f"{commands}/{home.id('lock')}", threading.Event(), Inbox()
    lock = home.connect("lock", url)
    lock.subscribe(topic, lambda message: (inbox(message), release.wait(30)))
    phone = home.connect("phone")

    phone.publish(topic, "lock")
    phone.publish(topic, "unlock")
    assert inbox.next().payload == b"lock"
    threading.Timer(3, release.set).start()

    assert lock.rejections.next().reason is Reason.EXPIRED
    phone.publish(topic, "lock again")
    assert inbox.next().payload == b"lock again"


def test_a_message_whose_writer_was_blocked_meanwhile_is_revoked(home, url):
    release, inbox = threading.Event(), Inbox()
    reader = home.connect("reader", url)
    reader.subscribe(f"{home.events}/#", lambda message: (inbox(message), release.wait(30)))
    writer = home.connect("writer")
    writer.publish(f"{home.events}/a", "first")
    writer.publish(f"{home.events}/a", "second")
    assert inbox.next().payload == b"first"
    (waiting,) = until(reader._driver.handlers.unhandled)

    home.set_level("writer", "BLOCKED")
    until(lambda: not waiting.opened[1].is_certain(0))
    release.set()

    assert reader.rejections.next().reason is Reason.REVOKED
    assert inbox.empty()


def test_a_handler_may_raise_and_use_the_client(home, url, caplog):
    failures = Inbox()
    client = home.connect("both", url, on_handler_error=lambda message, failure: failures(failure))
    answers = subscribe(client, f"{home.state}/#")

    def handle(message):
        client.publish(f"{home.state}/answer", str(int(message.payload) + 1))

    client.subscribe(f"{home.events}/#", handle)
    client.publish(f"{home.events}/a", "a secret")
    client.publish(f"{home.events}/a", "41")

    assert answers.next().payload == b"42"
    assert "a secret" in str(failures.next())
    assert "ValueError in the handler" in caplog.text
    assert "a secret" not in caplog.text


def test_rejections_are_logged_without_a_listener(home, caplog):
    client = home.connect("reader", on_rejection=None)

    client.subscribe("no/such/channel", print)

    until(
        lambda: any(record.levelno == logging.WARNING and "NO_CHANNEL" in record.message for record in caplog.records)
    )


def test_a_failure_that_nobody_asks_about_is_logged(home, caplog):
    with home.connect("writer") as writer:
        writer.enqueue("no/such/channel", "x")
        assert writer.enqueue("seen/by/the/caller", "x").exception()

    until(lambda: "cannot publish on 'no/such/channel'" in caplog.text)
    assert "seen/by" not in caplog.text


def test_closing_lets_queued_messages_leave(home, url):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")

    with home.connect("writer", url) as writer:
        outcomes = [writer.enqueue(f"{home.events}/a", str(number)) for number in range(100)]

    assert [outcome.result(0) for outcome in outcomes] == [None] * 100
    assert inbox.payloads(100)[-1] == b"99"


def test_a_reader_that_falls_far_behind_loses_nothing(home, url):
    release, inbox = threading.Event(), Inbox()
    reader = home.connect("reader", url)
    reader.subscribe(f"{home.events}/#", lambda message: (release.wait(100), inbox(message)))
    writer = home.connect("writer")
    payloads = [str(number).encode() for number in range(5000)]

    outcomes = [writer.enqueue(f"{home.events}/a", payload) for payload in payloads]
    outcomes[-1].result(100)
    release.set()

    assert inbox.payloads(5000) == payloads


def test_replaced_credentials_are_refused(home, url):
    old = home.credentials("device")
    home.gateway.call("POST", f"devices/{old.device}/credentials")

    def use():
        with prisec.connect(url, old) as client:
            client.publish(f"{home.events}/a", "x")

    assert reason_of(use) is Reason.LOGIN_REFUSED


@pytest.mark.parametrize("scheme", ["mqtt", "coap"])
def test_an_address_with_no_gateway_is_unreachable(home, scheme):
    address = f"{scheme}://127.0.0.1:{free_port()}"

    with pytest.raises(PrisecError, match=f"cannot connect to {address}: nothing answer") as caught:
        prisec.connect(address, home.credentials("device"), timeout=1)

    assert caught.value.reason is Reason.UNREACHABLE


def test_the_battery_reaches_the_gateway(home):
    home.connect("sensor", battery=lambda: 37.5).publish(f"{home.events}/a", "x")

    until(lambda: home.gateway.call("GET", f"devices/{home.id('sensor')}/status")["battery"] == 37)
