//! One execution of an instruction, with the values of its operands.

use super::lane_mask::lanes;
use super::outcome::{ExecResult, Halt};
use crate::module::{Instruction, Operand};
use crate::requirements::LaneRequirement;
use crate::scalar::{LaneValue, Scalar};

/// A value in each lane of the wave. An empty `LaneValue` is undefined.
pub(crate) type WaveValue = Vec<LaneValue>;

/// One instruction, with its operands' values.
pub(crate) struct Step<'a> {
    pub instruction: &'a Instruction,
    /// Each operand's value in each lane.
    pub operands: Vec<WaveValue>,
    /// The lanes that control flow has brought here.
    pub active: u64,
    /// The lanes that compute the result: `active`, or more in a strict region.
    pub lanes: u64,
    /// The lanes in which the users of the result require it. Always `Live` under a mask policy.
    pub need: LaneRequirement,
    /// Under a mask policy, the lanes that take part in a cross-lane operation. `None` in the
    /// reference interpreter.
    pub participants: Option<u64>,
}

impl Step<'_> {
    /// The first scalar of an operand.
    pub(crate) fn scalar(&self, operand: usize, lane: usize) -> Scalar {
        self.datum(operand, lane).first().copied().unwrap_or(Scalar::UNDEFINED)
    }

    /// All scalars of an operand in one lane. Empty if the value is undefined.
    pub(crate) fn datum(&self, operand: usize, lane: usize) -> &[Scalar] {
        self.operands
            .get(operand)
            .and_then(|lane_values| lane_values.get(lane))
            .map_or(&[], LaneValue::as_slice)
    }

    /// Whether this kill, demote or discard leaves `lane` alive. `None` if its condition is
    /// undefined.
    pub(crate) fn keeps(&self, lane: usize) -> Option<bool> {
        Some((self.scalar(0, lane).exact()? != 0) != self.instruction.calls("GenISA.discard"))
    }

    /// The value of an `immarg` operand.
    pub(super) fn immediate(&self, operand: usize) -> ExecResult<u32> {
        let constant = self.instruction.operands.get(operand).and_then(Operand::constant);
        constant.map(|bits| bits as u32).ok_or_else(|| self.unsupported())
    }

    /// The value of an operand, if it is defined and equal in all lanes of `mask`.
    pub(super) fn uniform(&self, operand: usize, mask: u64) -> Option<u128> {
        let first = self.scalar(operand, lanes(mask).next()?).exact()?;
        lanes(mask).all(|lane| self.scalar(operand, lane).exact() == Some(first)).then_some(first)
    }

    pub(crate) fn undefined(&self, cause: &'static str) -> Halt {
        Halt::Undefined(self.instruction.span.clone(), cause)
    }

    pub(crate) fn unsupported(&self) -> Halt {
        unsupported(self.instruction)
    }
}

/// A copy of `value`, or `count` undefined scalars if the lane holds no value of that size.
pub(crate) fn or_undefined(value: Option<&LaneValue>, count: usize) -> LaneValue {
    match value.filter(|value| value.len() == count) {
        Some(value) => LaneValue::from_slice(value),
        None => LaneValue::from_elem(Scalar::UNDEFINED, count),
    }
}

pub(super) fn unsupported(instruction: &Instruction) -> Halt {
    let what = match (instruction.is_intrinsic, &instruction.opcode[..]) {
        (true, name) => format!("the intrinsic `{name}` in this form"),
        (_, "asm") => {
            "inline assembly that does more than to define, use or move a value".to_owned()
        }
        (_, "call") => "a call of this outside function, or one with helper lanes on,".to_owned(),
        (_, name) => format!("`{name}` in this form"),
    };
    Halt::Unsupported(instruction.span.clone(), format!("{what} is not supported"))
}
