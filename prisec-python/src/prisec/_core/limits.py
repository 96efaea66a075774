"""Keeps memory and requests bounded, whatever a broker sends."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, ValuesView
from typing import Generic, TypeVar

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")


class Lru(Generic[_K, _V]):
    """A map that drops the entry that was used longest ago, and tells `dropped` of it."""

    def __init__(self, most: int, dropped: Callable[[_V], None] = lambda _: None) -> None:
        self._entries: OrderedDict[_K, _V] = OrderedDict()
        self._most = most
        self._dropped = dropped

    def get(self, key: _K) -> _V | None:
        value = self._entries.get(key)
        if value is not None:
            self._entries.move_to_end(key)
        return value

    def put(self, key: _K, value: _V) -> None:
        self._entries[key] = value
        self._entries.move_to_end(key)
        if len(self._entries) > self._most:
            self._dropped(self._entries.popitem(last=False)[1])

    def pop(self, key: _K) -> _V | None:
        return self._entries.pop(key, None)

    def values(self) -> ValuesView[_V]:
        return self._entries.values()


class TokenBucket:
    def __init__(self, per_second: int, burst: int, now: float) -> None:
        self._per_millisecond = per_second / 1000
        self._burst = burst
        self._tokens = float(burst)
        self._filled_at = now

    def try_take(self, now: float) -> bool:
        self._tokens = min(self._burst, self._tokens + (now - self._filled_at) * self._per_millisecond)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True

    def give_back(self) -> None:
        self._tokens = min(self._burst, self._tokens + 1)
