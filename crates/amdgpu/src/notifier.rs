//! Locks, and sleeping until something changes.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Locks a mutex, even if a thread panicked with it, so that one failed call hangs no other.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts changes. A waiter reads the count, tests its condition, and sleeps only if the count is
/// still the same, so that it misses no change.
#[derive(Default)]
pub(crate) struct Notifier {
    count: Mutex<u64>,
    changed: Condvar,
}

impl Notifier {
    pub(crate) fn count(&self) -> u64 {
        *lock(&self.count)
    }

    pub(crate) fn notify(&self) {
        *lock(&self.count) += 1;
        self.changed.notify_all();
    }

    /// Sleeps until the count differs from `seen`, or for at most `limit`.
    pub(crate) fn sleep(&self, seen: u64, limit: Duration) {
        drop(self.changed.wait_timeout_while(lock(&self.count), limit, |count| *count == seen));
    }
}
