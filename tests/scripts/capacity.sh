#!/usr/bin/env bash
# Holds a server to core 0, fills it with four-player rooms from core 1, and measures 30 s of play.
#
#   cargo build --release --bins --example load && tests/scripts/capacity.sh ROOMS
set -euo pipefail

rooms=$1 build=$(dirname "$0")/../../target/release
home=$(mktemp -d)
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$home"' EXIT

taskset -c 0 "$build/holdout" serve --bind 127.0.0.1 --port 0 --metrics-port 0 \
    --max-rooms "$rooms" --max-rooms-per-address "$rooms" >"$home/log" 2>&1 &
server=$!
sleep 1
monitor=$(grep -o 'address=.*' "$home/log" | cut -d= -f2)

# Processor time in hundredths of a second, resident kB, ticks under 2 ms late, and all ticks.
sample() {
    awk '{ print $14 + $15 }' "/proc/$server/stat"
    awk '/VmRSS/ { print $2 }' "/proc/$server/status"
    curl -s --noproxy '*' "http://$monitor/metrics" | awk '/le="0.002"|le="\+Inf"/ { print $2 }'
}

idle=$(sample)
warm_up=$((rooms / 20 + 12))
taskset -c 1 "$build/examples/load" "$(grep -o 'holdout join .*' "$home/log" | cut -d' ' -f3)" "$rooms" $((warm_up + 32)) &
load=$!
sleep "$warm_up"
before=$(sample)
sleep 30
after=$(sample)
# shellcheck disable=SC2086 # Each sample is four words.
echo $idle $before $after | awk -v rooms="$rooms" '{
    printf "%d rooms: %.1f%% of a core, %.2f ms a room each second, %.2f MB a room, %.2f%% of %d ticks under 2 ms late\n",
        rooms, ($9 - $5) / 30, ($9 - $5) / 3 / rooms, ($10 - $2) * 1.024 / 1000 / rooms, 100 * ($11 - $7) / ($12 - $8), $12 - $8 }'
wait "$load" || true
kill "$server" && wait "$server"
"$build/holdout" verify "$home/holdout/replays" | cut -c1-10 | sort | uniq -c | grep -E 'ok|d[ai]|unr'
