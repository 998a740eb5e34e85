//! What one machine brings to a match.

use super::lease::{Lease, Visit};
use super::{Folders, Record};
use crate::net::Invite;
use crate::netsim::Profile;
use crate::session::{Attendee, Options};
use crate::sim::{Controller, Name, Simulation};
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
    pub(super) lease: Option<Lease>,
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
            lease: None,
        }
    }
}

impl<G: Simulation> Setup<G> {
    /// Nobody yet, with the user's own identity and [`Folders`].
    ///
    /// Each running copy of the game gets another identity. One that comes back to a match
    /// changes to the identity that it had there, and so gets its seat, unless the program has set
    /// another in [`options`](Self::options).
    pub fn for_user() -> Self {
        let mut setup = Self::default();
        let Some(folders) = Folders::of::<G>() else {
            tracing::warn!("this user has no home folder, so nothing is recorded by default");
            return setup;
        };
        match Lease::take(&folders.config) {
            Ok(lease) => {
                (setup.options.identity, setup.lease) = (lease.identity.clone(), Some(lease))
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

    /// Takes the user's identity that was last in this match, if there is one.
    pub(super) fn choose_identity(&mut self, invite: &Invite, is_host: bool) {
        let Options { identity, attendees, .. } = &mut self.options;
        self.lease.take_if(|lease| lease.identity.public() != identity.public());
        if let Some(lease) = &mut self.lease {
            if let Err(error) = lease.begin(Visit::new(invite, attendees, is_host)) {
                tracing::warn!("cannot note this match, so a restart may lose its seat: {error}");
            }
            *identity = lease.identity.clone();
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
