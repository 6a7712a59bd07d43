//! Abstract values of registers for the scan in `uses`, and how they merge at the targets of
//! forward branches. Backward branches are not followed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use quadwave_isa::{ConditionRegister, Op};
use quadwave_loader::Abi;
use quadwave_wave::Located;

use super::input_source::InputSource;

/// A scalar slot, or [`FIRST_VGPR`] plus a VGPR's number.
pub(super) type Register = usize;
pub(super) const FIRST_VGPR: Register = 256;

/// How many SGPRs may be inputs, where the file does not say.
const USER_SGPRS: usize = 32;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// An input, with the constant that was added to it.
    Input(InputSource, i64),
    /// A multiple of an input, with the constant that was added to the product.
    Scaled(InputSource, i64),
    Constant(u32),
    /// A channel of an attribute, not interpolated.
    Attribute {
        number: usize,
        channel: usize,
    },
    Other,
}

impl Value {
    pub(super) fn scaled(self, factor: i64) -> Option<Self> {
        let (Self::Input(source, added) | Self::Scaled(source, added)) = self else { return None };
        Some(Self::Scaled(source, i64::from(added.wrapping_mul(factor) as i32)))
    }
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// The registers that have been written.
    pub values: HashMap<Register, Value>,
    /// The written SGPRs that still hold their value from the launch on some other path.
    pub maybe_unwritten: BTreeSet<Register>,
}

/// Carries the state from each forward branch to its target.
pub(super) struct Joins {
    pub has_loop: bool,
    /// For each target offset not yet reached: the merged state of the branches to it, and whether
    /// they are all uniform, which means that none tests EXEC.
    pending: BTreeMap<u32, (State, bool)>,
    /// The previous instruction can go on to the next.
    falls_through: bool,
    user_sgprs: usize,
}

impl State {
    fn join(&mut self, other: Self, user_sgprs: usize) {
        let is_one_sided =
            |sgpr: &Register| self.values.contains_key(sgpr) != other.values.contains_key(sgpr);
        let one_sided: Vec<_> = (0..user_sgprs).filter(is_one_sided).collect();
        self.maybe_unwritten.extend(one_sided.into_iter().chain(other.maybe_unwritten));
        for (register, value) in other.values {
            self.values.entry(register).or_insert(value);
        }
    }
}

impl Joins {
    pub(super) fn new(abi: &Abi) -> Self {
        // The primitive mask follows the user SGPRs.
        let user_sgprs = abi.user_sgprs.map_or(USER_SGPRS, |count| usize::from(count) + 1);
        Self { has_loop: false, pending: BTreeMap::new(), falls_through: true, user_sgprs }
    }

    /// Turns `state`, which holds after the previous instruction in the code, into the state before
    /// `at`.
    pub(super) fn arrive(&mut self, at: &Located, state: &mut State) {
        let Some((branched, is_uniform)) = self.pending.remove(&at.offset) else { return };
        if self.falls_through {
            return state.join(branched, self.user_sgprs);
        }
        let above = std::mem::replace(state, branched);
        // Other lanes, or an earlier iteration of a loop, may have run the skipped code and written
        // its VGPRs.
        if !is_uniform || self.has_loop {
            for (register, value) in
                above.values.into_iter().filter(|(register, _)| *register >= FIRST_VGPR)
            {
                state.values.entry(register).or_insert(value);
            }
        }
    }

    /// Records `state`, which holds after `at`, for the target of a forward branch.
    pub(super) fn leave(&mut self, at: &Located, state: &State) {
        let op = at.instruction.op();
        self.falls_through = !matches!(op, Op::S_BRANCH | Op::S_ENDPGM | Op::S_SETPC_B64);
        match at.instruction.branch_target(at.offset) {
            Some(target) if target <= at.offset => self.has_loop = true,
            Some(target) => {
                let is_uniform = op
                    .info()
                    .condition()
                    .is_none_or(|test| test.register != ConditionRegister::Exec);
                if let Some((known, were_uniform)) = self.pending.get_mut(&target) {
                    known.join(state.clone(), self.user_sgprs);
                    *were_uniform &= is_uniform;
                } else {
                    self.pending.insert(target, (state.clone(), is_uniform));
                }
            }
            None => {}
        }
    }
}
