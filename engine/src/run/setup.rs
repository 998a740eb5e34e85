//! What one machine brings to a match.

use super::{Folders, Record};
use crate::netsim::Profile;
use crate::session::{Attendee, Options};
use crate::sim::{Controller, Name, Simulation};
use std::fs::File;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

/// Who plays here, where the socket is bound, and what is written.
#[non_exhaustive]
pub struct Setup<G: Simulation> {
    /// The session's own options. Add attendees through this type's methods.
    pub options: Options,
    /// The address to listen on, or `None` for every IPv4 and IPv6 one.
    pub bind: Option<IpAddr>,
    /// The UDP port, or `None` for 3000 when hosting and any free one when joining.
    pub port: Option<u16>,
    /// Where the replay goes.
    pub record: Record,
    /// The folder for desync reports, if they are to be written.
    pub desync_folder: Option<PathBuf>,
    /// Makes this side's connection worse, to see how the game feels on it.
    pub link: Option<Profile>,
    /// The match is left after this long.
    pub leave_after: Option<Duration>,
    /// For each player, its bot, or `None` for a person.
    pub(super) bots: Vec<Option<Box<dyn Controller<G>>>>,
    pub(super) identity_lock: Option<File>,
}

impl<G: Simulation> Default for Setup<G> {
    /// Nobody, a new identity, and no files.
    fn default() -> Self {
        Self {
            options: Options::new([]),
            bind: None,
            port: None,
            record: Record::Off,
            desync_folder: None,
            link: None,
            leave_after: None,
            bots: Vec::new(),
            identity_lock: None,
        }
    }
}

impl<G: Simulation> Setup<G> {
    /// Nobody yet, with the user's own identity and [`Folders`].
    ///
    /// Each running copy of the game gets another identity. One that is restarted gets the same
    /// again, and with it its seat.
    pub fn for_user() -> Self {
        let mut setup = Self::default();
        let Some(folders) = Folders::of::<G>() else {
            tracing::warn!("this user has no home folder, so nothing is recorded by default");
            return setup;
        };
        match folders.lock_identity() {
            Ok((identity, lock)) => {
                (setup.options.identity, setup.identity_lock) = (identity, Some(lock))
            }
            Err(error) => tracing::warn!(
                "cannot keep an identity in {}, so a restart loses its seat: {error}",
                folders.config.display()
            ),
        }
        Self {
            record: Record::Folder(folders.replays),
            desync_folder: Some(folders.desyncs),
            ..setup
        }
    }

    /// Adds a person, whose inputs come from [`Match::hold`](super::Match::hold).
    pub fn add_player(&mut self, name: Name) {
        self.options.attendees.push(Attendee::Player(name));
        self.bots.push(None);
    }

    /// Adds a seat that `bot` plays.
    pub fn add_bot(&mut self, name: Name, bot: Box<dyn Controller<G>>) {
        self.options.attendees.push(Attendee::Player(name));
        self.bots.push(Some(bot));
    }

    /// Adds someone who only watches.
    pub fn add_spectator(&mut self, name: Name) {
        self.options.attendees.push(Attendee::Spectator(name));
    }
}
