//! UDP sockets that speak IPv4 and IPv6 alike.

use super::StartError;
use crate::net::{Datagram, MAX_DATAGRAM_BYTES};
use socket2::{Domain, Socket, Type};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

/// So that a burst, or a moment off the processor, loses nothing.
const BUFFER_BYTES: usize = 4 << 20;

fn open(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // The system may allow less.
    _ = socket.set_recv_buffer_size(BUFFER_BYTES);
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Binds `ip`, or else every address of both families, or of IPv4 where there is no IPv6.
pub(super) fn bind(ip: Option<IpAddr>, port: u16) -> Result<(UdpSocket, SocketAddr), StartError> {
    let bound = match open((ip.unwrap_or(Ipv6Addr::UNSPECIFIED.into()), port).into()) {
        Err(error) if ip.is_none() && error.kind() != ErrorKind::AddrInUse => {
            open((Ipv4Addr::UNSPECIFIED, port).into())
        }
        bound => bound,
    };
    bound.and_then(|socket| socket.local_addr().map(|address| (socket, address))).map_err(|cause| {
        match cause.kind() {
            ErrorKind::AddrInUse => StartError::PortInUse(port),
            _ => StartError::Socket {
                address: ip
                    .map_or(format!("port {port}"), |ip| SocketAddr::new(ip, port).to_string()),
                cause,
            },
        }
    })
}

/// The address as a socket bound to `local` wants it.
pub(super) fn outgoing(local: SocketAddr, address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if local.is_ipv6() => (ip.to_ipv6_mapped(), address.port()).into(),
        _ => address,
    }
}

/// Reads one datagram. It fails only when none is waiting.
pub(super) fn read(
    receive: impl Fn(&mut [u8]) -> io::Result<(usize, SocketAddr)>,
) -> io::Result<Option<Datagram>> {
    // One byte more, so that a longer datagram is refused and not taken for a cut one.
    let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
    match receive(&mut buffer) {
        Ok((length, mut address)) => {
            address.set_ip(address.ip().to_canonical());
            Ok(Some(Datagram { address, bytes: buffer[..length].to_vec() }))
        }
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
            Err(error)
        }
        // Windows reports an earlier send to a closed port, or an oversized datagram, here.
        Err(_) => Ok(None),
    }
}

/// The address at which others on this machine's own network reach a socket bound to `local`.
pub(super) fn reachable(local: SocketAddr) -> SocketAddr {
    if !local.ip().is_unspecified() {
        return local;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let usable = interfaces.iter().filter(|it| {
        !it.is_loopback() && !it.is_link_local() && (local.is_ipv6() || it.ip().is_ipv4())
    });
    // Home networks use 192.168, where tunnels and containers seldom do.
    let is_home = |ip: IpAddr| matches!(ip, IpAddr::V4(ip) if ip.octets().starts_with(&[192, 168]));
    let best = usable.min_by_key(|it| (!it.is_oper_up(), it.ip().is_ipv6(), !is_home(it.ip())));
    (best.map_or(Ipv4Addr::LOCALHOST.into(), |interface| interface.ip()), local.port()).into()
}
