//! Where a result may differ from the hardware's, and whether a run relied on it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_jit::MicroOp;

/// An instruction whose result may differ from the hardware's.
#[derive(Clone, Debug)]
pub struct Caveat {
    /// The instruction's index in its program.
    pub instruction: usize,
    /// Why it may differ.
    pub inexactness: Inexactness,
    pub(crate) hit_flag: HitFlag,
}

impl Caveat {
    /// Whether any wave of the program has met it.
    pub fn was_hit(&self) -> bool {
        self.hit_flag.0.load(Relaxed)
    }
}

/// Why a result may differ from the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexactness {
    /// The hardware approximates it. The two are within this bound.
    Approximate(&'static str),
    /// The sources disagree about this case, and the program's [`Interpretation`] decided. A result
    /// stands only if the other reading gives it too.
    Open(&'static str),
}

/// Which side a program takes wherever the sources disagree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpretation {
    /// What compilers count on.
    #[default]
    Primary,
    /// The other account.
    Alternative,
}

/// A flag that every thread may set.
#[derive(Clone, Debug, Default)]
pub(crate) struct HitFlag(Arc<AtomicBool>);

impl HitFlag {
    /// The form of a step that trips it.
    pub(crate) fn micro_op(&self) -> MicroOp {
        MicroOp::Flag(self.0.clone())
    }

    #[inline]
    pub(crate) fn set_if(&self, condition: bool) {
        // Reading first keeps the cache line shared.
        if condition && !self.0.load(Relaxed) {
            self.0.store(true, Relaxed);
        }
    }
}
