"""Writes the files in ../cases. With --check, it fails instead if they are not what it would write."""

import argparse
import json
import sys
from pathlib import Path

import ages
import hints
import leases
import link
import proofs
import reading
import replay
import writing

FOLDER = Path(__file__).resolve().parent.parent / "cases"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    wanted = {
        f"{module.__name__}.jsonl": "".join(
            json.dumps(step, ensure_ascii=False) + "\n" for step in module.cases.steps
        ).encode()
        for module in (ages, hints, leases, link, proofs, reading, replay, writing)
    }
    if not check:
        for name, content in wanted.items():
            (FOLDER / name).write_bytes(content)
    found = {path.name: path.read_bytes() for path in FOLDER.glob("*.jsonl")}
    if stale := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
        sys.exit(f"{FOLDER}: {', '.join(stale)} not current; run {sys.argv[0]}, and delete what it does not write")


if __name__ == "__main__":
    main()
