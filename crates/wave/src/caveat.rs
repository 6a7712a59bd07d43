//! Where a result may differ from the hardware's, and whether a run relied on it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_isa::Opcode;
use quadwave_jit::MicroOp;

/// An instruction whose result may differ from the hardware's.
#[derive(Clone, Debug)]
pub struct Caveat {
    /// The instruction's index in its program.
    pub instruction: usize,
    /// Why the result may differ.
    pub inexactness: Inexactness,
    pub(crate) hit_flag: HitFlag,
}

impl Caveat {
    /// Whether any wave has executed the instruction in a case where the caveat applies.
    pub fn was_hit(&self) -> bool {
        self.hit_flag.0.load(Relaxed)
    }
}

/// A caveat that some wave has hit, apart from its program.
#[derive(Clone, Copy, Debug)]
pub struct CaveatHit {
    /// The instruction's opcode.
    pub opcode: &'static Opcode,
    /// Why its result may differ from the hardware's.
    pub inexactness: Inexactness,
}

/// Why a result may differ from the hardware's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexactness {
    /// The hardware approximates the result. The text bounds the difference from ours.
    Approximate(&'static str),
    /// The instruction is exact in itself, but a format or filter that only a driver's descriptors
    /// can select is approximated. The text says how.
    ApproximateDescriptor(&'static str),
    /// AMD's guides, compilers and measurements leave this case open, and the program's
    /// [`Interpretation`] decided it. A result stands only if the other interpretation gives it
    /// too. The text states the question.
    Open(&'static str),
}

/// Which behaviour a program simulates in the open cases that `docs/errata.md` lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpretation {
    /// The behaviour that compilers rely on.
    #[default]
    Primary,
    /// The other plausible behaviour.
    Alternative,
}

/// Records that some wave has hit a caveat. Every thread may set it.
#[derive(Clone, Debug, Default)]
pub(crate) struct HitFlag(Arc<AtomicBool>);

impl HitFlag {
    /// The JIT's equivalent of a step that sets the flag.
    pub(crate) fn micro_op(&self) -> MicroOp {
        MicroOp::Flag(self.0.clone())
    }

    #[inline]
    pub(crate) fn set_if(&self, condition: bool) {
        // Writing only once keeps the cache line shared between cores.
        if condition && !self.0.load(Relaxed) {
            self.0.store(true, Relaxed);
        }
    }
}
