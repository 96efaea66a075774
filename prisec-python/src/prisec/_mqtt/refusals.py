"""What a broker refuses, in words."""

from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from prisec._errors import PrisecError, Reason

_REASONS = {
    0x86: Reason.LOGIN_REFUSED,
    0x87: Reason.DENIED,
    0x88: Reason.UNREACHABLE,
    0x89: Reason.UNREACHABLE,
    0x8B: Reason.UNREACHABLE,
    0x8D: Reason.UNREACHABLE,
    0x8E: Reason.TAKEN_OVER,
    0x95: Reason.TOO_LARGE,
}
_PUBLISH_OVERHEAD_BYTES = 10


def is_permanent(failure: PrisecError) -> bool:
    """Whether it lasts until an operator changes something."""
    return failure.reason not in (Reason.UNREACHABLE, Reason.BUSY, Reason.OUTCOME_UNKNOWN)


def of_login(code: ReasonCode) -> PrisecError:
    reason = _REASONS.get(code.value, Reason.BROKER_REFUSED)
    if reason in (Reason.LOGIN_REFUSED, Reason.DENIED):
        return PrisecError(Reason.LOGIN_REFUSED)
    return PrisecError(reason, f"the broker refuses the connection ({code}); check its settings and its MQTT version")


def of_packet(code: ReasonCode) -> PrisecError:
    """MQTT 3.1.1 has one code for every refused subscription, and the usual cause is the ACL."""
    reason = Reason.DENIED if code.value == 0x80 else _REASONS.get(code.value, Reason.BROKER_REFUSED)
    advice = "check the device's level and the broker's ACL" if reason is Reason.DENIED else "check its limits"
    return PrisecError(reason, f"the broker refuses it ({code}); {advice}")


def of_disconnection(code: ReasonCode) -> PrisecError:
    return PrisecError(_REASONS.get(code.value, Reason.BROKER_REFUSED), f"the broker has disconnected ({code})")


def of_dots() -> PrisecError:
    return PrisecError(
        Reason.BROKER_REFUSED,
        "the broker rewrites dots and asterisks in topics, as RabbitMQ does; use a topic without them",
    )


class Capabilities:
    """What an MQTT 5 broker announces. It would hang up on a packet that goes beyond them."""

    def __init__(self, properties: Properties | None = None) -> None:
        self.receive_maximum: int = getattr(properties, "ReceiveMaximum", 65_535)
        self.session_expiry: int | None = getattr(properties, "SessionExpiryInterval", None)
        self.has_qos_1 = getattr(properties, "MaximumQoS", 1) > 0
        self._has_retain = getattr(properties, "RetainAvailable", True)
        self._has_wildcards = getattr(properties, "WildcardSubscriptionAvailable", True)
        self._packet_bytes: int | None = getattr(properties, "MaximumPacketSize", None)

    def refusal_to_publish(self, topic: str, payload: bytes, retain: bool) -> PrisecError | None:
        if retain and not self._has_retain:
            return PrisecError(Reason.BROKER_REFUSED, "the broker keeps no retained messages; change its settings")
        if self._packet_bytes and _PUBLISH_OVERHEAD_BYTES + len(topic.encode()) + len(payload) > self._packet_bytes:
            return PrisecError(Reason.TOO_LARGE, f"the broker takes packets of at most {self._packet_bytes} bytes")
        return None

    def refusal_to_subscribe(self, topic_filter: str) -> PrisecError | None:
        if not self._has_wildcards and ("+" in topic_filter or "#" in topic_filter):
            return PrisecError(Reason.BROKER_REFUSED, "the broker allows no wildcards; subscribe to each topic")
        return None
