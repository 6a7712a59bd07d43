//! Stands in for the compiler on hosts that have none.

use quadwave_simd::RegisterFile;

use crate::conditions::Conditions;
use crate::micro_op::MicroOp;
use crate::path::Path;

/// This host has no compiler.
pub enum Compiled {}

impl Compiled {
    /// Always `None`.
    pub fn new(_: &[MicroOp], _: Conditions) -> Option<Self> {
        None
    }

    /// Never called.
    pub fn block_end(&self, _: usize) -> usize {
        match *self {}
    }

    /// Never called.
    pub fn run(&self, _: usize, _: &mut RegisterFile, _: &mut i64, _: Option<&mut Path>) -> usize {
        match *self {}
    }
}
