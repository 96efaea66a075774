"""What a connection says in its CONNECT."""

import secrets
import ssl
from dataclasses import dataclass
from typing import Self

from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from prisec._mqtt.buffered_paho import BufferedPaho
from prisec._settings import Settings

_ID_LENGTH = 23  # The most that every broker must take.


@dataclass(frozen=True)
class BrokerSession:
    client_id: str
    expiry_seconds: int = 0
    """For how long it outlives the connection. On MQTT 3.1.1, anything but 0 means for as long as the broker allows."""

    @classmethod
    def clean(cls) -> Self:
        return cls(_random_id("prisec-"))

    @classmethod
    def of_link(cls) -> Self:
        """The embedded broker answers this id with "session present", which no other may for a clean session."""
        return cls(_random_id("prisec-link"))

    @classmethod
    def of_this_run(cls) -> Self:
        """The embedded broker ends a session with such an id after an hour, even on MQTT 3.1.1."""
        return cls(_random_id("prisec-run"), 3600)

    @classmethod
    def named(cls, device: str, name: str) -> Self:
        return cls(f"prisec:{device}:{name}", 0xFFFF_FFFF)


def dial(settings: Settings, session: BrokerSession, will: tuple[str, bytes] | None) -> BufferedPaho:
    """Blocks until the CONNECT has been sent. Each Paho client serves one connection, so it never resends anything."""
    address, clean = settings.address, session.expiry_seconds == 0
    paho = BufferedPaho(
        CallbackAPIVersion.VERSION2,
        session.client_id,
        clean_session=None if settings.mqtt5 else clean,
        protocol=MQTTProtocolVersion.MQTTv5 if settings.mqtt5 else MQTTProtocolVersion.MQTTv311,
        transport="websockets" if address.scheme in ("ws", "wss") else "tcp",
        reconnect_on_failure=False,
        manual_ack=True,
    )
    paho.connect_timeout = settings.timeout
    paho.max_inflight_messages = 0
    paho.ws_set_options(address.path if address.path.startswith("/") else "/mqtt" + address.path)
    if settings.username is None:
        paho.username_pw_set(settings.credentials.device, settings.credentials._mqtt_password)
    else:
        paho.username_pw_set(settings.username, settings.password)
    if address.is_tls:
        paho.tls_set_context(settings.tls or ssl.create_default_context())
    if will:
        paho.will_set(*will, qos=1, retain=True)
    if settings.mqtt5:
        properties = expiry_property(PacketTypes.CONNECT, session.expiry_seconds)
        paho.connect(address.host, address.port, settings.keep_alive, clean_start=clean, properties=properties)
    else:
        paho.connect(address.host, address.port, settings.keep_alive)
    return paho


def expiry_property(packet_type: int, seconds: int) -> Properties:
    properties = Properties(packet_type)  # type: ignore[no-untyped-call]
    properties.SessionExpiryInterval = seconds
    return properties


def _random_id(prefix: str) -> str:
    return (prefix + secrets.token_hex(8))[:_ID_LENGTH]
