//! Instructions as bit fields: the step between bytes and both text and meaning.

pub(crate) mod code;
mod field;
mod layout;
mod shape;
mod table;

pub use field::{Field, Fields};
pub use layout::{Family, Form, Layout, words_of};
pub(crate) use table::{OpcodeRow, Slot, Style, Table, Value};

use crate::{DecodeError, Generation, Opcode, Operand, Target, ValueType};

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
        let mut layouts = Table::of(target.generation).layouts.iter().filter(|l| l.matches(&words));
        let mut next = || Self::unpack(bytes, target, layouts.next().ok_or(DecodeError::Invalid)?);
        let mut first = next()?;
        let second = (first.row.family == Family::VopdX).then(next).transpose()?;
        first.literal = first.literal.or(second.as_ref().and_then(|second| second.literal));
        Ok((first, second))
    }

    fn unpack(bytes: &[u8], target: Target, layout: &'static Layout) -> Result<Self, DecodeError> {
        let words = words_of(bytes);
        let mut fields = layout.unpack(&words);
        let row = Table::of(target.generation).row(layout.family, fields[Field::Op]);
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

    pub(crate) fn generation(&self) -> Generation {
        self.target.generation
    }

    pub(crate) fn takes_literal(&self) -> bool {
        let family = self.row.family;
        let long_ones_do = self.generation() > Generation::Gfx9 && family.is_vector_alu();
        let family_does = family.is_scalar_alu() || family.is_short_vector() || long_ones_do;
        family_does && self.layout.form == Form::Plain
    }

    /// In bytes.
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

impl OpcodeRow {
    pub(crate) fn has_form(&self, form: Form) -> bool {
        match form {
            Form::Plain | Form::Nsa => true,
            Form::Dpp | Form::Dpp8 => self.modifier("dpp").is_some(),
            Form::Sdwa => self.modifier("sdwa").is_some(),
        }
    }
}

/// One opcode of one encoding.
#[derive(Clone, Copy, Debug)]
pub struct TableEntry {
    /// Its names.
    pub opcode: &'static Opcode,
    /// The encoding.
    pub family: Family,
    generation: Generation,
    row: &'static OpcodeRow,
}

impl TableEntry {
    /// A valid encoding, at either wave size.
    pub fn example(&self) -> Vec<u8> {
        let table = Table::of(self.generation);
        let target = Target { generation: self.generation, wave_size: crate::WaveSize::W64 };
        let plain = |l: &&Layout| l.family == self.family && l.form == Form::Plain;
        let layout = table.layouts.iter().find(plain).expect("every family has a plain layout");
        let mut encoded = Encoded::blank(target, self.row, layout);
        for (value, first) in self.row.values().zip((0..).step_by(16)) {
            let vector = !value.only_scalar
                && value.value_type != ValueType::LaneMask
                && layout.holds(value.field, code::FIRST_VGPR);
            encoded.fields[value.field] = first + if vector { code::FIRST_VGPR } else { 0 };
        }
        if self.family.is_image() && !encoded.fields.is_set(Field::Dmask) {
            encoded.fields[Field::Dmask] =
                if self.opcode.operation.contains("cmpswap") { 3 } else { 1 };
        }
        // Zero is no format, no hardware register and not the workgroup's barrier.
        encoded.fields[Field::Format] = 1;
        match self.opcode.operation {
            "s_barrier_wait" => encoded.fields[Field::Simm] = 0xffff,
            name if name.starts_with("s_barrier_signal") => {
                encoded.fields[Field::Src0] = code::of(Operand::Integer(-1), self.generation)
            }
            name if name.contains("etreg_") => encoded.fields[Field::Simm] = 1,
            _ => {}
        }
        // The other half of a VOPD pair is opcode zero, which needs no literal.
        encoded.literal =
            self.row.slots.iter().any(|s| matches!(s, Slot::Literal(_))).then_some(0x1234);
        encoded.bytes()
    }
}

/// Every opcode of a generation. One with a short and a VOP3 encoding comes twice.
pub fn opcodes(generation: impl Into<Generation>) -> impl Iterator<Item = TableEntry> {
    let generation = generation.into();
    let entry = move |row: &'static OpcodeRow| TableEntry {
        opcode: &row.opcode,
        family: row.family,
        generation,
        row,
    };
    Table::of(generation).rows.iter().map(entry)
}

fn content_lines(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
