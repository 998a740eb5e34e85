//! `inspect`: what a replay holds, and its state at a tick.

use super::status::Status;
use crate::replay::{Ending, Item, Opening, Platform, Reader, StateDump, is_being_recorded};
use crate::sim::{Entry, Name, Tick};
use crate::state::{Image, State};
use crate::tools::output::{Exit, Output};
use crate::tools::{Game, files};
use anyhow::{Context, Result};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::Path;

const MAX_LISTED: usize = 100;

#[derive(Default)]
struct Contents {
    first_tick: Option<Tick>,
    last_tick: Tick,
    /// The ticks before and after each gap.
    gaps: Vec<[Tick; 2]>,
    edits: u64,
    players: BTreeSet<Name>,
}

impl Contents {
    fn note<G: Game>(&mut self, item: Item<G>) {
        match item {
            Item::Segment { opening, tick, .. } => {
                self.gaps.extend(
                    (opening == Opening::Gap && self.gaps.len() < MAX_LISTED)
                        .then_some([self.last_tick, tick]),
                );
                self.first_tick.get_or_insert(tick);
                self.last_tick = tick;
            }
            Item::Tick(settled) => {
                (self.last_tick, self.edits) =
                    (settled.tick, self.edits + u64::from(settled.edit.is_some()))
            }
            Item::Roster(roster) => {
                let players = roster.members().iter().filter(|member| member.seat.is_some());
                self.players.extend(
                    players
                        .map(|member| member.name.clone())
                        .take(MAX_LISTED.saturating_sub(self.players.len())),
                );
            }
        }
    }
}

pub(super) fn run<G: Game>(
    path: &Path,
    tick: Option<Tick>,
    out: Option<&Path>,
    output: &Output,
) -> Result<Exit> {
    let was_being_recorded = is_being_recorded(path);
    let mut reader = Reader::<G, _>::new(files::open(path)?)
        .with_context(|| format!("cannot play {}", files::shown(path)))?;
    let mut contents = Contents::default();
    let error = loop {
        match reader.next_item() {
            Ok(Some(item)) => contents.note(item),
            end => break end.err(),
        }
    };
    let status = error.as_ref().map_or(Status::Ok, |error| Status::of(error, was_being_recorded));
    let problem = error.filter(|_| status != Status::Recording).map(|error| error.to_string());
    let Contents { first_tick, last_tick, gaps, edits, players } = contents;
    let (header, first_tick) = (reader.header(), first_tick.unwrap_or_default());
    let mut object = json!({
        "game": header.game, "version": header.version, "title": header.title, "mode": header.mode_name(), "seed": header.seed,
        "tick_rate": header.tick_rate, "recorded_on": header.platform, "first_tick": first_tick, "ticks": last_tick,
        "players": players, "gaps": gaps, "edits": edits, "ending": reader.ending(), "problem": problem,
        "recording": status == Status::Recording, "rules": reader.rules().dump(),
    });
    let Some(tick) = tick else {
        let seconds = last_tick.since(first_tick) / u64::from(G::TICK_RATE);
        let mut lines = vec![
            format!("game      {} version {}", header.game, header.version),
            format!(
                "match     {} in {} mode, seed {}",
                header.title,
                header.mode_name(),
                header.seed
            ),
            format!("recorded  by {}", header.platform),
            format!("ticks     {first_tick} to {last_tick} ({}:{:02})", seconds / 60, seconds % 60),
            format!(
                "players   {}",
                players.iter().map(Name::as_str).collect::<Vec<_>>().join(", ")
            ),
        ];
        lines.extend(
            gaps.iter().map(|[before, after]| format!("gap       from tick {before} to {after}")),
        );
        lines.extend((edits > 0).then(|| format!("edits     {edits} by the host")));
        if let Some(Ending::Forked(tick)) = reader.ending() {
            lines.push(format!("forked    the match went on from tick {tick} under another host"));
        }
        lines.extend(problem.map(|problem| format!("problem   {problem}")));
        lines.extend((status == Status::Recording).then(|| "recording the match goes on".into()));
        return Ok(output.finish(lines.join("\n"), object).max(status.exit()));
    };

    let mut cursor = files::cursor::<G>(path)?;
    cursor.advance_to(tick).with_context(|| {
        format!("{} runs from tick {first_tick} to {last_tick}", files::shown(path))
    })?;
    let dump = StateDump::of(tick, cursor.state(), Platform::current());
    out.map(|out| files::write_new(out, dump.to_json().as_bytes())).transpose()?;
    problem.inspect(|problem| tracing::warn!("after tick {last_tick}, {problem}"));
    if !cursor.agrees() {
        tracing::warn!("at tick {tick} this build's state is not the one that the host had");
    }
    let text = match out {
        Some(out) => {
            format!("Wrote tick {tick}, checksum {}, to {}.", dump.checksum, files::shown(out))
        }
        None if output.is_json => String::new(),
        None => dump.to_json(),
    };
    let state_bytes = Image::of(cursor.state()).size_bytes();
    for (name, value) in [
        ("tick", json!(tick)),
        ("checksum", json!(dump.checksum)),
        ("agrees", json!(cursor.agrees())),
        ("state_bytes", json!(state_bytes)),
        ("inputs", cursor.record().iter().flat_map(|it| &it.entries).map(Entry::dump).collect()),
        ("platform", json!(dump.platform)),
        ("state", dump.state),
    ] {
        object[name] = value;
    }
    Ok(output.finish(text, object).max(status.exit()))
}
