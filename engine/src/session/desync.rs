//! Noticing that a guest's state has left the host's, and gathering what explains it.

use super::replica::Replica;
use super::wire::Evidence;
use crate::replay::{FinalTick, Platform};
use crate::sim::{Simulation, Tick};
use crate::state::{self, Difference, Image};
use std::sync::Arc;
use std::time::Duration;

/// The most reports from one session.
pub(super) const MAX_REPORTS: u32 = 3;
/// Mismatches this close together are one desync, and state is asked for until this long after.
const EPISODE_GAP: Duration = Duration::from_secs(1);
const EVIDENCE_PATIENCE: Duration = Duration::from_secs(10);

/// Both sides of the first tick in which a guest's state differed from the host's.
#[non_exhaustive]
pub struct DesyncReport<G> {
    /// That tick.
    pub tick: Tick,
    /// The guest's state.
    pub guest_state: Arc<G>,
    /// The guest's build and machine.
    pub guest_platform: Platform,
    /// The host's state, if it could still send it.
    pub host_state: Option<G>,
    /// The host's build and machine, if it answered.
    pub host_platform: Option<Platform>,
    /// A replay of the one step, from the last state on which both agreed.
    pub replay: Vec<u8>,
}

impl<G: Simulation> DesyncReport<G> {
    /// The fields that differ, with the host's value first.
    pub fn differences(&self) -> Vec<Difference> {
        self.host_state.as_ref().map_or_else(Vec::new, |host| state::diff(host, &self.guest_state))
    }
}

pub(super) struct DesyncWatch<G> {
    mismatched_at: Option<Duration>,
    /// The report that lacks the host's side, and when it was opened.
    open: Option<(DesyncReport<G>, Duration)>,
    opened: u32,
    pub(super) finished: Vec<DesyncReport<G>>,
}

impl<G> Default for DesyncWatch<G> {
    fn default() -> Self {
        Self { mismatched_at: None, open: None, opened: 0, finished: Vec::new() }
    }
}

impl<G: Simulation> DesyncWatch<G> {
    pub(super) fn wants_state(&self, now: Duration) -> bool {
        self.mismatched_at.is_some_and(|then| now < then + EPISODE_GAP)
    }

    /// Notes that the final tick failed its check, and says whether that is a new desync.
    pub(super) fn note_mismatch(
        &mut self,
        now: Duration,
        replica: &Replica<G>,
        settled: &FinalTick<G>,
    ) -> bool {
        let is_new = !self.wants_state(now);
        self.mismatched_at = Some(now);
        if is_new
            && self.opened < MAX_REPORTS
            && let Some(before) = replica.timeline.state(settled.tick - 1)
        {
            tracing::warn!(
                tick = settled.tick.0,
                "this state differs from the host's; repairing it"
            );
            let report = DesyncReport {
                tick: settled.tick,
                guest_state: replica.timeline.final_state().clone(),
                guest_platform: Platform::current(),
                host_state: None,
                host_platform: None,
                replay: replica.replay_of_step(before, settled),
            };
            self.close();
            (self.open, self.opened) = (Some((report, now)), self.opened + 1);
        }
        is_new
    }

    /// The tick whose state the host should send.
    pub(super) fn wanted_evidence(&mut self, now: Duration) -> Option<Tick> {
        if self.open.as_ref().is_some_and(|(_, opened_at)| now > *opened_at + EVIDENCE_PATIENCE) {
            self.close();
        }
        self.open.as_ref().map(|(report, _)| report.tick)
    }

    pub(super) fn add_evidence(&mut self, evidence: &Evidence) {
        if let Some((report, _)) =
            self.open.as_mut().filter(|(report, _)| report.tick == evidence.tick)
        {
            let image = evidence.state.as_ref().and_then(|bytes| Image::from_bytes(bytes).ok());
            report.host_state = image.and_then(|image| image.to_state().ok());
            report.host_platform = Some(evidence.platform.printable());
            self.close();
        }
    }

    /// Finishes the open report with what it has.
    pub(super) fn close(&mut self) {
        self.finished.extend(self.open.take().map(|(report, _)| report));
    }
}
