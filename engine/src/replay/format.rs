//! The bytes of a replay. `docs/replay-format.md` specifies them.
//!
//! ```text
//! file    "TRUESTEP"  format:u16  record*
//! record  length:u32  body  hash:u32        the hash chains from the record before
//! ```

use super::ReplayError;
use crate::sim::{Layout, Mode, Roster, Simulation, Tick, printable};
use crate::state::Checksum;
use serde::{Deserialize, Serialize};
use std::io::{self, Read};
use twox_hash::XxHash3_64;

/// The file name extension of replays.
pub const EXTENSION: &str = "replay";
/// The format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u16 = 1;

pub(super) const MAGIC: &[u8; 8] = b"TRUESTEP";
const MAX_RECORD_BYTES: u32 = 40 << 20;

/// The build and machine that something ran on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Platform {
    /// The engine's version and the build profile.
    pub build: String,
    /// The processor and operating system.
    pub target: String,
}

impl Platform {
    /// This process's.
    pub fn current() -> Self {
        use std::env::consts::{ARCH, FAMILY, OS};
        let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
        let system = [OS, FAMILY, "wasi"].into_iter().find(|name| !name.is_empty());
        Self {
            build: format!("truestep {} {profile}", env!("CARGO_PKG_VERSION")),
            target: format!("{ARCH}-{}", system.unwrap_or_default()),
        }
    }

    pub(crate) fn printable(&self) -> Self {
        Self { build: printable(&self.build), target: printable(&self.target) }
    }
}

impl std::fmt::Display for Platform {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on {}", self.build, self.target)
    }
}

/// What a replay says about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The game's [`Simulation::NAME`].
    pub game: String,
    /// Its [`Simulation::VERSION`] at the time.
    pub version: u32,
    /// Its ticks a second.
    pub tick_rate: u32,
    /// Its number of seats.
    pub seats: usize,
    /// The network mode that was played. To show it to people, use [`mode_name`](Self::mode_name).
    pub mode: Mode,
    /// Whether it was a match that nobody else could join, and so used no network.
    #[serde(rename = "offline", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_offline: bool,
    /// The match's seed.
    pub seed: u64,
    /// A label for people, such as the name of the rule set.
    pub title: String,
    /// Where it was recorded.
    pub platform: Platform,
    pub(crate) input: Layout,
}

impl Header {
    /// The header of a match of `G` that this process records.
    pub fn new<G: Simulation>(mode: Mode, seed: u64, title: &str) -> Self {
        Self {
            game: G::NAME.to_owned(),
            version: G::VERSION,
            tick_rate: G::TICK_RATE,
            seats: G::SEATS,
            mode,
            is_offline: false,
            seed,
            title: printable(title),
            platform: Platform::current(),
            input: Layout::of::<G::Input>(),
        }
    }

    /// `offline`, or else the name of the network mode.
    pub fn mode_name(&self) -> &'static str {
        self.mode.name_or_offline(self.is_offline)
    }

    /// Reads a stored header, and refuses one that `G` cannot play.
    pub(crate) fn parse<G: Simulation>(json: &str) -> Result<Self, ReplayError> {
        let newer = |why: &str| ReplayError::NeedsNewer(why.to_owned());
        let header: Self = serde_json::from_str(json).map_err(|_| newer("its header is new"))?;
        if header.game != G::NAME {
            Err(ReplayError::OtherGame(printable(&header.game)))
        } else if header.version > G::VERSION {
            let (theirs, ours) = (header.version, G::VERSION);
            Err(newer(&format!("it is from version {theirs} of the game, and this is {ours}")))
        } else if (header.tick_rate, header.seats) != (G::TICK_RATE, G::SEATS) {
            let Self { game, tick_rate, seats, .. } = header;
            Err(ReplayError::OtherGame(format!("{game} at {tick_rate} Hz with {seats} seats")))
        } else if !header.input.is_valid() {
            Err(newer("its inputs have a new shape"))
        } else {
            let (title, platform) = (printable(&header.title), header.platform.printable());
            Ok(Self { title, platform, ..header })
        }
    }
}

/// Why a segment of a replay opens with a state of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Opening {
    /// The recording starts here.
    Start,
    /// The recording guest missed the ticks before this one.
    Gap,
}

/// Why a replay ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The recording peer left, or the match was over.
    Closed,
    /// The match went on under a new host from this tick. Later ticks here are not part of it.
    Forked(Tick),
}

/// A record's body, in postcard's encoding. Variants are only ever added, at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum Record<'a> {
    Header { json: &'a str },
    Rules { image: &'a [u8] },
    Segment { opening: Opening, tick: Tick, checksum: Checksum, image: &'a [u8] },
    Ticks { count: u8, coded: &'a [u8] },
    Roster { roster: Roster },
    Edit { delta: &'a [u8] },
    End { ending: Ending },
}

/// The hash of the last record, which seeds the next: a lost or moved record shows as damage.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain(u32);

impl Chain {
    fn link(&mut self, body: &[u8]) -> [u8; 4] {
        self.0 = XxHash3_64::oneshot_with_seed(self.0.into(), body) as u32;
        self.0.to_le_bytes()
    }

    pub(super) fn write(&mut self, record: &Record<'_>, file: &mut Vec<u8>) {
        let body = postcard::to_stdvec(record).expect("a record serialises");
        file.extend((body.len() as u32).to_le_bytes());
        file.extend(&body);
        file.extend(self.link(&body));
    }

    /// The next record's body.
    pub(super) fn read(&mut self, file: &mut impl Read) -> Result<Vec<u8>, ReplayError> {
        let length = u32::from_le_bytes(read_array(file)?);
        if length > MAX_RECORD_BYTES {
            return Err(ReplayError::Damaged("a record has an impossible length".to_owned()));
        }
        let mut body = Vec::new();
        file.by_ref().take(length.into()).read_to_end(&mut body)?;
        // A fuzzer would never get past the hash.
        if read_array(file)? != self.link(&body) && !cfg!(fuzzing) {
            return Err(ReplayError::Damaged("a record does not match its hash".to_owned()));
        }
        Ok(body)
    }
}

/// The size of the record that closes a replay.
#[cfg(feature = "net")]
pub(crate) const CLOSING_BYTES: u64 = 10;

/// The record that closes a replay whose last whole record ends in the hash `last`.
#[cfg(feature = "net")]
pub(crate) fn closing_record(last: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    Chain(u32::from_le_bytes(last)).write(&Record::End { ending: Ending::Closed }, &mut bytes);
    bytes
}

pub(super) fn read_array<const N: usize>(file: &mut impl Read) -> Result<[u8; N], ReplayError> {
    let mut bytes = [0; N];
    match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(ReplayError::CutShort),
        result => Ok(result.map(|()| bytes)?),
    }
}
