from concurrent.futures import Future
from typing import Any

from prisec._logging import log


def running_future() -> Future[Any]:
    """A future that no waiter's cancellation can cancel."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


class Publication(Future[None]):
    """The outcome of a message. A failure that nobody asks about is logged."""

    given_up = False
    """Whether `cancel` was called. Even if that came too late, the message is not sent again."""
    _unseen_failure: str | None = None

    def cancel(self) -> bool:
        self.given_up = True
        return super().cancel()

    def set_exception(self, exception: BaseException | None) -> None:
        self._unseen_failure = str(exception)
        super().set_exception(exception)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        failure = super().exception(timeout)
        self._unseen_failure = None
        return failure

    def result(self, timeout: float | None = None) -> None:
        if failure := self.exception(timeout):
            raise failure

    def __del__(self) -> None:
        if self._unseen_failure and not self.given_up:
            log.warning("%s", self._unseen_failure)
