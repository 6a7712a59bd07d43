//! How a program is prepared for running.

use quadwave_simd::SimdLevel;

use crate::caveat::Interpretation;

/// Choices that do not change the result of a well-defined program.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The host's SIMD instructions that fast paths may use.
    pub simd: SimdLevel,
    /// If false, every operation runs its reference definition, and nothing is compiled.
    pub fast_paths: bool,
    /// When the program is compiled to host code.
    pub jit: JitPolicy,
    /// Which behaviour to simulate where AMD's guides, compilers and measurements disagree.
    pub interpretation: Interpretation,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            simd: SimdLevel::best(),
            fast_paths: true,
            jit: JitPolicy::WhenHot,
            interpretation: Interpretation::Primary,
        }
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let key = |&Self { simd, fast_paths, jit, interpretation }: &Self| {
            (std::mem::discriminant(&simd.level()), fast_paths, jit, interpretation)
        };
        key(self) == key(other)
    }
}

/// When a program is compiled to host code, on hosts that the JIT supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JitPolicy {
    /// The program is always interpreted.
    Never,
    /// Once it has been interpreted for about as long as compiling would take.
    WhenHot,
    /// Before its first instruction runs.
    AtOnce,
}
