from collections.abc import Callable

MAX_MESSAGES, MAX_BYTES = 4096, 32 << 20


class Backlog:
    """Counts the messages that a client holds in one direction. Their source waits while it is full."""

    def __init__(self, on_room: Callable[[], None] = lambda: None) -> None:
        self.is_full = False
        self.progress_while_full = 0
        self._on_room = on_room
        self._messages = self._bytes = 0

    def enter(self, size: int) -> None:
        self._messages += 1
        self._bytes += size
        self.is_full |= self._messages >= MAX_MESSAGES or self._bytes >= MAX_BYTES

    def leave(self, size: int) -> None:
        self._messages -= 1
        self._bytes -= size
        self.progress_while_full += self.is_full
        # Not at the first free place, or the source would be woken for every message.
        if self.is_full and self._messages <= MAX_MESSAGES * 7 // 8 and self._bytes <= MAX_BYTES * 7 // 8:
            self.is_full = False
            self._on_room()
