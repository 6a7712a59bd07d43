//! Measures what runs cost, in a way that does not depend on the host.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The work of all the runs that share it. A unit takes about as long as to copy one scalar.
#[derive(Clone, Default)]
pub struct Meter(Arc<AtomicU64>);

impl Meter {
    /// The work of an instruction of either kind, apart from its operands.
    pub const INSTRUCTION: u64 = 30;
    /// The work of one scalar of an operand, in one lane.
    pub(super) const SCALAR: u64 = 2;
    /// The work of loading one byte, and of storing one.
    pub(super) const LOADED_BYTE: u64 = 2;
    pub(super) const STORED_BYTE: u64 = 6;

    /// Counts more work.
    pub fn add(&self, work: u64) {
        self.0.fetch_add(work, Ordering::Relaxed);
    }

    /// The work so far.
    pub fn total(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
