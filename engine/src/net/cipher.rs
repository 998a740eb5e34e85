//! Encryption, and the window that refuses a datagram seen before.

use super::wire::{ConnectionId, TO_GUEST, TO_HOST};
use super::{Code, Identity, Versions};
use snow::{HandshakeState, StatelessTransportState};

const PATTERN: &str = "Noise_XXpsk3_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
const NONCE_BYTES: usize = 3;
/// The most that sealing adds.
pub(super) const OVERHEAD_BYTES: usize = 1 + size_of::<ConnectionId>() + NONCE_BYTES + TAG_BYTES;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Guest,
    Host,
}

/// A handshake that proves each side's key, and that both know the code.
pub(super) fn handshake(
    side: Side,
    identity: &Identity,
    code: Option<&Code>,
    versions: Versions,
) -> HandshakeState {
    let (key, prologue) = (Code::key(code), super::encode(&versions));
    let build = || {
        let builder = snow::Builder::new(PATTERN.parse()?).local_private_key(identity.secret())?;
        let builder = builder.psk(3, &key)?.prologue(&prologue)?;
        if side == Side::Guest { builder.build_initiator() } else { builder.build_responder() }
    };
    build().expect("the pattern and its keys are valid")
}

/// The handshake's next message.
pub(super) fn write_noise(handshake: &mut HandshakeState, payload: &[u8]) -> Option<Vec<u8>> {
    let mut message = vec![0; payload.len() + 128];
    let length = handshake.write_message(payload, &mut message).ok()?;
    message.truncate(length);
    Some(message)
}

/// The payload of the other side's message. On failure the handshake is as it was.
pub(super) fn read_noise(handshake: &mut HandshakeState, message: &[u8]) -> Option<Vec<u8>> {
    let mut payload = vec![0; message.len()];
    let length = handshake.read_message(message, &mut payload).ok()?;
    payload.truncate(length);
    Some(payload)
}

pub(super) struct Cipher {
    noise: StatelessTransportState,
    /// What precedes the nonce in the datagrams that this side sends.
    prefix: Vec<u8>,
    incoming_prefix_bytes: usize,
    next_nonce: u64,
    window: ReplayWindow,
}

pub(super) struct Opened {
    pub(super) plaintext: Vec<u8>,
    /// How many datagrams were skipped on the way to this one, or `None` if it came late.
    pub(super) skipped: Option<u64>,
}

impl Cipher {
    pub(super) fn new(finished: HandshakeState, id: ConnectionId) -> Option<Self> {
        let (to_host, to_guest) = ([&[TO_HOST], &id[..]].concat(), vec![TO_GUEST]);
        let (prefix, incoming) =
            if finished.is_initiator() { (to_host, to_guest) } else { (to_guest, to_host) };
        Some(Self {
            noise: finished.into_stateless_transport_mode().ok()?,
            prefix,
            incoming_prefix_bytes: incoming.len(),
            next_nonce: 0,
            window: ReplayWindow::default(),
        })
    }

    pub(super) fn seal(&mut self, plaintext: &[u8]) -> Vec<u8> {
        let mut datagram = Vec::with_capacity(plaintext.len() + OVERHEAD_BYTES);
        datagram.extend(&self.prefix);
        datagram.extend(&self.next_nonce.to_le_bytes()[..NONCE_BYTES]);
        let start = datagram.len();
        datagram.resize(start + plaintext.len() + TAG_BYTES, 0);
        let sealed = self.noise.write_message(self.next_nonce, plaintext, &mut datagram[start..]);
        sealed.expect("the buffer fits and 64-bit nonces last");
        self.next_nonce += 1;
        datagram
    }

    /// The contents of a datagram that is authentic and new.
    pub(super) fn open(&mut self, datagram: &[u8]) -> Option<Opened> {
        let (&[a, b, c], sealed) =
            datagram.get(self.incoming_prefix_bytes..)?.split_first_chunk()?;
        let nonce = self.window.expand(u32::from_le_bytes([a, b, c, 0]))?;
        let mut plaintext = vec![0; sealed.len().checked_sub(TAG_BYTES)?];
        self.noise.read_message(nonce, sealed, &mut plaintext).ok()?;
        // Only now, or a forgery could move the window.
        Some(Opened { plaintext, skipped: self.window.mark(nonce) })
    }
}

#[derive(Default)]
struct ReplayWindow {
    next: u64,
    /// Bit n is the nonce `next - 1 - n`.
    seen: u128,
}

impl ReplayWindow {
    /// The nearest nonce with these low bits, unless it was seen or is too old to tell.
    fn expand(&self, low_bits: u32) -> Option<u64> {
        let spare = 32 - 8 * NONCE_BYTES;
        let ahead = (low_bits.wrapping_sub(self.next as u32) << spare) as i32 >> spare;
        let is_new = ahead >= 0 || self.seen.checked_shr(!ahead as u32)? & 1 == 0;
        self.next.checked_add_signed(ahead.into()).filter(|_| is_new)
    }

    fn mark(&mut self, nonce: u64) -> Option<u64> {
        let skipped = nonce.checked_sub(self.next);
        if let Some(skipped) = skipped {
            self.seen = self.seen.unbounded_shl(skipped as u32 + 1);
            self.next = nonce + 1;
        }
        self.seen |= 1 << (self.next - 1 - nonce);
        skipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(window: &mut ReplayWindow, nonce: u64) -> bool {
        let expanded = window.expand(nonce as u32 & 0xff_ffff);
        expanded.inspect(|&nonce| _ = window.mark(nonce)) == Some(nonce)
    }

    #[test]
    fn each_nonce_is_accepted_once_in_any_order_and_across_the_wrap() {
        for start in [0, (1 << 24) - 3, (1 << 32) - 3] {
            let mut window = ReplayWindow { next: start, seen: 0 };
            for (offset, is_new) in
                [(1, true), (0, true), (1, false), (9, true), (4, true), (4, false)]
            {
                assert_eq!(accept(&mut window, start + offset), is_new, "{start} + {offset}");
            }
            assert!(accept(&mut window, start + 500));
            assert!(!accept(&mut window, start + 5), "too old to tell");
        }
    }
}
