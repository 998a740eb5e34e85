//! `serve`: a dedicated server, from its start to an orderly end.
#![expect(clippy::disallowed_types, reason = "a server's grace time is real time")]

use super::flags::{Listen, ModeFlags, Played, Recording, count, seconds};
use super::{invitation, monitoring::Monitoring, random_seed};
use crate::net::{DEFAULT_PORT, Invite};
use crate::run::{Folders, Record, Server, ServerSetup, StartError};
use crate::tools::output::{Exit, Output};
use crate::tools::{Game, load_rules, stage};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const AGONES_PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";

#[derive(clap::Args)]
pub(in crate::tools) struct Flags {
    #[command(flatten)]
    played: Played,
    #[command(flatten)]
    mode: ModeFlags,
    #[command(flatten)]
    listen: Listen,
    /// The server's key, which is made if it is not there [default: server.key in the config folder]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// The most rooms at once
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = count(1..=10_000))]
    max_rooms: usize,
    /// The most rooms opened from one address
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = count(1..=10_000))]
    max_rooms_per_address: usize,
    /// Seats in every room that bots play
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count(0..=8))]
    bots: usize,
    #[command(flatten)]
    recording: Recording,
    /// The folder for replays [default: the user's data folder]
    #[arg(long, value_name = "FOLDER")]
    replay_folder: Option<PathBuf>,
    /// Pause recording while the replays take this many megabytes. None is ever deleted [default:
    /// only while the disk is nearly full]
    #[arg(long, value_name = "MB")]
    max_replay_mb: Option<u64>,
    /// After a termination signal, how long matches get to finish
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = seconds())]
    grace_seconds: u64,
    /// End every match and stop after this long
    #[arg(long, value_name = "N", value_parser = seconds())]
    seconds: Option<u64>,
    /// Serve /metrics and /health over HTTP on this port
    #[arg(long, value_name = "N")]
    metrics_port: Option<u16>,
    /// The address for that
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    metrics_bind: IpAddr,
    /// Under Agones, how long an allocated server waits for a guest before it is ready again
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = seconds())]
    allocation_seconds: u64,
}

impl Flags {
    fn setup<G: Game>(&self) -> Result<ServerSetup<G>> {
        let rule_sets = G::RULE_SETS.iter().map(|(name, _)| load_rules::<G>(name));
        let folders = Folders::of::<G>();
        let replays = self.replay_folder.clone().or(folders.clone().map(|it| it.replays));
        let mut setup = ServerSetup {
            rule_sets: rule_sets.collect::<Result<_, _>>()?,
            messages: G::messages(),
            bots: Some((self.bots, G::bot)),
            bind: self.listen.socket.bind,
            port: self.listen.socket.port.unwrap_or(DEFAULT_PORT),
            max_rooms: self.max_rooms,
            max_rooms_per_address: self.max_rooms_per_address,
            record: self.recording.or(replays.map_or(Record::Off, Record::Folder))?,
            max_replay_bytes: self
                .max_replay_mb
                .map_or(u64::MAX, |mb| mb.saturating_mul(1_000_000)),
            ..ServerSetup::new(
                self.listen.guard(self.mode.apply(self.played.hosting(random_seed())?))?,
            )
        };
        const REMEDY: &str = "so a restart voids every invite. Name a file with --key-file";
        match (&self.key_file, folders) {
            (Some(path), _) => setup.use_key_file(path)?,
            (None, Some(folders)) => match setup.use_users_key(&folders) {
                Err(error @ StartError::File { .. }) => tracing::warn!("{error}, {REMEDY}"),
                kept_or_damaged => kept_or_damaged?,
            },
            (None, None) => tracing::warn!("this user has no home folder, {REMEDY}"),
        }
        Ok(setup)
    }
}

/// The port of the Agones sidecar, if the server runs under Agones.
fn agones_port() -> Result<Option<u16>> {
    let port = std::env::var(AGONES_PORT_VARIABLE).ok().map(|port| port.trim().parse());
    port.transpose().with_context(|| format!("{AGONES_PORT_VARIABLE} is not a port"))
}

pub(super) fn run<G: Game>(flags: &Flags, output: &Output) -> Result<Exit> {
    let signals = stage::catch_signals();
    let server = Arc::new(Server::start(flags.setup::<G>()?)?);
    let metrics_address = flags.metrics_port.map(|port| (flags.metrics_bind, port).into());
    let allocation_patience = Duration::from_secs(flags.allocation_seconds);
    let monitoring = Monitoring::start(
        &server,
        metrics_address,
        agones_port()?,
        (flags.max_rooms, allocation_patience),
    )?;
    tracing::info!(port = server.invite().port, "serving");
    // Standard output often ends up in logs, so a code that the operator knows is left out.
    let placeholder = flags.listen.code.as_ref().and_then(|_| "YOUR-CODE".parse().ok());
    output.tell(invitation::<G>(&Invite {
        code: placeholder.or(server.invite().code.clone()),
        ..server.invite().clone()
    }));

    let after = |seconds: u64| Instant::now() + Duration::from_secs(seconds);
    let mut stop_at = flags.seconds.map(after);
    while server.is_running() && stop_at.is_none_or(|stop_at| Instant::now() < stop_at) {
        match signals.load(Ordering::Relaxed) {
            0 => {}
            _ if !server.is_draining() => {
                server.drain();
                tracing::info!(
                    rooms = server.rooms(),
                    grace_seconds = flags.grace_seconds,
                    "admitting nobody new; signal again to stop now"
                );
                stop_at = stop_at.into_iter().chain([after(flags.grace_seconds)]).min();
            }
            1 if server.rooms() > 0 => {}
            _ => break,
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    let (was_running, rooms_opened) = (server.is_running(), server.rooms_opened());
    monitoring.stop(server);
    ensure!(was_running, "the server stopped reading its socket. Please report it, with the log");
    tracing::info!(rooms_opened, "stopped");
    Ok(output.finish("", json!({ "rooms_opened": rooms_opened })))
}
