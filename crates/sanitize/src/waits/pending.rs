//! An operation in flight.

use crate::async_op::AsyncOp;
use crate::registers::RegisterSet;

/// An operation that may not be finished.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub async_op: AsyncOp,
    pub instruction: usize,
    /// The registers that it holds: its results or, for an export, its sources and EXEC.
    pub registers: RegisterSet,
    pub lanes: u64,
    /// For a load into LDS, the address of lane 0's word.
    pub lds_start: Option<u64>,
}

impl Pending {
    /// Whether a later instruction can conflict with it. If not, it only adds to a counter.
    pub(super) fn holds_anything(&self) -> bool {
        !self.registers.is_empty() || self.lds_start.is_some()
    }
}
