//! `diff`: the first tick, and the fields, in which two replays or dumps differ.

use crate::replay::{Cursor, Platform, ReplayError, StateDump};
use crate::sim::{Entry, Tick};
use crate::state::{Difference, Dump, State, checksum, diff_dumps};
use crate::tools::output::{Exit, Output};
use crate::tools::{Game, files};
use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

const MAX_DUMP_BYTES: u64 = 64 << 20;
const MAX_DUMP_VALUES: usize = 2 << 20;
const MAX_LISTED: usize = 50;

type Replay<G> = Cursor<G, BufReader<File>>;

enum Side<G: Game> {
    Replay(Box<Replay<G>>),
    Dump(StateDump),
}

impl<G: Game> Side<G> {
    fn open(path: &Path) -> Result<Self> {
        match Cursor::new(files::open(path)?) {
            Err(ReplayError::NotAReplay) => {}
            cursor => {
                return Ok(Self::Replay(Box::new(
                    cursor.with_context(|| format!("cannot play {}", files::shown(path)))?,
                )));
            }
        }
        let text = files::read_text(path, MAX_DUMP_BYTES)?;
        ensure!(
            text.matches([',', '[', '{']).count() <= MAX_DUMP_VALUES,
            "{} holds more than {MAX_DUMP_VALUES} values",
            files::shown(path)
        );
        let dump: StateDump = serde_json::from_str(&text).with_context(|| {
            format!("{} is neither a replay nor a state dump", files::shown(path))
        })?;
        ensure!(
            dump.game == G::NAME,
            "{} is a dump of another game, {:?}",
            files::shown(path),
            dump.game
        );
        Ok(Self::Dump(dump))
    }

    fn dump_at(self, tick: Tick, path: &Path) -> Result<Dump> {
        match self {
            Self::Dump(dump) if dump.tick == tick => Ok(dump.state),
            Self::Dump(dump) => bail!(
                "the dumps are of ticks {tick} and {}. Dump the same tick on both machines",
                dump.tick
            ),
            Self::Replay(mut cursor) => {
                cursor
                    .advance_to(tick)
                    .with_context(|| format!("cannot compare {}", files::shown(path)))?;
                Ok(StateDump::of(tick, cursor.state(), Platform::current()).state)
            }
        }
    }
}

pub(super) fn run<G: Game>(paths: [&Path; 2], output: &Output) -> Result<Exit> {
    let (first, last, differences) = match [Side::<G>::open(paths[0])?, Side::open(paths[1])?] {
        [Side::Replay(a), Side::Replay(b)] => compare_replays([*a, *b])?,
        sides => {
            let tick = sides
                .iter()
                .find_map(|side| if let Side::Dump(dump) = side { Some(dump.tick) } else { None });
            let ([a, b], tick) = (sides, tick.unwrap_or_default());
            (tick, tick, diff_dumps(&a.dump_at(tick, paths[0])?, &b.dump_at(tick, paths[1])?))
        }
    };
    let mut lines = vec![match differences.len() {
        0 if first == last => format!("They are the same at tick {last}."),
        0 => format!("They are the same in the ticks that they share, from {first} to {last}."),
        _ => format!(
            "They differ at tick {last}, as {} != {}:",
            files::shown(paths[0]),
            files::shown(paths[1])
        ),
    }];
    lines.extend(differences.iter().take(MAX_LISTED).map(Difference::to_string));
    lines.extend(
        differences
            .len()
            .checked_sub(MAX_LISTED + 1)
            .map(|more| format!("and {} more, which --json lists", more + 1)),
    );
    let is_same = differences.is_empty();
    output.finish(
        lines.join("\n"),
        json!({ "same": is_same, "first_tick": first, "tick": last, "differences": differences }),
    );
    Ok(if is_same { Exit::Done } else { Exit::Found })
}

/// The first and the last tick compared, and what differs at the last.
fn compare_replays<G: Game>(mut sides: [Replay<G>; 2]) -> Result<(Tick, Tick, Vec<Difference>)> {
    let mut shared = None;
    loop {
        let [a, b] = &sides;
        let behind = usize::from(b.tick() < a.tick());
        if a.tick() == b.tick() {
            let is_first = shared.is_none();
            let (first, last) = shared.get_or_insert((a.tick(), a.tick()));
            *last = a.tick();
            let records = a.record().zip(b.record());
            let is_suspect = is_first
                || checksum(a.state()) != checksum(b.state())
                || records.is_some_and(|(a, b)| (&a.entries, a.check) != (&b.entries, b.check));
            let [a, b] = [a, b].map(|side| is_suspect.then(|| describe(side, records.is_some())));
            if let Some((a, b)) = a.zip(b).filter(|(a, b)| a != b) {
                return Ok((*first, *last, diff_dumps(&a, &b)));
            }
        }
        match sides[behind].advance() {
            Ok(Some(_)) => {}
            Ok(None) | Err(ReplayError::CutShort) => break,
            Err(error) => {
                return Err(error).context(format!(
                    "the {} replay cannot be read to its end",
                    ["first", "second"][behind]
                ));
            }
        }
    }
    shared
        .map(|(first, last)| (first, last, Vec::new()))
        .context("the replays have no tick in common")
}

/// The state's fields, beside what led to them. No field's name has a space.
fn describe<G: Game>(side: &Replay<G>, with_record: bool) -> Dump {
    let mut dump = json!({ "the rules": side.reader().rules().dump() });
    if let Some(record) = side.record().filter(|_| with_record) {
        dump["input of seat"] = record.entries.iter().map(Entry::dump).collect();
        dump["the hash that the host recorded"] = json!(record.check);
    }
    match side.state().dump() {
        Dump::Object(fields) => fields.into_iter().for_each(|(name, value)| dump[name] = value),
        whole => dump["the state"] = whole,
    }
    dump
}
