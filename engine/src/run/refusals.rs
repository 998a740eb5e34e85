//! Counting the guests that were turned away, and logging them at a rate that no stranger chooses.

use crate::net::RefusalReason;
use std::collections::BTreeMap;
use std::time::Duration;

/// Each reason gets one line in this time at most.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// These are reported from the start, so that a dashboard sees their first rise.
const USUAL_REASONS: [RefusalReason; 3] = ["wrong_code", "wrong_version", "full"];

pub(super) struct Refusals(BTreeMap<RefusalReason, Tally>);

#[derive(Default)]
struct Tally {
    total: u64,
    logged: u64,
    quiet_until: Duration,
}

impl Default for Refusals {
    fn default() -> Self {
        Self(USUAL_REASONS.map(|reason| (reason, Tally::default())).into())
    }
}

impl Refusals {
    pub(super) fn count(&mut self, reason: RefusalReason) {
        self.0.entry(reason).or_default().total += 1;
    }

    /// Logs what has been counted since the last line, for each reason whose next line is due.
    pub(super) fn log(&mut self, now: Duration) {
        for (reason, tally) in &mut self.0 {
            if tally.total > tally.logged && now >= tally.quiet_until {
                tracing::info!(%reason, count = tally.total - tally.logged, "refused a guest");
                (tally.logged, tally.quiet_until) = (tally.total, now + LOG_INTERVAL);
            }
        }
    }

    #[cfg(feature = "monitoring")]
    pub(super) fn totals(&self) -> impl Iterator<Item = (RefusalReason, u64)> {
        self.0.iter().map(|(&reason, tally)| (reason, tally.total))
    }
}

/// The last ones are logged too.
impl Drop for Refusals {
    fn drop(&mut self) {
        self.log(Duration::MAX - LOG_INTERVAL);
    }
}
