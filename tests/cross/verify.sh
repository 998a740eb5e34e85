#!/usr/bin/env bash
# Verifies the replays of the crate in the current folder natively and on other targets, and compares
# the fingerprints.
#
#   verify.sh [aarch64] [i686] [s390x] [wasi] [windows]      with no names, all five
#
# It adds the targets with rustup, unless CROSS_CARGO names another `cargo` that has them.
# WASI needs Node.js 26. On Debian or Ubuntu, the other linkers and emulators are:
#   qemu-user gcc-aarch64-linux-gnu gcc-i686-linux-gnu gcc-s390x-linux-gnu gcc-mingw-w64-x86-64 wine
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
export PATH="$here:$PATH"
(($#)) || set -- aarch64 i686 s390x wasi windows

# Without its default features a game only reads replays, which needs no network and no window.
verify() {
    "$1" run --quiet --profile cross --no-default-features "${@:2}" -- verify replays | tr -d '\r' >"$output"
}

output=$(mktemp)
trap 'rm -f "$output"' EXIT
verify cargo || { cat "$output"; exit 1; }
tail -n 2 "$output"
expected=$(tail -n 1 "$output")

for name; do
    case $name in
    aarch64 | i686 | s390x) target=$name-unknown-linux-gnu ;;
    wasi) target=wasm32-wasip1 ;;
    windows) target=x86_64-pc-windows-gnu ;;
    *) echo "there is no target called $name" >&2; exit 2 ;;
    esac
    [[ -n ${CROSS_CARGO:-} ]] || rustup --quiet target add "$target"
    if ! verify "${CROSS_CARGO:-cargo}" --config "$here/runners.toml" --target "$target" ||
        [[ $(tail -n 1 "$output") != "$expected" ]]; then
        cat "$output"
        echo "$target does not agree" >&2
        exit 1
    fi
    tail -n 2 "$output"
done
