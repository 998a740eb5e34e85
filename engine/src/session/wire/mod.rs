//! What hosts and guests say to each other, in postcard's encoding. `docs/protocol.md` specifies it.

mod play;

pub(super) use play::{Acks, Context, Downstream, Upstream, read_ticks, write_ticks};

use super::directory::{Directory, Term};
use super::messages::{Letter, To};
use super::{Attendee, MAX_ATTENDEES, Refusal, RoomChoice, Snapshots};
use crate::net::{Arrival, Link, encode};
use crate::replay::Platform;
use crate::sim::{Mode, PeerId, Tick};
use crate::state::Checksum;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Tells one match from another on the same host.
pub(super) type MatchId = [u8; 8];

pub(super) type Instance = [u8; 8];

/// What a guest asks for, in the last message of its handshake.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) room: RoomChoice,
    pub(super) attendees: Vec<Attendee>,
    /// Tells a session that reconnects from another process with the same key.
    pub(super) instance: Instance,
    pub(crate) resume: Option<Resume>,
}

impl Request {
    pub(crate) fn of(arrival: &Arrival) -> Option<Self> {
        let is_sane = |request: &Self| (1..=MAX_ATTENDEES).contains(&request.attendees.len());
        postcard::from_bytes(&arrival.request).ok().filter(is_sane)
    }
}

/// How far a returning guest has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Resume {
    pub(super) match_id: MatchId,
    pub(super) term: Term,
    pub(super) final_tick: Tick,
    /// Whether it is itself a host, looking for one that has replaced it.
    pub(super) is_hosting: bool,
    /// Whether it has looked for so long that a host of an earlier term will do.
    pub(super) is_stranded: bool,
}

/// What holds for a whole match, whoever hosts it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Charter {
    pub(super) match_id: MatchId,
    pub(super) mode: Mode,
    pub(super) seed: u64,
    pub(super) title: String,
    pub(super) needs_code: bool,
    pub(super) snapshots: Snapshots,
    pub(super) snapshot_rate: u32,
}

/// The host's first message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) peer: PeerId,
    pub(super) charter: Charter,
    pub(super) rules: Vec<u8>,
    pub(super) directory: Directory,
    /// The guest's stream of entries starts after this tick.
    pub(super) origin: Tick,
    /// Whether a snapshot of that tick follows. If not, the guest's own state there is right.
    pub(super) sends_state: bool,
    /// Whether a server opened this room for this guest.
    pub(super) opened_room: bool,
}

/// A piece of a snapshot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Chunk {
    pub(super) tick: Tick,
    pub(super) index: u16,
    pub(super) count: u16,
    pub(super) bytes: Vec<u8>,
}

/// A snapshot's chunks, joined.
#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot<'a> {
    /// How long before this one its baseline was taken, or 0 for a full snapshot.
    pub(super) baseline_age_ticks: u64,
    pub(super) checksum: Checksum,
    pub(super) delta: &'a [u8],
}

/// What a guest holds of the snapshots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) newest: Option<Tick>,
    /// The one that it is assembling, with a bit for each chunk that it has.
    pub(super) partial: Option<(Tick, Vec<u8>)>,
}

/// The host's side of a desync.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Evidence {
    pub(super) tick: Tick,
    pub(super) platform: Platform,
    /// The state's image, if the host still had it.
    pub(super) state: Option<Vec<u8>>,
}

/// How far a guest's final log reaches. The greatest claim wins an election.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Claim {
    pub(super) term: Term,
    pub(super) final_tick: Tick,
}

/// It holds for as long as it is repeated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Vote {
    pub(super) claim: Claim,
    /// Final ticks that the voter has and the candidate lacks: the one before them, their number
    /// and their bytes.
    pub(super) tail: (Tick, u8, Vec<u8>),
}

/// Why the host's side of a link closes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Farewell {
    /// The match is over.
    Closed,
    /// The host quits, and its guests are to elect another.
    HandingOver,
    /// The guest should connect again, here or to whoever hosts now.
    Reconnect,
    Refused(Refusal),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum ToGuest {
    Play(Vec<u8>),
    Chunk(Chunk),
    Goodbye(Farewell),
    Welcome(Box<Welcome>),
    Directory(Directory),
    /// Each seat's round trip to the host, in milliseconds.
    Pings(Vec<u16>),
    Letter {
        from: PeerId,
        letter: Letter,
    },
    Edit {
        tick: Tick,
        delta: Vec<u8>,
    },
    Evidence(Evidence),
    /// From a fellow guest that has lost the host too: its claim, if it would take over.
    Candidacy(Option<Claim>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum ToHost {
    Play(Vec<u8>),
    Receipt(Receipt),
    Goodbye,
    Letter {
        to: To,
        letter: Letter,
    },
    Desync {
        tick: Tick,
    },
    /// To a fellow guest that has lost the host too: a vote, if it is for that one.
    Ballot(Option<Vote>),
    /// An edit that belongs to a vote's ticks.
    Edit {
        tick: Tick,
        delta: Vec<u8>,
    },
}

/// What a peer did that an honest one does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Offence(pub(super) String);

impl Offence {
    pub(super) fn malformed() -> Self {
        Self("it sent a malformed message".to_owned())
    }
}

impl<E: std::error::Error> From<E> for Offence {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// Sending and receiving the messages above.
pub(super) trait Talk {
    fn tell(&mut self, message: &impl Serialize);
    fn tell_reliably(&mut self, message: &impl Serialize);
    fn hear<M: DeserializeOwned>(&mut self) -> Result<Option<M>, Offence>;

    fn pass_on(&mut self, reliably: bool, message: &impl Serialize) {
        if reliably { self.tell_reliably(message) } else { self.tell(message) }
    }
}

impl Talk for Link {
    fn tell(&mut self, message: &impl Serialize) {
        self.send_unreliable(encode(message));
    }

    fn tell_reliably(&mut self, message: &impl Serialize) {
        self.send_reliable(&encode(message));
    }

    fn hear<M: DeserializeOwned>(&mut self) -> Result<Option<M>, Offence> {
        match (self.next_delivery(), self.fault()) {
            (Some(bytes), _) => {
                postcard::from_bytes(&bytes).map(Some).map_err(|_| Offence::malformed())
            }
            (None, Some(fault)) => Err(fault.into()),
            (None, None) => Ok(None),
        }
    }
}
