//! One instruction as the values of its fields.

use super::code;
use super::field::{Field, Fields};
use super::layout::{Family, Form, Layout, words_of};
use super::table::{OpcodeRow, Slot, Table};
use crate::{Chip, DecodeError, OpInfo, Target};

/// One instruction, or one half of a VOPD pair.
#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub target: Target,
    pub row: &'static OpcodeRow,
    pub layout: &'static Layout,
    pub fields: Fields,
    pub literal: Option<u32>,
}

impl Encoded {
    /// The opcode with no operand set.
    pub(crate) fn blank(target: Target, row: &'static OpcodeRow, layout: &'static Layout) -> Self {
        let mut fields = Fields::default();
        row.presets.iter().for_each(|&(field, value)| fields[field] = value);
        fields[Field::Op] = row.number;
        Self { target, row, layout, fields, literal: None }
    }

    /// The instruction at the start of `bytes`, and its second half if it is a VOPD pair.
    pub(crate) fn read(bytes: &[u8], target: Target) -> Result<(Self, Option<Self>), DecodeError> {
        if bytes.len() < 4 {
            return Err(DecodeError::Truncated);
        }
        let words = words_of(bytes);
        let mut layouts = Table::of(target.chip()).layouts.iter().filter(|l| l.matches(&words));
        let mut next = || Self::unpack(bytes, target, layouts.next().ok_or(DecodeError::Invalid)?);
        let mut first = next()?;
        let second = (first.row.family == Family::VopdX).then(next).transpose()?;
        first.literal = first.literal.or(second.as_ref().and_then(|second| second.literal));
        Ok((first, second))
    }

    fn unpack(bytes: &[u8], target: Target, layout: &'static Layout) -> Result<Self, DecodeError> {
        let words = words_of(bytes);
        let mut fields = layout.unpack(&words);
        let row = Table::of(target.chip()).row(layout.family, fields[Field::Op]);
        let row = row.filter(|row| row.has_form(layout.form)).ok_or(DecodeError::Invalid)?;
        if row.family == Family::Vop3 && row.value(Field::Sdst).is_some() {
            (fields[Field::Abs], fields[Field::OpSel]) = (0, 0);
        }
        let mut encoded = Self { target, row, layout, fields, literal: None };
        let has_literal = row.slots.iter().any(|slot| match slot {
            Slot::Value(value) => encoded.fields[value.field] == code::LITERAL,
            _ => matches!(slot, Slot::Literal(_)),
        });
        if has_literal {
            if !encoded.takes_literal() {
                return Err(DecodeError::Invalid);
            }
            encoded.literal = Some(words[layout.words]);
        }
        if bytes.len() < encoded.size() { Err(DecodeError::Truncated) } else { Ok(encoded) }
    }

    pub(crate) fn chip(&self) -> &'static Chip {
        self.target.chip()
    }

    pub(crate) fn info(&self) -> &'static OpInfo {
        self.row.opcode.op().info()
    }

    /// Whether a literal dword may follow this encoding.
    pub(crate) fn takes_literal(&self) -> bool {
        let family = self.row.family;
        let has_room = family.is_scalar_alu()
            || family.is_short_vector()
            || family.is_vector_alu() && code::has_vop3_literal(self.chip());
        has_room && self.layout.form == Form::Plain
    }

    /// The length in bytes, with the literal.
    pub(crate) fn size(&self) -> usize {
        4 * (self.layout.words + usize::from(self.literal.is_some()))
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let words = self.layout.pack(&self.fields).into_iter().take(self.layout.words);
        words.chain(self.literal).flat_map(u32::to_le_bytes).collect()
    }

    /// The field as a signed number.
    pub(crate) fn signed(&self, field: Field) -> i32 {
        let unused = 32 - self.layout.width(field);
        self.fields[field].unbounded_shl(unused).cast_signed().unbounded_shr(unused)
    }
}
