//! What happens to a source before the operation sees it.

use quadwave_isa::{AluKind, Chip, DataType, Op, Operand, Part, Source, ValueType};

use super::definition::OperandKind;
use super::rows::Row;
use crate::float::convert;
use crate::float::number::Half;
use crate::mode::Mode;

/// The first bit and the width of a part.
pub(super) fn extent(part: Part) -> (u32, u32) {
    match part {
        Part::Whole => (0, 32),
        Part::Byte0 => (0, 8),
        Part::Byte1 => (8, 8),
        Part::Byte2 => (16, 8),
        Part::Byte3 => (24, 8),
        Part::Word0 => (0, 16),
        Part::Word1 => (16, 16),
    }
}

/// Which bits of the register make the operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Selection {
    Field {
        part: Part,
        signed: bool,
    },
    /// Two halves, each given by its first bit.
    Pair([u32; 2]),
    /// The half that starts at this bit, converted to single precision.
    Widened(u32),
    /// A 64-bit operand, whose sign is in its second register.
    HighWord,
}

/// Selects bits, then applies `abs` and `neg`.
#[derive(Clone, Copy, Debug)]
pub(super) struct SourceStage {
    selection: Selection,
    clear: u32,
    flip: u32,
}

impl SourceStage {
    /// The stage of source number `index` of `op`, unless it would change nothing.
    pub(super) fn new(op: Op, index: usize, source: Source, kind: OperandKind) -> Option<Self> {
        let low = extent(source.part).0;
        let mut absolute = source.absolute;
        let field = Selection::Field { part: source.part, signed: source.sign_extend };
        let whole = Selection::Field { part: Part::Whole, signed: false };
        let (selection, signs) = match kind {
            OperandKind::None => return None,
            OperandKind::Pair if selects_both_halves(op) => {
                let flip = u32::from(source.negate) << 15 | u32::from(source.negate_high) << 31;
                let selection = Selection::Pair([low, 16 * u32::from(source.select_high)]);
                return Some(Self { selection, clear: 0, flip });
            }
            OperandKind::Pair => (whole, 0x8000_8000),
            _ if is_mix(op) => {
                absolute |= source.negate_high;
                (if source.select_high { Selection::Widened(low) } else { whole }, 1 << 31)
            }
            // `neg` on packed bytes and nibbles means something else, or nothing.
            OperandKind::Bits32 if is_dot(op) => return None,
            OperandKind::F32 if index == 2 && is_dot(op) => {
                absolute |= source.negate_high;
                (whole, 1 << 31)
            }
            OperandKind::Bits16 | OperandKind::F16 => (field, 1 << 15),
            OperandKind::Bits32 | OperandKind::F32 => (field, 1 << 31),
            OperandKind::Bits64 | OperandKind::F64 => (Selection::HighWord, 1 << 31),
        };
        let (clear, flip) = (signs * u32::from(absolute), signs * u32::from(source.negate));
        let selects = match selection {
            Selection::Field { part: Part::Whole, .. } | Selection::HighWord => false,
            Selection::Field { part: Part::Word0, .. } => signs != 1 << 15,
            _ => true,
        };
        (selects || clear | flip != 0).then_some(Self { selection, clear, flip })
    }

    /// Points one of `words` at `buffer`, which receives its modified value.
    pub(super) fn apply<'a>(&self, mode: Mode, words: &mut [&'a Row; 2], buffer: &'a mut Row) {
        let word = &mut words[usize::from(self.selection == Selection::HighWord)];
        match self.selection {
            Selection::HighWord => self.fill(buffer, word, |x| x),
            Selection::Field { part, signed } => {
                let (first, width) = extent(part);
                let (up, down) = (32 - first - width, 32 - width);
                if signed {
                    self.fill(buffer, word, |x| ((x << up).cast_signed() >> down).cast_unsigned());
                } else {
                    self.fill(buffer, word, |x| x << up >> down);
                }
            }
            Selection::Pair([low, high]) => {
                self.fill(buffer, word, |x| x >> low & 0xffff | x >> high << 16);
            }
            Selection::Widened(first) => self.fill(buffer, word, |x| {
                convert::float::<_, f32>(mode, Half((x >> first) as u16)).to_bits()
            }),
        }
        *word = buffer;
    }

    #[inline]
    fn fill(&self, buffer: &mut Row, word: &Row, select: impl Fn(u32) -> u32) {
        for (staged, &raw) in buffer.iter_mut().zip(word) {
            *staged = select(raw) & !self.clear ^ self.flip;
        }
    }
}

/// Whether the operation has `op_sel_hi` and `neg_hi` for its pairs.
fn selects_both_halves(op: Op) -> bool {
    matches!(op, Op::V_DOT2_F32_F16 | Op::V_DOT2_F32_BF16 | Op::V_DOT2_I32_I16 | Op::V_DOT2_U32_U16)
}

fn is_mix(op: Op) -> bool {
    op.info().valu().is_some_and(|valu| valu.mix.is_some())
}

fn is_dot(op: Op) -> bool {
    op.info().alu_kind() == Some(AluKind::Dot)
}

/// The bits of a constant source of `op`.
pub(super) fn constant(op: Op, source: Source, kind: OperandKind, chip: &Chip) -> Option<u64> {
    let factor = op.info().source_type().filter(|_| kind == OperandKind::Pair && is_dot(op));
    let value_type = match source.value_type {
        _ if is_mix(op) && source.select_high => ValueType::F16,
        _ if is_mix(op) => ValueType::F32,
        _ if factor == Some(DataType::Bf16) => ValueType::PackedBf16,
        value_type => value_type,
    };
    let bits = source.operand.constant(value_type)?;
    let fills_both_halves = match op {
        Op::V_DOT2_F32_F16 => chip.dot2_f32_f16_replicates_constants,
        Op::V_PK_FMAC_F16 => chip.replicates_packed_constants,
        _ => factor.is_some_and(DataType::is_float) && chip.replicates_packed_constants,
    };
    let is_inline = !matches!(source.operand, Operand::Literal(_));
    let replicates = is_inline && fills_both_halves && kind != OperandKind::F32;
    Some(if replicates { (bits & 0xffff) * 0x1_0001 } else { bits })
}
