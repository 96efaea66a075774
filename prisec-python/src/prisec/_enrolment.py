import hashlib
import json
import os
import re
import ssl
import unicodedata
from collections.abc import Mapping
from contextlib import ExitStack, closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection

from prisec._address import Address
from prisec._connect_errors import explain
from prisec._credentials import Credentials
from prisec._errors import InvalidInputError, PrisecError, Reason
from prisec._hardware import detect_profile
from prisec._private_file import private_file
from prisec._protocol.suites import SUITES

_INVITATION = re.compile(r"[\W_]*prisec\+(.+)/enrol/([^/]+?)(?:/([0-9a-f]+))?[^\w/]*", re.IGNORECASE)
_LONGEST_INVITATION = 1000
_LONGEST_ANSWER = 16 << 10


def enrol(
    invitation: str,
    *,
    url: str | None = None,
    save_to: str | os.PathLike[str] | None = None,
    fingerprint: str | None = None,
    tls: ssl.SSLContext | None = None,
    profile: Mapping[str, object] | str | None = None,
    timeout: float = 30,
) -> Credentials:
    """Uses up an enrolment code, and returns the device's credentials, which cannot be had again.

    `invitation` is the text of the QR code, or only the code if `url` gives the gateway's REST address. `save_to` names
    a file for the credentials, which is tried before the code is used. A `fingerprint` is the SHA-256 of the one
    certificate to trust, and outranks `tls`. `profile` is reported in place of the detected hardware.

    It raises PrisecError with LOGIN_REFUSED if the code is wrong, used or expired; with UNREACHABLE or NO_SUITE if the
    code is still unused; and with OUTCOME_UNKNOWN if the answer was lost.
    """
    code, pinned = invitation.strip(), None
    if url is None or "prisec+" in code.lower():
        invited_url, code, pinned = _parse(invitation)
        url = url or invited_url
    address = Address.parse(url, "https", "http")
    pinned = _check_fingerprint(fingerprint) if fingerprint else pinned
    if (pinned or tls) and not address.is_tls:
        raise InvalidInputError(f"a certificate is to be checked, but {address} is not TLS; write https:// for it")
    if not code:
        raise InvalidInputError("code: it is empty; give the code that the gateway issued")
    # The link carries every key, so its suite must be one that runs in constant time here.
    suites = [suite.name for suite in SUITES.values() if suite.is_constant_time]
    body = json.dumps({"code": code, "profile": profile or detect_profile(), "suites": suites}, default=dict)

    with ExitStack() as stack:
        file = stack.enter_context(private_file(save_to)) if save_to else None
        connection = stack.enter_context(closing(_connect(address, pinned, tls, timeout)))
        credentials = _exchange(connection, address, body)
        if file:
            file.write(credentials.expose_json())
    return credentials


def _parse(invitation: str) -> tuple[str, str, str | None]:
    """Takes it with the quotes, spaces and line breaks that copying adds. No error quotes it."""
    joined = "".join(char for char in invitation if not char.isspace() and unicodedata.category(char) != "Cf")
    parts = _INVITATION.fullmatch(joined) if len(joined) <= _LONGEST_INVITATION else None
    if not parts:
        raise InvalidInputError(
            "expected an invitation, which starts with prisec+http; copy all of it, or give the code together with url="
        )
    if parts[3] and len(parts[3]) != 64:
        raise InvalidInputError("the end of the invitation is damaged; copy all of it again")
    return parts[1], parts[2], parts[3] and parts[3].lower()


def _check_fingerprint(fingerprint: str) -> str:
    digits = re.sub(r"[\s:]", "", fingerprint).lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise InvalidInputError("fingerprint: expected a SHA-256 as 64 hex digits, with or without colons")
    return digits


def _connect(address: Address, pinned: str | None, tls: ssl.SSLContext | None, timeout: float) -> HTTPConnection:
    """Nothing has been sent when this fails."""
    if pinned:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    connection = (
        HTTPSConnection(address.host, address.port, timeout=timeout, context=tls or ssl.create_default_context())
        if address.is_tls
        else HTTPConnection(address.host, address.port, timeout=timeout)
    )
    try:
        connection.connect()
        shown = connection.sock.getpeercert(binary_form=True) if isinstance(connection.sock, ssl.SSLSocket) else None
        if not pinned or (shown and hashlib.sha256(shown).hexdigest() == pinned):
            return connection
        fault = "its certificate does not have the fingerprint that was given; check the address"
    except OSError as failure:
        fault = explain(failure)
    connection.close()
    raise PrisecError(Reason.UNREACHABLE, f"cannot connect to {address}: {fault}. The code is unused")


def _exchange(connection: HTTPConnection, address: Address, body: str) -> Credentials:
    path = address.path.rstrip("/").removesuffix("/api/v1") + "/api/v1/enrol"
    try:
        connection.request("POST", path, body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            status, answer = response.status, response.read(_LONGEST_ANSWER)
    except (OSError, HTTPException):
        raise _lost(address, "gave no whole answer") from None
    if status != HTTPStatus.CREATED:
        raise _refusal(address, status, answer)
    try:
        return Credentials(answer)
    except InvalidInputError as fault:
        raise _lost(address, f"answered with no credentials that this client can use ({fault})") from None


def _refusal(address: Address, status: int, answer: bytes) -> Exception:
    try:
        problem = json.loads(answer)
        code, detail = problem["code"], "".join(filter(str.isprintable, problem["detail"]))
    except (ValueError, LookupError, TypeError):
        code, detail = None, "not as a PRISEC gateway does"
    if code in ("INVALID_INPUT", "TOO_LARGE"):
        return InvalidInputError(f"{detail}. The code is unused")
    if code == "NO_SUITE":
        return PrisecError(Reason.NO_SUITE, f"{detail}. The code is unused")
    if code == "TOO_MANY_FAILURES":
        return PrisecError(Reason.LOGIN_REFUSED, detail)
    if status == HTTPStatus.UNAUTHORIZED:
        return PrisecError(Reason.LOGIN_REFUSED, "the code is wrong, used or expired; check it, or have another issued")
    if status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return PrisecError(Reason.UNREACHABLE, f"{address} answered {status} ({detail}); check the address")
    return _lost(address, f"answered {status} ({detail})")


def _lost(address: Address, what: str) -> PrisecError:
    advice = "try again, and if the code is then refused, have another issued"
    return PrisecError(Reason.OUTCOME_UNKNOWN, f"{address} {what}; {advice}")
