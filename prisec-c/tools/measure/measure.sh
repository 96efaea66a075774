#!/usr/bin/env bash
# Measures every suite on the simulated ATmega328P, and adds the counts from QEMU. `make measure` runs it, with the
# compiler's command in AVR and the folders of those counts in COUNTED.
#   measure.sh BUILD write   puts the figures in the evidence and the manual
#   measure.sh BUILD check   fails if those differ from what it measures
set -euo pipefail
build=$1 mode=$2
out=$build/measured
sizes=(0 16 64 256 1024)
suites=(AES-{128,192,256}-GCM SPECK128-{128,192,256}-GCM CHACHA20-POLY1305 AES-{128,192,256}-CCM-8
  SPECK128-{128,192,256}-CCM-8 ASCON-AEAD128 ACORN-128)

# The firmware gets a frame for the largest size, and the chip gets the RAM to hold that. It is charged for less.
frame_bytes=1056
ram=4096

key_bits() {
  case $1 in
  *-256-* | CHACHA*) echo 256 ;;
  *-192-*) echo 192 ;;
  *) echo 128 ;;
  esac
}

# The longer of a signed key's grant and the CHECK of a signed message of 16 bytes, with the names in client.h.
charged_frame_bytes() {
  local tag=16 grant check
  [[ $1 != *CCM-8 ]] || tag=8
  grant=$((90 + $(key_bits "$1") / 4 + tag)) check=$((118 + 2 * tag))
  echo $((grant > check ? grant : check))
}

# Prints one line: the suite, its key's bits, and NAME=VALUE for each figure.
measure() {
  local suite=$1 symbol compile run cached=0 timed=(--time prisec_seal --time prisec_open --time prisec_run)
  symbol=prisec_$(tr 'A-Z-' 'a-z_' <<<"$suite")
  read -ra compile <<<"$AVR -Itools/measure -DMEASURED=$symbol -DKEY_BYTES=$(($(key_bits "$suite") / 8))"
  [[ $suite != AES* && $suite != SPECK* ]] || cached=1
  [[ $suite != SPECK*GCM ]] || timed+=(--time prisec_speck_rounds)

  # -u keeps a function whole, so that it can be timed.
  "${compile[@]}" -Wl,-u,prisec_run examples/uno_node/node.c "$build/avr/libprisec.a" -o "$out/$suite-node.elf"
  "${compile[@]}" -Wl,-u,prisec_seal,-u,prisec_open,-u,prisec_run -DFRAME_BYTES=$frame_bytes -DCACHED=$cached \
    -Wl,--defsym=__stack=$((0x100 + ram - 1)) tools/measure/client.c "$build/avr/libprisec.a" -o "$out/$suite-client.elf"
  "$build/simulate" "$out/$suite-node.elf" --seconds 1 --time prisec_run >/dev/null 2>"$out/$suite-node.log"
  for run in "plain 0 ${sizes[*]}" "proven 2 16 64" "fourSlots 4 16 64" "long 2 256"; do
    # shellcheck disable=SC2086 # the slots and the sizes
    "$build/checked/tools/measure/script.run" "$suite" ${run#* } |
      "$build/simulate" "$out/$suite-client.elf" --ram $ram "${timed[@]}" >/dev/null 2>"$out/$suite-${run%% *}.log"
  done
  awk -f tools/measure/figures.awk -v suite="$suite" -v bits="$(key_bits "$suite")" -v sizes="${sizes[*]}" \
    -v uncharged=$((frame_bytes - $(charged_frame_bytes "$suite"))) "$out/$suite"-{node,plain,proven,fourSlots,long}.log
}

# Two at a time.
measure_every_second() {
  for ((i = $1; i < ${#suites[@]}; i += 2)); do
    measure "${suites[i]}" >"$out/${suites[i]}"
  done
}

mkdir -p "$out"
measure_every_second 1 &
measure_every_second 0
wait $!
(cd "$out" && cat "${suites[@]}") >"$out/all"
for folder in $COUNTED; do
  awk -v folder="$folder" '{ print "suite=" $1, folder "." $2 "=" $3 + $4 }' "$build/$folder/tools/measure/counted.counts"
done >>"$out/all"

stale=0
for file in ../device-profiles/evidence/figures.csv ../docs/microcontrollers.md; do
  awk -f tools/measure/publish.awk -v sizes="${sizes[*]}" "$out/all" "$file" >"$out/new"
  if [ "$mode" = write ]; then
    cp "$out/new" "$file"
  else
    diff -u "$file" "$out/new" || stale=1
  fi
done
if [ $stale = 1 ]; then
  echo "The figures are out of date. Run make measure, and write device-profiles/policy-table.csv again." >&2
  exit 1
fi
awk -f tools/measure/budgets.awk "$out/all"
