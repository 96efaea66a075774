"""Java, C and Python exchange messages in every pair, through a real gateway. No device lists its suites."""

import base64
import json
import os
import subprocess
from contextlib import contextmanager
from itertools import product
from urllib.parse import urlsplit

import pytest
from support.home import subscribe
from support.servers import ROOT, java_command, program, until

C_BUILD = ROOT / "prisec-python/target/c"
PROFILES = {
    "java": "armv8-no-aes",
    "python": "armv8-no-aes",
    "c": {"architecture": "cortex-m", "aesInstructions": False, "ramBytes": 65536},
}


@contextmanager
def running(command, log, ready):
    with log.open("w") as out, subprocess.Popen(command, cwd=log.parent, stdout=out, stderr=out) as process:
        try:
            until(lambda: ready in log.read_text() or process.poll() is not None, 60)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.kill()


class Python:
    def __init__(self, home, device, folder):
        home.credentials(device, profile=PROFILES["python"])
        self.home, self.client = home, home.connect(device)

    def write(self, topic, payload):
        self.client.publish(topic, payload)

    def reader(self, topic):
        inbox = subscribe(self.client, topic)
        return lambda: ((message := inbox.next()).payload, message.writer, message.writer_proven)


class Java:
    """The commands `publish` and `subscribe`."""

    def __init__(self, home, device, folder):
        self.home, self.folder = home, folder
        issued = home.gateway.call("POST", home.add(device, profile=PROFILES["java"]) + "/credentials")
        (folder / "credentials.json").write_text(json.dumps(issued))
        self.options = ["--credentials", folder / "credentials.json", "--url", home.gateway.mqtt, "--timeout", "30"]

    def write(self, topic, payload):
        (self.folder / "payload").write_bytes(payload)
        subprocess.run(
            java_command("publish", *self.options, "--topic", topic, "--file", self.folder / "payload"), check=True
        )

    def reader(self, topic):
        log = self.folder / "log"
        self.home.enter_context(
            running(java_command("subscribe", *self.options, "--topic", topic, "--json"), log, "listening")
        )

        def read():
            line = json.loads(until(lambda: [one for one in log.read_text().splitlines() if one.endswith("}")])[0])
            return base64.b64decode(line["payload"]), line["writer"], line["writerProven"]

        return read


class C:
    """The example `posix_echo`. A Python client gives it what to write, and hears what it has read."""

    def __init__(self, home, device, folder, **fields):
        self.home, self.folder, self.side = home, folder, f"{home.state}/{device}"
        route = home.add(device, profile=PROFILES["c"], **fields)
        header = home.gateway.call("POST", f"{route}/credentials?format=c")
        (folder / "credentials.h").write_text(header)
        program("cc")
        subprocess.run(
            [program("make"), "-sj2", "-C", ROOT / "prisec-c", f"BUILD={C_BUILD}", f"FOR={folder}", folder / "echo"],
            check=True,
        )
        home.credentials(f"beside-{device}", level="GUEST")
        self.helper = home.connect(f"beside-{device}")

    def write(self, topic, payload):
        self._echo(self.side, topic)
        self.helper.publish(self.side, payload)

    def reader(self, topic):
        inbox = subscribe(self.helper, self.side)
        self._echo(topic, self.side)

        def read():
            payload, said = inbox.next().payload, (self.folder / "log").read_text()
            return payload, said.partition("open: proven to be from ")[2].partition(",")[0], "open: proven" in said

        return read

    def _echo(self, source, target):
        command = [self.folder / "echo", "127.0.0.1", str(urlsplit(self.home.gateway.mqtt).port), source, target]
        self.home.enter_context(running(command, self.folder / "log", "subscription 2 made"))


@pytest.mark.parametrize(("writer_type", "reader_type"), list(product([Java, C, Python], repeat=2)))
def test_a_proven_message_crosses(home, tmp_path_factory, writer_type, reader_type):
    topic, payload = f"{home.events}/küche", os.urandom(300)
    read = reader_type(home, "reader", tmp_path_factory.mktemp("reader")).reader(topic)

    writer_type(home, "writer", tmp_path_factory.mktemp("writer")).write(topic, payload)

    assert read() == (payload, home.id("writer"), True)
    reported = home.gateway.call("GET", f"devices/{home.id('writer')}/credentials")["implementation"]
    assert reported.removesuffix("-fast") == writer_type.__name__.lower()


def test_python_makes_a_writer_that_would_choose_speck_use_a_suite_of_openssl(home, tmp_path):
    java, python = Java(home, "java", tmp_path), Python(home, "python", tmp_path)
    python.write(f"{home.state}/a", b"from Python")
    java.write(f"{home.events}/a", b"before Python listens")
    inbox = subscribe(python.client, f"{home.events}/#")

    java.write(f"{home.events}/a", b"after")

    assert not inbox.next().suite.startswith("SPECK")
    keys = [home.gateway.call("GET", f"keys?channel={home.name}-{name}")["items"] for name in ("state", "events")]
    assert [[key["suite"].startswith("SPECK") for key in newest_first] for newest_first in keys] == [
        [False],
        [False, True],
    ]


@pytest.mark.parametrize("suite", ["SPECK128-128-CCM-8", "SPECK128-256-GCM"])
def test_python_reads_and_commands_a_device_that_has_only_speck(home, tmp_path, suite):
    uno = C(home, "uno", tmp_path, level="GUEST", suites=[suite])
    inbox = subscribe(uno.helper, f"{home.events}/#")

    uno.write(f"{home.events}/a", b"21.5")

    message = inbox.next()
    assert (message.payload, message.suite, message.writer) == (b"21.5", suite, home.id("uno"))
