#!/usr/bin/env bash
# Runs firmware under QEMU, and ends with the status that its main returns.
#   run.sh PLATFORM FIRMWARE.elf            passes standard input and output through
#   run.sh PLATFORM FIRMWARE.elf count.so   ends each line of output with the plug-in's count and digest
set -euo pipefail
platform=$1 firmware=$2 plugin=${3:-}

case $platform in
cortex-m0) qemu=(qemu-system-arm -machine microbit) ;;
cortex-m3) qemu=(qemu-system-arm -machine mps2-an385) ;;
cortex-m4) qemu=(qemu-system-arm -machine mps2-an386) ;;
rv32 | rv32i) qemu=(qemu-system-riscv32 -machine virt -bios none -cpu "rv32,a=off,f=off,d=off") ;;
*) echo "run.sh: no board for $platform" >&2 && exit 2 ;;
esac
qemu=(timeout 300 "${qemu[@]}" -display none -serial none -monitor none -nic none -semihosting -kernel "$firmware")

[ -n "$plugin" ] || exec "${qemu[@]}"
if ! "${qemu[@]}" -plugin "$plugin" >"$firmware.labels" 2>"$firmware.log" </dev/null; then
  tail -n 3 "$firmware.labels" "$firmware.log" >&2
  exit 1
fi
grep -E '^[0-9]+ [0-9a-f]{16}$' "$firmware.log" | paste -d ' ' "$firmware.labels" -
