//! What a peer brings to a match, and what a host decides about it.

use super::{Catalog, SessionError};
use crate::net::{Code, Fingerprint, Identity, RoomName};
use crate::sim::{Mode, Name, Simulation, Tick};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;
use std::time::Duration;

/// The most players and spectators that one connection may bring.
pub const MAX_ATTENDEES: usize = 8;
/// The most connections in one match, the host's own and held ones included.
pub const MAX_PEERS: usize = 48;

/// Someone at this peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Attendee {
    /// They take a seat.
    Player(Name),
    /// They watch.
    Spectator(Name),
}

impl Attendee {
    pub(super) fn is_player(&self) -> bool {
        matches!(self, Self::Player(_))
    }
}

/// One peer's own settings, whether it hosts or joins.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Who plays or watches here. Only a host may have nobody.
    pub attendees: Vec<Attendee>,
    /// The key that the seats belong to. The default is a new one.
    pub identity: Identity,
    /// The game's message types.
    pub messages: Catalog,
    /// Ticks of input delay, in place of the choice from the round trip. In lockstep it is a minimum.
    pub input_delay_ticks: Option<u32>,
    /// The players take their seats at this tick, or as soon after as they can.
    pub seated_from: Tick,
    /// Whether to produce a replay.
    pub record: bool,
    /// How long a guest looks for a lost host before it gives up.
    pub reconnect_patience: Duration,
}

impl Options {
    /// The largest input delay that may be asked for.
    pub const MAX_INPUT_DELAY_TICKS: u32 = 30;

    /// A peer with these attendees, and the default for everything else.
    pub fn new(attendees: impl IntoIterator<Item = Attendee>) -> Self {
        Self {
            attendees: attendees.into_iter().collect(),
            identity: Identity::generate(),
            messages: Catalog::default(),
            input_delay_ticks: None,
            seated_from: Tick(0),
            record: true,
            reconnect_patience: Duration::from_secs(60),
        }
    }

    /// A peer with one player.
    pub fn player(name: Name) -> Self {
        Self::new([Attendee::Player(name)])
    }

    pub(super) fn count_players<G: Simulation>(&self) -> Result<usize, SessionError> {
        let players = self.attendees.iter().filter(|attendee| attendee.is_player()).count();
        if players > G::SEATS {
            Err(SessionError::TooManyPlayers { players, seats: G::SEATS })
        } else if self.attendees.len() > MAX_ATTENDEES {
            Err(SessionError::Attendees)
        } else {
            Ok(players)
        }
    }

    pub(super) fn input_delay(&self) -> Option<u64> {
        self.input_delay_ticks.map(|ticks| ticks.min(Self::MAX_INPUT_DELAY_TICKS).into())
    }
}

/// What a host in server mode sends to keep its guests right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Snapshots {
    /// Inputs and checksums, and state only to a guest that disagrees
    #[default]
    Auto,
    /// State deltas as well, all the time
    State,
}

/// The match that a host runs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Hosting<G: Simulation> {
    /// What is played.
    pub rules: G::Rules,
    /// The seed of its first state.
    pub seed: u64,
    /// A label for the replay, such as the name of the rule set.
    pub title: String,
    /// The network mode.
    pub mode: Mode,
    /// The code that admits guests, or `None` to admit anyone. The default is a new one.
    pub code: Option<Code>,
    /// What server mode sends.
    pub snapshots: Snapshots,
    /// How often it does, a second. At most, it is every tick.
    pub snapshot_rate: u32,
    /// A dedicated server keeps its guests' addresses to itself, and its match ends with it.
    pub is_dedicated: bool,
}

impl<G: Simulation> Hosting<G> {
    /// A match in server mode, behind a new code.
    pub fn new(rules: G::Rules, seed: u64) -> Self {
        Self {
            rules,
            seed,
            title: String::new(),
            mode: Mode::default(),
            code: Some(Code::generate()),
            snapshots: Snapshots::default(),
            snapshot_rate: 30,
            is_dedicated: false,
        }
    }
}

/// A room on a dedicated server, and how to set it up if it is not there yet. What is left
/// open, the server's defaults decide.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoomChoice {
    /// The room, or `None` for the server's main one.
    pub name: Option<RoomName>,
    /// Its mode, or `None` for any. A match that is running in another one refuses the guest.
    pub mode: Option<Mode>,
    /// The name of one of the game's rule sets, or `None` for any. A match that is running under
    /// another [`title`](Hosting::title) refuses the guest.
    pub rule_set: Option<RoomName>,
    /// Whether to be refused, and not to open the room, if the server has none of this name.
    pub must_exist: bool,
}

/// The host that a guest joins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Destination {
    /// Its addresses. The first to answer is used.
    pub addresses: Vec<SocketAddr>,
    /// The invite code.
    pub code: Option<Code>,
    /// The key that it must have.
    pub fingerprint: Option<Fingerprint>,
    /// The room, if it is a dedicated server.
    pub room: RoomChoice,
}

impl Destination {
    /// The host at one of these addresses, whatever its key.
    pub fn new(addresses: impl IntoIterator<Item = SocketAddr>, code: Option<Code>) -> Self {
        let addresses = addresses.into_iter().collect();
        Self { addresses, code, fingerprint: None, room: RoomChoice::default() }
    }
}
