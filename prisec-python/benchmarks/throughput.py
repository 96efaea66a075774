"""Sealed and proven messages beside paho-mqtt in clear text, on one Mosquitto and in one run.

    python benchmarks/throughput.py [--rounds 7] [--seconds 2]

It needs Mosquitto and the gateway's jar. Writer and reader share this process, and each message is at QoS 1.
"""

import argparse
import asyncio
import os
import socket
import statistics
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

import prisec

IN_FLIGHT = 256

Run = Callable[[bytes, int, bool], None]
"""Sends a payload so many times, pipelined or one at a time, and returns once the reader has them all."""


class Countdown:
    def __init__(self) -> None:
        self.left = 0
        self.finished = threading.Semaphore(0)

    def __call__(self, *_: object) -> None:
        self.left -= 1
        if self.left == 0:
            self.finished.release()

    def wait(self) -> None:
        if not self.finished.acquire(timeout=60):
            sys.exit(f"{self.left} messages did not arrive")


def clear_paho(stack: ExitStack, port: int, topic: str) -> Run:
    """With the window and the TCP_NODELAY that PRISEC has."""
    writer, reader = Client(CallbackAPIVersion.VERSION2), Client(CallbackAPIVersion.VERSION2)
    arrivals, subscribed = Countdown(), threading.Event()
    reader.on_message, reader.on_subscribe = arrivals, lambda *_: subscribed.set()
    for client in writer, reader:
        client.max_inflight_messages = IN_FLIGHT
        client.connect("127.0.0.1", port)
        if isinstance(sock := client.socket(), socket.socket):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.loop_start()
        stack.callback(client.disconnect)
    reader.subscribe(topic, qos=1)
    subscribed.wait()

    def run(payload: bytes, count: int, pipelined: bool) -> None:
        arrivals.left = count
        for _ in range(count):
            sent = writer.publish(topic, payload, qos=1)
            if not pipelined:
                sent.wait_for_publish()
        arrivals.wait()

    return run


def sealed(home: Any, topic: str) -> Run:
    writer, arrivals = home.connect("writer"), Countdown()
    home.connect("reader").subscribe(topic, arrivals)

    def run(payload: bytes, count: int, pipelined: bool) -> None:
        arrivals.left = count
        for _ in range(count):
            (writer.enqueue if pipelined else writer.publish)(topic, payload)
        arrivals.wait()

    return run


def sealed_asyncio(home: Any, topic: str) -> Run:
    runner, arrivals = home.enter_context(asyncio.Runner()), Countdown()

    async def connect(device: str) -> prisec.aio.Client:
        client = await prisec.aio.connect(home.gateway.mqtt, home.credentials(device))
        home.callback(lambda: runner.run(client.close()))
        return client

    writer = runner.run(connect("writer"))
    runner.run(runner.run(connect("reader")).subscribe(topic, arrivals))

    async def run(payload: bytes, count: int, pipelined: bool) -> None:
        arrivals.left = count
        for _ in range(count):
            await (writer.enqueue if pipelined else writer.publish)(topic, payload)
        await asyncio.to_thread(arrivals.wait)

    return lambda payload, count, pipelined: runner.run(run(payload, count, pipelined))


def rate(run: Run, payload: bytes, count: int, pipelined: bool) -> float:
    start = perf_counter()
    run(payload, count, pipelined)
    return count / (perf_counter() - start)


def compare(runs: dict[str, Run], size: int, pipelined: bool, rounds: int, seconds: float) -> None:
    """The contenders take turns, and a ratio is the median of the rounds' own."""
    payload = os.urandom(size)
    count = int(seconds * min(rate(run, payload, 500, pipelined) for run in runs.values()))
    rates = [[rate(run, payload, count, pipelined) for run in runs.values()] for _ in range(rounds)]
    cells = [
        f"{size} B",
        "pipelined" if pipelined else "one at a time",
        f"{statistics.median(r[0] for r in rates):,.0f}",
    ]
    for column in range(1, len(runs)):
        ratios = [row[column] / row[0] for row in rates]
        cells.append(f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each contender in each round")
    arguments = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    servers, homes = import_module("support.servers"), import_module("support.home")

    with ExitStack() as stack:
        broker = servers.Mosquitto(Path(stack.enter_context(tempfile.TemporaryDirectory())), "max_queued_messages 0")
        stack.callback(broker.stop)
        gateway = servers.Gateway(Path(stack.enter_context(tempfile.TemporaryDirectory())), broker=broker.url)
        stack.callback(gateway.stop)
        first, second = (stack.enter_context(homes.Home(gateway)) for _ in range(2))
        runs = {
            "paho-mqtt, messages a second": clear_paho(stack, broker.ports["plain"], "h0/events/a"),
            "prisec": sealed(first, f"{first.events}/a"),
            "prisec.aio": sealed_asyncio(second, f"{second.events}/a"),
        }
        print("| Payload | Sent |", " | ".join(runs), "|")
        for pipelined in True, False:
            for size in 16, 1024, 16_384:
                compare(runs, size, pipelined, arguments.rounds, arguments.seconds)


if __name__ == "__main__":
    main()
