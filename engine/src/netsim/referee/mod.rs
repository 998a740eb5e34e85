//! The checkers that watch every simulated match.

use super::Node;
use crate::replay::{Outcome, ReplayError, verify};
use crate::session::{Lineage, Refusal, Session, SessionError, Status};
use crate::sim::{Simulation, Tick, hash_of};
use crate::state::Checksum;
use crate::view::{Certainty, EventId, Notice};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// How many ticks of each host's word are kept.
const MEMORY_TICKS: u64 = 8192;
const MAX_LINEAGES: usize = 16;

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// A guest's final state is not the host's, or it reported so, and nobody corrupted it.
    #[error(
        "agreement: a guest's state at tick {0} is not the host's. The sync test may name the field"
    )]
    Agreement(Tick),
    /// A final tick was taken back or changed, under one host.
    #[error("finality: tick {0} was final, and then was not")]
    Finality(Tick),
    /// A replay does not verify, or is not a stretch of the host's.
    #[error("replay: {0}")]
    Replay(String),
    /// An event was handed over twice, or not at all.
    #[error("events: those of tick {0} differ between peers, or were not handed over exactly once")]
    Events(Tick),
    /// A session holds more than any link can explain.
    #[error("queues: a session holds {0} ticks")]
    Queues(u64),
    /// The match did not go on when it could have.
    #[error("progress: {0}")]
    Progress(String),
    /// One honest peer accused another.
    #[error("conduct: {0}")]
    Conduct(String),
    /// The game or the engine panicked.
    #[error("panic: {0}")]
    Panic(String),
}

/// What one session shows after an update.
pub(super) struct Testimony {
    is_host: bool,
    /// The newest final tick, and the host that the session follows.
    newest: Option<(Lineage, Tick)>,
    /// The final ticks since the last testimony.
    finals: Vec<(Lineage, Tick, Verdict)>,
    notices: Vec<(EventId, Tick, Certainty)>,
    desyncs: u64,
    /// In ticks, and the most that is allowed.
    queued: (u64, u64),
    accusation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Verdict {
    checksum: Checksum,
    events_hash: u64,
}

impl Testimony {
    pub(super) fn of<G: Simulation>(
        session: &Session<G>,
        notices: &[Notice<G::Event>],
        heard_through: Tick,
    ) -> Self {
        let final_tick = session.last_final().map(|(tick, _)| tick);
        let judge = |tick| {
            let (lineage, checksum) = session.testimony(tick)?;
            let events = notices.iter().filter(|notice| notice.is_final() && notice.tick == tick);
            Some((
                lineage,
                tick,
                Verdict {
                    checksum,
                    events_hash: events.map(|it| hash_of(&it.event)).fold(0, u64::wrapping_add),
                },
            ))
        };
        let accusation = match session.status(Duration::ZERO) {
            Status::Ended(Err(
                error @ (SessionError::BadHost(_) | SessionError::Refused(Refusal::Misbehaved(_))),
            )) => Some(error.to_string()),
            _ => None,
        };
        let last = final_tick.unwrap_or_default();
        Self {
            is_host: session.is_host(),
            newest: session.lineage().zip(final_tick),
            finals: heard_through
                .max(last - MEMORY_TICKS)
                .through(last)
                .filter_map(judge)
                .collect(),
            notices: notices
                .iter()
                .map(|notice| (notice.id, notice.tick, notice.certainty))
                .collect(),
            desyncs: session.stats().desyncs,
            queued: (session.queued(), 32 * u64::from(G::TICK_RATE) + 256),
            accusation,
        }
    }
}

#[derive(Default)]
pub(super) struct Referee {
    pub(super) violation: Option<Violation>,
    /// What each host has made final, oldest host first.
    rulings: Vec<(Lineage, BTreeMap<Tick, Verdict>)>,
    witnesses: BTreeMap<Node, Witness>,
    is_any_excused: bool,
    /// Plants a fault in what the sessions show, to prove that a checker sees it.
    #[cfg(test)]
    tamper: Option<fn(&mut Testimony)>,
}

#[derive(Default)]
struct Witness {
    newest: Option<(Lineage, Tick)>,
    /// Whether its state was corrupted on purpose.
    is_excused: bool,
    disagrees: bool,
    newest_event: Option<EventId>,
    predicted: BTreeSet<EventId>,
}

impl Referee {
    pub(super) fn object(&mut self, violation: Violation) {
        self.violation.get_or_insert(violation);
    }

    pub(super) fn excuse(&mut self, node: Node) {
        self.witnesses.entry(node).or_default().is_excused = true;
        self.is_any_excused = true;
    }

    pub(super) fn heard_through(&self, node: Node) -> Tick {
        self.witnesses
            .get(&node)
            .and_then(|witness| witness.newest)
            .map_or(Tick(0), |(_, tick)| tick)
    }

    /// Whether a node's newest final state is the host's.
    pub(super) fn agrees(&self, node: Node) -> bool {
        self.witnesses.get(&node).is_some_and(|witness| !witness.disagrees)
    }

    pub(super) fn hear(&mut self, node: Node, testimony: Testimony) {
        #[cfg(test)]
        let testimony = tests::tampered(testimony, self.tamper);
        if let Err(violation) = self.examine(node, testimony) {
            self.object(violation);
        }
    }

    fn examine(&mut self, node: Node, testimony: Testimony) -> Result<(), Violation> {
        let witness = self.witnesses.entry(node).or_default();
        let before = std::mem::replace(&mut witness.newest, testimony.newest);
        if let (Some((then, earlier)), Some((lineage, tick))) = (before, testimony.newest)
            && then == lineage
            && tick < earlier
        {
            return Err(Violation::Finality(earlier));
        }
        for (id, tick, certainty) in testimony.notices {
            let is_in_order = match certainty {
                Certainty::Certain => witness.newest_event.replace(id) < Some(id),
                Certainty::Predicted => {
                    witness.newest_event.replace(id) < Some(id) && witness.predicted.insert(id)
                }
                Certainty::Confirmed | Certainty::Cancelled => witness.predicted.remove(&id),
            };
            is_in_order.ok_or(Violation::Events(tick))?;
        }
        for (lineage, tick, verdict) in testimony.finals {
            let rulings = rulings_of(&mut self.rulings, lineage);
            let Some(&ruling) = rulings.get(&tick) else {
                rulings.extend(testimony.is_host.then_some((tick, verdict)));
                rulings.remove(&(tick - MEMORY_TICKS));
                witness.disagrees &= !testimony.is_host;
                continue;
            };
            witness.disagrees = ruling.checksum != verdict.checksum;
            match (witness.disagrees, witness.is_excused) {
                (true, false) => return Err(Violation::Agreement(tick)),
                (false, false) if ruling != verdict => return Err(Violation::Events(tick)),
                _ => {}
            }
        }
        match testimony {
            // A host counts its guests' desyncs, and may since have become a guest.
            Testimony { desyncs: 1.., .. } if !self.is_any_excused => {
                Err(Violation::Agreement(self.heard_through(node)))
            }
            Testimony { queued: (ticks, most), .. } if ticks > most => {
                Err(Violation::Queues(ticks))
            }
            Testimony { accusation: Some(words), .. } => Err(Violation::Conduct(words)),
            _ => Ok(()),
        }
    }

    /// Checks the replays of a node that is gone. Only the last one of a killed node may be unclosed.
    pub(super) fn dismiss<G: Simulation>(
        &mut self,
        node: Node,
        replays: &[Vec<u8>],
        is_closed: bool,
    ) {
        self.witnesses.remove(&node);
        for (part, replay) in replays.iter().enumerate() {
            let may_be_cut = !is_closed && part + 1 == replays.len();
            if let Err(problem) = self.check_replay::<G>(replay, may_be_cut) {
                self.object(Violation::Replay(problem));
            }
        }
    }

    fn check_replay<G: Simulation>(&self, replay: &[u8], may_be_cut: bool) -> Result<(), String> {
        let verdict = verify::<G>(replay).map_err(|error| error.to_string())?;
        let mut rulings = self
            .rulings
            .iter()
            .filter_map(|(_, rulings)| rulings.get(&verdict.last_good_tick))
            .peekable();
        // A match continued alone may open with a state that no host had.
        let is_known = verdict.last_good_tick == verdict.first_tick
            || rulings.peek().is_none()
            || rulings.any(|it| it.checksum == verdict.checksum);
        match verdict.outcome {
            Outcome::Diverged(tick) | Outcome::Panicked(tick) => {
                Err(format!("it diverges at tick {tick}"))
            }
            Outcome::Stopped(error) if !(may_be_cut && matches!(error, ReplayError::CutShort)) => {
                Err(error.to_string())
            }
            _ if !is_known => {
                Err(format!("no host had its state at tick {}", verdict.last_good_tick))
            }
            _ => Ok(()),
        }
    }
}

fn rulings_of(
    all: &mut Vec<(Lineage, BTreeMap<Tick, Verdict>)>,
    lineage: Lineage,
) -> &mut BTreeMap<Tick, Verdict> {
    let index = all.iter().rposition(|(known, _)| *known == lineage).unwrap_or_else(|| {
        all.drain(..all.len().saturating_sub(MAX_LINEAGES - 1));
        all.push((lineage, BTreeMap::new()));
        all.len() - 1
    });
    &mut all[index].1
}

#[cfg(test)]
mod tests;
