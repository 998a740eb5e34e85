//! Locking what threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic on another thread leaves nothing in this crate half-written that a reader could trip on.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
