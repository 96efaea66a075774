"""Real servers, as processes of their own on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
JAR = ROOT / "prisec-cli/target/prisec.jar"
TOKEN = "a-first-token-for-the-tests"


def missing(what):
    """With CI set, a missing tool fails the test."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


def program(name):
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or missing(name)


def java_command(*arguments):
    if not JAR.exists():
        missing("the gateway's jar, which ./mvnw package builds,")
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else program("java")
    return [java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", JAR, *map(str, arguments)]


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as sock:
        sock.bind(("127.0.0.1", 0))
        return sock.getsockname()[1]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, folder, command, ready):
        self.folder, self._command, self._ready = folder, command, ready
        self.start()

    def start(self):
        log = self.folder / "server.log"
        environment = {"PATH": os.environ["PATH"], "PRISEC_ADMIN_TOKEN": TOKEN}
        with log.open("w") as out:
            self._process = subprocess.Popen(self._command, cwd=self.folder, env=environment, stdout=out, stderr=out)
        try:
            until(lambda: self._ready in log.read_text() or self._process.poll() is not None, 110)
            assert self._process.poll() is None, log.read_text()
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self._process.kill()
        self._process.wait()


class Mosquitto(Server):
    """`listeners` maps a name to the settings of one listener."""

    def __init__(self, folder, settings="", **listeners):
        self.ports = {name: free_port() for name in ("plain", *listeners)}
        sections = [f"listener {port} 127.0.0.1\n{listeners.get(name, '')}" for name, port in self.ports.items()]
        start = f"allow_anonymous true\nset_tcp_nodelay true\nuser {Path.home().owner()}\n{settings}"
        (folder / "mosquitto.conf").write_text("\n".join([start, *sections]) + "\n")
        self.url = f"mqtt://127.0.0.1:{self.ports['plain']}"
        super().__init__(folder, [program("mosquitto"), "-c", "mosquitto.conf"], "running")


class Gateway(Server):
    def __init__(self, folder, *options, broker=None, tls=None):
        self.http_port, self.mqtt_port, self.coap_port = free_port(), free_port(), free_port(socket.SOCK_DGRAM)
        self._tls = tls
        self.rest = f"{'https' if tls else 'http'}://127.0.0.1:{self.http_port}"
        self.mqtt = broker or f"{'mqtts' if tls else 'mqtt'}://127.0.0.1:{self.mqtt_port}"
        self.coap = f"coap://127.0.0.1:{self.coap_port}"
        ports = ["--http-port", self.http_port, "--coap-port", self.coap_port]
        ports += ["--broker", broker] if broker else ["--mqtt-port", self.mqtt_port]
        super().__init__(folder, java_command("serve", "--data", "data", *ports, *options), "ready")

    def call(self, method, route, body=None):
        """Calls the REST API as admin, and fails unless that succeeds."""
        address = ("127.0.0.1", self.http_port)
        connection = HTTPSConnection(*address, context=self._tls) if self._tls else HTTPConnection(*address)
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        try:
            connection.request(method, f"/api/v1/{route}", body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        assert response.status < 300, f"{method} {route} gave {text}"
        return json.loads(text) if "json" in response.getheader("Content-Type", "") else text
