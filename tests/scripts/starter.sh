#!/usr/bin/env bash
# Follows the tutorial without a window: copies the starter out of the checkout, builds it as a crate
# of its own, and runs its checks.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home CARGO_TARGET_DIR=$checkout/target/starter

cp -rL "$checkout/docs/starter" "$home/coins" && cd "$home/coins"
sed -i "s|\.\./\.\./engine|$checkout/engine|" Cargo.toml
# With the project's own versions, a library's new release cannot change the result.
cp "$checkout/Cargo.lock" .

fail() { echo "error: $1" >&2 && exit 1; }
headless=(--quiet --no-default-features --features net)
coins() { cargo run "${headless[@]}" -- "$@"; }

libraries=$(cargo tree --edges normal --prefix none)
! grep -E '^(prometheus-client|tiny_http|ureq) ' <<<"$libraries" || fail "the starter builds a server's monitoring"
libraries=$(cargo tree "${headless[@]}" --edges normal --prefix none)
! grep '^macroquad ' <<<"$libraries" || fail "the starter builds its window though it was told not to"

coins sync-test --seconds 10
coins sim --seconds 10 --record first.replay
coins inspect first.replay --tick 450 --json | grep '"score":[1-9]' >/dev/null || fail "no bot scored"

# A build without monitoring must refuse it, and not serve as if it had it.
serve=(serve --bind 127.0.0.1 --port 0 --no-record --seconds 0)
coins "${serve[@]}" >/dev/null
for setting in COINS_METRICS_PORT=0 AGONES_SDK_HTTP_PORT=1; do
    status=0
    message=$(export "${setting?}" && coins "${serve[@]}" 2>&1) || status=$?
    [[ $status == 2 && $message == *monitoring*feature* ]] || fail "$setting was not refused: $message"
done

# A hash map that lasts as long as the process comes out the same after every rollback.
set='static SET: std::sync::LazyLock<std::collections::HashSet<i32>> = std::sync::LazyLock::new(|| (0..99).collect());'
sed -i "/fn step/a $set self.coin.y = Fx::from_bits(*SET.iter().next().unwrap());" src/main.rs
! message=$(coins sync-test --seconds 2) || fail "sync-test passed a static hash set"
[[ $message == *"in another process: coin.y"* ]] || fail "sync-test did not name the field: $message"
echo "The starter builds on its own, and its bots score."
