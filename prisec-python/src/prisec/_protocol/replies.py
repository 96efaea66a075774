"""What the gateway answers. A status, state, suite, kind or form that this release does not know is a refusal."""

import hashlib
from dataclasses import dataclass
from enum import IntEnum

from prisec._errors import InvalidInputError, PrisecError, Reason
from prisec._protocol import requests
from prisec._protocol.message_cipher import ProofKeys
from prisec._protocol.suites import LAST_KNOWN_ID, SUITES, Suite
from prisec._protocol.wire import Cursor, require
from prisec._topics import TopicFilter

_STATUSES = {
    1: Reason.DENIED,
    2: Reason.NO_CHANNEL,
    3: Reason.NO_SUITE,
    4: Reason.UNKNOWN_KEY,
    5: Reason.REVOKED,
    6: Reason.BEFORE_JOIN,
    7: Reason.BUSY,
    8: Reason.MALFORMED,
    9: Reason.NEEDS_PROOF,
    10: Reason.BAD_PROOF,
}
_MAX_SLOTS = 16


class ChannelKind(IntEnum):
    COMMANDS = 0
    EVENTS = 1
    STATE = 2


@dataclass(frozen=True)
class Allowed:
    """The answer to LISTEN and CHECK."""


@dataclass(frozen=True)
class Refused:
    reason: Reason
    unused_ids: tuple[int, int] | None = None
    """With UNKNOWN_KEY, the first and last id of a range in which no key exists."""


@dataclass(frozen=True)
class Renewal:
    retired: bool
    lease_seconds: int
    age_seconds: int
    key_check: int | None
    channel_lease_seconds: int | None


@dataclass(frozen=True, repr=False)
class Grant:
    retired: bool
    lease_seconds: int
    key_id: int
    suite: Suite
    kind: ChannelKind
    key: bytes
    scope: TopicFilter
    writer: str
    made_at: int = 0
    age_seconds: int = 0
    proof: ProofKeys | None = None

    @property
    def fingerprint(self) -> int:
        """Tells apart two keys with one id. The upper half of its 64 bits is a renewal's key check."""
        return int.from_bytes(hashlib.sha256(b"prisec key check 1" + self.key).digest()[:8])


Reply = Allowed | Refused | Renewal | Grant


def parse(request: bytes, body: bytes) -> Reply:
    """Reads the answer to one simple request."""
    fields = Cursor(body)
    try:
        if status := fields.u8():
            return _refusal(status, fields)
        if request[0] in (requests.WRITE, requests.READ):
            return _grant(fields, to_write=request[0] == requests.WRITE)
        return _renewal(fields) if request[0] == requests.RENEW else Allowed()
    except PrisecError as fault:
        return Refused(fault.reason)
    except InvalidInputError:
        return Refused(Reason.MALFORMED)


def parse_all(parts: list[bytes], body: bytes) -> list[Reply]:
    """Reads the answer to one request, or to a BATCH of several. A refusal of the whole stands for each part."""
    if len(parts) == 1 or not body.startswith(b"\0"):
        return [parse(part, body) for part in parts]
    fields = Cursor(body, 1)
    try:
        return [parse(part, fields.sized()) for part in parts]
    except PrisecError as fault:
        return [Refused(fault.reason)] * len(parts)


def _refusal(status: int, fields: Cursor) -> Refused:
    reason = _STATUSES.get(status, Reason.UNSUPPORTED_VERSION)
    try:
        return Refused(reason, (fields.var(), fields.var()) if reason is Reason.UNKNOWN_KEY else None)
    except PrisecError:
        return Refused(reason)


def _renewal(fields: Cursor) -> Renewal:
    retired, lease, age = bool(_known(fields.u8(), 1)), fields.var(), fields.var()
    key_check, channel_lease = (fields.var(), fields.var()) if fields.remaining else (None, None)
    return Renewal(retired, lease, age, key_check, channel_lease)


def _grant(fields: Cursor, *, to_write: bool) -> Grant:
    retired, lease, key_id, suite_id = bool(_known(fields.u8(), 1)), fields.var(), fields.var(), fields.u8()
    if suite_id not in SUITES:
        raise PrisecError(Reason.NO_SUITE if 1 <= suite_id <= LAST_KNOWN_ID else Reason.UNSUPPORTED_VERSION)
    suite, kind = SUITES[suite_id], ChannelKind(_known(fields.u8(), ChannelKind.STATE))
    plain = (
        retired,
        lease,
        key_id,
        suite,
        kind,
        fields.take(suite.key_bytes),
        TopicFilter(fields.text()),
        fields.text(),
    )
    form = _known(fields.u8(), 2)
    if form == 0:
        return Grant(*plain)
    return Grant(*plain, fields.var(), fields.var(), _proof_keys(fields, suite, signed=form == 2, to_write=to_write))


def _proof_keys(fields: Cursor, suite: Suite, *, signed: bool, to_write: bool) -> ProofKeys:
    slots = fields.u8()
    require(slots <= _MAX_SLOTS)
    if to_write:
        return ProofKeys(slots, signed, origin=fields.take(suite.key_bytes))
    slot = fields.u8()
    require(slot == 0 or slot < slots)
    slot_key = fields.take(suite.key_bytes) if slot else None
    return ProofKeys(slots, signed, slot=slot, slot_key=slot_key, public_key=fields.take(32) if signed else None)


def _known(value: int, highest: int) -> int:
    if value > highest:
        raise PrisecError(Reason.UNSUPPORTED_VERSION)
    return value
