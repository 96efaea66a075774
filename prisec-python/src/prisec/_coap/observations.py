import secrets
from dataclasses import dataclass, field
from functools import partial

from aiocoap import Code, Message

from prisec._coap.endpoint import Endpoint, new_request
from prisec._coap.notifications import Notifications
from prisec._coap.queue_state import QueueState
from prisec._errors import Reason
from prisec._events import Rejection
from prisec._network import Host

_TOKENS_PER_FILTER = 4  # Earlier tokens stay valid, because a notification may be on its way to them.
_LONGEST_STEP = 256  # An observation numbers on across refreshes, and a new one starts at random.


@dataclass(eq=False, repr=False)
class _Registration:
    """One FETCH, and the number of the last response to it."""

    token: bytes
    frame: bytes
    last_number: int | None = None


@dataclass(eq=False)
class _Observation:
    filter: str
    registrations: list[_Registration] = field(default_factory=list)
    queue: QueueState = field(default_factory=QueueState)
    in_use: _Registration | None = None
    last_number: int | None = None
    break_reported: bool = False


class Observations:
    """A client's observations, one for each filter."""

    def __init__(self, endpoint: Endpoint, host: Host, block_exponent: int) -> None:
        self._endpoint = endpoint
        self._host = host
        self._block_exponent = block_exponent
        self._notifications = Notifications(endpoint, host)
        self._by_filter: dict[str, _Observation] = {}

    def listen(self, topic_filter: str, frame: bytes) -> None:
        observation = self._by_filter.setdefault(topic_filter, _Observation(topic_filter))
        if len(observation.registrations) == _TOKENS_PER_FILTER:
            self._forget(observation, next(old for old in observation.registrations if old is not observation.in_use))
        registration = _Registration(secrets.token_bytes(8), frame)
        observation.registrations.append(registration)
        request = new_request(Code.FETCH, "ps", payload=frame)
        request.opt.observe, request.opt.block2 = 0, (0, False, self._block_exponent)
        observation.queue.add_to(request)
        self._endpoint.listeners[registration.token] = partial(self._on_response, observation, registration)
        self._endpoint.send(request, registration.token)

    def end(self, topic_filter: str) -> None:
        """Tells the gateway, which otherwise finds out at its next notification."""
        observation = self._by_filter.pop(topic_filter, None)
        while observation and observation.registrations:
            registration = observation.registrations[0]
            self._forget(observation, registration)
            request = new_request(Code.FETCH, "ps")
            request.opt.observe = 1
            self._endpoint.send(request, registration.token)

    def end_all(self) -> None:
        for topic_filter in list(self._by_filter):
            self.end(topic_filter)

    def _on_response(self, observation: _Observation, registration: _Registration, response: Message) -> bool:
        session, number, is_reply = self._host.session, response.opt.observe, registration.last_number is None
        if number is None or not response.code.is_successful():
            if response.code is Code.UNAUTHORIZED and is_reply:
                self._host.post(session.link.on_unauthorized, registration.frame)
            self._forget(observation, registration)
            return True
        if registration.last_number is not None and _step(registration.last_number, number) <= 0:
            return True
        if not is_reply and not self._notifications.has_room_for(response):
            return False
        registration.last_number = number
        if queue := QueueState.of(response):
            observation.queue, gaps = observation.queue.followed_by(queue)
            for count in gaps:
                self._report_gap(observation, count)
        if is_reply:
            observation.in_use = registration
            self._host.post(session.on_link_frame, response.payload)
            self._check_unbroken(observation, registration, number)
            observation.break_reported = False
        else:
            self._notifications.accept(response, malformed=partial(self._report_gap, observation, 1))
        observation.last_number = number
        return True

    def _check_unbroken(self, observation: _Observation, replied: _Registration, number: int) -> None:
        if observation.last_number is None or abs(_step(observation.last_number, number)) <= _LONGEST_STEP:
            return
        # Whatever still comes for the earlier tokens is sent again for this one.
        while observation.registrations[0] is not replied:
            self._forget(observation, observation.registrations[0])
        if not observation.break_reported:
            # The session now repeats every LISTEN, so one report covers the others, which were most likely lost too.
            for other in self._by_filter.values():
                other.break_reported = True
            self._host.post(self._host.session.on_reconnect)

    def _report_gap(self, observation: _Observation, count: int | None) -> None:
        self._host.post(self._host.session.report, Rejection(observation.filter, Reason.MISSED, count))

    def _forget(self, observation: _Observation, registration: _Registration) -> None:
        observation.registrations.remove(registration)
        del self._endpoint.listeners[registration.token]


def _step(start: int, end: int) -> int:
    """The signed distance between two numbers of 24 bits."""
    return (end - start + (1 << 23)) % (1 << 24) - (1 << 23)
