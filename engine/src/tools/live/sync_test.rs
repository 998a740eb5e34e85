//! `sync-test`: a bot match, rolled back on every tick and then repeated in other processes.

use super::flags::{Played, seconds};
use super::sim::DEFAULT_SEED;
use crate::math::mix;
use crate::replay::{Cursor, Ending, FinalTick, Header, Opening, Platform, StateDump, Writer};
use crate::session::{self, Hosting};
use crate::sim::{Check, Controller, Entries, Entry, Seat, Stepper, Tick, Turn};
use crate::state::diff_dumps;
use crate::tools::Game;
use crate::tools::output::{Exit, Output};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

/// A hash map of two entries has our order in half of all processes. This many miss it once in 256.
const OTHER_PROCESSES: usize = 8;

#[derive(clap::Args)]
pub(in crate::tools) struct Flags {
    #[command(flatten)]
    played: Played,
    /// How much of a match to play
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = seconds())]
    seconds: u64,
    /// Be one of the other processes: repeat the replay on standard input
    #[arg(long, hide = true)]
    repeat_stdin: bool,
}

pub(super) fn run<G: Game>(flags: &Flags, output: &Output) -> Result<Exit> {
    if flags.repeat_stdin {
        return repeat_stdin::<G>(output);
    }
    let hosting = flags.played.hosting::<G>(DEFAULT_SEED)?;
    let (Hosting { rules, seed, .. }, ticks) = (&hosting, flags.seconds * u64::from(G::TICK_RATE));
    let problem = match session::sync_test::<G>(rules, *seed, ticks, &mut bots(*seed)) {
        Err(failure) => Some(failure.to_string()),
        Ok(()) => compare_with_other_processes::<G>(&record(&hosting, ticks))?,
    };
    let unwatched =
        if cfg!(debug_assertions) { "" } else { " Only a debug build watches for saturation." };
    let text = problem.clone().unwrap_or_else(|| {
        format!(
            "All {ticks} ticks came out the same after every rollback, and in {OTHER_PROCESSES} other processes.{unwatched}"
        )
    });
    output.finish(text, json!({ "ticks": ticks, "problem": problem }));
    Ok(if problem.is_some() { Exit::Found } else { Exit::Done })
}

fn bots<G: Game>(seed: u64) -> impl Controller<G> {
    let mut bots: Vec<_> = (0..G::SEATS as u64).map(|seat| G::bot(mix(seed) ^ seat)).collect();
    move |turn: &Turn<'_, G>| bots[turn.player].input(turn)
}

/// The match as a replay, so that another process gets our inputs whatever its own bots would do.
fn record<G: Game>(Hosting { rules, seed, mode, .. }: &Hosting<G>, ticks: u64) -> Vec<u8> {
    let (mut game, mut bots) = (Stepper::<G>::new(rules.clone(), *seed), bots(*seed));
    let mut writer = Writer::new(&Header::new::<G>(*mode, *seed, ""), rules);
    writer.segment(Opening::Start, Tick(0), &game.state);
    for tick in Tick(0).through(Tick(ticks)) {
        let entry = |seat: Seat| {
            let turn = Turn { seat, player: seat.index(), tick, state: &game.state, rules };
            if tick.0 == 1 { Entry::Joined } else { Entry::Input(bots.input(&turn)) }
        };
        let entries: Entries<G> = Seat::all(G::SEATS).map(entry).collect();
        game.step(&entries);
        let check = Check::of::<G>(tick, game.checksum(), &entries);
        writer.tick(&FinalTick { tick, entries, check, edit: None });
    }
    writer.finish(Ending::Closed)
}

/// What the earliest disagreement is, if any process has one.
fn compare_with_other_processes<G: Game>(replay: &[u8]) -> Result<Option<String>> {
    let dumps: Result<Vec<_>> =
        (0..OTHER_PROCESSES).into_par_iter().map(|_| ask_other_process(replay)).collect();
    let dumps = dumps.context("cannot repeat the match in another process")?;
    let Some(theirs) = dumps.into_iter().flatten().min_by_key(|dump| dump.tick) else {
        return Ok(None);
    };
    let mut ours = Cursor::<G, _>::new(replay)?;
    ours.advance_to(theirs.tick)?;
    let differences = diff_dumps(&ours.state().dump(), &theirs.state);
    Ok(Some(format!(
        "tick {} came out differently in another process{}. Look for what lasts as long as a process, such as a static hash map or an address",
        theirs.tick,
        differences.first().map_or_default(|difference| format!(": {difference}")),
    )))
}

/// Its state at the first tick in which it disagrees with the replay, if there is one.
fn ask_other_process(replay: &[u8]) -> Result<Option<StateDump>> {
    let mut process = Command::new(std::env::current_exe()?)
        .args(["sync-test", "--repeat-stdin"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    process.stdin.take().context("it has no input")?.write_all(replay)?;
    let answer = process.wait_with_output()?;
    ensure!(answer.status.success(), "it ended with {}", answer.status);
    // The game may have printed lines of its own before.
    let last_line = answer.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
    Ok(serde_json::from_slice(last_line.unwrap_or_default())?)
}

fn repeat_stdin<G: Game>(output: &Output) -> Result<Exit> {
    let mut replay = Vec::new();
    std::io::stdin().read_to_end(&mut replay)?;
    let mut cursor = Cursor::<G, _>::new(&replay[..])?;
    while cursor.agrees() && cursor.advance()?.is_some() {}
    let dump = (!cursor.agrees())
        .then(|| StateDump::of(cursor.tick(), cursor.state(), Platform::current()));
    Ok(output.finish(format_args!("\n{}", json!(dump)), json!(dump)))
}
