#!/usr/bin/env bash
# Uses the library as its users would: through CMake, and through the Arduino builder. `make packages` runs it.
set -euo pipefail
out=$(cd "$1" && pwd)/packages
simulate=$1/simulate
rm -rf "$out"
mkdir -p "$out"

# Quiet unless it fails.
step() {
  "$@" >"$out/log" 2>&1 || { cat "$out/log" && return 1; }
}

version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' ../pom.xml)
for file in CMakeLists.txt library.json library.properties; do
  grep -qF "${version%-SNAPSHOT}" $file || { echo "$file lacks the version $version" && exit 1; }
done

if grep '=$' library.properties; then
  echo "library.properties has an empty field" && exit 1
fi

step cmake -S . -B "$out/library" -DCMAKE_INSTALL_PREFIX="$out/installed"
step cmake --build "$out/library" --parallel 2 --target install
step cmake -S test/consumer -B "$out/consumer" -DCMAKE_PREFIX_PATH="$out/installed"
step cmake --build "$out/consumer"
step "$out/consumer/consumer"
echo "CMake: installed, found and run"

mkdir -p "$out/libraries/PRISEC" "$out/sketch"
cp -r src library.properties "$out/libraries/PRISEC"
cp -r examples/SendOnly "$out"
sed 's/KEY_BYTES\]/16]/g; s/&MEASURED/\&prisec_speck128_128_ccm_8/' tools/measure/credentials.h >"$out/SendOnly/credentials.h"
# Debian's avr-gcc 5.4 lacks a macro that Debian's Arduino core needs.
step arduino-builder -hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder -tools /usr/bin \
  -prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=9 -libraries "$out/libraries" -fqbn arduino:avr:uno -warnings all \
  -build-path "$out/sketch" "$out/SendOnly/SendOnly.ino"
if grep 'PRISEC/.*warning' "$out/log"; then
  exit 1
fi
bytes=$("$simulate" "$out/sketch/SendOnly.ino.elf" --seconds 1 2>/dev/null | wc -c)
[ "$bytes" = 31 ] || { echo "the sketch sent $bytes bytes, not a length and a frame of 30" && exit 1; }
echo "Arduino: built and simulated. $(grep -o 'Sketch uses [0-9]* bytes' "$out/log")"
