"""Forks, signals and exits. Each test runs a program of its own, which has no threads but the client's."""

import os
import signal
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest
from support.home import subscribe
from support.network import Eavesdropper

from prisec._protocol.envelope import Envelope

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


def command(home, url, program):
    start = f"import asyncio, os, sys, time, prisec\nurl, events, state = {(url, home.events, home.state)!r}\n"
    start += "credentials = prisec.Credentials(sys.stdin.read())\n"
    return [sys.executable, "-W", "ignore:This process", "-c", start + textwrap.dedent(program)]


def run(home, url, program):
    secrets = home.credentials("writer").expose_json()
    ended = subprocess.run(command(home, url, program), input=secrets, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout


@pytest.mark.parametrize("transport", ["mqtt", "coap"])
def test_children_seal_under_keys_of_their_own(outside_home, transport):
    home = outside_home
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    program = """
        with prisec.connect(url, credentials) as client:
            client.subscribe(state + "/#", lambda message: print(message.payload.decode(), flush=True))
            client.publish(events + "/a", "parent")
            for _ in range(3):
                if os.fork() == 0:
                    client.publish(events + "/a", "child")
                    sys.exit()
            assert [os.wait()[1] for _ in range(3)] == [0, 0, 0]
            client.publish(events + "/a", "parent")
            client.subscribe(state + "/#", lambda message: client.close())
            client.publish(state + "/a", "still subscribed")
            client._driver.ended.result()
    """

    with closing(Eavesdropper(home.gateway.mqtt, f"{home.events}/#")) as broker:
        printed = run(home, getattr(home.gateway, transport), program)
        envelopes = [Envelope(broker.seen.get(timeout=30)) for _ in range(5)]

    assert inbox.payloads(5) == [b"parent", b"child", b"child", b"child", b"parent"]
    assert len({(envelope.key_id, envelope.counter) for envelope in envelopes}) == 5
    assert len({envelope.key_id for envelope in envelopes[:4]}) == 4
    assert printed == "still subscribed\n"


def test_an_asyncio_client_works_on_a_childs_own_loop(home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    program = """
        import multiprocessing
        async def main():
            async with prisec.aio.connect(url, credentials) as client:
                await client.publish(events + "/a", "parent")
                work = lambda: asyncio.run(client.publish(events + "/a", "child"))
                child = multiprocessing.get_context("fork").Process(target=work)
                child.start()
                child.join()
                await client.publish(events + "/a", "parent")
        asyncio.run(main())
    """

    run(home, home.gateway.mqtt, program)

    assert inbox.payloads(3) == [b"parent", b"child", b"parent"]


def test_a_living_child_does_not_hold_back_its_parents_will(home):
    inbox = subscribe(home.connect("reader"), f"{home.state}/#")
    program = """
        client = prisec.connect(url, credentials, will=prisec.Will(state + "/a", "gone"), keep_alive=600)
        if child := os.fork():
            print(child, flush=True)
            os._exit(0)
        time.sleep(100)
    """
    with subprocess.Popen(command(home, home.gateway.mqtt, program), stdin=-1, stdout=-1, text=True) as parent:
        parent.stdin.write(home.credentials("writer").expose_json())
        parent.stdin.close()
        child = int(parent.stdout.readline())
        try:
            assert inbox.next().payload == b"gone"
        finally:
            os.kill(child, signal.SIGKILL)


def test_a_program_that_never_closes_ends_quietly(home, url):
    assert run(home, url, "prisec.connect(url, credentials).subscribe(events + '/#', print)") == ""


@pytest.mark.parametrize("ending", ["pass", "with contextlib.suppress(ZeroDivisionError), client: 1 / 0"])
def test_a_program_that_crashes_or_never_closes_sends_its_messages_and_then_its_will(home, ending):
    inbox = subscribe(home.connect("reader"), f"{home.state}/#")
    program = f"""
        import contextlib
        client = prisec.connect(url, credentials, will=prisec.Will(state + "/a", "gone"))
        for number in range(5):
            client.enqueue(state + "/a", str(number))
        {ending}
    """

    run(home, home.gateway.mqtt, program)

    assert inbox.payloads(6) == [b"0", b"1", b"2", b"3", b"4", b"gone"]


def test_a_signal_handler_may_close_in_the_middle_of_a_call(home):
    inbox = subscribe(home.connect("reader"), f"{home.events}/#")
    program = """
        import signal
        client = prisec.connect(url, credentials, timeout=200)
        signal.signal(signal.SIGTERM, lambda *_: (client.close(), sys.exit()))
        client.enqueue(events + "/a", "before")
        client._driver._backlog.enter = lambda _: signal.raise_signal(signal.SIGTERM)
        client.publish(events + "/a", "interrupted")
    """

    run(home, home.gateway.mqtt, program)

    assert inbox.next().payload == b"before"
