//! Which of a user's identities a running copy of the game has.
//!
//! Beside each identity is a file that its copy holds a lock on, with a note of its last match. A
//! copy that starts again is given the identity whose note fits best, and with it the same seat.

use super::keys::{MAX_IDENTITIES, identity_path, read_or_store};
use crate::net::{Code, Identity, Invite, RoomName};
use crate::session::Attendee;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// For this long after a match began, an identity that did not leave it is kept for its return.
const RESERVATION: Duration = Duration::from_hours(24);
const MAX_NOTE_BYTES: u64 = 8 << 10;

/// A match that an identity took part in.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Visit {
    address: String,
    /// It stays the same when another host takes over.
    code_tag: Option<[u8; 3]>,
    room: Option<RoomName>,
    attendees: Vec<Attendee>,
    is_host: bool,
    /// Whether it left for good, so that no seat is held for it.
    has_left: bool,
}

impl Visit {
    pub(super) fn new(invite: &Invite, attendees: &[Attendee], is_host: bool) -> Self {
        Self {
            address: invite.address(),
            code_tag: invite.code.as_ref().map(Code::tag),
            room: invite.room.clone(),
            attendees: attendees.to_vec(),
            is_host,
            has_left: false,
        }
    }

    /// How likely this is the return of `earlier`, unless that was another match.
    fn likeness(&self, earlier: &Self) -> Option<[bool; 5]> {
        let same_code = self.code_tag.is_some() && self.code_tag == earlier.code_tag;
        let same_address = self.address == earlier.address;
        (self.room == earlier.room && (same_code || same_address)).then_some([
            self.attendees == earlier.attendees,
            !earlier.has_left,
            same_code,
            same_address,
            self.is_host == earlier.is_host,
        ])
    }
}

/// An identity that no other process has, for as long as this lives.
pub(super) struct Lease {
    pub(super) identity: Identity,
    config: PathBuf,
    slot: Slot,
    /// Whether it was taken over from a copy that never left the match.
    is_return: bool,
}

/// The locked file beside one identity.
struct Slot {
    number: u32,
    file: File,
    note: Option<Visit>,
}

fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

/// Copies choose one at a time, since each locks the slots that it looks at.
fn wait_for_turn(config: &Path) -> io::Result<File> {
    fs::create_dir_all(config)?;
    let file = open_private(&config.join("identities.lock"))?;
    file.lock().map(|()| file)
}

impl Slot {
    fn path(config: &Path, number: u32) -> PathBuf {
        identity_path(config, number).with_extension("lock")
    }

    /// `None` if another process has it.
    fn lock(config: &Path, number: u32) -> io::Result<Option<Self>> {
        let file = open_private(&Self::path(config, number))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            result => result?,
        }
        let note = serde_json::from_reader(io::BufReader::new((&file).take(MAX_NOTE_BYTES))).ok();
        Ok(Some(Self { number, file, note }))
    }

    fn is_abandoned(&self) -> bool {
        self.note.as_ref().is_some_and(|visit| !visit.has_left)
    }

    fn is_reserved(&self) -> bool {
        let age = || self.file.metadata().ok()?.modified().ok()?.elapsed().ok();
        self.is_abandoned() && age().is_none_or(|age| age < RESERVATION)
    }

    fn write(&mut self, visit: Visit) -> io::Result<()> {
        let text = serde_json::to_vec(self.note.insert(visit))?;
        self.file.set_len(0)?;
        self.file.rewind()?;
        io::Write::write_all(&mut self.file, &text)
    }
}

impl Lease {
    /// The lowest identity that no process has, and for which no seat may be held.
    pub(super) fn take(config: &Path) -> io::Result<Self> {
        let _turn = wait_for_turn(config)?;
        for number in 1..=MAX_IDENTITIES {
            let slot = Slot::lock(config, number)?.filter(|slot| !slot.is_reserved());
            if let Some(lease) = slot.and_then(|slot| Self::of(config, slot)) {
                return Ok(lease);
            }
        }
        Err(io::Error::other("every identity is in use or damaged"))
    }

    fn of(config: &Path, slot: Slot) -> Option<Self> {
        let identity = read_or_store(&identity_path(config, slot.number), &Identity::generate())
            .inspect_err(|error| tracing::warn!("another identity is used: {error}"))
            .ok()?;
        Some(Self { identity, config: config.to_owned(), slot, is_return: false })
    }

    /// Changes to the identity that was last in this match, if there is one, and notes the visit.
    pub(super) fn begin(&mut self, visit: Visit) -> io::Result<()> {
        let _turn = wait_for_turn(&self.config)?;
        let likeness = |slot: &Slot| visit.likeness(slot.note.as_ref()?);
        let used = (1..=MAX_IDENTITIES).rev().filter(|&it| Slot::path(&self.config, it).exists());
        let free = used.filter_map(|number| Slot::lock(&self.config, number).ok()?);
        let better = free.max_by_key(likeness).filter(|slot| likeness(slot) > likeness(&self.slot));
        if let Some(lease) = better.and_then(|slot| Self::of(&self.config, slot)) {
            *self = lease;
        }
        self.is_return = self.slot.is_abandoned() && likeness(&self.slot).is_some();
        self.slot.write(visit)
    }

    /// Notes that no seat is held any more. A return that never got in has not given its seat up.
    pub(super) fn leave(&mut self, was_in_match: bool) {
        if let Some(visit) = self.slot.note.clone().filter(|_| was_in_match || !self.is_return) {
            // At worst, the identity stays reserved for a day.
            _ = self.slot.write(Visit { has_left: true, ..visit });
        }
    }
}
