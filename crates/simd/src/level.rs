//! The choice of host instructions.

use fearless_simd::Level;

/// The host's vector instructions that a program uses. Results never depend on it.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// The best level of this processor.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// Every level that this processor can run.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let lower = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_sse4_2().map(Level::Sse4_2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx2().map(Level::Avx2),
            Some(Level::baseline()),
        ];
        [best].into_iter().chain(lower.into_iter().flatten()).map(Self).collect()
    }

    /// The level, for other crates' own SIMD code.
    pub fn level(self) -> Level {
        self.0
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}
