"""Describes this computer, for a device whose profile is auto."""

import platform
import re
from contextlib import suppress
from pathlib import Path


def detect_profile(root: Path = Path("/"), machine: str = platform.machine()) -> dict[str, object]:
    cpuinfo = _read(root / "proc/cpuinfo")
    profile: dict[str, object] = {"architecture": _architecture(machine.lower(), cpuinfo)}
    flags = re.search(r"^(?:Features|flags)\s*:(.*)", cpuinfo, re.MULTILINE)
    # Only Linux lists them. The 64-bit processors that run macOS and Windows have AES instructions.
    profile["aesInstructions"] = "aes" in flags[1].split() if flags else machine.lower() in ("x86_64", "amd64", "arm64")
    if board := re.search(r"^Model\s*: *Raspberry Pi ([45])", cpuinfo, re.MULTILINE):
        profile["platform"] = f"raspberry-pi-{board[1]}"  # The gateway has measurements from these boards.
    if memory := re.search(r"^MemTotal:\s*([1-9]\d*) kB", _read(root / "proc/meminfo"), re.MULTILINE):
        profile["ramBytes"] = 1024 * int(memory[1])
    profile["onBattery"] = any(map(_is_own_battery, root.glob("sys/class/power_supply/*")))
    return profile


def _architecture(machine: str, cpuinfo: str) -> str:
    if machine in ("x86_64", "amd64"):
        return "x86-64"
    # A 32-bit system on a 64-bit core calls itself armv7l.
    if machine in ("aarch64", "arm64") or re.search(r"^CPU architecture\s*: *(8|9|AArch64)", cpuinfo, re.MULTILINE):
        return "armv8"
    return "armv7" if machine.startswith("arm") else "other"


def _is_own_battery(supply: Path) -> bool:
    """A wireless mouse has a battery too."""
    absent_or_other = re.search("_SCOPE=Device|_PRESENT=0", _read(supply / "uevent"))
    return _read(supply / "type").strip() == "Battery" and not absent_or_other


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="ascii", errors="replace")
    return ""
