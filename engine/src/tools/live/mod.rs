//! The commands that run matches.

mod flags;
#[cfg_attr(not(feature = "monitoring"), path = "no_monitoring.rs")]
mod monitoring;
mod play;
mod serve;
mod sim;
mod sync_test;

pub use play::{invitation, setup};

use super::output::{Exit, Output};
use super::{Game, Windows, log};
use crate::net::{Code, Invite, RoomName};
use crate::sim::Mode;
use anyhow::Result;
use flags::{Listen, Local, ModeFlags, Played, Secret};

#[derive(clap::Parser)]
pub(super) enum Command {
    /// Play offline
    #[command(after_help = "play --bots 2")]
    Play {
        #[command(flatten)]
        played: Played,
        #[command(flatten)]
        local: Local,
    },
    /// Host a match and play in it
    #[command(after_help = "host --mode rollback --name Ada")]
    Host {
        #[command(flatten)]
        played: Played,
        #[command(flatten)]
        mode: ModeFlags,
        #[command(flatten)]
        listen: Listen,
        #[command(flatten)]
        local: Local,
        #[command(flatten)]
        connection: flags::Connection,
    },
    /// Join a match
    #[command(after_help = "join 192.168.1.5 --code K7QD-M2XP-9RTW --name Ada")]
    Join {
        /// An invite, or an address with or without its port
        #[arg(value_name = "ADDR", default_value = "127.0.0.1:3000", value_parser = Secret(str::parse::<Invite>))]
        invite: Invite,
        /// The invite code, if the address does not carry it
        #[arg(long, value_name = "TEXT", value_parser = Secret(str::parse::<Code>))]
        code: Option<Code>,
        /// The room on a dedicated server, which is opened if it is not there
        #[arg(long, value_name = "NAME")]
        room: Option<RoomName>,
        /// The mode of a room that this opens. A match in another mode is refused
        #[arg(long, value_enum, ignore_case = true)]
        mode: Option<Mode>,
        /// The built-in rule set of a room that this opens. A match with other rules is refused
        #[arg(long, value_name = "NAME", value_parser = rule_set_name)]
        rules: Option<RoomName>,
        #[command(flatten)]
        socket: flags::Socket,
        #[command(flatten)]
        local: Local,
        #[command(flatten)]
        connection: flags::Connection,
    },
    /// Run a dedicated server, with no window and no seat
    #[command(after_help = "serve --port 3000 --code my-long-secret --metrics-port 9090")]
    Serve(serve::Flags),
    /// Run whole bot matches on a simulated network, in virtual time
    #[command(after_help = "sim --mode rollback --link awful --players 4 --runs 20")]
    Sim(sim::Flags),
    /// Roll back on every tick of a bot match, to find what is not deterministic
    #[command(after_help = "sync-test --seconds 120")]
    SyncTest(sync_test::Flags),
}

impl Command {
    pub(super) fn run<G: Game>(self, output: &Output, windows: Option<Windows<G>>) -> Result<Exit> {
        if !matches!(self, Self::Sim(_) | Self::SyncTest(_)) {
            log::stop_blocking();
        }
        match self {
            Self::Play { played, local } => play::offline(&played, &local, output, windows),
            Self::Host { played, mode, listen, local, connection } => {
                let hosting = listen.guard(mode.apply(played.hosting(random_seed())?))?;
                play::host(hosting, (&local, &listen.socket, &connection), output, windows)
            }
            Self::Join { invite, code, room, mode, rules, socket, local, connection } => {
                let invite =
                    Invite { code: code.or(invite.code), room: room.or(invite.room), ..invite };
                let room =
                    crate::session::RoomChoice { mode, rule_set: rules, ..Default::default() };
                play::join(&invite, room, (&local, &socket, &connection), output, windows)
            }
            Self::Serve(flags) => serve::run::<G>(&flags, output),
            Self::Sim(flags) => sim::run::<G>(&flags, output),
            Self::SyncTest(flags) => sync_test::run::<G>(&flags, output),
        }
    }
}

fn rule_set_name(text: &str) -> Result<RoomName, &'static str> {
    text.parse().map_err(|_| "a room on a server takes only a built-in rule set, by its name")
}

/// A seed for a match that nobody chose one for. It is short enough to type again.
pub fn random_seed() -> u64 {
    u32::from_le_bytes(crate::net::random()).into()
}
