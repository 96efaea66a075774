from dataclasses import dataclass

from prisec._core.proof_check import ProofCheck
from prisec._core.transport import Receipt
from prisec._core.validity import Validity
from prisec._events import Message


@dataclass(eq=False, repr=False, slots=True)
class Incoming:
    """A message from its arrival until it is acknowledged."""

    arrival: int
    arrived_at: float
    topic: str
    frame: bytes
    receipt: Receipt
    check: ProofCheck | None = None
    opened: tuple[Message, Validity] | None = None
    """Kept because a frame can be opened only once."""
