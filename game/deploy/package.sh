#!/usr/bin/env bash
# Builds the download for this machine's target, with its licences, as target/download/holdout-TARGET.*
#
#   game/deploy/package.sh TARGET
#
# It needs Node.js 26. On Linux it also needs cargo-zigbuild, libasound2-dev and libudev-dev, and on
# Windows 7-Zip.
set -euo pipefail
cd "$(dirname "$0")/../.."

# A Linux program needs the glibc that it was linked against, or a later one. Zig links against an
# old one on any machine. This is the glibc of Debian 10 and of Red Hat Enterprise Linux 8.
glibc=2.28

target=${1:?give the target, such as x86_64-unknown-linux-gnu}
folder=target/download/holdout
build=(build --target "$target") program=holdout
case $target in
*-linux-gnu)
    build=(zigbuild --target "$target.$glibc")
    # This machine's ALSA and udev libraries need its newer glibc, but a player's own are loaded.
    export RUSTFLAGS=-Clink-arg=-Wl,--allow-shlib-undefined ;;
*-windows-*) program=holdout.exe ;;
esac

cargo "${build[@]}" --locked --release --features sound,gamepad
rm -rf target/download && mkdir -p "$folder"
cp "target/$target/release/$program" README.md CHANGELOG.md "$folder"
node game/deploy/licences.mjs "$target" "$folder/licences"
"$folder/$program" verify

cd target/download
case $target in
*-windows-*) 7z a "holdout-$target.zip" holdout ;;
*) tar czf "holdout-$target.tar.gz" holdout ;;
esac
