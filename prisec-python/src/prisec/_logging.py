"""What the client logs. No line has a key or a payload."""

import logging
import traceback

from prisec import _clock
from prisec._core.limits import TokenBucket
from prisec._errors import Reason
from prisec._events import Rejection

log = logging.getLogger("prisec")


def log_failure(failure: BaseException, where: str) -> None:
    """Leaves out the exception's text, which may quote a payload."""
    stack = "".join(traceback.format_tb(failure.__traceback__)).rstrip()
    log.error("%s %s\n%s", type(failure).__name__, where, stack)


class RejectionLog:
    """The listener of a program that has set none. Anyone can cause rejections, so warnings have a budget."""

    def __init__(self) -> None:
        self._budget = TokenBucket(per_second=1, burst=100, now=_clock.now())
        self._withheld = 0

    def __call__(self, rejection: Rejection) -> None:
        about_many = rejection.reason is Reason.MISSED or rejection.count != 1
        if rejection.reason is Reason.DUPLICATE:
            log.debug("%s", rejection)
        elif about_many or self._budget.try_take(_clock.now()):
            log.warning("%s%s", rejection, f"; {self._withheld} more were logged at DEBUG" if self._withheld else "")
            self._withheld = 0
        else:
            self._withheld += 1
            log.debug("%s", rejection)
