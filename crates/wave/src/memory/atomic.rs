//! How each atomic computes the new value, which is the same in every address space.

use quadwave_isa::{AtomicFunction, AtomicNumber, AtomicOp};

use super::float_atomic::{Float, FloatAtomicRules, FloatFunction};
use crate::step::{BuildResult, unsupported_operation};

/// An atomic that is supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Atomic {
    function: AtomicFunction,
    number: AtomicNumber,
    /// The values have 64 bits.
    pub is_wide: bool,
    /// The atomic belongs to a DS instruction, as opposed to a flat one that reaches LDS.
    pub is_ds: bool,
}

impl Atomic {
    pub(super) fn new(op: AtomicOp) -> BuildResult<Self> {
        let AtomicOp { function, number, is_wide, .. } = op;
        let atomic = Self { function, number, is_wide, is_ds: false };
        let is_supported = atomic.float().is_none() || FloatFunction::of(function).is_some();
        is_supported.then_some(atomic).ok_or_else(unsupported_operation)
    }

    /// The atomic of a DS instruction.
    pub(super) fn of_ds(op: AtomicOp) -> BuildResult<Self> {
        Ok(Self { is_ds: true, ..Self::new(op)? })
    }

    /// The element type, if the values are floats.
    fn float(self) -> Option<Float> {
        match self.number {
            AtomicNumber::Unsigned | AtomicNumber::Signed => None,
            AtomicNumber::Float => Some(if self.is_wide { Float::F64 } else { Float::F32 }),
            AtomicNumber::PackedF16 => Some(Float::F16),
            AtomicNumber::PackedBf16 => Some(Float::Bf16),
        }
    }

    /// The 64-bit form, which an image instruction chooses by its `dmask`.
    pub(super) fn widened(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// Whether the hardware has a 64-bit form. It has none for float sums.
    pub(super) fn can_widen(self) -> bool {
        self.function != AtomicFunction::Add || self.float().is_none()
    }

    /// Whether the atomic takes a second data value.
    pub(super) fn compares(self) -> bool {
        matches!(
            self.function,
            AtomicFunction::CompareSwap | AtomicFunction::MaskOr | AtomicFunction::Wrap
        )
    }

    /// A key such that atomics with equal keys leave the same value in memory in any order. `None`
    /// if this atomic does not even commute with itself.
    pub(super) fn commuting_class(self) -> Option<Self> {
        match self.function {
            _ if self.float().is_some() => None,
            AtomicFunction::Subtract => Some(Self { function: AtomicFunction::Add, ..self }),
            AtomicFunction::Add
            | AtomicFunction::Min
            | AtomicFunction::Max
            | AtomicFunction::And
            | AtomicFunction::Or
            | AtomicFunction::Xor => Some(self),
            _ => None,
        }
    }

    /// The new value in memory. For a 32-bit atomic, the caller drops the upper half.
    pub(super) fn apply(self, old: u64, [data, second]: [u64; 2], rules: FloatAtomicRules) -> u64 {
        if let Some((float, function)) = self.float().zip(FloatFunction::of(self.function)) {
            return float.apply(function, old, [data, second], rules);
        }
        let order = |value: u64| match (self.number, self.is_wide) {
            (AtomicNumber::Signed, false) => i128::from(value as i32),
            (AtomicNumber::Signed, true) => i128::from(value as i64),
            _ => i128::from(value),
        };
        match self.function {
            AtomicFunction::Swap => data,
            AtomicFunction::CompareSwap if old == second => data,
            AtomicFunction::Add => old.wrapping_add(data),
            AtomicFunction::Subtract => old.wrapping_sub(data),
            AtomicFunction::ReverseSubtract => data.wrapping_sub(old),
            AtomicFunction::SubtractClamped => old.saturating_sub(data),
            AtomicFunction::SubtractIfEnough | AtomicFunction::Wrap if old >= data => old - data,
            AtomicFunction::Wrap => old.wrapping_add(second),
            AtomicFunction::Min if order(data) < order(old) => data,
            AtomicFunction::Max if order(data) > order(old) => data,
            AtomicFunction::And => old & data,
            AtomicFunction::Or => old | data,
            AtomicFunction::Xor => old ^ data,
            AtomicFunction::MaskOr => old & !data | second,
            AtomicFunction::Increment if old >= data => 0,
            AtomicFunction::Increment => old + 1,
            AtomicFunction::Decrement if old == 0 || old > data => data,
            AtomicFunction::Decrement => old - 1,
            AtomicFunction::ConditionalSwap => {
                let chosen = (data >> 31 & 0x1_0000_0001) * 0xffff_ffff;
                old & !chosen | data & chosen & 0x7fff_ffff_7fff_ffff
            }
            // The low word is the 12-bit ordered ID of the group whose turn it is (errata.md).
            AtomicFunction::OrderedAdd if old as u32 == data as u32 => {
                ((old >> 32) + (data >> 32)) << 32 | old.wrapping_add(1) & 0xfff
            }
            AtomicFunction::CompareSwap
            | AtomicFunction::OrderedAdd
            | AtomicFunction::SubtractIfEnough
            | AtomicFunction::Min
            | AtomicFunction::Max => old,
        }
    }
}
