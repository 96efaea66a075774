import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypedDict

from prisec._address import Address
from prisec._credentials import Credentials
from prisec._errors import InvalidInputError, PrisecError
from prisec._events import Message, Rejection
from prisec._protocol.envelope import MAX_OVERHEAD_BYTES
from prisec._topics import check_topic, is_id

Payload = bytes | bytearray | memoryview | str

_MAX_WILL_BYTES = 65_535 - MAX_OVERHEAD_BYTES  # MQTT gives a will's length in 16 bits.
_ONLY_FOR_MQTT = ("will", "session", "tls", "username", "password", "mqtt5", "topic_prefix")


def to_bytes(payload: Payload) -> bytes:
    if isinstance(payload, bytes | bytearray | memoryview):
        return bytes(payload)
    if isinstance(payload, str):
        # The exception would hold the whole payload.
        with suppress(UnicodeEncodeError):
            return payload.encode()
        raise InvalidInputError("payload: it has a lone surrogate, which UTF-8 cannot encode; pass bytes")
    raise TypeError(f"a payload is bytes or a str, not {type(payload).__name__}; encode it first, as with json.dumps")


@dataclass(frozen=True)
class Will:
    """What the broker publishes, sealed and retained, if the client vanishes without `close`."""

    topic: str
    payload: Payload = field(repr=False)

    def __post_init__(self) -> None:
        check_topic(self.topic)
        if (size := len(to_bytes(self.payload))) > _MAX_WILL_BYTES:
            raise InvalidInputError(f"will: it has {size} bytes, and MQTT leaves room for {_MAX_WILL_BYTES}")


class Options(TypedDict, total=False):
    """The keyword arguments of `connect`."""

    timeout: float
    """How many seconds to wait for a connection or a key. The default is 8. A moving transfer may take longer."""
    on_rejection: Callable[[Rejection], object] | None
    """Is told of each rejected message, gap and refused subscription, in turn with the handlers. None logs them."""
    on_handler_error: Callable[[Message, BaseException], object] | None
    """Is given what a handler raises. The log never has the exception's text, which may quote the payload."""
    on_fault: Callable[[PrisecError | None], object] | None
    """Is given the client's `fault` whenever its reason changes, and None when all is well again."""
    battery: Callable[[], int | None] | None
    """Returns the battery's charge from 0 to 100, without blocking. A low one selects suites for energy."""
    will: Will | None
    session: str | None
    """The name of a persistent session, which keeps subscriptions and their messages between runs."""
    tls: ssl.SSLContext | None
    """For a private CA or a client certificate. None trusts the platform's authorities."""
    username: str | None
    """The login at an outside broker. None uses the device's id and its mqttPassword."""
    password: str | None
    mqtt5: bool
    keep_alive: int
    """MQTT's keep-alive in seconds. The default is 30."""
    topic_prefix: str
    """What a bridge puts before every topic."""
    block_size: int
    """CoAP's message bytes in each datagram: a power of two from 16 to 1,024, which is the default."""


_TYPES: dict[str, tuple[Any, str]] = {
    "credentials": (Credentials, "what prisec.Credentials.load(path) returns"),
    "timeout": (int | float, "a number of seconds"),
    "will": (Will, "prisec.Will(topic, payload)"),
    "tls": (ssl.SSLContext, 'an SSLContext, such as ssl.create_default_context(cafile="ca.crt")'),
    "mqtt5": (bool, "True or False"),
    **dict.fromkeys(["url", "session", "username", "password", "topic_prefix"], (str, "a str")),
    **dict.fromkeys(["keep_alive", "block_size"], (int, "a whole number")),
}


@dataclass(frozen=True, repr=False)
class Settings:
    """The arguments of `connect`, checked and with their defaults."""

    address: Address
    credentials: Credentials
    timeout: float = 8
    on_rejection: Callable[[Rejection], object] | None = None
    on_handler_error: Callable[[Message, BaseException], object] | None = None
    on_fault: Callable[[PrisecError | None], object] | None = None
    battery: Callable[[], int | None] | None = None
    will: Will | None = None
    session: str | None = None
    tls: ssl.SSLContext | None = None
    username: str | None = None
    password: str | None = None
    mqtt5: bool = False
    keep_alive: int = 30
    topic_prefix: str = ""
    block_size: int = 1024

    @classmethod
    def of(cls, url: str, credentials: Credentials, options: Options) -> "Settings":
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"connect() has no option {min(unknown)!r}; it has {', '.join(Options.__annotations__)}")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for name, value in ({"url": url, "credentials": credentials} | given).items():
            kind, expected = _TYPES.get(name, (Callable, "a function"))
            if not isinstance(value, kind):
                raise TypeError(f"{name}: expected {expected}, not {type(value).__name__}")
        return cls(Address.parse(url, "mqtt", "mqtts", "ws", "wss", "coap"), credentials, **given)

    def __post_init__(self) -> None:
        _require(0 < self.timeout < inf, "timeout: expected a number of seconds above 0")
        _require(self.keep_alive in range(1, 65_536), "keep_alive: expected whole seconds from 1 to 65,535")
        _require(self.block_size in [16 << n for n in range(7)], "block_size: expected a power of two from 16 to 1,024")
        _require(self.password is None or self.username is not None, "password: it needs a username")
        _require(
            self.session is None or is_id(self.session),
            "session: use 1 to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit",
        )
        if self.topic_prefix:
            check_topic(self.topic_prefix)
        if self.address.scheme == "coap":
            for name in _ONLY_FOR_MQTT:
                _require(not getattr(self, name), f"{name}: CoAP has no such thing; leave it out, or use MQTT")
        _require(not self.tls or self.address.is_tls, f"tls: {self.address} is not TLS; write mqtts:// or wss://")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InvalidInputError(fault)
