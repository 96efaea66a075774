from prisec._core.transport import Outcome
from prisec._errors import PrisecError, Reason

WINDOW = 256
_HANG_UPS_OF_A_REFUSAL = 3


class HangUps:
    """An MQTT 3.1.1 broker can refuse a message only by disconnecting.

    So what was in flight at a disconnection is sent again one at a time, and one that keeps causing them is refused.
    """

    def __init__(self) -> None:
        self._suspects = 0
        self._last_lost = b""
        self._times_lost = 0

    @property
    def window(self) -> int:
        return 1 if self._suspects else WINDOW

    def judge(self, envelope: bytes, outcome: Outcome | PrisecError) -> Outcome | PrisecError:
        if outcome is Outcome.LOST:
            self._times_lost = self._times_lost + 1 if envelope is self._last_lost else 1
            self._last_lost = envelope
            if self._times_lost < _HANG_UPS_OF_A_REFUSAL:
                self._suspects = min(self._suspects + 1, WINDOW)
                return outcome
            outcome = PrisecError(
                Reason.BROKER_REFUSED,
                "the broker hangs up on it each time; check its limit on size, and that it allows retained messages",
            )
        if self._suspects and outcome is not Outcome.NOT_SENT:
            self._suspects -= 1
            self._last_lost = b""
        return outcome
