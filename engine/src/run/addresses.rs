//! Choosing which of this machine's addresses an invite names.

use netdev::Interface;
use std::cmp::Reverse;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// The address at which others on this machine's own network reach a socket bound to `local`.
pub(super) fn reachable(local: SocketAddr) -> SocketAddr {
    let best = || best_address(netdev::interfaces(), local.is_ipv6());
    let ip = if local.ip().is_unspecified() { best() } else { local.ip() };
    (ip, local.port()).into()
}

/// An address of the default route. A virtual machine's adapter has no router, and a VPN that has
/// taken the route over is a tunnel, so the network beneath it comes first.
fn best_address(interfaces: impl Iterator<Item = Interface>, has_ipv6: bool) -> IpAddr {
    let ranked = |interface: Interface| {
        let routers = interface.gateway.iter().flat_map(|gateway| {
            let ipv4 = gateway.ipv4.iter().copied().map(IpAddr::from);
            ipv4.chain(gateway.ipv6.iter().copied().map(IpAddr::from))
        });
        let routers: Vec<IpAddr> = routers.filter(|router| !router.is_unspecified()).collect();
        interface.ip_addrs_with_prefix().into_iter().map(move |network| {
            let rank = [
                interface.is_running(),
                !interface.is_tun(),
                !routers.is_empty(),
                interface.default,
                network.addr().is_ipv4(),
                routers.iter().any(|router| network.contains(router)),
                interface.is_physical(),
            ];
            (rank, network.addr())
        })
    };
    let is_usable = |ip: IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_link_local(),
        IpAddr::V6(ip) => has_ipv6 && !ip.is_unicast_link_local(),
    };
    let addresses = interfaces.filter(|it| it.is_up() && !it.is_loopback()).flat_map(ranked);
    let best = addresses.filter(|&(_, ip)| is_usable(ip)).min_by_key(|&(rank, _)| Reverse(rank));
    best.map_or(Ipv4Addr::LOCALHOST.into(), |(_, ip)| ip)
}
