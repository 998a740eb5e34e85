#!/usr/bin/env bash
# Drives real windows from the menu to a hosted match, a pasted invite, and its replay.
#
#   xvfb-run --server-args='-screen 0 1280x720x24' tests/scripts/window.sh PROGRAM
set -euo pipefail

program=$(realpath "$1")
home=$(mktemp -d)
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$home"' EXIT

# Waits until the log $1 has had the text $2 at least $3 times.
expect() {
    for _ in {1..300}; do
        (($(grep -c "$2" "$home/$1" || true) >= ${3:-1})) && return
        sleep 0.1
    done
    echo "$1 never said: $2" && cat "$home/$1" && exit 1
}

open() {
    "$program" --verbose >"$home/$1" 2>&1 &
    expect "$1" 'showing the menu'
    sleep 1
}

focus() { xdotool windowraise "$1" windowfocus --sync "$1" sleep 0.5; }
click() { xdotool mousemove "$1" "$2" sleep 0.4 click 1 sleep 0.8; }

open host
host_window=$(xdotool search --name '^Holdout$')
focus "$host_window"
click 640 410                                          # Host a match
click 700 422 && xdotool type 127.0.0.1                # Address
click 700 467 && xdotool type 0                        # Port
click 700 566                                          # Start hosting
expect host 'showing a match'
click 490 693                                          # Copy invite
# Browsers ask which formats there are before they paste.
timeout 5 xclip -selection clipboard -out -target TARGETS | grep -x UTF8_STRING

open guest
guest=$!
focus "$(xdotool search --name '^Holdout$' | grep -vx "$host_window")"
# No key of this layout has a Latin letter. These are the codes of V, R and S on a US keyboard.
setxkbmap ru
v=55 r=27 s=39
xdotool keydown ctrl key $v keyup ctrl sleep 1.5
click 700 480                                          # Join
expect guest 'showing a match'
xdotool key $r sleep 1
kill "$guest" && wait "$guest"

focus "$host_window"
xdotool key $r sleep 4.5 mousemove 900 200 mousedown 1 keydown $s sleep 1 keyup $s mouseup 1 key Escape sleep 1.5
click 840 440                                          # Leave
expect host 'showing the menu' 2
click 640 510                                          # Replays
click 640 167                                          # The newest
expect host 'showing a replay'
xdotool key Escape
expect host 'showing the menu' 3
# The top row is now a file that cannot be played, so only a list that has scrolled opens a replay.
touch "$home/holdout/replays/empty.replay"
click 640 510                                          # Replays
xdotool mousemove 640 167 sleep 0.4 click --repeat 2 5 sleep 1
click 640 175
expect host 'showing a replay' 2
rm "$home/holdout/replays/empty.replay"
xdotool key Escape
expect host 'showing the menu' 4
click 640 610                                          # Quit
wait

"$program" verify "$home/holdout/replays"
replay=$(find "$home/holdout/replays" -name '*.replay' | sort | head -n 1)
last=$("$program" inspect "$replay" --json | grep -o '"ticks":[0-9]*' | cut -d: -f2)
state=$("$program" inspect "$replay" --tick "$last" --json)
grep -q '"round":1,"paused_by":0,' <<<"$state"
grep -q '"bullets_fired":[1-9]' <<<"$state"
grep -o '"position":{[^}]*}' <<<"$state" | head -n 1 | grep '"y":[1-9]'
echo "The window went from the menu to a match to its replay."
