from collections.abc import Callable

from prisec._core.lease import Lease
from prisec._core.outgoing import Outgoing
from prisec._errors import Reason
from prisec._protocol.envelope import MessageType

_MAX_TOPICS, _MAX_BYTES = 10_000, 16 << 20


class PlainValues:
    """The last value that this client has retained on each topic under a plain key.

    When a channel begins to prove its writers, those keys are revoked and the values become unreadable, so the client
    publishes them again.
    """

    def __init__(self) -> None:
        self._by_topic: dict[str, tuple[bytes, Lease]] = {}
        self._in_doubt: set[Lease] = set()
        self._bytes = 0

    def add(self, topic: str, payload: bytes, lease: Lease) -> None:
        self.remove(topic)
        self._by_topic[topic] = (payload, lease)
        self._bytes += len(payload)
        while len(self._by_topic) > _MAX_TOPICS or self._bytes > _MAX_BYTES:
            self.remove(next(iter(self._by_topic)))
        if lease.held or lease.refusal:
            self._in_doubt.add(lease)

    def remove(self, topic: str) -> None:
        if value := self._by_topic.pop(topic, None):
            self._bytes -= len(value[0])

    def doubt(self, concerned: Callable[[Lease], bool]) -> None:
        """Renews the keys that may have been revoked."""
        for _, lease in self._by_topic.values():
            if lease not in self._in_doubt and concerned(lease):
                self._in_doubt.add(lease)
                lease.renew_soon()

    def revoked(self) -> list[Outgoing]:
        """The values whose keys have turned out to be revoked, as messages to publish."""
        answered = {lease for lease in self._in_doubt if not lease.is_renewing()}
        if not answered:
            return []
        self._in_doubt -= answered
        return [
            Outgoing(topic, payload, MessageType.RETAINED, is_repeat=True)
            for topic, (payload, lease) in self._by_topic.items()
            if lease.refusal is Reason.REVOKED
        ]
