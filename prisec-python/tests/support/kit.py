"""Plays the gateway, the broker, the clock and the application for the conformance kit, as its README describes."""

import os
from collections import deque
from dataclasses import dataclass
from math import inf

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from prisec._core.outgoing import Outgoing
from prisec._core.reader import Delivery
from prisec._core.session import Session
from prisec._core.subscriptions import Subscriber
from prisec._core.transport import Outcome, Transport
from prisec._protocol.envelope import MessageType
from prisec._protocol.link_cipher import LinkCipher
from prisec._protocol.requests import BATCH, FRESH, UNKNOWN_BATTERY
from prisec._protocol.suites import SUITES
from prisec._protocol.wire import Cursor, nonce, sized, var
from prisec._topics import TopicFilter

UP_KEY, DOWN_KEY = bytes(range(32)), bytes(range(32, 64))
HPKE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)
TYPES = {"live": MessageType.LIVE, "retained": MessageType.RETAINED, "will": MessageType.WILL}


@dataclass
class Answer:
    body: bytes
    delay: int = 0
    forge: str | None = None


class ScriptedGateway:
    def __init__(self):
        self.rules, self.requests, self.replies = [], [], []
        self._sequences, self._total = {}, 0

    def receive(self, frame, seconds):
        fields = Cursor(frame)
        assert (fields.u8(), fields.var()) == (0xB2, 7)
        run, sequence = fields.var(), fields.var()
        header = frame[: fields.position]
        assert self._sequences.get(run, sequence - 1) == sequence - 1
        self._sequences[run], self._total = sequence, self._total + 1
        assert self._total <= 1000
        answer = self._answer(AESGCM(UP_KEY).decrypt(nonce(run, sequence), fields.rest(), header), header, seconds)
        if answer:
            bound_to = b"\xb2\x07" + var(run ^ (answer.forge == "run")) + var(sequence ^ (answer.forge == "sequence"))
            start = b"\xb3" + var(sequence) + os.urandom(12)
            reply = bytearray(start + AESGCM(DOWN_KEY).encrypt(start[-12:], answer.body, start + bound_to))
            reply[-1] ^= 0xFF * (answer.forge == "tag")
            self.replies.append((seconds + answer.delay, bytes(reply)))

    def _answer(self, request, header, seconds):
        self.requests.append(request)
        rule = next((rule for rule in reversed(self.rules) if request.hex().startswith(rule["request"])), None)
        if rule:
            if "reply" not in rule:
                return None
            age = var(seconds - rule["born"]) + bytes.fromhex(rule["rest"]) if "born" in rule else b""
            return Answer(bytes.fromhex(rule["reply"]) + age, rule.get("delay", 0), rule.get("forge"))
        fields = Cursor(request, 1)
        if request[0] == FRESH:
            public_key = X25519PublicKey.from_public_bytes(fields.take(32))
            if inner := self._answer(fields.rest(), header, seconds):
                inner.body = b"\0" + HPKE.encrypt(inner.body, public_key, b"prisec link" + header)
            return inner
        parts = (
            [self._answer(fields.sized(), header, seconds) for _ in range(fields.var())] if request[0] == BATCH else []
        )
        if not parts or None in parts:
            return None
        body = b"\0" + b"".join(sized(part.body) for part in parts)
        return Answer(body, max(part.delay for part in parts), next((part.forge for part in parts if part.forge), None))


class Receipt:
    def __init__(self):
        self.acknowledged = False

    def acknowledge(self):
        self.acknowledged = True


class Runner(Transport):
    """Each step of the kit is a method here."""

    def __init__(self):
        self.gateway, self.outcomes, self.seconds = ScriptedGateway(), deque(), 0
        self.session = None
        self._later, self._had, self._loses_next = deque(), [], False

    def play(self, steps):
        """Returns the outcomes that are left over."""
        for step in steps:
            getattr(self, "step_" + step["step"])(**{name: step[name] for name in step if name not in ("step", "note")})
            self.settle()
        return list(self.outcomes)

    def settle(self):
        while self.session:
            self.session.set_time(1000 * self.seconds)
            while self._later:
                self._later.popleft()()
            due_at = self.session.advance()
            due = [reply for reply in self.gateway.replies if reply[0] <= self.seconds]
            for reply in due:
                self.gateway.replies.remove(reply)
                self._had.append(reply[1])
                self.session.on_link_frame(reply[1])
            if not due and not self._later and due_at > 1000 * self.seconds:
                return

    def step_start(self, persistent):
        self.persistent, self._subscribed = persistent, False
        self._later.clear()
        cipher = LinkCipher(7, SUITES[3], UP_KEY, DOWN_KEY)
        now = 1000 * self.seconds
        self.session = Session(cipher, self, self._dispatch, now=now, timeout=inf, battery=lambda: UNKNOWN_BATTERY)

    def step_answer(self, **rule):
        self.gateway.rules.append(rule)

    def step_subscribe(self, filter):
        self.session.subscribe(Subscriber(TopicFilter(filter), print))

    def step_publish(self, topic, payload, **form):
        message = Outgoing(topic, payload.encode(), TYPES[form["as"]])
        message.outcome.add_done_callback(lambda _: self._on_published(message))
        if message.type is MessageType.WILL:
            self.session.seal_will(message, lambda: None)
        else:
            self.session.writer.add(message)

    def step_message(self, topic, frame):
        self.session.reader.add(topic, bytes.fromhex(frame), Receipt())

    def step_down(self, frame):
        self.session.on_link_frame(bytes.fromhex(frame))

    def step_replay(self):
        for frame in self._had:
            self.session.on_link_frame(frame)

    def step_reconnect(self):
        self.session.on_reconnect()

    def step_lose(self):
        self._loses_next = True

    def step_wait(self, seconds):
        for _ in range(seconds):
            self.seconds += 1
            self.settle()

    def step_sleep(self, seconds):
        self.seconds += seconds

    def step_expect(self, outcome):
        assert (self.outcomes.popleft() if self.outcomes else "nothing") in outcome.split(" | ")

    def step_mark(self):
        self.gateway.requests.clear()

    def step_count(self, request, least, most=inf):
        assert least <= sum(sent.hex().startswith(request) for sent in self.gateway.requests) <= most

    def send_window(self):
        return 256

    def request(self, frame, listen_filter):
        self.gateway.receive(frame, self.seconds)

    def subscribe(self, topic_filter, active):
        if not self._subscribed:
            self._subscribed = True
            self.outcomes.append("subscribed")
        self._later.append(active)

    def unsubscribe(self, topic_filter):
        raise AssertionError("no case ends a subscription")

    def publish(self, topic, envelope, retain, done):
        self.outcomes.append(f"sealed {envelope.hex()}")
        outcome, self._loses_next = Outcome.LOST if self._loses_next else Outcome.DELIVERED, False
        self._later.append(lambda: done(outcome))

    def _on_published(self, message):
        if failure := message.outcome.exception():
            self.outcomes.append(f"failed {failure.reason}")
        elif message.type is MessageType.WILL:
            self.outcomes.append(f"sealed {message.envelope.hex()}")

    def _dispatch(self, item):
        assert not (item.incoming and item.incoming.receipt.acknowledged)
        if isinstance(item, Delivery):
            message = item.message
            proven = f" proven at {message.sealed_at.timestamp():.0f}" if message.writer_proven else ""
            retained = " retained" if message.retained else ""
            self.outcomes.append(f"delivered {message.payload.decode()} from {message.writer}{retained}{proven}")
        elif item.rejection:
            self.outcomes.append(
                f"{'refused' if item.rejection.of_subscription else 'rejected'} {item.rejection.reason}"
            )
