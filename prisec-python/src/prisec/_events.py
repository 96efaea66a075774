"""What a client gives to the application."""

from dataclasses import dataclass, field
from datetime import datetime

from prisec._errors import Reason


@dataclass(frozen=True, slots=True)
class Message:
    """A message that has passed every check. Its repr leaves the payload out."""

    topic: str
    payload: bytes = field(repr=False)
    writer: str
    """The device that the key was made for. Unless `writer_proven`, any reader could have sealed under it too."""
    suite: str
    retained: bool
    """Whether it is a retained value or a will, which can be old and can arrive more than once."""
    sealed_at: datetime | None
    """When it was sealed, by the gateway's calendar and to within a few seconds. None unless `writer_proven`."""

    @property
    def writer_proven(self) -> bool:
        """Whether no other reader can have sealed it. It is false only on a channel whose proveWriter is false."""
        return self.sealed_at is not None


@dataclass(frozen=True, slots=True)
class Rejection:
    """A message that was kept from the application, a gap in the messages, or a subscription that was refused."""

    topic: str
    """The message's topic as the broker gave it, or the filter that was refused or has a gap."""
    reason: Reason
    count: int | None = 1
    """How many messages it stands for. None for a gap of unknown size and for a refused subscription."""
    of_subscription: bool = False
    detail: str | None = None

    def __str__(self) -> str:
        many = f" ({self.count} messages)" if self.count and self.count > 1 else ""
        return f"{self.reason} on {self.topic!r}: {self.detail or self.reason.explanation}{many}"
