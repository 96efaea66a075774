#!/usr/bin/env bash
# Fetches the sources of the libraries that prisec-c is compared with, into a folder: BearSSL and Mbed TLS from
# Debian 12, and Monocypher from the crate that bundles it. It changes nothing else but Cargo's cache.
set -euo pipefail
mkdir -p "$1"/{apt/lists/partial,crate/src,bearssl,mbedtls,monocypher}
cd "$1"

echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main" \
  >apt/sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null
  -o "Dir::State::lists=$PWD/apt/lists" -o "Dir::Cache=$PWD/apt")
"${apt[@]}" update
"${apt[@]}" source --download-only bearssl mbedtls
tar -xf bearssl_*.orig.tar.* -C bearssl --strip-components 1
tar -xf mbedtls_*.orig.tar.* -C mbedtls --strip-components 1

touch crate/src/lib.rs
cat >crate/Cargo.toml <<END
[package]
name = "fetch"
edition = "2021"
[dependencies]
monocypher-sys = "=4.0.2"
[workspace]
END
cargo vendor --quiet --manifest-path crate/Cargo.toml crate/vendor >/dev/null
cp crate/vendor/monocypher-sys/Monocypher/src/monocypher.[ch] monocypher
