//! Where in its register a result is written.

use quadwave_isa::{AluKind, Chip, Destination, HighHalf, Mix, Op, Part, UnusedBits};

use super::definition::OperandKind;
use super::rows::Row;
use super::source::extent;

/// Puts a result into a part of its register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) part: Part,
    pub(super) unused: UnusedBits,
}

impl Placement {
    /// `None` if the result fills the register.
    pub(super) fn new(
        op: Op,
        destination: Destination,
        kind: OperandKind,
        chip: &Chip,
    ) -> Option<Self> {
        let part = destination.part;
        if let Some(unused) = destination.unused {
            return (part != Part::Whole).then_some(Self { part, unused });
        }
        let is_mix_high = op.info().valu().is_some_and(|valu| valu.mix == Some(Mix::High));
        let part = match kind {
            OperandKind::Bits16 | OperandKind::F16 if part == Part::Word1 || is_mix_high => {
                Part::Word1
            }
            OperandKind::Bits16 | OperandKind::F16 if keeps_upper_half(op, chip) => Part::Word0,
            _ => return None,
        };
        Some(Self { part, unused: UnusedBits::Preserve })
    }

    pub(super) fn apply(&self, value: &mut Row, old: &Row) {
        let (first, width) = extent(self.part);
        let field = u32::MAX >> (32 - width) << first;
        let kept = if self.unused == UnusedBits::Preserve { !field } else { 0 };
        let written = if self.unused == UnusedBits::SignExtend { u32::MAX } else { field };
        for (value, old) in value.iter_mut().zip(old) {
            let extended = (*value << (32 - width)).cast_signed() >> (32 - width);
            *value = extended.cast_unsigned() << first & written | old & kept;
        }
    }
}

/// Whether a 16-bit result in the lower half leaves the upper half alone, rather than clearing it.
fn keeps_upper_half(op: Op, chip: &Chip) -> bool {
    use AluKind::{DivideFixup, FusedMultiplyAdd, MultiplyAdd};
    use Op::*;
    let valu = op.info().valu();
    match chip.high_half {
        HighHalf::MostlyCleared => {
            valu.is_some_and(|valu| {
                matches!(valu.kind, MultiplyAdd | FusedMultiplyAdd | DivideFixup) && !valu.is_legacy
            }) || matches!(op, V_MIN3_F16 | V_MIN3_I16 | V_MIN3_U16 | V_ADD_I16 | V_SUB_I16)
                || matches!(op, V_MAX3_F16 | V_MAX3_I16 | V_MAX3_U16)
                || matches!(op, V_MED3_F16 | V_MED3_I16 | V_MED3_U16)
        }
        HighHalf::MostlyKept => op != V_SAT_PK_U8_I16,
        HighHalf::Kept => !valu.is_some_and(|valu| valu.is_pseudo_scalar),
    }
}
