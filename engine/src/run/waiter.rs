//! Waiting for a datagram, a call from the program or the next tick, whichever comes first.

use super::socket::Socket;
use mio::{Events, Interest, Poll, Token, Waker};
use std::io;
use std::time::{Duration, Instant};

/// How late a poll's timeout may be. Windows rounds it up to its timer's period of 15.6 ms, which is
/// a whole tick, though `thread::sleep` is precise there.
const POLL_LATENESS: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 0 });
/// Within that much of a deadline, it sleeps for this long between looks at the socket.
const NAP: Duration = Duration::from_millis(1);

pub(super) struct Waiter {
    poll: Poll,
    events: Events,
    /// A second handle to the socket, which mio must own in order to watch it.
    watched: Option<mio::net::UdpSocket>,
}

impl Waiter {
    /// With what wakes it from another thread.
    pub(super) fn new(socket: Option<&Socket>) -> io::Result<(Self, Waker)> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), Token(0))?;
        let watch = |socket: &Socket| {
            let mut watched = mio::net::UdpSocket::from_std(socket.udp.try_clone()?);
            poll.registry().register(&mut watched, Token(1), Interest::READABLE).map(|()| watched)
        };
        let watched = socket.map(watch).transpose()?;
        Ok((Self { poll, events: Events::with_capacity(4), watched }, waker))
    }

    /// Reads the socket by `read`. On Windows, mio must see a read fail before it watches again.
    pub(super) fn read<T>(&self, read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.watched.as_ref().ok_or(io::ErrorKind::WouldBlock)?.try_io(read)
    }

    pub(super) fn wait_until(&mut self, deadline: Instant) {
        let left = || deadline.saturating_duration_since(Instant::now());
        loop {
            // A signal interrupts it, which is as good as a timeout.
            _ = self.poll.poll(&mut self.events, Some(left().saturating_sub(POLL_LATENESS)));
            if !self.events.is_empty() || left().is_zero() {
                return;
            }
            std::thread::sleep(left().min(NAP));
        }
    }
}
