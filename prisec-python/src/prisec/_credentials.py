import json
import os
import re
from pathlib import Path
from typing import Any, Self, TypeVar

from prisec._errors import InvalidInputError
from prisec._private_file import private_file
from prisec._protocol.link_cipher import LinkCipher
from prisec._protocol.suites import SUITES
from prisec._topics import is_id

_T = TypeVar("_T")


class Credentials:
    """A device's identity and long-term keys, as the gateway issued them. They never print."""

    def __init__(self, text: str | bytes) -> None:
        """Reads the text of a credentials file. An error names the field at fault, and never quotes a secret."""
        fields = _parse(text)
        if "upkey" not in fields and "detail" in fields:
            raise InvalidInputError("this is an error from the gateway, not credentials; read it and ask again")
        if _field(fields, "version", int) != 1:
            raise InvalidInputError("version: a later release issued these credentials; upgrade this client")
        self.device = _field(fields, "device", str).strip()
        if not is_id(self.device):
            raise InvalidInputError("device: it is not a device's id; use the file as the gateway issued it")
        self._number = _field(fields, "number", int)
        if not 0 <= self._number < 1 << 63:
            raise InvalidInputError("number: it is out of range; use the file as the gateway issued it")
        self._suite_id = self._link_suite(_field(fields, "suite", str))
        self._up_key = self._key(fields, "upKey")
        self._down_key = self._key(fields, "downKey")
        self._mqtt_password = _field(fields, "mqttPassword", str).strip()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a credentials file, in UTF-8 or in the UTF-16 that Windows PowerShell saves."""
        try:
            return cls(Path(path).read_bytes())
        except InvalidInputError as fault:
            raise InvalidInputError(f"{os.fspath(path)}: {fault}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that only this user can read. An earlier one is kept beside it, as NAME.old1 or so."""
        with private_file(path) as file:
            file.write(self.expose_json())

    def expose_json(self) -> str:
        """The text of the credentials file, secrets and all, for a store of your own."""
        fields = {
            "version": 1,
            "device": self.device,
            "number": self._number,
            "suite": SUITES[self._suite_id].name,
            "upKey": self._up_key.hex(),
            "downKey": self._down_key.hex(),
            "mqttPassword": self._mqtt_password,
        }
        return json.dumps(fields, indent=2) + "\n"

    def __repr__(self) -> str:
        return f"<credentials of {self.device}>"

    def _link_cipher(self) -> LinkCipher:
        return LinkCipher(self._number, SUITES[self._suite_id], self._up_key, self._down_key)

    def _link_suite(self, name: str) -> int:
        for suite in SUITES.values():
            if _plain(suite.name) == _plain(name):
                return suite.id
        raise InvalidInputError(
            f"suite: this client lacks the link's suite {name[:24]!r}; enrol {self.device} from Python with a code, or"
            " set its suites to [AES-256-GCM, CHACHA20-POLY1305] at the gateway and issue new credentials"
        )

    def _key(self, fields: dict[str, Any], name: str) -> bytes:
        digits, length = _field(fields, name, str).strip(), 2 * SUITES[self._suite_id].key_bytes
        if not re.fullmatch(f"[0-9A-Fa-f]{{{length}}}", digits):
            raise InvalidInputError(f"{name}: expected {length} hex digits; use the file as the gateway issued it")
        return bytes.fromhex(digits)


def _parse(text: str | bytes) -> dict[str, Any]:
    where = None
    try:
        fields = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text, object_pairs_hook=_by_name)
    except json.JSONDecodeError as fault:
        where = f"line {fault.lineno}: it is not JSON"
    except UnicodeDecodeError:
        where = "it is not text"
    # Raised out here, because those exceptions hold the whole document.
    if where or not isinstance(fields, dict):
        raise InvalidInputError(f"{where or 'it is not a JSON object'}; expected the gateway's credentials file")
    return fields


def _by_name(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {_plain(name): value for name, value in pairs}
    if len(fields) < len(pairs):
        raise InvalidInputError("a field appears twice; use the file as the gateway issued it")
    return fields


def _field(fields: dict[str, Any], name: str, kind: type[_T]) -> _T:
    value = fields.get(_plain(name))
    if not isinstance(value, kind) or isinstance(value, bool):
        fault = "it is missing" if value is None else f"expected {'text' if kind is str else 'a whole number'}"
        raise InvalidInputError(f"{name}: {fault}; use the file as the gateway issued it")
    return value


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
