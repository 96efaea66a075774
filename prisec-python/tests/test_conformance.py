import json

import pytest
from support.kit import Runner
from support.servers import ROOT

HAS = {
    "aes-ccm",
    "chacha20",
    "ed25519",
    "fresh",
    "batch",
    "window-4096",
    "key-check",
    "will-counters",
    "queues",
    "holds",
}


def read_cases():
    cases = []
    for path in sorted((ROOT / "conformance/cases").glob("*.jsonl")):
        for step in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if step["step"] == "case":
                cases.append((f"{path.stem}/{step['name']}", set(step.get("requires", "").split()) - HAS, []))
            else:
                cases[-1][2].append(step)
    return cases


CASES = read_cases()


@pytest.mark.parametrize("steps", [pytest.param(steps, id=name) for name, lacking, steps in CASES if not lacking])
def test_case(steps):
    assert Runner().play(steps) == []


def test_only_cases_for_other_kinds_of_client_are_left_out():
    assert set().union(*(lacking for _, lacking, _ in CASES)) == {"no-ed25519", "wake"}
