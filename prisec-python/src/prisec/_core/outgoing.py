from dataclasses import dataclass, field
from urllib.parse import quote

from prisec._core.futures import Publication
from prisec._core.write_keys import WriteKey
from prisec._errors import PrisecError, Reason
from prisec._protocol.envelope import MessageType


@dataclass(eq=False, repr=False, slots=True)
class Outgoing:
    """A message from the moment it is published until its outcome is known. A will is sealed, and not sent."""

    topic: str
    payload: bytes
    type: MessageType
    outcome: Publication = field(default_factory=Publication)
    """It can be cancelled until the message is first handed to the transport."""
    device: str = "ID"
    is_repeat: bool = False
    """A retained value that the client repeats by itself, which it does only under a proven key."""
    serial: int = 0
    waiting_since: float = 0
    key: WriteKey | None = None
    envelope: bytes = b""
    """Once these bytes may have left, no others are sent unless the gateway has refused them as unauthorized."""
    started: bool = False
    key_confirmed: bool = False
    may_have_arrived: bool = False
    unauthorized: bool = False
    sealed_again: bool = False
    reason_if_timed_out: Reason = Reason.UNREACHABLE

    def start(self) -> bool:
        """Ends the time in which it can be cancelled, and returns false if it was."""
        self.started = self.started or self.outcome.set_running_or_notify_cancel()
        return self.started

    def fail(self, failure: Reason | PrisecError) -> None:
        if isinstance(failure, Reason):
            failure = PrisecError(failure, failure.explanation + self._advice(failure))
        if self.start():
            self.outcome.set_exception(PrisecError(failure.reason, f"cannot publish on {self.topic!r}: {failure}"))

    def timeout_failure(self, refusal: PrisecError | None) -> Reason | PrisecError:
        """`refusal` is what the transport knows of the cause."""
        if not self.may_have_arrived:
            return refusal or self.reason_if_timed_out
        cause = f", and {refusal}" if refusal else ""
        return PrisecError(Reason.OUTCOME_UNKNOWN, Reason.OUTCOME_UNKNOWN.explanation + cause)

    def _advice(self, reason: Reason) -> str:
        where = f". The gateway has the details, at GET /api/v1/devices/{self.device}/access?topic={quote(self.topic)}"
        return {
            Reason.NO_SUITE: f", with a payload of {len(self.payload)} bytes{where}",
            Reason.DENIED: where,
            Reason.MALFORMED: ". A gateway that is older than this client says so; upgrade the gateway first",
        }.get(reason, "")
