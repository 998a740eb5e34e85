//! The replays of one session: usually one, and one more after each fork or a panic.

use crate::replay::{Ending, FinalTick, Header, Opening, Writer};
use crate::sim::{Roster, Simulation, Tick};
use std::sync::Arc;

/// Bytes to append to one of a session's replays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recorded {
    /// Which replay, from 0. A session starts another if the match goes on without its last ticks.
    pub part: u32,
    /// The bytes, which are whole records.
    pub bytes: Vec<u8>,
    /// Whether they close that replay.
    pub is_last: bool,
}

pub(in crate::session) struct Recorder<G> {
    writer: Option<Writer<G>>,
    roster: Arc<Roster>,
    part: u32,
    closed: Vec<Recorded>,
}

impl<G> Default for Recorder<G> {
    fn default() -> Self {
        Self { writer: None, roster: Arc::default(), part: 0, closed: Vec::new() }
    }
}

impl<G: Simulation> Recorder<G> {
    pub(super) fn start(&mut self, header: &Header, rules: &G::Rules, tick: Tick, state: &G) {
        self.writer.insert(Writer::new(header, rules)).segment(Opening::Start, tick, state);
        self.roster = Arc::default();
    }

    pub(super) fn tick(&mut self, settled: &FinalTick<G>) {
        if let Some(writer) = &mut self.writer {
            writer.tick(settled);
        }
    }

    pub(in crate::session) fn gap(&mut self, tick: Tick, state: &G) {
        if let Some(writer) = &mut self.writer {
            writer.segment(Opening::Gap, tick, state);
        }
    }

    /// Notes the roster, if it has changed.
    pub(in crate::session) fn roster(&mut self, roster: &Arc<Roster>) {
        if let Some(writer) = self.writer.as_mut().filter(|_| self.roster != *roster) {
            writer.roster(roster);
            self.roster = roster.clone();
        }
    }

    /// Closes the replay, and says whether there was one.
    pub(super) fn stop(&mut self, ending: Ending) -> bool {
        let Some(writer) = self.writer.take() else { return false };
        self.add(writer.finish(ending));
        true
    }

    /// Takes the last bytes of a replay.
    pub(super) fn add(&mut self, bytes: Vec<u8>) {
        self.closed.push(Recorded { part: self.part, bytes, is_last: true });
        self.part += 1;
    }

    pub(in crate::session) fn take(&mut self) -> Vec<Recorded> {
        let mut taken = std::mem::take(&mut self.closed);
        let open = self.writer.as_mut().map(Writer::take_bytes).filter(|bytes| !bytes.is_empty());
        taken.extend(open.map(|bytes| Recorded { part: self.part, bytes, is_last: false }));
        taken
    }
}
