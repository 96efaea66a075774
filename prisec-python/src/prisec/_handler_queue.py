from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from prisec._core.futures import running_future
from prisec._core.incoming import Incoming
from prisec._core.reader import Delivery, Notice
from prisec._errors import PrisecError


class FaultChange(NamedTuple):
    fault: PrisecError | None


Item = Delivery | Notice | FaultChange


class HandlerQueue:
    """Passes deliveries and notices from the network thread to the one consumer that runs the application's code."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self.stopping = False
        self.stopped: Future[None] = running_future()
        """Done once the consumer runs no handler and will start none."""
        self._items: deque[Item] = deque()
        self._wake = wake
        self._consumer_waits = False

    def add(self, item: Item) -> None:
        self._items.append(item)
        if self._consumer_waits:
            self._consumer_waits = False
            self._wake()

    def take(self) -> Item | None:
        """After None, the next item causes a call of `wake`."""
        if not self._items:
            self._consumer_waits = True
        # It is looked at again, since an item may have come just before the flag was set.
        return self._items.popleft() if self._items else None

    def stop(self) -> None:
        self.stopping = True
        self._wake()

    def unhandled(self) -> list[Incoming]:
        return [item.incoming for item in self._items.copy() if isinstance(item, Delivery)]

    def remaining_gaps(self) -> list[Notice]:
        """Unlike a message, a gap does not come again in the next run."""
        return [item for item in self._items if isinstance(item, Notice) and not item.incoming]
