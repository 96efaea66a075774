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

step cmake -S . -B "$out/engine-library" -DCMAKE_INSTALL_PREFIX="$out/engine-installed" -DPRISEC_AES_ENGINE=ON
step cmake --build "$out/engine-library" --parallel 2 --target install
step cmake -S test/consumer -B "$out/engine-consumer" -DCMAKE_PREFIX_PATH="$out/engine-installed"
step cmake --build "$out/engine-consumer"
step "$out/engine-consumer/consumer"

# Builds the consumer with an option that the library in this folder disagrees with.
fails_to_link() {
  if c++ -Isrc "$2" test/consumer/consumer.cpp "$out/$1/libprisec.a" -o "$out/mismatch" 2>"$out/log" ||
    ! grep -q 'undefined.*prisec_start_with' "$out/log"; then
    cat "$out/log" && echo "Firmware with $2 did not fail to link with $1 for that reason" && exit 1
  fi
}

fails_to_link library -DPRISEC_AES_ENGINE
fails_to_link engine-library -UPRISEC_AES_ENGINE
fails_to_link library -DPRISEC_NAME_BYTES=99
echo "CMake: passes PRISEC_AES_ENGINE on, and a mismatch fails to link"

mkdir -p "$out/libraries/PRISEC"
cp -r src library.properties "$out/libraries/PRISEC"

# Builds an example for the UNO, and saves what it sends in its first second.
run_sketch() {
  cp -r "examples/$1" "$out"
  mkdir "$out/$1-build"
  {
    sed 's/KEY_BYTES\]/16]/g; s/&MEASURED/\&prisec_speck128_128_ccm_8/' tools/measure/credentials.h
    echo '#define PRISEC_DEVICE_ID "thermometer"'
    echo '#define PRISEC_UP_TOPIC "up"'
  } >"$out/$1/credentials.h"
  # Debian's avr-gcc 5.4 lacks a macro that Debian's Arduino core needs.
  step arduino-builder -hardware /usr/share/arduino/hardware -hardware /usr/share/arduino-builder -tools /usr/bin \
    -prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=9 -libraries "$out/libraries" -fqbn arduino:avr:uno -warnings all \
    -build-path "$out/$1-build" "$out/$1/$1.ino"
  if grep -E "(PRISEC/|$1.ino).*warning" "$out/log"; then
    exit 1
  fi
  "$simulate" "$out/$1-build/$1.ino.elf" --seconds 1 2>/dev/null >"$out/$1.sent"
  echo "Arduino: $1 built and simulated. $(grep -o 'Sketch uses [0-9]* bytes' "$out/log")"
}

run_sketch SendOnly
bytes=$(wc -c <"$out/SendOnly.sent")
[ "$bytes" = 31 ] || { echo "SendOnly sent $bytes bytes, not a length and a frame of 30" && exit 1; }

run_sketch Thermometer
[ "$(head -n 1 "$out/Thermometer.sent")" = $'up\r' ] || { echo "Thermometer did not ask for a key" && exit 1; }
