//! A game's own typed messages, such as chat. They are not inputs, and never touch the state.

use crate::net::Bucket;
use crate::sim::PeerId;
use crate::state::layout::Key;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

const MAX_RELIABLE_BYTES: usize = 8192;
const MAX_UNRELIABLE_BYTES: usize = 1024;
/// Each message counts as at least this, which allows 64 a second.
const MIN_COST_BYTES: usize = 256;
const BYTES_PER_SECOND: u32 = 16 << 10;
const MAX_WAITING: usize = 1024;

/// A type that peers send each other. List it in a [`Catalog`].
///
/// ```
/// use truestep::session::{Message, Sender};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Chat(String);
///
/// impl Message for Chat {
///     const NAME: &str = "chat";
///     const SENDER: Sender = Sender::Anyone;
///     const ECHO: bool = true;
/// }
/// ```
pub trait Message: Serialize + DeserializeOwned + 'static {
    /// Names the type on the network.
    const NAME: &'static str;
    /// Who may send it.
    const SENDER: Sender;
    /// Whether it arrives once and in order (up to 8 KiB), or may be lost (up to 1 KiB).
    const RELIABLE: bool = true;
    /// Whether the sender receives it too, once the host has accepted it.
    const ECHO: bool = false;
}

/// Who may send a type of message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// Only the host.
    Host,
    /// The host or any guest.
    Anyone,
}

/// Where a message goes. Between guests, it passes through the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum To {
    /// To whoever hosts.
    Host,
    /// To one peer.
    Peer(PeerId),
    /// To every other peer.
    All,
}

/// Why a message was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The type is not in the session's catalog.
    #[error("this type of message is not in the session's catalog")]
    NotListed,
    /// A guest tried to send what only the host may.
    #[error("only the host may send this type of message")]
    HostOnly,
    /// It is over the limit for its kind, or cannot be serialised.
    #[error("the message is too large")]
    TooLarge,
    /// A peer may send 64 messages, and 16 KiB, a second.
    #[error("too many messages were sent just now")]
    TooFast,
}

type Inspector = Arc<dyn Fn(PeerId, To, &[u8]) -> bool + Send + Sync>;

#[derive(Clone)]
pub(super) struct Listing {
    pub(super) sender: Sender,
    pub(super) reliable: bool,
    pub(super) echo: bool,
    pub(super) accepts: Inspector,
}

/// The types of message that a game uses. Every peer lists the same ones.
#[derive(Clone, Default)]
pub struct Catalog(BTreeMap<u32, Listing>);

impl Catalog {
    /// Adds a type.
    #[must_use]
    pub fn with<M: Message>(self) -> Self {
        self.with_inspected(|_, _, _: &M| true)
    }

    /// Adds a type whose messages the host passes on only if `accept` agrees, given the sender and
    /// the addressee.
    #[must_use]
    pub fn with_inspected<M: Message>(
        mut self,
        accept: impl Fn(PeerId, To, &M) -> bool + Send + Sync + 'static,
    ) -> Self {
        let accepts = Arc::new(move |from, to, body: &[u8]| {
            postcard::from_bytes(body).is_ok_and(|message| accept(from, to, &message))
        });
        let listing = Listing { sender: M::SENDER, reliable: M::RELIABLE, echo: M::ECHO, accepts };
        self.0.insert(Key::name(M::NAME), listing);
        self
    }

    /// The listing of a letter's type, if this sender may send this letter.
    pub(super) fn permit(&self, letter: &Letter, is_host: bool) -> Result<&Listing, SendError> {
        let listing = self.0.get(&letter.kind).ok_or(SendError::NotListed)?;
        let limit = if listing.reliable { MAX_RELIABLE_BYTES } else { MAX_UNRELIABLE_BYTES };
        match listing.sender {
            Sender::Host if !is_host => Err(SendError::HostOnly),
            _ if letter.body.len() > limit => Err(SendError::TooLarge),
            _ => Ok(listing),
        }
    }
}

/// A message of any type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Letter {
    #[serde(with = "postcard::fixint::le")]
    kind: u32,
    pub(super) body: Vec<u8>,
}

impl Letter {
    pub(super) fn cost(&self) -> u32 {
        self.body.len().max(MIN_COST_BYTES) as u32
    }

    /// The host's limit for one guest. Its burst allows for what an outage holds back.
    pub(super) const ALLOWANCE: Bucket =
        Bucket::new(BYTES_PER_SECOND * 9 / 8, 16 * BYTES_PER_SECOND);
}

pub(super) struct Mailbox {
    pub(super) outgoing: VecDeque<(To, Letter)>,
    incoming: VecDeque<(PeerId, Letter)>,
    allowance: Bucket,
}

impl Mailbox {
    pub(super) fn new() -> Self {
        let allowance = Bucket::new(BYTES_PER_SECOND, BYTES_PER_SECOND);
        Self { outgoing: VecDeque::new(), incoming: VecDeque::new(), allowance }
    }

    pub(super) fn post<M: Message>(
        &mut self,
        now: Duration,
        (catalog, is_host): (&Catalog, bool),
        to: To,
        message: &M,
    ) -> Result<(), SendError> {
        let body = postcard::to_stdvec(message).map_err(|_| SendError::TooLarge)?;
        let letter = Letter { kind: Key::name(M::NAME), body };
        catalog.permit(&letter, is_host)?;
        let waiting: u32 = self.outgoing.iter().map(|(_, letter)| letter.cost()).sum();
        if waiting > 4 * BYTES_PER_SECOND || !self.allowance.take(now, letter.cost()) {
            return Err(SendError::TooFast);
        }
        self.outgoing.push_back((to, letter));
        Ok(())
    }

    /// Keeps a letter for the game. If it never reads them, the oldest go.
    pub(super) fn deliver(&mut self, from: PeerId, letter: Letter) {
        self.incoming.retain_back(MAX_WAITING - 1);
        self.incoming.push_back((from, letter));
    }

    pub(super) fn take<M: Message>(&mut self) -> Vec<(PeerId, M)> {
        let mut taken = Vec::new();
        self.incoming.retain(|(from, letter)| {
            let is_wanted = letter.kind == Key::name(M::NAME);
            if is_wanted && let Ok(message) = postcard::from_bytes(&letter.body) {
                taken.push((*from, message));
            }
            !is_wanted
        });
        taken
    }
}
