import os
from contextlib import closing

import pytest
from support.home import Home, subscribe
from support.network import LossyUdpProxy
from support.servers import Gateway

from prisec import InvalidInputError, Reason
from prisec._coap import transport


def test_lost_and_repeated_datagrams_change_nothing(home):
    payloads = [os.urandom(size) for size in (10, 3000, 10, 10, 5000, 10, 10, 10)]
    with closing(LossyUdpProxy(home.gateway.coap, 0.1)) as down, closing(LossyUdpProxy(home.gateway.coap, 0.1)) as up:
        reader, writer = home.connect("reader", down.url), home.connect("writer", up.url)
        inbox = subscribe(reader, f"{home.events}/#")

        for payload in payloads:
            writer.publish(f"{home.events}/a", payload)

        assert inbox.payloads(len(payloads)) == payloads
        assert down.lost + up.lost > 0


def test_small_blocks_and_empty_segments_are_carried(home):
    client, payload = home.connect("both", home.gateway.coap, block_size=16), os.urandom(1000)
    inbox = subscribe(client, f"{home.events}/#")

    client.publish(f"{home.events}//a b/", payload)

    message = inbox.next()
    assert (message.topic, message.payload) == (f"{home.events}//a b/", payload)
    with pytest.raises(InvalidInputError, match="CoAP cannot carry"):
        client.publish(f"{home.events}/../a", "x")


def test_a_writer_that_gets_no_hints_moves_to_a_new_key(home):
    writer = home.connect("writer", home.gateway.coap)
    writer.publish(f"{home.events}/a", "before the reader")
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")

    writer.publish(f"{home.events}/a", "after")

    assert inbox.next().payload == b"after"


def test_both_transports_go_on_after_a_kill_and_a_lost_queue_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(transport, "REFRESH_SECONDS", 0.5)
    gateway = Gateway(tmp_path)
    try:
        with Home(gateway) as home:
            over_coap, over_mqtt = home.connect("coap", gateway.coap), home.connect("mqtt")
            inboxes = [subscribe(client, f"{home.events}/#") for client in (over_coap, over_mqtt)]

            gateway.stop()
            (tmp_path / "data/coap-queues").rename(tmp_path / "lost")
            gateway.start()

            assert over_coap.rejections.next().reason is Reason.MISSED
            over_mqtt.publish(f"{home.events}/a", "one")
            over_coap.publish(f"{home.events}/a", "two")
            assert [sorted(inbox.payloads(2)) for inbox in inboxes] == [[b"one", b"two"]] * 2
    finally:
        gateway.stop()
