//! A rate limit.

use std::time::Duration;

/// Allows `per_second` on average and `burst` at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bucket {
    per_second: u32,
    burst: u32,
    /// When everything taken so far will have been earned back.
    full_at: Duration,
}

impl Bucket {
    pub(crate) const fn new(per_second: u32, burst: u32) -> Self {
        Self { per_second, burst, full_at: Duration::ZERO }
    }

    /// Takes `amount` if there is that much, and says whether there was.
    pub(crate) fn take(&mut self, now: Duration, amount: u32) -> bool {
        let earning = |amount: u32| Duration::from_secs(amount.into()) / self.per_second;
        let full_at = self.full_at.max(now) + earning(amount);
        let allowed = full_at <= now + earning(self.burst);
        if allowed {
            self.full_at = full_at;
        }
        allowed
    }

    pub(crate) fn is_full(&self, now: Duration) -> bool {
        self.full_at <= now
    }
}
