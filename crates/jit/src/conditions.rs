//! What compiled code is specialised for.

use quadwave_isa::WaveSize;
use quadwave_simd::SimdLevel;

/// What code is compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The wave size.
    pub size: WaveSize,
    /// The MODE register. Under any other value, the code leaves every step to the interpreter.
    pub mode: u32,
    /// The host's vector instructions that the code may use.
    pub simd: SimdLevel,
    /// The kind of run.
    pub purpose: Purpose,
}

/// The kind of run that code serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The code runs until a step needs the interpreter.
    Speed,
    /// The code also records each block that it enters in a `Path`.
    Marking,
    /// The code returns after each short block and never jumps, so that an observer can follow.
    Leaping,
}
