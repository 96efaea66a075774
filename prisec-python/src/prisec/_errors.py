from enum import Enum


class Reason(Enum):
    """Why a message was rejected or a call failed. Later releases may add reasons."""

    NOT_SEALED = "it is not a PRISEC envelope"
    UNSUPPORTED_VERSION = "it was sealed by a later version of PRISEC"
    MALFORMED = "it is cut short or badly formed"
    BAD_TAG = "it was altered, moved to another topic, or sealed under another key"
    BAD_PROOF = "its writer did not seal it like this; it was forged by another holder of its key, altered or moved"
    WRONG_TOPIC = "its key is not for this topic"
    DUPLICATE = "it has been received before"
    TOO_OLD = "later messages have overtaken it, or it was sealed too long ago"
    EXPIRED = "it is a command that waited for longer than its key's lease"
    TOO_LARGE = "it is larger than the limit"
    NOT_RETAINABLE = "only a channel of kind state takes retained messages and wills"
    DENIED = "this device lacks the right; its level is too low, or the channel gives the topic to other devices"
    NO_CHANNEL = "no channel covers the topic; check its spelling, or create a channel at the gateway"
    NO_SUITE = "no suite is both strong enough and possible for the devices on the channel"
    NEEDS_PROOF = "the channel proves its writers, and this client cannot; upgrade the client"
    UNKNOWN_KEY = "its key was never issued or has been destroyed"
    REVOKED = "its key was revoked because the writer lost the right to write, or the channel changed"
    BEFORE_JOIN = "its key was made before this reader joined or restarted, or another program of this device took it"
    BUSY = "too many requests were made; try again shortly"
    UNREACHABLE = "there was no answer; check the address, that the gateway runs, and that the credentials are current"
    LOGIN_REFUSED = "the login was refused; check that the credentials are current"
    OUTCOME_UNKNOWN = "it was sent, but its arrival was not confirmed"
    CLOSED = "the client has been closed"
    NO_BROKER = "this CoAP server hands out keys but carries no messages; publish over MQTT"
    MISSED = "messages were lost on their way to this reader, or may have been"
    NO_HANDLER = "the broker kept it for a filter that this program does not subscribe to"
    BROKER_REFUSED = "the broker does not allow it; change the broker's settings, or ask for less"
    TAKEN_OVER = "the broker ends this client's connection for another with the same client id or login"

    @property
    def explanation(self) -> str:
        """The reason in words, for a log or a person."""
        return self.value

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Reason.{self.name}"


class PrisecError(Exception):
    """An operation was refused or failed. The text never has a key or a payload."""

    def __init__(self, reason: Reason, text: str | None = None) -> None:
        super().__init__(reason, text or reason.explanation)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])


class InvalidInputError(ValueError):
    """An argument or a file is wrong. The text says where, and how to mend it."""
