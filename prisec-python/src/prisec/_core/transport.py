"""What the core asks of whatever carries its bytes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from prisec._errors import PrisecError


class Outcome(Enum):
    """How a publication ended, unless it was refused with an error."""

    DELIVERED = auto()
    UNAUTHORIZED = auto()
    """The gateway does not take it under this key: CoAP's 4.01."""
    LOST = auto()
    """It may or may not have arrived, so only the same bytes may be sent again."""
    NOT_SENT = auto()
    """Not a byte of it left, so it can be sealed anew."""


Published = Callable[[Outcome | PrisecError], None]


class Receipt(Protocol):
    """A received message's place at the broker and in the client's backlog."""

    acknowledged: bool

    def acknowledge(self) -> None: ...

    def postpone(self) -> None:
        """The message waits for the program to subscribe, and must not hold up the others."""

    def resume(self) -> None: ...


class Transport(ABC):
    """It knows nothing of keys. Its methods never block, and it calls the session and any callback only later."""

    brings_hints = True
    """Whether a client that only publishes gets hints."""
    persistent = False
    """Whether the application named a session that outlives it, and so expects messages from before it started."""
    link_frame_bytes = 4096

    @abstractmethod
    def send_window(self) -> int:
        """How many publications may be unfinished at once while still arriving in order. It is 0 while disconnected."""

    def last_refusal(self) -> PrisecError | None:
        """The broker's latest refusal of this client, if it still applies. It explains a timeout."""
        return None

    def backlog_progress(self) -> int:
        """Grows while the broker's answers wait behind a full backlog that the handlers are working through."""
        return 0

    @abstractmethod
    def request(self, frame: bytes, listen_filter: str | None) -> None:
        """Sends a request, or drops it while disconnected: the session repeats what stays unanswered."""

    @abstractmethod
    def subscribe(self, topic_filter: str, active: Callable[[], None]) -> None:
        """Follows each LISTEN that was allowed. A subscription that is in place must not be made again."""

    @abstractmethod
    def unsubscribe(self, topic_filter: str) -> None: ...

    @abstractmethod
    def publish(self, topic: str, envelope: bytes, retain: bool, done: Published) -> None:
        """Calls `done` exactly once."""
