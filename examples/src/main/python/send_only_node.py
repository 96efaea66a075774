"""Stands in for site.yaml's greenhouse: seals standard input as a report, and writes the frame to standard output.

Takes the device's credentials file, whose suite must be CHACHA20-POLY1305. docs/protocol.md describes the bytes.
"""

import json
import struct
import sys
import time
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

REQUEST = b"\xb2"
REPORT = b"\x05"


def var(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + var(number >> 7)


credentials = json.loads(Path(sys.argv[1]).read_bytes())
if credentials["suite"] != "CHACHA20-POLY1305":
    sys.exit(f"{sys.argv[1]}: the suite is {credentials['suite']}; use credentials/greenhouse.json")

# The run must rise and never repeat. A board counts its boots; this uses the clock.
run, sequence = time.time_ns(), 0
header = REQUEST + var(credentials["number"]) + var(run) + var(sequence)
nonce = struct.pack(">QI", run, sequence)
cipher = ChaCha20Poly1305(bytes.fromhex(credentials["upKey"]))
sys.stdout.buffer.write(header + cipher.encrypt(nonce, REPORT + sys.stdin.buffer.read(), header))
