//! Authenticated connections over datagrams, with no I/O and no clock.
//!
//! ```text
//! dialer ◄─ handshake ─► gate          a cookie, then Noise XXpsk3
//! link ─► stream (laminar) ─► cipher (Noise) ─► datagrams
//! ```
//!
//! `docs/protocol.md` specifies the bytes.

mod bucket;
mod cipher;
mod dialer;
mod gate;
mod identity;
mod invite;
mod link;
mod quality;
mod stream;
mod wire;

pub(crate) use bucket::Bucket;
pub use dialer::DialError;
pub(crate) use dialer::Dialer;
pub(crate) use gate::{Arrival, Gate, RefusalReason};
pub use identity::{Fingerprint, Identity};
pub(crate) use identity::{PublicKey, random};
pub use invite::{Code, DEFAULT_PORT, Invite, InviteError, RoomName};
pub(crate) use link::{Link, MAX_UNRELIABLE_BYTES};
pub(crate) use quality::Quality;
pub(crate) use wire::{ConnectionId, Kind, Versions};
pub use wire::{Datagram, MAX_DATAGRAM_BYTES};

/// A value in postcard's encoding, which everything inside a datagram uses.
pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the engine's own types serialise")
}
