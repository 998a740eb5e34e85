//! `play`, `host` and `join`: one match, in a window or played by bots.

use super::flags::{Connection, Local, Played, Socket};
use super::random_seed;
use crate::math::Rng;
use crate::net::Invite;
use crate::run::{Match, Setup, Summary};
use crate::session::{Closure, Hosting, RoomChoice, Status};
use crate::sim::Name;
use crate::tools::output::{Exit, Output};
use crate::tools::{Game, Stage, Windows, files, is_interrupted, stage};
use anyhow::{Result, ensure};
use serde_json::json;
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Nobody is there to choose to continue alone.
const HEADLESS_PATIENCE: Duration = Duration::from_secs(20);

type ShowStage<G> = fn(Stage<G>);
type Online<'a> = (&'a Local, &'a Socket, &'a Connection);

/// The user's [`Setup`], with the game's messages, the people named, and then `bots` of its bots.
pub fn setup<G: Game>(people: &[Name], bots: usize) -> Setup<G> {
    let mut setup = Setup::for_user();
    setup.options.messages = G::messages();
    people.iter().for_each(|name| setup.add_player(name.clone()));
    add_bots(&mut setup, (1..=bots).map(Name::of_bot), random_seed());
    setup
}

fn add_bots<G: Game>(setup: &mut Setup<G>, names: impl IntoIterator<Item = Name>, seed: u64) {
    let mut rng = Rng::new(seed);
    names.into_iter().for_each(|name| setup.add_bot(name, G::bot(rng.next_u64())));
}

/// The command that joins a match, and what else its host should know.
pub fn invitation<G: Game>(invite: &Invite) -> String {
    // A shell would take the brackets of an IPv6 address for a pattern.
    let quote = if invite.host.contains(':') { "\"" } else { "" };
    format!(
        "Friends on this network join with:\n  {} join {quote}{invite}{quote}\n\
         For the internet, forward UDP port {} to this machine, and put your public address in place of {}.",
        G::NAME,
        invite.port,
        invite.host
    )
}

impl Local {
    fn setup<G: Game>(&self, seed: u64) -> Result<Setup<G>> {
        ensure!(
            self.local_players <= G::LOCAL_PLAYERS,
            "this game has controls for {} on one machine",
            G::LOCAL_PLAYERS
        );
        let name = self.name.clone().unwrap_or_else(G::player_name);
        let others = (2..=self.local_players).map(|number| name.numbered(number));
        let names: Vec<Name> =
            [name.clone()].into_iter().chain(others).filter(|_| !self.spectate).collect();
        let mut setup = setup::<G>(if self.headless { &[] } else { &names }, 0);
        let stand_ins = names.into_iter().filter(|_| self.headless);
        add_bots(&mut setup, stand_ins.chain((1..=self.bots).map(Name::of_bot)), seed);
        if self.spectate {
            setup.add_spectator(name);
        }
        if self.headless {
            setup.options.reconnect_patience = HEADLESS_PATIENCE;
        }
        (setup.record, setup.leave_after) =
            (self.recording.or(setup.record)?, self.seconds.map(Duration::from_secs));
        Ok(setup)
    }

    /// The window to show, checked before anything is started.
    fn window<G: Game>(&self, windows: Option<Windows<G>>) -> Result<Option<ShowStage<G>>> {
        stage::catch_signals();
        (!self.headless).then(|| Ok(stage::require(windows)?.stage)).transpose()
    }
}

fn online_setup<G: Game>((local, socket, connection): Online<'_>, seed: u64) -> Result<Setup<G>> {
    let mut setup = local.setup(seed)?;
    (setup.bind, setup.port, setup.link) = (socket.bind, socket.port, connection.link.clone());
    setup.options.input_delay_ticks = connection.input_delay;
    Ok(setup)
}

pub(super) fn offline<G: Game>(
    played: &Played,
    local: &Local,
    output: &Output,
    windows: Option<Windows<G>>,
) -> Result<Exit> {
    let mut hosting = played.hosting::<G>(random_seed())?;
    G::adapt_for_offline(&mut hosting.rules);
    let window = local.window(windows)?;
    let setup = local.setup(hosting.seed)?;
    attend(&Match::offline(hosting, setup)?, window, output)
}

pub(super) fn host<G: Game>(
    hosting: Hosting<G>,
    flags: Online<'_>,
    output: &Output,
    windows: Option<Windows<G>>,
) -> Result<Exit> {
    let window = flags.0.window(windows)?;
    let setup = online_setup(flags, hosting.seed)?;
    let game = Match::host(hosting, setup)?;
    game.invite().into_iter().for_each(|invite| output.tell(invitation::<G>(invite)));
    attend(&game, window, output)
}

pub(super) fn join<G: Game>(
    invite: &Invite,
    room: RoomChoice,
    flags: Online<'_>,
    output: &Output,
    windows: Option<Windows<G>>,
) -> Result<Exit> {
    let window = flags.0.window(windows)?;
    let game = Match::join(invite, room, online_setup(flags, random_seed())?)?;
    // A refusal belongs in the terminal, without a window flashing up.
    while game.status() == Status::Joining && !is_interrupted() {
        std::thread::sleep(POLL_INTERVAL);
    }
    if game.frame().is_none() {
        let error = game
            .finish()
            .result
            .err()
            .map_or("it was left before the host answered".to_owned(), |error| error.to_string());
        anyhow::bail!("cannot join {}: {error}", invite.address());
    } else if let Some(invite @ Invite { room: Some(room), .. }) = &game.room_invite() {
        let what = if game.opened_room() {
            format!("There was no room called {room}, so you have opened it.")
        } else {
            format!("You have joined the room {room}, which was open already.")
        };
        output.tell(format!("{what} Friends join it with:\n  {} join \"{invite}\"", G::NAME));
    }
    attend(&game, window, output)
}

fn attend<G: Game>(game: &Match<G>, window: Option<ShowStage<G>>, output: &Output) -> Result<Exit> {
    let stage = Stage::Live(game.clone());
    if let Some(window) = window {
        stage::open(|| window(stage))?;
    } else {
        let (mut was_host, mut was_playing) = (game.invite().is_some(), true);
        while !stage.is_over() {
            std::thread::sleep(POLL_INTERVAL);
            if let Some(invite) = game.invite().filter(|_| !std::mem::replace(&mut was_host, true))
            {
                output.tell(invitation::<G>(invite));
            }
            match (
                std::mem::replace(&mut was_playing, game.status() == Status::Playing),
                was_playing,
            ) {
                (true, false) if !game.is_over() => {
                    tracing::warn!("the host is silent; reconnecting")
                }
                (false, true) => tracing::info!("playing again"),
                _ => {}
            }
        }
    }
    Ok(report(game, output))
}

fn report<G: Game>(game: &Match<G>, output: &Output) -> Exit {
    let Summary { result, seats, last_final, stats, replays, desync_reports } = game.finish();
    let (ticks, checksum) = last_final.unwrap_or_default();
    let [replays, desync_reports] = [replays, desync_reports]
        .map(|paths| paths.iter().map(|path| files::shown(path)).collect::<Vec<_>>());
    let mut object = json!(stats);
    for (name, value) in [
        ("seat", json!(seats.first())),
        ("seats", json!(seats)),
        ("opened_room", json!(game.opened_room())),
        ("ticks", json!(ticks)),
        ("checksum", json!(checksum)),
        ("replays", json!(replays)),
        ("desync_reports", json!(desync_reports)),
    ] {
        object[name] = value;
    }
    let recorded: String = replays.iter().map(|path| format!("\nRecorded to {path}")).collect();
    let ending = match result {
        Ok(Closure::HostClosed) => "The host ended the match",
        Ok(Closure::Left) => "Left the match",
        Err(error) => return output.fail_with(&format!("{error}{recorded}"), object),
    };
    output.finish(format!("{ending} at tick {ticks}, checksum {checksum}.{recorded}"), object)
}
