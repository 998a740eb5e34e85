//! One peer's copy of the match: the log, the states that follow from it, and who is in it.
//!
//! Hosts and guests, in every mode, move it on in the same three steps: plan the ticks ahead, make
//! some of them final, and bring the prediction up to date.

mod events;
mod log;
mod predictor;
mod recorder;
mod timeline;

pub(super) use log::{Log, Seal};
pub(super) use predictor::OwnInputs;
pub use recorder::Recorded;
pub(super) use timeline::Timeline;

use super::clock::{log_history_ticks, rollback_window_ticks};
use super::directory::Directory;
use super::queue::TickQueue;
use super::rollback::Rollback;
use super::wire::{Charter, Claim};
use crate::replay::{Ending, FinalTick, Header, Opening, Writer};
use crate::sim::{Check, Mode, PeerId, Seat, Simulation, Stepper, Tick, apply_edit};
use crate::state::{Checksum, checksum};
use predictor::Outlook;
use recorder::Recorder;
use std::sync::Arc;
use std::time::Duration;

/// A change to a state, made to see whether it is noticed.
pub(crate) type Sabotage<G> = Box<dyn FnOnce(&mut G) + Send>;

pub(super) struct Replica<G: Simulation> {
    pub(super) charter: Charter,
    /// Whether this is a match that nobody else can join.
    pub(super) is_offline: bool,
    pub(super) rules: Arc<G::Rules>,
    pub(super) directory: Directory,
    /// This peer.
    pub(super) peer: PeerId,
    pub(super) log: Log<G>,
    pub(super) timeline: Timeline<G>,
    /// Of this peer's own states, for the ticks in the log.
    pub(super) checksums: TickQueue<Checksum>,
    pub(super) final_checksum: Checksum,
    /// Whether the final state is the host's, as far as its check tells.
    pub(super) agrees: bool,
    /// When the present last moved on.
    pub(super) advanced_at: Duration,
    /// Applied to a guest's next final state, before its checksum.
    pub(super) sabotage: Option<Sabotage<G>>,
    pub(super) recorder: Recorder<G>,
    rollback: Option<Rollback<G>>,
}

impl<G: Simulation> Replica<G> {
    pub(super) fn new(charter: Charter, rules: G::Rules, tick: Tick, state: G) -> Self {
        let rules = Arc::new(rules);
        Self {
            charter,
            is_offline: false,
            directory: Directory::default(),
            peer: PeerId::default(),
            log: Log::after(tick),
            checksums: TickQueue::after(tick),
            final_checksum: checksum(&state),
            agrees: true,
            timeline: Timeline::new(rules.clone(), tick, state),
            rules,
            advanced_at: Duration::ZERO,
            sabotage: None,
            recorder: Recorder::default(),
            rollback: None,
        }
    }

    pub(super) fn final_tick(&self) -> Tick {
        self.timeline.final_tick()
    }

    pub(super) fn claim(&self) -> Claim {
        Claim { term: self.directory.term(), final_tick: self.final_tick() }
    }

    /// Without a final tick of its own stepping, a guest does not know which seats are taken.
    pub(super) fn is_fit_to_host(&self) -> bool {
        self.agrees && self.log.seals.get(self.final_tick()).is_some()
    }

    /// Whether a candidate's log is as good as ours, or would be with ticks that we still have.
    pub(super) fn would_follow(&self, claim: Claim) -> bool {
        claim >= Claim { term: self.directory.term(), final_tick: self.log.seals.before() }
    }

    pub(super) fn own_seats(&self) -> Vec<Seat> {
        self.directory.roster.seats_of(self.peer).collect()
    }

    fn header(&self) -> Header {
        let Charter { mode, seed, title, .. } = &self.charter;
        Header { is_offline: self.is_offline, ..Header::new::<G>(*mode, *seed, title) }
    }

    /// Starts a replay at the final tick.
    pub(super) fn start_recording(&mut self) {
        let (header, state) = (self.header(), self.timeline.final_state());
        self.recorder.start(&header, &self.rules, self.timeline.final_tick(), state);
        self.recorder.roster(&self.directory.roster);
    }

    /// Closes the replay, if there is one, and starts another.
    pub(super) fn record_anew(&mut self, ending: Ending) {
        if self.recorder.stop(ending) {
            self.start_recording();
        }
    }

    /// A whole replay of one step.
    pub(super) fn replay_of_step(&self, before: &G, settled: &FinalTick<G>) -> Vec<u8> {
        let mut writer = Writer::new(&self.header(), &*self.rules);
        writer.segment(Opening::Start, settled.tick - 1, before);
        writer.roster(&self.directory.roster);
        writer.tick(settled);
        writer.finish(Ending::Closed)
    }

    /// Closes the replay. A step that panicked gets one of its own, as it may have been a guess.
    pub(super) fn stop_recording(&mut self) {
        if self.recorder.stop(Ending::Closed)
            && let Some((tick, entries, before)) = self.timeline.failed_step()
        {
            tracing::error!(
                tick = tick.0,
                "the step panicked; the last replay recorded repeats it"
            );
            let settled =
                FinalTick { tick, entries: entries.clone(), check: Check::default(), edit: None };
            self.recorder.add(self.replay_of_step(before, &settled));
        }
    }

    /// Carries on from a state that does not follow from ours.
    pub(super) fn restart(&mut self, tick: Tick, state: G) {
        (self.log, self.checksums) = (Log::after(tick), TickQueue::after(tick));
        (self.final_checksum, self.agrees, self.rollback) = (checksum(&state), true, None);
        self.timeline.restart(tick, state);
    }

    /// Forgets whatever is not final: another host may decide it differently.
    pub(super) fn drop_prediction(&mut self) {
        self.log.forget_after(self.final_tick());
        self.timeline.drop_prediction();
        self.rollback = None;
    }

    /// Plans the ticks up to `target`, as far as the mode allows.
    pub(super) fn plan(&mut self, target: Tick, own: &OwnInputs<G>) {
        let (outlook, present) = (Outlook { log: &self.log, own }, self.timeline.present_tick());
        let limit = match self.charter.mode {
            Mode::Server => return outlook.replay(&mut self.timeline, target.max(present)),
            Mode::Rollback => self.log.complete_tick() + rollback_window_ticks::<G>(),
            Mode::Lockstep => self.log.complete_tick(),
        };
        let own_seats = self.own_seats();
        outlook.roll_back(
            &mut self.rollback,
            &mut self.timeline,
            &own_seats,
            target.min(limit).max(present),
        );
    }

    /// As the host: makes the next tick final, which needs an entry for every seat.
    pub(super) fn seal_next(&mut self, edit: Option<Arc<[u8]>>) {
        self.sabotage = None;
        let tick = self.final_tick() + 1;
        let entries = self.log.seats.iter().filter_map(|seat| seat.get(tick).copied()).collect();
        let mut settled = FinalTick { tick, entries, check: Check::default(), edit };
        settled.check = self.finalize(&settled);
        self.log.append(&settled);
        self.recorder.tick(&settled);
    }

    /// As a guest: steps to the next sealed tick, if there is one, and returns it.
    pub(super) fn follow_next(&mut self) -> Option<FinalTick<G>> {
        let settled = self.log.final_tick(self.final_tick() + 1)?;
        self.agrees = self.finalize(&settled) == settled.check;
        self.recorder.tick(&settled);
        Some(settled)
    }

    fn finalize(&mut self, settled: &FinalTick<G>) -> Check {
        let edited = settled.edit.as_ref().and_then(|delta| {
            let mut state = G::clone(self.timeline.final_state());
            // It fails only on a state that is already wrong, which the check then shows.
            apply_edit(&mut state, delta, &self.rules).ok().map(|()| state)
        });
        self.timeline.finalize(settled.entries.clone(), edited);
        if let Some(sabotage) = self.sabotage.take() {
            let mut state = G::clone(self.timeline.final_state());
            sabotage(&mut state);
            self.timeline.replace_final(state);
        }
        self.final_checksum = checksum(&**self.timeline.final_state());
        self.checksums.push(self.final_checksum);
        self.checksums.forget_through(settled.tick - log_history_ticks::<G>());
        self.log.forget_through(settled.tick - log_history_ticks::<G>());
        Check::of::<G>(settled.tick, self.final_checksum, &settled.entries)
    }

    /// Adopts the host's state at a final tick, and steps from there to the newest one again.
    pub(super) fn repair(&mut self, tick: Tick, state: G) {
        if tick < self.log.seals.before() {
            return;
        }
        let mut stepper = Stepper::resume(state, G::Rules::clone(&self.rules));
        (self.final_checksum, self.agrees) = (stepper.checksum(), true);
        self.checksums.forget_after(tick);
        for settled in tick.through(self.final_tick()).filter_map(|tick| self.log.final_tick(tick))
        {
            (self.final_checksum, self.agrees) = stepper.follow(&settled);
            self.checksums.push(self.final_checksum);
        }
        self.timeline.replace_final(stepper.state);
    }

    /// Takes over those final ticks of another guest's log that follow from our state.
    pub(super) fn extend_from(&mut self, theirs: &Log<G>) {
        let next = |replica: &Self| theirs.final_tick(replica.final_tick() + 1);
        if next(self).is_none() {
            return;
        }
        self.drop_prediction();
        let mut trial =
            Stepper::resume(G::clone(self.timeline.final_state()), G::Rules::clone(&self.rules));
        while let Some(settled) = next(self).filter(|settled| trial.follow(settled).1) {
            self.log.append(&settled);
            self.follow_next();
        }
    }

    /// Brings the prediction up to date, and says whether the present has moved on from `shown`.
    pub(super) fn settle(&mut self, now: Duration, shown: Tick) -> bool {
        self.timeline.settle();
        let has_advanced = self.timeline.present_tick() != shown;
        if has_advanced {
            self.advanced_at = now;
        }
        has_advanced
    }
}

impl<G: Simulation> Stepper<G> {
    /// Steps a final tick. Returns the checksum, and whether it matches the host's check.
    fn follow(&mut self, settled: &FinalTick<G>) -> (Checksum, bool) {
        if let Some(delta) = &settled.edit {
            _ = apply_edit(&mut self.state, delta, &self.rules);
        }
        self.step(&settled.entries);
        let checksum = self.checksum();
        (checksum, Check::of::<G>(settled.tick, checksum, &settled.entries) == settled.check)
    }
}
