import sys
import time

# Leases need a clock that runs through sleep. On Linux and macOS, time.monotonic does not.
if sys.platform == "win32":

    def now() -> int:
        return time.monotonic_ns() // 1_000_000

else:
    _CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)

    def now() -> int:
        return time.clock_gettime_ns(_CLOCK) // 1_000_000
