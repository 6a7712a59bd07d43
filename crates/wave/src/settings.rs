//! How a program is prepared for running.

use quadwave_simd::SimdLevel;

use crate::caveat::Interpretation;

/// What the steps of a program depend on, besides its code and its target.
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
    /// If the launch allocates shared VGPRs (SHARED_VGPR_CNT), the number of the first of them.
    pub first_shared_vgpr: Option<u8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            simd: SimdLevel::best(),
            fast_paths: true,
            jit: JitPolicy::WhenHot,
            interpretation: Interpretation::Primary,
            first_shared_vgpr: None,
        }
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let key = |&Self { simd, fast_paths, jit, interpretation, first_shared_vgpr }: &Self| {
            (
                std::mem::discriminant(&simd.level()),
                fast_paths,
                jit,
                interpretation,
                first_shared_vgpr,
            )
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
