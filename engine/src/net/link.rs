//! One connection: it packs a stream's packets into sealed datagrams, and watches the peer.

use super::cipher::{Cipher, OVERHEAD_BYTES, Side};
use super::quality::{Meter, Stamp};
use super::stream::{Fault, Stream};
use super::{Bucket, Datagram, MAX_DATAGRAM_BYTES, Quality};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

/// The largest payload that is sure to fit one datagram.
pub(crate) const MAX_UNRELIABLE_BYTES: usize = 1150;
/// Room for packets, each with a length of up to two bytes, after the stamp and their count.
const ROOM_BYTES: usize = MAX_DATAGRAM_BYTES - OVERHEAD_BYTES - 8;
const MAX_MESSAGE_TO_GUEST_BYTES: usize = 8 << 20;
const MAX_MESSAGE_TO_HOST_BYTES: usize = 256 << 10;
/// Several times what a guest sends at the highest tick rate. The burst covers a long stall.
const DATAGRAMS_TO_HOST: Bucket = Bucket::new(1000, 4000);
const DATAGRAMS_TO_GUEST: Bucket = Bucket::new(8000, 32000);

/// The plaintext of a datagram.
#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    stamp: Option<Stamp>,
    #[serde(borrow)]
    packets: Vec<&'a [u8]>,
}

pub(crate) struct Link {
    address: SocketAddr,
    cipher: Cipher,
    stream: Stream,
    meter: Meter,
    allowance: Bucket,
    heard_at: Duration,
    unreliable: Vec<Vec<u8>>,
    deliveries: VecDeque<Vec<u8>>,
    fault: Option<Fault>,
}

impl Link {
    pub(super) fn new(now: Duration, address: SocketAddr, cipher: Cipher, side: Side) -> Self {
        let (max_message_bytes, allowance) = match side {
            Side::Host => (MAX_MESSAGE_TO_HOST_BYTES, DATAGRAMS_TO_HOST),
            Side::Guest => (MAX_MESSAGE_TO_GUEST_BYTES, DATAGRAMS_TO_GUEST),
        };
        Self {
            address,
            cipher,
            stream: Stream::new(max_message_bytes),
            meter: Meter::default(),
            allowance,
            heard_at: now,
            unreliable: Vec::new(),
            deliveries: VecDeque::new(),
            fault: None,
        }
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn quality(&self) -> Quality {
        self.meter.quality
    }

    /// How long the peer has been silent.
    pub(crate) fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard_at)
    }

    /// Why the link is of no more use, if it is not.
    pub(crate) fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Whether more is waiting for the peer than it will ever take.
    pub(crate) fn is_congested(&self) -> bool {
        self.fault == Some(Fault::Congested)
    }

    /// Whether the peer has every reliable message.
    pub(crate) fn is_drained(&self) -> bool {
        self.stream.is_drained()
    }

    pub(crate) fn send_reliable(&mut self, message: &[u8]) {
        self.stream.queue(message);
    }

    pub(crate) fn send_unreliable(&mut self, payload: Vec<u8>) {
        debug_assert!(payload.len() <= MAX_UNRELIABLE_BYTES);
        self.unreliable.extend(self.stream.wrap(payload));
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn send_packet(&mut self, packet: Vec<u8>) {
        self.unreliable.push(packet);
    }

    /// Sends what is queued, in as few datagrams as hold it. Call it once a tick.
    pub(crate) fn flush(&mut self, now: Duration, out: &mut Vec<Datagram>) {
        let mut packets = std::mem::take(&mut self.unreliable);
        match self.stream.flush(now) {
            Ok(reliable) => packets.extend(reliable),
            Err(fault) => self.fault = Some(fault),
        }
        let mut packets = packets.iter().map(Vec::as_slice).peekable();
        while packets.peek().is_some() {
            let mut contents = Contents { stamp: self.meter.stamp(now), packets: Vec::new() };
            let mut room = ROOM_BYTES;
            while let Some(packet) =
                packets.next_if(|next| next.len() + 2 <= room || room == ROOM_BYTES)
            {
                room = room.saturating_sub(packet.len() + 2);
                contents.packets.push(packet);
            }
            let bytes = self.cipher.seal(&super::encode(&contents));
            out.push(Datagram { address: self.address, bytes });
        }
    }

    /// Takes in a datagram, and says whether it was the peer's.
    pub(crate) fn receive(&mut self, now: Duration, datagram: &Datagram) -> bool {
        let Some(opened) = self.cipher.open(&datagram.bytes) else { return false };
        self.heard_at = now;
        if let Some(skipped) = opened.skipped {
            self.meter.count(skipped);
            // A peer may move. Only its newest datagram counts, so a late one cannot move it back.
            self.address = datagram.address;
        }
        if self.fault.is_none() {
            self.fault = self.unpack(now, &opened.plaintext).err();
        }
        true
    }

    fn unpack(&mut self, now: Duration, plaintext: &[u8]) -> Result<(), Fault> {
        self.allowance.take(now, 1).ok_or(Fault::Flooding)?;
        let contents: Contents<'_> =
            postcard::from_bytes(plaintext).map_err(|_| Fault::Malformed)?;
        if let Some(stamp) = contents.stamp {
            self.meter.read(now, stamp);
        }
        contents
            .packets
            .iter()
            .try_for_each(|packet| self.stream.receive(packet, &mut self.deliveries))
    }

    pub(crate) fn next_delivery(&mut self) -> Option<Vec<u8>> {
        self.deliveries.pop_front()
    }
}
