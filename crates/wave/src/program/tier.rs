//! Decides when a program is worth compiling to host code.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_jit::{Compiled, Conditions, MicroOp};

use crate::settings::{JitPolicy, Settings};

/// Compiling a step takes about as long as interpreting it this many times.
const RUNS_PER_STEP: u64 = 512;

/// The fixed cost of a compilation, as an equivalent number of steps.
const OVERHEAD_STEPS: u64 = 32;

/// Longer programs stay interpreted: their host code would not fit the host's caches.
const MAX_STEPS: usize = 100_000;

/// One compiled variant of a program, and the counter that triggers its compilation.
#[derive(Default)]
pub(super) struct Tier {
    /// How many instructions all waves have interpreted so far.
    interpreted: AtomicU64,
    /// Holds `None` once it is settled that the program will not be compiled.
    code: OnceLock<Option<Compiled>>,
}

impl Tier {
    /// The compiled code, if the program is hot. The first caller to find it so compiles `steps`.
    #[inline]
    pub(super) fn compiled(
        &self,
        steps: &[MicroOp],
        settings: &Settings,
        conditions: Conditions,
    ) -> Option<&Compiled> {
        if let Some(code) = self.code.get() {
            return code.as_ref();
        }
        let is_eligible = settings.fast_paths && steps.len() <= MAX_STEPS;
        let threshold = match settings.jit {
            JitPolicy::WhenHot if is_eligible => {
                RUNS_PER_STEP * (steps.len() as u64 + OVERHEAD_STEPS)
            }
            JitPolicy::AtOnce if is_eligible => 0,
            _ => return self.code.get_or_init(|| None).as_ref(),
        };
        if self.interpreted.load(Relaxed) < threshold {
            return None;
        }
        self.code.get_or_init(|| Compiled::new(steps, conditions)).as_ref()
    }

    /// Counts instructions that a wave has executed.
    #[inline]
    pub(super) fn warm(&self, instructions: u64) {
        if self.code.get().is_none() {
            self.interpreted.fetch_add(instructions, Relaxed);
        }
    }

    pub(super) fn is_compiled(&self) -> bool {
        self.code.get().is_some_and(Option::is_some)
    }
}
