#!/usr/bin/env bash
# Checks which address an invite names on a machine with several adapters, in a network namespace
# that this makes. It needs root and iproute2.
#
#   tests/scripts/addresses.sh PROGRAM
set -euo pipefail

program=$(realpath "$1")
home=$(mktemp -d)
export XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
space=holdout$$-adapters
ip netns add "$space"
trap 'ip netns del "$space"; rm -rf "$home"' EXIT

adapter() {
    ip -n "$space" link add "$1" type veth peer name "$1-end"
    ip -n "$space" address add "$2" dev "$1"
    ip -n "$space" link set "$1" up && ip -n "$space" link set "$1-end" up
}

expect() {
    invite=$(ip netns exec "$space" "$program" serve --no-record --seconds 0 2>/dev/null | grep 'holdout join')
    [[ $invite == *" $1:3000/"* ]] || { echo "error: $2, and it printed:$invite" >&2 && exit 1; }
}

adapter virbr0 192.168.122.1/24
adapter eth0 172.20.0.9/24
ip -n "$space" address add 10.1.2.3/24 dev eth0
ip -n "$space" route add default via 10.1.2.1
expect 10.1.2.3 "the default route is from 10.1.2.3"

# As OpenVPN does it: two halves of the address space, which outrank the default route.
adapter vpn0 192.168.200.2/24
for half in 0.0.0.0/1 128.0.0.0/1; do ip -n "$space" route add "$half" via 192.168.200.1; done
expect 10.1.2.3 "a VPN runs over 10.1.2.3"
echo "The invite names the address of the default route."
