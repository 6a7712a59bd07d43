//! Decides when a program is worth compiling.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_jit::{Compiled, Conditions, Purpose};

use super::Program;

/// Compiling a step takes as long as interpreting it about this often.
const RUNS_PER_STEP: u64 = 512;

/// What compiling costs besides, in steps.
const OVERHEAD: u64 = 32;

/// Longer code would gain nothing, as it would not fit the host's caches.
const MOST_STEPS: usize = 100_000;

/// When a program is compiled to the host's machine code, if the host has a compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JitPolicy {
    /// It is always interpreted.
    Never,
    /// Once that is likely to save time.
    WhenHot,
    /// Before its first step.
    AtOnce,
}

#[derive(Default)]
pub(super) struct Tier {
    /// Instructions interpreted so far.
    heat: AtomicU64,
    code: OnceLock<Option<Compiled>>,
}

impl Program {
    /// Its compiled code, once it is hot. `mode` is that of the wave that asks.
    #[inline]
    pub(crate) fn compiled(&self, purpose: Purpose, mode: u32) -> Option<&Compiled> {
        let (tier, steps) = (&self.tiers[purpose as usize], &self.steps.forms);
        if let Some(code) = tier.code.get() {
            return code.as_ref();
        }
        let is_wanted = self.settings.fast_paths && steps.len() <= MOST_STEPS;
        let threshold = match self.settings.jit {
            JitPolicy::WhenHot if is_wanted => RUNS_PER_STEP * (steps.len() as u64 + OVERHEAD),
            JitPolicy::AtOnce if is_wanted => 0,
            _ => return tier.code.get_or_init(|| None).as_ref(),
        };
        let (size, simd) = (self.target.wave_size, self.settings.simd);
        let compile = || Compiled::new(steps, Conditions { size, mode, simd, purpose });
        (tier.heat.load(Relaxed) >= threshold).then(|| tier.code.get_or_init(compile))?.as_ref()
    }

    /// Counts instructions that were interpreted.
    #[inline]
    pub(crate) fn warm(&self, purpose: Purpose, instructions: u64) {
        let tier = &self.tiers[purpose as usize];
        if tier.code.get().is_none() {
            tier.heat.fetch_add(instructions, Relaxed);
        }
    }

    /// Whether plain runs use compiled code by now.
    pub fn is_compiled(&self) -> bool {
        self.tiers[Purpose::Speed as usize].code.get().is_some_and(Option::is_some)
    }
}
