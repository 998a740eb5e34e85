//! Events as the view receives them.

use crate::sim::Tick;

/// Names one happening across its notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub(crate) u64);

/// How sure the engine is of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// It is new, and final.
    Certain,
    /// It is new, and a guess. One `Confirmed` or `Cancelled` notice follows.
    Predicted,
    /// An event that was predicted did happen.
    Confirmed,
    /// An event that was predicted did not happen.
    Cancelled,
}

/// News of an event. Each event is new exactly once, however often its tick is resimulated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Notice<E> {
    /// The same in every notice of this event.
    pub id: EventId,
    /// When it happens.
    pub tick: Tick,
    /// What the step reported.
    pub event: E,
    /// What this notice says about it.
    pub certainty: Certainty,
}

impl<E> Notice<E> {
    /// Whether to play its sound or effect now.
    pub fn is_new(&self) -> bool {
        matches!(self.certainty, Certainty::Certain | Certainty::Predicted)
    }

    /// Whether it is now known to have happened: the time for results and achievements.
    pub fn is_final(&self) -> bool {
        matches!(self.certainty, Certainty::Certain | Certainty::Confirmed)
    }
}
