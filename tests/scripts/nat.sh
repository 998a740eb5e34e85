#!/usr/bin/env bash
# Two guests, each behind a NAT of its own, play each mode through a server. All of them are in
# network namespaces that this makes. It needs root, iproute2 and nftables.
#
#   tests/scripts/nat.sh PROGRAM
set -euo pipefail

program=$(realpath "$1")
home=$(mktemp -d)
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
spaces=(server router1 guest1 router2 guest2)
trap 'kill $(jobs -p) 2>/dev/null || true; for name in "${spaces[@]}"; do ip netns del "holdout$$-$name"; done; rm -rf "$home"' EXIT

within() { ip netns exec "holdout$$-$1" "${@:2}"; }

# Joins two namespaces, as .1 and .2 of a network.
cable() {
    within "$1" ip link add "to-$2" type veth peer name "to-$1" netns "holdout$$-$2"
    within "$1" sh -c "ip addr add $3.1/24 dev to-$2 && ip link set to-$2 up"
    within "$2" sh -c "ip addr add $3.2/24 dev to-$1 && ip link set to-$1 up && ip route add default via $3.1"
}

for name in "${spaces[@]}"; do ip netns add "holdout$$-$name"; done
within server sh -c 'ip link set lo up && ip addr add 203.0.113.1/32 dev lo'
for n in 1 2; do
    cable server "router$n" "198.18.$n"
    # Both homes use the same private network, which the server has no route to.
    cable "router$n" "guest$n" 192.168.0
    within "router$n" sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
    within "router$n" nft 'add table ip nat; add chain ip nat out { type nat hook postrouting priority 100; }; add rule ip nat out oifname to-server masquerade random'
done

ip netns exec "holdout$$-server" "$program" serve --bind 203.0.113.1 --code nat-test --no-record --seconds 60 &
sleep 1
for mode in server rollback lockstep; do
    guests=()
    for n in 1 2; do
        within "guest$n" "$program" join 203.0.113.1 --code nat-test --room "$mode" --mode "$mode" \
            --headless --seconds 8 --record "$home/$mode-$n.replay" --json &
        guests+=($!)
    done
    for guest in "${guests[@]}"; do wait "$guest"; done
    "$program" verify "$home/$mode"-?.replay
    "$program" diff "$home/$mode"-?.replay
done
