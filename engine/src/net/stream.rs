//! Unreliable packets and one reliable ordered stream, on laminar. No other file names it.
//!
//! laminar has no resend timer: it notices a loss only once 33 later reliable packets have been
//! acknowledged, and only reliable packets carry acknowledgements. So while anything is
//! outstanding, both sides keep small reliable *nudges* flowing. Its fragmentation joins pieces in
//! the order of arrival, so messages are cut into chunks here instead.

use laminar::{Config, Connection, ConnectionMessenger, DeliveryGuarantee, OrderingGuarantee};
use laminar::{Packet, SocketEvent, VirtualConnection};
use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::time::Duration;

/// laminar wants a time and an address, and with our settings uses neither.
#[expect(clippy::disallowed_types, reason = "a constant that laminar's signatures ask for")]
static ANY_TIME: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
const ANYWHERE: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

/// A chunk is a flag that says whether more follow, and then up to this much of a message.
const CHUNK_BYTES: usize = 1023;
const MAX_CHUNKS_IN_FLIGHT: u16 = 256;
const MAX_PACKETS_IN_FLIGHT: u16 = 4096;
const MAX_BACKLOG_BYTES: usize = 16 << 20;
/// For each flush. laminar acknowledges only the last 33 packets.
const PACKETS_PER_FLUSH: usize = 12;
const BYTES_PER_FLUSH: usize = 2048;
const NUDGES_PER_FLUSH: usize = 3;
const UNANSWERED_NUDGE_INTERVAL: Duration = Duration::from_millis(100);

/// Something that an honest peer on a working link never causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("it sent a malformed packet")]
    Malformed,
    #[error("it sent a message that is too long")]
    TooLong,
    #[error("it sent too much")]
    Flooding,
    #[error("it could not keep up")]
    Congested,
}

pub(super) struct Stream {
    connection: VirtualConnection,
    tray: Tray,
    /// Chunks that laminar has not been given yet, and their size.
    backlog: VecDeque<Vec<u8>>,
    backlog_bytes: usize,
    /// Reliable packets waiting for a flush.
    ready: VecDeque<Vec<u8>>,
    chunks_sent: u16,
    chunks_confirmed: u16,
    chunks_received: u16,
    partial_message: Vec<u8>,
    max_message_bytes: usize,
    owes_nudge: bool,
    was_nudged: bool,
    nudge_at: Duration,
}

/// Where laminar leaves what it would send and deliver.
struct Tray {
    config: Config,
    outgoing: Vec<Vec<u8>>,
    incoming: Vec<Packet>,
}

impl ConnectionMessenger<SocketEvent> for Tray {
    fn config(&self) -> &Config {
        &self.config
    }

    fn send_event(&mut self, _: &SocketAddr, event: SocketEvent) {
        if let SocketEvent::Packet(packet) = event {
            self.incoming.push(packet);
        }
    }

    fn send_packet(&mut self, _: &SocketAddr, payload: &[u8]) {
        self.outgoing.push(payload.to_vec());
    }
}

impl Stream {
    pub(super) fn new(max_message_bytes: usize) -> Self {
        let config = Config { fragment_reassembly_buffer_size: 1, ..Config::default() };
        Self {
            connection: VirtualConnection::new(ANYWHERE, &config, *ANY_TIME),
            tray: Tray { config, outgoing: Vec::new(), incoming: Vec::new() },
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            ready: VecDeque::new(),
            chunks_sent: 0,
            chunks_confirmed: 0,
            chunks_received: 0,
            partial_message: Vec::new(),
            max_message_bytes,
            owes_nudge: false,
            was_nudged: true,
            nudge_at: Duration::ZERO,
        }
    }

    /// The packet that carries `payload` unreliably.
    pub(super) fn wrap(&mut self, payload: Vec<u8>) -> Option<Vec<u8>> {
        let packet = Packet::unreliable(ANYWHERE, payload);
        self.connection.process_event(&mut self.tray, packet, *ANY_TIME);
        self.tray.outgoing.pop()
    }

    pub(super) fn queue(&mut self, message: &[u8]) {
        let count = message.len().div_ceil(CHUNK_BYTES);
        for (index, chunk) in message.chunks(CHUNK_BYTES).enumerate() {
            self.backlog.push_back([&[u8::from(index + 1 < count)], chunk].concat());
            self.backlog_bytes += 1 + chunk.len();
        }
    }

    /// Whether the peer has every message queued so far.
    pub(super) fn is_drained(&self) -> bool {
        self.backlog.is_empty() && self.chunks_sent == self.chunks_confirmed
    }

    fn has_work(&self) -> bool {
        !self.is_drained() || self.owes_nudge || !self.ready.is_empty()
    }

    /// The reliable packets to send now.
    pub(super) fn flush(&mut self, now: Duration) -> Result<Vec<Vec<u8>>, Fault> {
        if self.backlog_bytes > MAX_BACKLOG_BYTES
            || self.connection.packets_in_flight() > MAX_PACKETS_IN_FLIGHT
        {
            return Err(Fault::Congested);
        }
        if self.ready.is_empty() && self.has_work() {
            // Resends first. Asking only when none is waiting bounds what a lying peer can cause.
            self.connection.update(&mut self.tray, *ANY_TIME);
            self.send_chunks();
            self.send_nudges(now);
            self.ready.extend(self.tray.outgoing.drain(..));
        }
        let (mut packets, mut bytes) = (Vec::new(), 0);
        while packets.len() < PACKETS_PER_FLUSH && bytes < BYTES_PER_FLUSH {
            let Some(packet) = self.ready.pop_front() else { break };
            bytes += packet.len();
            packets.push(packet);
        }
        Ok(packets)
    }

    fn send_chunks(&mut self) {
        let mut bytes = 0;
        while self.tray.outgoing.len() < PACKETS_PER_FLUSH - NUDGES_PER_FLUSH
            && bytes < CHUNK_BYTES
            && self.chunks_sent.wrapping_sub(self.chunks_confirmed) < MAX_CHUNKS_IN_FLIGHT
            && let Some(chunk) = self.backlog.pop_front()
        {
            bytes += chunk.len();
            self.chunks_sent = self.chunks_sent.wrapping_add(1);
            let packet = Packet::reliable_ordered(ANYWHERE, chunk, Some(0));
            self.connection.process_event(&mut self.tray, packet, *ANY_TIME);
        }
        self.backlog_bytes -= bytes;
    }

    /// A nudge holds the count of chunks received, and whether it wants one in return.
    fn send_nudges(&mut self, now: Duration) {
        let waiting = !self.is_drained();
        let count = if waiting && self.was_nudged {
            NUDGES_PER_FLUSH
        } else {
            usize::from(self.owes_nudge || (waiting && now >= self.nudge_at))
        };
        for _ in 0..count {
            let [low, high] = self.chunks_received.to_le_bytes();
            let packet = Packet::reliable_unordered(ANYWHERE, vec![low, high, waiting.into()]);
            self.connection.process_event(&mut self.tray, packet, *ANY_TIME);
            (self.owes_nudge, self.was_nudged) = (false, false);
            self.nudge_at = now + UNANSWERED_NUDGE_INTERVAL;
        }
    }

    pub(super) fn receive(
        &mut self,
        packet: &[u8],
        out: &mut VecDeque<Vec<u8>>,
    ) -> Result<(), Fault> {
        self.screen(packet)?;
        self.connection.process_packet(&mut self.tray, packet, *ANY_TIME);
        for packet in std::mem::take(&mut self.tray.incoming) {
            match (packet.delivery_guarantee(), packet.order_guarantee(), packet.payload()) {
                (DeliveryGuarantee::Unreliable, _, payload) => {
                    out.push_back(payload.to_vec());
                }
                (_, OrderingGuarantee::None, &[low, high, wants_nudge]) => {
                    let count = u16::from_le_bytes([low, high]);
                    let in_flight = self.chunks_sent.wrapping_sub(self.chunks_confirmed);
                    if count.wrapping_sub(self.chunks_confirmed) <= in_flight {
                        self.chunks_confirmed = count;
                    }
                    self.was_nudged = true;
                    self.owes_nudge |= wants_nudge != 0;
                }
                (_, OrderingGuarantee::Ordered(_), [more, chunk @ ..]) => {
                    self.chunks_received = self.chunks_received.wrapping_add(1);
                    self.owes_nudge = true;
                    self.partial_message.extend(chunk);
                    if self.partial_message.len() > self.max_message_bytes {
                        return Err(Fault::TooLong);
                    } else if *more == 0 {
                        out.push_back(std::mem::take(&mut self.partial_message));
                    }
                }
                _ => return Err(Fault::Malformed),
            }
        }
        Ok(())
    }

    /// Admits only the three kinds of packet that we send. laminar would keep fragments, other
    /// streams and chunks far ahead without any bound.
    fn screen(&self, packet: &[u8]) -> Result<(), Fault> {
        let allowed = match packet {
            // version:2  type  reliable  ordered  [acks:8  [chunk:2  stream]]
            [_, _, 0, 0, 0, ..] => true,
            [_, _, 0, 1, 0, rest @ ..] => rest.len() >= 8,
            [_, _, 0, 1, 2, _, _, _, _, _, _, _, _, high, low, 0, ..] => {
                let ahead = u16::from_be_bytes([*high, *low]).wrapping_sub(self.chunks_received);
                ahead <= MAX_CHUNKS_IN_FLIGHT || ahead > u16::MAX - (1 << 14)
            }
            _ => false,
        };
        allowed.ok_or(Fault::Malformed)
    }
}
