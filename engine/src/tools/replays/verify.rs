//! `verify`: whether this machine computes what the recording hosts did.

use super::status::Status;
use crate::math::mix;
use crate::replay::{
    EXTENSION, Outcome, Platform, ReplayError, Verdict, is_being_recorded, verify,
};
use crate::sim::Tick;
use crate::state::Checksum;
use crate::tools::output::{Exit, Output, progress_bar};
use crate::tools::{Game, files, self_test};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use std::fmt::Write;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
struct Finding {
    path: String,
    status: Status,
    /// The last good tick.
    ticks: Option<Tick>,
    checksum: Option<Checksum>,
    first_bad_tick: Option<Tick>,
    problem: Option<String>,
    recorded_on: Option<Platform>,
    /// The path as a shell needs it.
    #[serde(skip)]
    argument: String,
}

impl Finding {
    fn new(path: &Path, check: impl FnOnce() -> Result<Verdict, ReplayError>) -> Self {
        let (was_being_recorded, result) = (is_being_recorded(path), check());
        let (good, recorded_on) = result
            .as_ref()
            .ok()
            .map(|it| ((it.last_good_tick, it.checksum), it.header.platform.clone()))
            .unzip();
        let outcome = result.map_or_else(Outcome::Stopped, |verdict| verdict.outcome);
        let status = match &outcome {
            Outcome::Ok => Status::Ok,
            Outcome::Diverged(_) | Outcome::Panicked(_) => Status::Diverged,
            Outcome::Stopped(error) => Status::of(error, was_being_recorded),
        };
        let (first_bad_tick, problem) = match outcome {
            Outcome::Ok => (None, None),
            Outcome::Diverged(tick) => {
                (Some(tick), Some(format!("this build computes another state at tick {tick}")))
            }
            Outcome::Panicked(tick) => {
                (None, Some(format!("this build's step panics in tick {tick}")))
            }
            Outcome::Stopped(_) if status == Status::Recording => (None, None),
            Outcome::Stopped(error) => (None, Some(error.to_string())),
        };
        let (ticks, checksum) = good.unzip();
        let (path, argument) = (files::shown(path), files::quoted(path.as_os_str()));
        Self { path, status, ticks, checksum, first_bad_tick, problem, recorded_on, argument }
    }

    fn describe(&self, game: &str, text: &mut String) -> std::fmt::Result {
        let Self { path, status, .. } = self;
        write!(text, "{status:<10} {path}")?;
        if let Some((tick, checksum)) = self.ticks.zip(self.checksum) {
            write!(text, ": good up to tick {tick}, checksum {checksum}")?;
        }
        self.problem.iter().try_for_each(|problem| write!(text, "\n           {problem}"))?;
        if let Some((tick, recorded_on)) = self.first_bad_tick.zip(self.recorded_on.as_ref()) {
            let path = &self.argument;
            write!(text, "\n  recorded by  {recorded_on}\n  verified by  {}", Platform::current())?;
            write!(text, "\n  To find the field, run this on the recording machine:")?;
            write!(text, "\n    {game} inspect {path} --tick {tick} --out tick-{tick}.json")?;
            write!(
                text,
                "\n  Then bring the dump here, and run:\n    {game} diff tick-{tick}.json {path}"
            )?;
        }
        writeln!(text)
    }
}

/// The files given, and the replays in and under the folders given.
fn collect(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.path().is_dir() => {}
                Ok(entry)
                    if entry.depth() > 0
                        && !entry
                            .path()
                            .extension()
                            .is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION)) => {}
                Ok(entry) => found.push(entry.into_path()),
                // Opening it gives the reason.
                Err(error) => found.push(error.path().unwrap_or(path).to_owned()),
            }
        }
        ensure!(found.len() > before, "{} holds no .{EXTENSION} file", files::shown(path));
    }
    Ok(found)
}

pub(super) fn run<G: Game>(paths: &[PathBuf], output: &Output) -> Result<Exit> {
    if cfg!(target_family = "wasm") {
        // Some WASI runtimes trap on the attempt to start a thread.
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    }
    let (files, built_in) = (collect(paths)?, if paths.is_empty() { G::REPLAYS } else { &[] });
    let bar = progress_bar((files.len() + built_in.len()) as u64);
    let of_file =
        |path: &PathBuf| Finding::new(path, || verify::<G>(BufReader::new(File::open(path)?)));
    let of_built_in = built_in
        .par_iter()
        .map(|&(name, bytes)| Finding::new(name.as_ref(), || verify::<G>(bytes)));
    let findings: Vec<Finding> =
        files.par_iter().map(of_file).chain(of_built_in).inspect(|_| bar.inc(1)).collect();
    drop(bar);

    let maths = self_test::run();
    let is_maths_right = maths == self_test::EXPECTED;
    // A sum, so that neither the files' names nor their order matters.
    let hash =
        |it: &Finding| mix(it.checksum.unwrap_or_default().0 ^ mix(it.ticks.unwrap_or_default().0));
    let sum = findings.iter().map(hash).fold(maths.0, u64::wrapping_add);
    let fingerprint =
        format!("{:04x}-{:04x}-{:04x}", sum >> 48, sum >> 32 & 0xffff, sum >> 16 & 0xffff);
    let maths = if is_maths_right { "ok" } else { "diverged" };

    let mut text = String::new();
    findings.iter().try_for_each(|finding| finding.describe(G::NAME, &mut text))?;
    write!(
        text,
        "{maths:<10} maths self-test\n\nplatform     {}\nfingerprint  {fingerprint}",
        Platform::current()
    )?;
    output.finish(text, json!({ "replays": findings, "maths": maths, "platform": Platform::current(), "fingerprint": fingerprint }));
    let exits = findings.iter().map(|finding| finding.status.exit());
    Ok(exits.fold(if is_maths_right { Exit::Done } else { Exit::Found }, Exit::max))
}
