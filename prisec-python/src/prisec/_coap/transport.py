import asyncio
from collections.abc import Callable

from aiocoap import Code

from prisec._coap.blocks import upload
from prisec._coap.endpoint import Endpoint, new_request
from prisec._coap.observations import Observations
from prisec._core.transport import Published
from prisec._errors import InvalidInputError
from prisec._network import Host, NetworkTransport
from prisec._settings import Settings

REFRESH_SECONDS = 10
"""Soon enough to notice a restarted gateway, and to keep the shortest-lived NAT bindings."""

_LONGEST_SEGMENT_BYTES = 255


class CoapTransport(NetworkTransport):
    # Hints travel as notifications, and only a subscriber has those.
    brings_hints = False
    link_frame_bytes = 1024

    def __init__(self, settings: Settings, host: Host) -> None:
        self._settings = settings
        self._host = host
        self._block_exponent = settings.block_size.bit_length() - 5
        self._uploads = 0
        self._is_open = False

    async def connect(self) -> None:
        self._endpoint = await Endpoint.open(self._settings.address, self._settings.timeout)
        self._observations = Observations(self._endpoint, self._host, self._block_exponent)
        self._is_open = True
        self._host.spawn(self._refresh())

    async def close(self, *, send_will: bool) -> None:
        if self._is_open:
            self._is_open = False
            self._observations.end_all()
            self._endpoint.close()

    def check_topic(self, topic: str) -> None:
        for segment in topic.split("/"):
            if segment in (".", "..") or "\ufffd" in segment or len(segment.encode()) > _LONGEST_SEGMENT_BYTES:
                raise InvalidInputError(
                    f"the topic {topic!r} has a segment that CoAP cannot carry: . or .., or one with U+FFFD or over 255"
                    " bytes; rename it, or publish over MQTT"
                )

    def send_window(self) -> int:
        """Datagrams overtake each other, so only one at a time keeps the order."""
        return 1

    def request(self, frame: bytes, listen_filter: str | None) -> None:
        if listen_filter:
            self._observations.listen(listen_filter, frame)
        else:
            self._host.spawn(self._request(frame))

    def subscribe(self, topic_filter: str, active: Callable[[], None]) -> None:
        """The gateway replies to a LISTEN only once messages flow."""
        self._host.post(active)

    def unsubscribe(self, topic_filter: str) -> None:
        self._observations.end(topic_filter)

    def publish(self, topic: str, envelope: bytes, retain: bool, done: Published) -> None:
        """The envelope's first byte tells the gateway whether to retain it."""
        self._host.spawn(self._publish(topic, envelope, done))

    async def _request(self, frame: bytes) -> None:
        """It is sent only once, because the session repeats a request under a new sequence."""
        request = new_request(Code.POST, "link", payload=frame)
        response = (await self._endpoint.ask(request, self._settings.timeout, repeat=False)).response
        if response and response.code is Code.CHANGED:
            self._host.post(self._host.session.on_link_frame, response.payload)
        elif response and response.code is Code.UNAUTHORIZED:
            self._host.post(self._host.session.link.on_unauthorized, frame)

    async def _publish(self, topic: str, envelope: bytes, done: Published) -> None:
        self._uploads = (self._uploads + 1) & 0xFFFF
        tag, seconds = self._uploads.to_bytes(2), self._settings.timeout
        outcome = await upload(self._endpoint, topic, envelope, tag=tag, exponent=self._block_exponent, seconds=seconds)
        self._host.post(done, outcome)

    async def _refresh(self) -> None:
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            self._host.post(self._host.session.subscriptions.listen_again)
