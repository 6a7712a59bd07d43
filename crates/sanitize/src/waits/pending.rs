//! An operation in flight.

use crate::async_op::AsyncOp;
use crate::registers::RegisterSet;

/// An operation that may not be finished.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub async_op: AsyncOp,
    pub instruction: usize,
    /// Its results, or the operands of an export.
    pub registers: RegisterSet,
    pub lanes: u64,
    /// For a load into LDS, the address of lane 0's word.
    pub lds_start: Option<u64>,
}

impl Pending {
    /// Whether anything can be wrong about it. The others only take a place in a counter.
    pub(super) fn holds_anything(&self) -> bool {
        !self.registers.is_empty() || self.lds_start.is_some()
    }
}
