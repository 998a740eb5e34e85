//! The outside of every datagram.
//!
//! ```text
//! greeting   'T'  token:8  versions:14  body  padding  hash:4
//! to host    'U'  connection:4  nonce:3  ciphertext  tag:16
//! to guest   'D'                nonce:3  ciphertext  tag:16
//! ```

use crate::sim::{Layout, Simulation};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;
use twox_hash::XxHash3_64;

/// No datagram is larger, so none is fragmented on any real path.
pub const MAX_DATAGRAM_BYTES: usize = 1200;
/// Raised with any change to the bytes after a greeting's versions.
const PROTOCOL_VERSION: u16 = 2;
/// A guest pads its greetings to this, so that no reply is larger than its request.
const REQUEST_BYTES: usize = 160;

const GREETING: u8 = b'T';
pub(super) const TO_HOST: u8 = b'U';
pub(super) const TO_GUEST: u8 = b'D';

/// Bytes for, or from, an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// The other end.
    pub address: SocketAddr,
    /// The UDP payload.
    pub bytes: Vec<u8>,
}

impl Datagram {
    /// The size on the wire, with the IP and UDP headers.
    pub fn wire_bytes(&self) -> u64 {
        self.bytes.len() as u64 + if self.address.ip().to_canonical().is_ipv4() { 28 } else { 48 }
    }
}

/// Chosen by the host, so that it knows a guest whose address has changed.
pub(crate) type ConnectionId = [u8; 4];
/// Chosen by the guest for one attempt, so that nobody off the path can answer it.
pub(super) type Token = [u8; 8];
pub(super) type Cookie = [u8; 16];

/// What a datagram claims to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Greeting,
    ToHost(ConnectionId),
    ToGuest,
}

impl Kind {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if bytes.len() > MAX_DATAGRAM_BYTES => None,
            [GREETING, ..] => Some(Self::Greeting),
            [TO_HOST, rest @ ..] => rest.first_chunk().copied().map(Self::ToHost),
            [TO_GUEST, ..] => Some(Self::ToGuest),
            _ => None,
        }
    }
}

/// What two peers must have in common. Its layout never changes, so any two builds can compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Versions {
    #[serde(with = "postcard::fixint::le")]
    pub(super) protocol: u16,
    /// A hash of the game's name.
    #[serde(with = "postcard::fixint::le")]
    pub(super) game: u32,
    #[serde(with = "postcard::fixint::le")]
    pub(super) version: u32,
    /// A hash of the tick rate, seats and input type, in case they changed and the version did not.
    #[serde(with = "postcard::fixint::le")]
    pub(super) shape: u32,
}

impl Versions {
    pub(crate) fn of<G: Simulation>() -> Self {
        let shape = super::encode(&(G::TICK_RATE, G::SEATS, Layout::of::<G::Input>()));
        let [game, shape] =
            [G::NAME.as_bytes(), &shape].map(|bytes| u32::from_le_bytes(hash(bytes)));
        Self { protocol: PROTOCOL_VERSION, game, version: G::VERSION, shape }
    }
}

/// One step of the handshake. Guests send the even ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Body<'a> {
    Knock {
        has_code: bool,
    },
    Cookie {
        cookie: Cookie,
        needs_code: bool,
    },
    /// `host` is the fingerprint that the guest expects, since a server may have several keys.
    Hello {
        cookie: Cookie,
        host: Option<[u8; 10]>,
        noise: &'a [u8],
    },
    Offer {
        noise: &'a [u8],
    },
    Proof {
        noise: &'a [u8],
    },
    Refusal(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Refusal {
    Version,
    WrongCode,
    TooManyGuesses,
}

pub(super) struct Greeting<'a> {
    pub(super) token: Token,
    pub(super) versions: Versions,
    /// `None` if it cannot be read, as that of another version may not be.
    pub(super) body: Option<Body<'a>>,
}

fn hash(bytes: &[u8]) -> [u8; 4] {
    (XxHash3_64::oneshot(bytes) as u32).to_le_bytes()
}

impl<'a> Greeting<'a> {
    pub(super) fn write(token: Token, versions: Versions, body: Body<'_>) -> Vec<u8> {
        let mut bytes = super::encode(&(GREETING, token, versions, body));
        if matches!(body, Body::Knock { .. } | Body::Hello { .. } | Body::Proof { .. }) {
            bytes.resize(bytes.len().max(REQUEST_BYTES - 4), 0);
        }
        // UDP's checksum is weak, and a flipped bit must not read as a wrong code.
        bytes.extend(hash(&bytes));
        bytes
    }

    pub(super) fn read(bytes: &'a [u8]) -> Option<Self> {
        let (bytes, _) = bytes.split_last_chunk().filter(|(bytes, sum)| hash(bytes) == **sum)?;
        let ((_, token, versions), body): ((u8, _, _), _) =
            postcard::take_from_bytes(bytes).ok()?;
        Some(Self { token, versions, body: postcard::from_bytes(body).ok() })
    }

    /// Whether a datagram of this size may be answered.
    pub(super) fn is_padded(bytes: &[u8]) -> bool {
        bytes.len() >= REQUEST_BYTES
    }
}
