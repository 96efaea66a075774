"""The steps of one case, as README.md gives them, and short words for the usual runs of steps."""

from collections.abc import Callable

from wire import EPOCH, LISTEN, PLAIN, READ, RENEW, WRITE, Key, Message, Reply, Status, grant, renewal, status, var

Step = dict[str, str | int]
REQUEST_NAMES = {1: "WRITE", 2: "READ", 3: "RENEW", 4: "LISTEN", 6: "CHECK", 7: "BATCH", 8: "FRESH"}

# The longest that README.md lets a client take.
PAUSE, FIRST_RETRY, LATER_RETRY = 2, 10, 70


def read(key: Key) -> bytes:
    return READ + var(key.id)


def renew(key: Key) -> bytes:
    return RENEW + var(key.id)


def delivered(message: Message) -> str:
    retained = "" if message.type == "live" else " retained"
    proven = "" if message.key.form == PLAIN else f" proven at {EPOCH + message.sealed_at}"
    return f"delivered {message.payload} from {message.key.writer}{retained}{proven}"


def sealed(message: Message) -> str:
    return f"sealed {message.frame.hex()}"


def rejected(reasons: str) -> str:
    return " | ".join(f"rejected {reason}" for reason in reasons.split())


class Script:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.now = 0

    def step(self, step: str, **fields: str | int | bytes | None) -> None:
        given = {name: value for name, value in fields.items() if value is not None}
        self.steps.append({"step": step} | {n: v.hex() if isinstance(v, bytes) else v for n, v in given.items()})

    def start(self, persistent: bool = False) -> None:
        self.step("start", persistent=persistent)

    def answer(self, request: bytes, reply: Reply | Status, delay: int | None = None, forge: str | None = None) -> None:
        reply = status(reply) if isinstance(reply, Status) else reply
        self.step(
            "answer",
            request=request,
            reply=reply.start,
            born=reply.born,
            rest=None if reply.born is None else reply.rest,
            delay=delay,
            forge=forge,
            note=f"{REQUEST_NAMES[request[0]]}: {reply.note}",
        )

    def busy(self, request: bytes) -> None:
        """The delay keeps a client that asks again at once from doing so without end."""
        self.answer(request, Status.BUSY, delay=1)

    def silence(self, *requests: bytes) -> None:
        for request in requests:
            self.step("answer", request=request, note=f"{REQUEST_NAMES[request[0]]}: silence")

    def wait(self, seconds: int) -> None:
        self.now += seconds
        self.step("wait", seconds=seconds)

    def sleep(self, seconds: int) -> None:
        self.now += seconds
        self.step("sleep", seconds=seconds)

    def expect(self, *outcomes: str) -> None:
        self.step("expect", outcome=" | ".join(outcomes))

    def count(self, request: bytes, least: int, most: int | None = None) -> None:
        self.step("count", request=request, least=least, most=most, note=REQUEST_NAMES[request[0]])

    def hint(self, *keys: Key) -> None:
        self.step("down", frame=b"\xb4" + b"".join(var(key.id) for key in keys), note="a hint")

    def message(self, key: Key, counter: int, type: str = "live", age: int = 0, payload: str | None = None) -> Message:
        """A message under the key that was sealed `age` seconds ago."""
        return Message(key, counter, self.now - age, type, key.scope.replace("+", "state"), payload or f"m{counter}")

    # ---- A reader ----

    def subscribe(self) -> None:
        self.answer(LISTEN, Status.OK)
        self.step("subscribe", filter="home/#")
        self.expect("subscribed")

    def offer(self, *keys: Key) -> None:
        for key in keys:
            self.answer(read(key), grant(key, READ))
            self.answer(renew(key), renewal(key))

    def reader(self, *keys: Key) -> None:
        self.start()
        self.subscribe()
        self.offer(*keys)

    def arrive(self, message: Message, frame: bytes | None = None) -> None:
        """Brings the message, or another frame in its place."""
        note = f"key {message.key.id}, counter {message.counter}, {message.type}, sealed at {message.sealed_at}"
        if frame is None:
            self.step("message", topic=message.topic, frame=message.frame, note=note)
        else:
            self.step("message", topic=message.topic, frame=frame, note=f"{note}, altered")

    def delivers(self, message: Message, within: int = 0) -> None:
        self.arrive(message)
        if within:
            self.wait(within)
        self.expect(delivered(message))

    def rejects(self, message: Message, reasons: str, frame: bytes | None = None, within: int = 0) -> None:
        self.arrive(message, frame)
        if within:
            self.wait(within)
        self.expect(rejected(reasons))

    def fails_to_open(self, message: Message, reasons: str, frame: bytes | None = None) -> None:
        """A client may ask for the key again before it rejects such a message."""
        self.rejects(message, reasons, frame, PAUSE)

    def holds(self, message: Message) -> None:
        self.arrive(message)
        self.expect("nothing")

    # ---- A writer ----

    def issue(self, key: Key) -> None:
        self.answer(WRITE, grant(key, WRITE))
        self.answer(renew(key), renewal(key))

    def writer(self, key: Key) -> None:
        self.start()
        self.issue(key)

    def publish(self, message: Message) -> None:
        self.step("publish", topic=message.topic, payload=message.payload, **{"as": message.type})

    def seals(self, message: Message, within: int = 0) -> None:
        self.publish(message)
        if within:
            self.wait(within)
        self.expect(sealed(message))


Body = Callable[[Script], None]


class Cases:
    """One file of cases. A case is a function, whose docstring is its rule."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def add(self, body: Body, requires: str | None = None) -> None:
        script = Script()
        name, rule = body.__name__.replace("_", "-"), " ".join(str(body.__doc__).split())
        script.step("case", name=name, rule=rule, requires=requires)
        body(script)
        self.steps += script.steps

    def requiring(self, words: str) -> Callable[[Body], None]:
        return lambda body: self.add(body, words)
