//! Fills a dedicated server with rooms of bots, each on a UDP socket of its own.
//!
//! `cargo run --release --example load -- INVITE ROOMS SECONDS [PLAYERS]`
//!
//! The server needs `--max-rooms-per-address` at least as high as ROOMS.
#![expect(clippy::disallowed_types, reason = "it runs in real time")]

use holdout::bots::Bot;
use holdout::rules::World;
use std::error::Error;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, Instant};
use truestep::net::{Datagram, Invite, MAX_DATAGRAM_BYTES, RoomName};
use truestep::session::{Destination, Options, Session, Status};

/// One thread plays every guest, so they arrive no faster than it can greet them.
const ARRIVAL_GAP: Duration = Duration::from_millis(12);

struct Guest {
    socket: UdpSocket,
    session: Session<World>,
    bot: Bot,
}

impl Guest {
    fn new(now: Duration, destination: Destination, seed: u64) -> Result<Self, Box<dyn Error>> {
        let local = match destination.addresses[0] {
            server if server.ip().is_loopback() => SocketAddr::new(server.ip(), 0),
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        let (socket, mut options) = (UdpSocket::bind(local)?, Options::player("Load".parse()?));
        socket.set_nonblocking(true)?;
        options.record = false;
        Ok(Self { socket, session: Session::join(now, destination, options)?, bot: Bot::new(seed) })
    }

    fn turn(&mut self, now: Duration) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        while let Ok((length, address)) = self.socket.recv_from(&mut buffer) {
            self.session.receive(now, &Datagram { address, bytes: buffer[..length].to_vec() });
        }
        self.session.update(now, &mut self.bot);
        self.session.take_notices();
        self.session
            .transmit()
            .for_each(|datagram| _ = self.socket.send_to(&datagram.bytes, datagram.address));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [invite, rooms, seconds, rest @ ..] = &words[..] else {
        return Err("usage: load INVITE ROOMS SECONDS [PLAYERS]".into());
    };
    let (invite, players): (Invite, usize) =
        (invite.parse()?, rest.first().map_or(Ok(4), |it| it.parse())?);
    let (total, leave_at) =
        (players * rooms.parse::<usize>()?, Duration::from_secs(seconds.parse()?));
    let mut destination = Destination::new(
        (invite.host.as_str(), invite.port).to_socket_addrs()?.take(1),
        invite.code.clone(),
    );
    destination.fingerprint = invite.fingerprint;

    let (started, mut guests) = (Instant::now(), Vec::new());
    let run_until = |guests: &mut Vec<Guest>, end: Duration| {
        while started.elapsed() < end {
            for guest in guests.iter_mut().filter(|guest| {
                guest.session.next_wake().is_some_and(|wake| wake <= started.elapsed())
            }) {
                guest.turn(started.elapsed());
            }
            std::thread::sleep(Duration::from_micros(500));
        }
    };
    for nth in 0..total {
        if nth % players == 0 {
            destination.room.name = Some(RoomName::generate());
        }
        guests.push(Guest::new(started.elapsed(), destination.clone(), nth as u64)?);
        run_until(&mut guests, ARRIVAL_GAP * (nth as u32 + 1));
    }
    run_until(&mut guests, leave_at);

    let now = started.elapsed();
    let playing =
        guests.iter().filter(|guest| guest.session.status(now) == Status::Playing).count();
    let [stalled, desyncs] = guests
        .iter()
        .map(|guest| guest.session.stats())
        .fold([0; 2], |sum, it| [sum[0] + it.stalled_ticks, sum[1] + it.desyncs]);
    guests.iter_mut().for_each(|guest| guest.session.leave(now));
    run_until(&mut guests, now + Duration::from_secs(1));
    println!(
        "{playing} of {total} guests were playing at the end, with {stalled} stalled ticks and {desyncs} desyncs"
    );
    (playing == total).ok_or_else(|| "some guests were not playing".into())
}
