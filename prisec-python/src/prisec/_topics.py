import re
from functools import lru_cache
from itertools import zip_longest

from prisec._errors import InvalidInputError

MAX_BYTES = 1024

# MQTT lets a peer close the connection on meeting a control character, a surrogate or a non-character.
_PLANE_ENDS = "".join(chr(plane << 16 | end) for plane in range(17) for end in (0xFFFE, 0xFFFF))
_REFUSED_BY_BROKERS = re.compile(f"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef{_PLANE_ENDS}]")


class TopicFilter:
    """An MQTT topic filter: + stands for one segment, and a last # for any number of them, even none."""

    def __init__(self, text: str) -> None:
        _check_characters(text)
        self.text = text
        self._segments = text.split("/")
        open_ended = self._segments[-1] == "#"
        fixed = self._segments[:-1] if open_ended else self._segments
        if any(_has_wildcard(segment) and segment != "+" for segment in fixed):
            raise InvalidInputError(
                f"{text!r} is not a topic filter; + and # must be whole segments, and # must be the last"
            )
        pattern = "/".join("[^/]*" if segment == "+" else re.escape(segment) for segment in fixed)
        if open_ended:
            pattern += "(?:/.*)?" if fixed else ".*"
        self._pattern = re.compile(pattern, re.DOTALL)

    def matches(self, topic: str) -> bool:
        return self._pattern.fullmatch(topic) is not None

    def overlaps(self, other: "TopicFilter") -> bool:
        """Whether some topic matches both."""
        for pair in zip_longest(self._segments, other._segments):
            if "#" in pair:
                return True
            if None in pair or ("+" not in pair and pair[0] != pair[1]):
                return False
        return True


def check_topic(topic: str) -> None:
    if isinstance(topic, str) and is_topic(topic):
        return
    _check_characters(topic)
    raise InvalidInputError(f"{topic!r} has a wildcard; + and # are for subscribing, so name one topic")


@lru_cache(maxsize=256)
def is_topic(text: str) -> bool:
    return _fault_of(text) is None and not _has_wildcard(text)


def is_id(text: str) -> bool:
    """Whether it can name a device or a session. Such a name is safe as a segment of a topic."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", text) is not None


def _has_wildcard(text: str) -> bool:
    return "+" in text or "#" in text


def _check_characters(text: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a topic is a str, not {type(text).__name__}")
    if fault := _fault_of(text):
        raise InvalidInputError(f"the topic {text[:80]!r} {fault}")


def _fault_of(text: str) -> str | None:
    if not text:
        return "is empty; name one, such as home/kitchen/temperature"
    if text.startswith("$"):
        return "starts with $, which brokers keep for themselves"
    if _REFUSED_BY_BROKERS.search(text):
        return "has a control character or one that is not Unicode text; remove it"
    if len(text.encode()) > MAX_BYTES:
        return "is longer than the limit of 1,024 bytes"
    return None
