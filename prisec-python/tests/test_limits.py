"""Bounds that the conformance kit cannot reach, and input that is not in it. Random input is seeded."""

import random
from types import SimpleNamespace

import pytest
from support.home import subscribe
from support.kit import Runner
from test_conformance import CASES

from prisec import PrisecError, Reason
from prisec._core import write_keys
from prisec._core.replay import WINDOW, ForgottenKeys, ReceivedCounters, ReplayWindow
from prisec._mqtt.packet_ids import CONVINCING_RUN, SkippedIds
from prisec._protocol import replies, requests


def test_a_window_takes_each_counter_at_most_once_and_every_recent_one():
    chance, window, taken = random.Random(1), ReplayWindow(must_rise=False), set()
    for _ in range(20_000):
        highest = window.highest
        counter = max(0, highest + chance.choice([1, 2, -1, -WINDOW, -WINDOW - 1, chance.randint(-5000, 500)]))
        if counter in taken or counter < highest - WINDOW:
            with pytest.raises(PrisecError):
                window.accept(counter)
        else:
            window.accept(counter)
            taken.add(counter)


def test_a_late_counter_is_refused_once_its_topic_is_forgotten():
    counters, window = ReceivedCounters(topics_kept=2), ReplayWindow(must_rise=False)
    counters.accept(window, "fast", 10_000)
    counters.accept(window, "slow", 5)
    counters.accept(window, "fast", 10_001)
    counters.accept(window, "third", 10_002)

    with pytest.raises(PrisecError):
        counters.accept(window, "slow", 5)


def test_a_forgotten_key_lets_no_replay_in():
    forgotten = ForgottenKeys(traces_kept=1)
    untraced, traced, unseen = (
        SimpleNamespace(key_id=1, fingerprint=n * 0x1234567, for_commands=False) for n in (1, 2, 3)
    )
    for lease in untraced, traced:
        window = forgotten.window_for(lease)
        window.accept(7)
        forgotten.add(lease, window)

    assert [forgotten.window_for(lease).floor for lease in (traced, untraced, unseen)] == [7, float("inf"), -1]


@pytest.mark.parametrize(("limit", "value"), [("MOST_MESSAGES", 2), ("MOST_BYTES", 8)])
def test_a_worn_out_key_is_replaced(home, monkeypatch, limit, value):
    monkeypatch.setattr(write_keys, limit, value)
    client = home.connect("both")
    inbox = subscribe(client, f"{home.events}/#")

    for _ in range(5):
        client.publish(f"{home.events}/a", "1234")

    assert len(inbox.payloads(5)) == 5
    assert len(home.gateway.call("GET", f"keys?channel={home.name}-events")["items"]) == 3


def test_no_damaged_reply_or_frame_raises_or_causes_a_flood():
    chance = random.Random(1)

    def damage(digits):
        data = bytearray.fromhex(digits)
        if data and chance.random() < 0.3:
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF])
            return data[: chance.choice([None, None, chance.randrange(len(data))])].hex()
        return digits

    for _, lacking, steps in CASES * 5:
        played = [step for step in steps if step["step"] not in ("expect", "count") and not lacking]
        damaged = [step | {name: damage(step[name]) for name in ("reply", "frame") if name in step} for step in played]
        Runner().play(damaged)


def test_a_batchs_answer_that_is_cut_short_refuses_each_part():
    assert replies.parse_all([requests.read(1)] * 2, b"\0\x05\0") == [replies.Refused(Reason.MALFORMED)] * 2


@pytest.mark.parametrize(
    ("start", "then", "suspects"),
    [
        (1, [17, 20], {18, 19}),
        (1, [17, 20, 18], {19}),
        (1, [3, 30], set()),  # The broker reuses ids.
        (65_535 - CONVINCING_RUN, [65_535, 2], {1}),
    ],
)
def test_only_ids_that_count_up_show_a_gap(start, then, suspects):
    ids = SkippedIds()

    for packet_id in [*range(start, start + CONVINCING_RUN), *then]:
        ids.add(packet_id, redelivered=False, spare=0)

    assert ids.suspects == suspects
