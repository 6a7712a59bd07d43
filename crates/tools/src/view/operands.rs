//! The registers of an instruction, and the format that its types give to each.

use quadwave_isa::{
    AluKind, Body, Class, DataType, Instruction, Location, OpInfo, Operand, Part, Registers,
    Target, ValueType, VectorAlu, slot,
};
use serde::Serialize;

/// How a value is written. `web/formats.js` has the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// The instruction only moves the bits, so the page asks the one that made them.
    Untyped,
    Hex,
    Int,
    Uint,
    Int16,
    Uint16,
    Float,
    Half,
    Bfloat,
    /// Two 16-bit values of the types above.
    Ints,
    Uints,
    Halves,
    Bfloats,
}

/// One value that an instruction reads or writes: a register, or a pair with 64 bits.
pub(super) struct Value {
    pub location: Location,
    pub format: Format,
}

/// What an instruction reads and what it writes, each in the order of its operands.
pub(super) fn values(instruction: &Instruction, target: Target) -> [Vec<Value>; 2] {
    let (mut reads, writes) = (instruction.reads(target), instruction.writes(target));
    // The page takes the first operand that names a moved VGPR to be the one that is moved.
    if matches!(instruction.body, Body::Lds(_)) && instruction.info().cross_lane().is_some() {
        reads.reverse();
    }
    let is_mask_move = !instruction.is_per_lane() && reads.iter().chain(&writes).any(is_mask);
    let mut typed = typed_operands(instruction);
    [(reads, 0), (writes, 1)].map(|(locations, side)| {
        let each = locations.into_iter().flat_map(|location| {
            let typed: &mut Vec<_> = &mut typed[side];
            let found = typed.iter().position(|(operand, _)| names(*operand, location));
            let format = match found.map(|index| typed.remove(index).1) {
                _ if location == Location::Scc => Format::Uint,
                Some(Format::Untyped) | None if is_mask_move || is_mask(&location) => Format::Hex,
                format => format.unwrap_or(Format::Untyped),
            };
            split(location, format)
        });
        each.collect()
    })
}

fn is_mask(location: &Location) -> bool {
    matches!(location, Location::Scalar(slots) if matches!(slots.first & !1, slot::EXEC | slot::VCC))
}

fn names(operand: Operand, location: Location) -> bool {
    match (operand, location) {
        (Operand::Vector(own), Location::Vector(other)) => own == other,
        (Operand::Scalar(own), Location::Scalar(other)) => own == other,
        _ => false,
    }
}

/// Only a pair with a type stays whole.
fn split(location: Location, format: Format) -> Vec<Value> {
    let (registers, place): (Registers, fn(Registers) -> Location) = match location {
        Location::Vector(vgprs) => (vgprs, Location::Vector),
        Location::Scalar(slots) => (slots, Location::Scalar),
        Location::Scc => return vec![Value { location, format }],
    };
    if registers.count == 2 && format != Format::Untyped {
        return vec![Value { location, format }];
    }
    let single = |first| place(Registers { first: first as u8, count: 1 });
    registers.indices().map(|first| Value { location: single(first), format }).collect()
}

/// The sources and the destinations that have a type.
fn typed_operands(instruction: &Instruction) -> [Vec<(Operand, Format)>; 2] {
    let (info, mut typed) = (instruction.info(), [Vec::new(), Vec::new()]);
    match &instruction.body {
        Body::Vector(alu) => add_vector(info, alu, &mut typed),
        Body::Dual(halves) => halves
            .iter()
            .for_each(|half| add_vector(half.opcode.op().info(), &half.alu, &mut typed)),
        Body::Scalar(alu) => {
            for &(operand, value_type) in alu.sources.iter().flatten() {
                typed[0].push((operand, format(info, info.source_type(), value_type)));
            }
            let value_type = match info.result_type() {
                Some(DataType::F32) => ValueType::F32,
                Some(DataType::F16) => ValueType::F16,
                _ => ValueType::I32,
            };
            let result = format(info, info.result_type(), value_type);
            typed.iter_mut().for_each(|side| side.extend(alu.destination.map(|own| (own, result))));
        }
        Body::Parameter(load) if info.has_type(DataType::F32) => {
            typed[0].extend(load.sources.iter().flatten().map(|own| (own.operand, Format::Float)));
            let destination = Registers { first: load.destination, count: 1 };
            typed[1].push((Operand::Vector(destination), Format::Float));
        }
        _ => {}
    }
    typed
}

fn add_vector(info: &OpInfo, alu: &VectorAlu, [reads, writes]: &mut [Vec<(Operand, Format)>; 2]) {
    // Of a register whose upper half or single bytes are meant, all is shown.
    let of_part = |format, part| match (format, part) {
        (_, Part::Whole | Part::Word0) | (Format::Halves | Format::Bfloats, _) => format,
        (Format::Ints | Format::Uints, _) => format,
        (Format::Half, Part::Word1) => Format::Halves,
        (Format::Bfloat, Part::Word1) => Format::Bfloats,
        (Format::Int16, Part::Word1) => Format::Ints,
        (Format::Uint16, Part::Word1) => Format::Uints,
        _ => Format::Hex,
    };
    // The sources of `v_fma_mix` are floats unless `op_sel_hi` makes them halves.
    let is_mixed = alu.destination.is_some_and(|own| own.value_type == ValueType::F32)
        && info.source_type() == Some(DataType::F32);
    for source in alu.sources.iter().flatten() {
        let own = match source.value_type {
            ValueType::F16 if is_mixed && !source.select_high => Format::Float,
            value_type => of_part(format(info, info.source_type(), value_type), source.part),
        };
        reads.push((source.operand, own));
    }
    writes.extend(alu.destination.map(|own| {
        (own.operand, of_part(format(info, info.result_type(), own.value_type), own.part))
    }));
    reads.extend(alu.mask_source.map(|mask| (mask, Format::Hex)));
    writes.extend(alu.mask_destination.map(|mask| (mask, Format::Hex)));
}

/// `named` is the type in the operation's name, which tells what an integer operand holds.
fn format(info: &OpInfo, named: Option<DataType>, value_type: ValueType) -> Format {
    let integer = |[signed, unsigned]: [Format; 2]| match named {
        Some(named) if named.is_signed() => signed,
        Some(DataType::B16 | DataType::B32 | DataType::B64) => of_bits(info, unsigned),
        // Such as the exponent of `v_ldexp_f32`.
        Some(named) if named.is_float() => signed,
        Some(_) => unsigned,
        None => Format::Untyped,
    };
    match value_type {
        ValueType::F32 | ValueType::F64 => Format::Float,
        ValueType::F16 => Format::Half,
        ValueType::Bf16 => Format::Bfloat,
        ValueType::PackedF16 => Format::Halves,
        ValueType::PackedBf16 => Format::Bfloats,
        ValueType::LaneMask => Format::Hex,
        ValueType::Wide => Format::Untyped,
        ValueType::I16 => integer([Format::Int16, Format::Uint16]),
        ValueType::PackedI16 => integer([Format::Ints, Format::Uints]),
        ValueType::I32 | ValueType::I64 | ValueType::U64 => integer([Format::Int, Format::Uint]),
    }
}

/// Whether an operation only copies one of its sources.
pub(super) fn is_move(info: &OpInfo) -> bool {
    matches!(info.alu_kind(), Some(AluKind::Move | AluKind::ConditionalMove | AluKind::Select))
        || info.cross_lane().is_some()
}

/// The format for an operation on untyped bits.
fn of_bits(info: &OpInfo, unsigned: Format) -> Format {
    match info.alu_kind() {
        _ if is_move(info) => Format::Untyped,
        Some(AluKind::ShiftLeft | AluKind::ShiftRight | AluKind::ShiftOr) => unsigned,
        Some(_) => Format::Hex,
        None if matches!(info.class, Class::SaveExec(_) | Class::GetPc) => Format::Hex,
        None => Format::Untyped,
    }
}
