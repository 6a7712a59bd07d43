//! Loads, stores, atomics and image instructions.

use quadwave_isa::{Instruction, Target};

use crate::meaning::Built;
use crate::step::Builder;

/// What a wave keeps for its memory instructions.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// Bytes for each lane.
    pub scratch_size: u32,
    /// The hardware registers FLAT_SCRATCH_LO and FLAT_SCRATCH_HI.
    pub flat_scratch: [u32; 2],
}

impl State {
    pub(crate) fn reset(&mut self) {
        *self = Self::default();
    }
}

/// The buffer descriptor through which gfx9 and gfx10 reach scratch, with a wave offset of zero.
pub fn scratch_descriptor(_target: Target) -> [u32; 4] {
    todo!()
}

/// Adds the steps of a memory instruction. Swizzles and permutes do not come here.
pub(crate) fn build(_instruction: &Instruction, _builder: &mut Builder) -> Built {
    todo!()
}

/// Whether it is an atomic that may reach memory outside the workgroup.
pub(crate) fn is_global_atomic(_instruction: &Instruction) -> bool {
    false
}

/// Whether any such atomic returns a value, or they do not all commute.
pub(crate) fn order_matters<'a>(_instructions: impl Iterator<Item = &'a Instruction>) -> bool {
    false
}
