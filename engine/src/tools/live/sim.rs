//! `sim`: bot matches that need no network and no real time.

use super::flags::{Connection, ModeFlags, Played, count, seconds};
use crate::math::mix;
use crate::netsim::{Faults, Report, Scenario};
use crate::sim::Mode;
use crate::state::Checksum;
use crate::tools::output::{Exit, Output, progress_bar};
use crate::tools::{Game, files};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use tracing::subscriber::{NoSubscriber, with_default};

pub(super) const DEFAULT_SEED: u64 = 1;
const MAX_LISTED: usize = 20;

#[derive(clap::Args)]
pub(in crate::tools) struct Flags {
    #[command(flatten)]
    played: Played,
    #[command(flatten)]
    mode: ModeFlags,
    #[command(flatten)]
    connection: Connection,
    /// The number of players [default: up to 4; with faults, the seed chooses]
    #[arg(long, value_name = "N", value_parser = count(1..=32))]
    players: Option<usize>,
    /// The number of seeds, from --seed up
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1..=1_000_000))]
    runs: usize,
    /// The length of each match
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = seconds().range(1..))]
    seconds: u64,
    /// Draw faults from the seed, and with it any of mode, players and links that is not given
    #[arg(long)]
    chaos: bool,
    /// Like --chaos, but guests only join and leave
    #[arg(long, conflicts_with = "chaos")]
    churn: bool,
    /// Keep the host's replay of the first run
    #[arg(long, value_name = "FILE", conflicts_with = "no_record")]
    record: Option<PathBuf>,
    /// Record nothing, and so check no replay
    #[arg(long)]
    no_record: bool,
}

impl Flags {
    fn scenario<G: Game>(&self) -> Result<Scenario<G>> {
        ensure!(
            self.players.is_none_or(|players| players <= G::SEATS),
            "this game has {} seats. Ask for fewer players",
            G::SEATS
        );
        let usual = Scenario::new(self.mode.apply(self.played.hosting(DEFAULT_SEED)?));
        let faults = if self.chaos {
            Faults::Chaos
        } else if self.churn {
            Faults::Churn
        } else {
            Faults::None
        };
        Ok(Scenario {
            players: self.players.or(usual.players.filter(|_| faults == Faults::None)),
            link: self.connection.link.clone().or(usual.link.filter(|_| faults == Faults::None)),
            input_delay_ticks: self.connection.input_delay,
            seconds: self.seconds,
            faults,
            record: !self.no_record,
            hosting: usual.hosting,
        })
    }
}

/// This very command, for one seed.
fn repeat_command<G: Game>(seed: u64) -> String {
    let (mut words, mut given) = (vec![G::NAME.to_owned()], std::env::args_os().skip(1));
    while let Some(argument) = given.next() {
        let word = argument.to_string_lossy();
        match word.split('=').next().unwrap_or_default() {
            "--seed" | "--runs" | "--record" if !word.contains('=') => _ = given.next(),
            "--seed" | "--runs" | "--record" | "--json" => {}
            _ => words.push(files::quoted(&argument)),
        }
    }
    format!("{} --seed {seed}", words.join(" "))
}

pub(super) fn run<G: Game>(flags: &Flags, output: &Output) -> Result<Exit> {
    let (scenario, bar) = (flags.scenario::<G>()?, progress_bar(flags.runs as u64));
    let run = |nth: usize| {
        let (seed, mut scenario) =
            (scenario.hosting.seed.wrapping_add(nth as u64), scenario.clone());
        if flags.mode.mode.is_none() && scenario.faults != Faults::None {
            scenario.hosting.mode = Mode::ALL[(seed % 3) as usize];
        }
        let play = || scenario.run(seed, &G::bot);
        let mut report =
            if output.is_verbose { play() } else { with_default(NoSubscriber::new(), play) };
        if nth > 0 {
            report.replay = Vec::new();
        }
        bar.inc(1);
        (seed, report)
    };
    let reports: Vec<(u64, Report)> = (0..flags.runs).into_par_iter().map(run).collect();
    drop(bar);
    match (&flags.record, &reports[0].1.replay) {
        (Some(_), replay) if replay.is_empty() => tracing::warn!("the first run left no replay"),
        (Some(path), replay) => files::write_new(path, replay)?,
        (None, _) => {}
    }
    Ok(summarise::<G>(&reports, flags, output))
}

#[expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "averages, for people")]
fn summarise<G: Game>(reports: &[(u64, Report)], flags: &Flags, output: &Output) -> Exit {
    let sum = |of: fn(&Report) -> u64| reports.iter().map(|(_, report)| of(report)).sum::<u64>();
    let per_second =
        |of: fn(&Report) -> u64| sum(of) as f64 / (reports.len() as u64 * flags.seconds) as f64;
    let rounded = |value: f64| (value * 100.0).round() / 100.0;
    let (stalled, rate) =
        (rounded(60.0 * per_second(|it| it.stalled_ticks)), rounded(per_second(|it| it.ticks.0)));
    let [up, down] = [per_second(|it| it.guest_bytes_up), per_second(|it| it.guest_bytes_down)]
        .map(|rate| rate.round() as u64);
    let delay = reports.iter().map(|(_, report)| report.input_delay_ticks).max().unwrap_or(0);
    let checksums = reports.iter().map(|(_, report)| report.checksum);
    let (checksum, desyncs) =
        (checksums.reduce(|all, one| Checksum(mix(all.0) ^ one.0)), sum(|it| it.desyncs));
    let failures: Vec<_> = reports
        .iter()
        .filter_map(|(seed, report)| Some((*seed, report.violation.as_ref()?.to_string())))
        .collect();

    let excuse = if flags.chaos && desyncs > 0 && failures.is_empty() {
        ", after states were corrupted on purpose"
    } else {
        ""
    };
    let scope = if let [(_, only)] = reports {
        format!("at tick {}", only.ticks)
    } else {
        "over all runs".to_owned()
    };
    let mut lines = vec![
        format!("runs           {}, of which {} failed", reports.len(), failures.len()),
        format!("final ticks    {rate} a second, of {}", G::TICK_RATE),
        format!("stalled ticks  {stalled} a minute, over all players"),
        format!("input delay    {delay} ticks at most"),
        format!("busiest guest  {up} B/s up, {down} B/s down"),
        format!("desyncs        {desyncs}{excuse}"),
        format!("checksum       {} {scope}", checksum.unwrap_or_default()),
    ];
    lines.extend(failures.iter().take(MAX_LISTED).map(|(seed, why)| {
        format!("\nseed {seed} failed on {why}\n  {}", repeat_command::<G>(*seed))
    }));
    let listed: Vec<_> = failures.iter().map(|(seed, why)| json!({ "seed": seed, "reason": why, "command": repeat_command::<G>(*seed) })).collect();
    let object = json!({
        "runs": reports.len(), "failures": listed, "stalled_ticks_per_minute": stalled, "desyncs": desyncs, "checksum": checksum,
        "ticks": reports[0].1.ticks, "ticks_per_second": rate, "input_delay_ticks": delay, "corrections": sum(|it| it.corrections),
        "guest_bytes_up_per_second": up, "guest_bytes_down_per_second": down,
    });
    output.finish(lines.join("\n"), object);
    if failures.is_empty() { Exit::Done } else { Exit::Found }
}
