from concurrent.futures import Future
from typing import Any


def running_future() -> Future[Any]:
    """A future that no waiter's cancellation can cancel."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
