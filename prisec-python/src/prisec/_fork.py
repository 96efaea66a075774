"""A forked child has copies of its parent's keys, counters and sockets. It must use none of them."""

import os
import threading
from typing import Protocol


class _Closeable(Protocol):
    def close(self) -> None: ...


class Process:
    def __init__(self, parent: "Process | None") -> None:
        self.pid = os.getpid()
        self.lock = threading.RLock()
        self.sockets: set[_Closeable] = set()
        self.drivers: set[object] = set()
        # Keeps the parent's clients from the garbage collector, which would run their clean-up in the child.
        self._parent = parent


_process = Process(None)


def this_process() -> Process:
    # A server that forks in C, such as uWSGI, may run no hook.
    if _process.pid != os.getpid():
        _after_fork()
    return _process


def _after_fork() -> None:
    """An open copy of a socket would hide the parent's death from the broker, and so hold back its will."""
    global _process
    inherited, _process = _process.sockets, Process(_process)
    for sock in inherited:
        sock.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
