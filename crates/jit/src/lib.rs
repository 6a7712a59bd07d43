//! Compiles the steps of a hot program to the host's machine code.
//!
//! Compiled code touches nothing but the register file. It hands any step that it cannot do, or
//! whose values need care, back to the interpreter before that step has changed a register. Only
//! x86-64 with AVX2 has a compiler.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod micro_op;
mod path;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use micro_op::{Jump, MicroOp, Shuffle};
pub use path::Path;
#[cfg(target_arch = "x86_64")]
pub use x86::Compiled;

use quadwave_isa::WaveSize;
use quadwave_simd::SimdLevel;

/// What code is compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The wave size.
    pub size: WaveSize,
    /// The MODE register. Under another, the code does nothing.
    pub mode: u32,
    /// The host's vector instructions that it may use.
    pub simd: SimdLevel,
    /// The kind of run.
    pub purpose: Purpose,
}

/// The kind of run that code serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It goes as far as it can.
    Speed,
    /// It also marks a [`Path`].
    Marking,
    /// It leaves after each of its short blocks, and never jumps, so that an observer keeps up.
    Leaping,
}

/// This host has no compiler.
#[cfg(not(target_arch = "x86_64"))]
pub enum Compiled {}

#[cfg(not(target_arch = "x86_64"))]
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
    pub fn run(
        &self,
        _: usize,
        _: &mut quadwave_simd::RegisterFile,
        _: &mut i64,
        _: Option<&mut Path>,
    ) -> usize {
        match *self {}
    }
}
