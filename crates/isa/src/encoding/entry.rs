//! A chip's opcodes, each with an example of its encoding, for tests and generated pages.

use super::code;
use super::encoded::Encoded;
use super::field::Field;
use super::layout::{Family, Form, Layout};
use super::table::{OpcodeRow, Slot, Table};
use crate::{
    AtomicFunction, BarrierOp, Chip, Class, HardwareRegisterOp, Opcode, Operand, Target, ValueType,
    WaveSize,
};

/// One opcode of one encoding.
#[derive(Clone, Copy, Debug)]
pub struct TableEntry {
    /// The opcode.
    pub opcode: &'static Opcode,
    /// The encoding.
    pub family: Family,
    chip: &'static Chip,
    row: &'static OpcodeRow,
}

impl TableEntry {
    /// A valid encoding, at either wave size.
    pub fn example(&self) -> Vec<u8> {
        let table = Table::of(self.chip);
        let target = Target::new(self.chip, WaveSize::W64);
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
            let function = encoded.info().atomic().map(|atomic| atomic.function);
            encoded.fields[Field::Dmask] =
                if function == Some(AtomicFunction::CompareSwap) { 3 } else { 1 };
        }
        // Zero would name no format, no hardware register and a barrier other than the workgroup's.
        encoded.fields[Field::Format] = 1;
        match encoded.info().class {
            Class::Barrier(BarrierOp::Wait) => encoded.fields[Field::Simm] = 0xffff,
            Class::Barrier(BarrierOp::Signal | BarrierOp::SignalIsFirst) => {
                encoded.fields[Field::Src0] = code::of(Operand::Integer(-1), self.chip)
            }
            Class::HardwareRegister(HardwareRegisterOp::Get | HardwareRegisterOp::Set) => {
                encoded.fields[Field::Simm] = 1
            }
            _ => {}
        }
        // The other half of a VOPD pair is opcode zero, which needs no literal.
        encoded.literal =
            self.row.slots.iter().any(|s| matches!(s, Slot::Literal(_))).then_some(0x1234);
        encoded.bytes()
    }
}

/// Every opcode of a chip. An opcode with both a short and a VOP3 encoding comes twice.
pub fn opcodes(chip: &'static Chip) -> impl Iterator<Item = TableEntry> {
    let entry = move |row: &'static OpcodeRow| TableEntry {
        opcode: &row.opcode,
        family: row.family,
        chip,
        row,
    };
    Table::of(chip).rows.iter().map(entry)
}
