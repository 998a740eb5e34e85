//! A UDP socket that speaks IPv4 and IPv6 alike, and answers from the address that was called.

use super::StartError;
use crate::net::{Datagram, MAX_DATAGRAM_BYTES};
use crate::sync::lock;
use quinn_udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::{Domain, Type};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// So that a burst, or a moment off the processor, loses nothing.
const BUFFER_BYTES: usize = 4 << 20;
/// The system may join up to 64 KiB of one sender's datagrams into one read.
pub(super) const READ_BYTES: usize = 64 << 10;
/// Which address a peer called is remembered for one to two times this long. Every live peer sends
/// more often, and a machine that has moved to another network soon stops using its old address.
const CALLER_LIFE: Duration = Duration::from_secs(2);
/// Strangers choose their addresses, so a flood of them shortens that time and takes no more memory.
const MAX_CALLERS: usize = 16_384;

pub(super) struct Socket {
    pub(super) udp: UdpSocket,
    pub(super) address: SocketAddr,
    /// Learns which address was called. `None` if the socket has only one, or if the system cannot
    /// tell, as Wine cannot for IPv4.
    state: Option<UdpSocketState>,
    callers: Mutex<Callers>,
}

/// For each peer, the address of ours that it called. A router drops a reply from any other.
struct Callers {
    recent: BTreeMap<SocketAddr, IpAddr>,
    older: BTreeMap<SocketAddr, IpAddr>,
    recent_since: Instant,
}

impl Callers {
    fn forget_the_silent(&mut self) {
        if self.recent.len() >= MAX_CALLERS || self.recent_since.elapsed() >= CALLER_LIFE {
            (self.older, self.recent_since) = (std::mem::take(&mut self.recent), Instant::now());
        }
    }

    fn note(&mut self, peer: SocketAddr, called: IpAddr) {
        self.forget_the_silent();
        self.recent.insert(peer, called);
    }

    fn called_by(&mut self, peer: SocketAddr) -> Option<IpAddr> {
        self.forget_the_silent();
        self.recent.get(&peer).or_else(|| self.older.get(&peer)).copied()
    }
}

impl Socket {
    /// Binds `ip`, or else every address of both families, or of IPv4 where there is no IPv6. The
    /// socket does not block.
    pub(super) fn bind(ip: Option<IpAddr>, port: u16) -> Result<Self, StartError> {
        let bound = match Self::open((ip.unwrap_or(Ipv6Addr::UNSPECIFIED.into()), port).into()) {
            Err(error) if ip.is_none() && error.kind() != ErrorKind::AddrInUse => {
                Self::open((Ipv4Addr::UNSPECIFIED, port).into())
            }
            bound => bound,
        };
        bound.map_err(|cause| match cause.kind() {
            ErrorKind::AddrInUse => StartError::PortInUse(port),
            _ => StartError::Socket {
                address: ip
                    .map_or(format!("port {port}"), |ip| SocketAddr::new(ip, port).to_string()),
                cause,
            },
        })
    }

    fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // The system may allow less.
        _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        socket.bind(&address.into())?;
        socket.set_nonblocking(true)?;
        let udp = UdpSocket::from(socket);
        let callers = Callers {
            recent: BTreeMap::new(),
            older: BTreeMap::new(),
            recent_since: Instant::now(),
        };
        let state = address.ip().is_unspecified().then(|| UdpSocketState::new((&udp).into()).ok());
        let (state, callers) = (state.flatten(), Mutex::new(callers));
        Ok(Self { address: udp.local_addr()?, udp, state, callers })
    }

    /// Reads once into `buffer`, which has [`READ_BYTES`]. It fails only when nothing is waiting.
    pub(super) fn receive<'a>(
        &self,
        buffer: &'a mut [u8],
    ) -> io::Result<impl Iterator<Item = Datagram> + use<'a>> {
        let mut metas = [RecvMeta::default()];
        let read = match &self.state {
            Some(state) => {
                state.recv((&self.udp).into(), &mut [IoSliceMut::new(buffer)], &mut metas).map(drop)
            }
            None => self.udp.recv_from(buffer).map(|(length, from)| {
                (metas[0].addr, metas[0].len, metas[0].stride) = (from, length, length);
            }),
        };
        // Any other error is Windows reporting an earlier send to a closed port, and leaves no bytes.
        if let Err(error) = read
            && matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
        {
            return Err(error);
        }
        let [RecvMeta { addr: mut address, len, stride, dst_ip, .. }] = metas;
        address.set_ip(address.ip().to_canonical());
        if let Some(called) = dst_ip {
            lock(&self.callers).note(address, called);
        }
        let payloads = buffer[..len].chunks(stride.max(1));
        let fitting = payloads.filter(|bytes| bytes.len() <= MAX_DATAGRAM_BYTES);
        Ok(fitting.map(move |bytes| Datagram { address, bytes: bytes.to_vec() }))
    }

    /// A datagram that cannot be sent is lost, like any other.
    pub(super) fn send(&self, Datagram { address, bytes }: &Datagram) {
        let destination = match address.ip() {
            IpAddr::V4(ip) if self.address.is_ipv6() => {
                (ip.to_ipv6_mapped(), address.port()).into()
            }
            _ => *address,
        };
        let send_from_called = |state: &UdpSocketState| {
            let src_ip = Some(lock(&self.callers).called_by(*address)?);
            let transmit =
                Transmit { destination, ecn: None, contents: bytes, segment_size: None, src_ip };
            state.try_send((&self.udp).into(), &transmit).ok()
        };
        // The address that was called may have gone since, or have been a broadcast one.
        if self.state.as_ref().and_then(send_from_called).is_none() {
            _ = self.udp.send_to(bytes, destination);
        }
    }
}
