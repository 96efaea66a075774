"""Times the Python client's suites on this machine, and prints a calibration.

    python benchmarks/ciphers.py [BYTES ...] > python.csv

The suites take turns, and each figure is its quickest batch in the thread's processor time.
"""

import argparse
import csv
import os
import platform
import sys
from collections.abc import Callable
from functools import partial
from time import thread_time_ns

from cryptography import __version__ as cryptography_version

from prisec._protocol.suites import SUITES, Cipher, Suite

ROUNDS = 30
BATCH_NANOS = 500_000
ASSOCIATED_DATA = bytes(16)
NONCE = bytes(12)  # The keys protect nothing, so it may repeat.


class Stopwatch:
    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work
        self._calls = 1
        self.nanos = float("inf")

    def run(self) -> None:
        start = thread_time_ns()
        for _ in range(self._calls):
            self._work()
        self.nanos = min(self.nanos, (thread_time_ns() - start) / self._calls)
        self._calls = int(BATCH_NANOS / self.nanos) + 1


def stopwatches(suite: Suite, size: int) -> list[Stopwatch]:
    """For sealing, opening and setting up a key."""
    key, payload = os.urandom(suite.key_bytes), os.urandom(size)
    cipher = Cipher(suite, key)
    sealed = cipher.seal(NONCE, ASSOCIATED_DATA, payload)
    return [
        Stopwatch(partial(cipher.seal, NONCE, ASSOCIATED_DATA, payload)),
        Stopwatch(partial(cipher.open, NONCE, ASSOCIATED_DATA, sealed)),
        Stopwatch(partial(Cipher, suite, key)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", metavar="BYTES", type=int, nargs="*", default=[16, 256, 1024, 16_384])
    sizes = parser.parse_args().sizes
    cells = {
        (suite.name, size): stopwatches(suite, size)
        for suite in SUITES.values()
        for size in sizes
        if size <= suite.max_payload_bytes
    }
    for _ in range(ROUNDS):
        for watches in cells.values():
            for watch in watches:
                watch.run()

    runtime = f"PRISEC on Python {platform.python_version()} with cryptography {cryptography_version}"
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["suite", "bytes", "sealNanos", "openNanos", "setupNanos", "implementation"])
    out.writerows([*cell, *(round(watch.nanos) for watch in watches), runtime] for cell, watches in cells.items())


if __name__ == "__main__":
    main()
