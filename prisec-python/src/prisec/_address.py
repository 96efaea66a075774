from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from prisec._errors import InvalidInputError

_USUAL_PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443, "coap": 5683, "http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    """A server's URL. It prints without its path and query, which may hold a token."""

    scheme: str
    host: str
    port: int
    path: str = field(repr=False)

    @classmethod
    def parse(cls, url: str, *schemes: str) -> Self:
        try:
            parts = urlsplit(url.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise InvalidInputError("url: its host or port is not valid; put an IPv6 address in brackets") from None
        if parts.scheme not in schemes or not host:
            raise InvalidInputError(f"url: expected one of {', '.join(schemes)}, as in {schemes[0]}://HOST:PORT")
        if "@" in parts.netloc or port == 0:
            raise InvalidInputError("url: it can have neither a login nor the port 0")
        path = parts.path + (f"?{parts.query}" if parts.query else "")
        return cls(parts.scheme, host, port or _USUAL_PORTS[parts.scheme], path)

    @property
    def is_tls(self) -> bool:
        return self.scheme in ("mqtts", "wss", "https")

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"
