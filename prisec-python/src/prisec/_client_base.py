"""What the blocking client and the asyncio one share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from prisec._core.outgoing import Outgoing
from prisec._core.subscriptions import Subscriber
from prisec._driver import Driver
from prisec._errors import PrisecError, Reason
from prisec._events import Message
from prisec._fork import this_process
from prisec._protocol.envelope import MessageType
from prisec._protocol.suites import MAX_PAYLOAD_BYTES
from prisec._settings import Payload, Settings, to_bytes
from prisec._topics import TopicFilter, check_topic


class Subscription:
    """One call of `subscribe`."""

    def __init__(self, driver: Driver, topic_filter: str, handler: Callable[[Message], object]) -> None:
        if not callable(handler):
            raise TypeError("handler: expected a function that takes a message")
        self._driver = driver
        self._subscriber = Subscriber(TopicFilter(topic_filter), handler)
        driver.submit(driver.session.subscribe, self._subscriber)

    @property
    def refusal(self) -> Reason | None:
        """Why no messages flow at present. The subscription starts by itself when the device gains the right."""
        return self._subscriber.refusal

    def close(self) -> None:
        """Ends the subscription, in a persistent session too. It does not wait."""
        self._subscriber.closed = True
        if self._driver.process is this_process():
            self._driver.post(self._driver.session.subscriptions.remove, self._subscriber)

    def _abandon(self) -> None:
        self._subscriber.abandoned = True
        self._driver.post(self._driver.session.subscriptions.remove, self._subscriber)


class ClientBase(ABC):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = False
        self._driver = self._start(settings)
        self._first_process = self._driver.process

    @property
    def fault(self) -> PrisecError | None:
        """What keeps this client from its broker or its gateway at present, as far as it knows. It sends no request."""
        if self._closed or self._driver.ended.done():
            return PrisecError(Reason.CLOSED)
        return self._driver.fault

    @abstractmethod
    def _start(self, settings: Settings) -> Driver:
        """Starts a driver, and whatever runs its handlers."""

    def _driver_here(self) -> Driver:
        """A forked child connects for itself. The subscriptions, the session and the will stay with the parent."""
        if self._closed:
            raise PrisecError(Reason.CLOSED)
        process = this_process()
        if process is not self._first_process:
            with process.lock:
                connected = self._driver.connected
                if self._driver.process is not process or (connected.done() and connected.exception()):
                    self._driver = self._start(replace(self._settings, will=None, session=None))
        return self._driver

    def _begin_closing(self, failure: BaseException | None = None) -> Driver | None:
        """Returns the driver to wait for, if this process has one. A program that has crashed sends its will."""
        self._closed = True
        if self._driver.process is not this_process():
            return None
        self._driver.close(send_will=isinstance(failure, Exception))
        return self._driver

    def _outgoing(self, topic: str, payload: Payload, retain: bool) -> Outgoing:
        check_topic(topic)
        self._driver.transport.check_topic(topic)
        data = to_bytes(payload)
        if len(data) > MAX_PAYLOAD_BYTES:
            raise PrisecError(
                Reason.TOO_LARGE, f"cannot publish on {topic!r}: it has {len(data)} bytes, and the limit is 16 MiB"
            )
        message_type = MessageType.RETAINED if retain else MessageType.LIVE
        return Outgoing(topic, data, message_type, device=self._driver.device)

    def __repr__(self) -> str:
        return f"<PRISEC client of {self._settings.credentials.device} at {self._settings.address}>"
