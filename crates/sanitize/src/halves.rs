//! Which 16-bit halves of a VGPR an instruction reads and writes. An unclear case counts as both.

use quadwave_isa::{
    Body, Destination, Generation, Instruction, Operand, Part, Registers, Source, UnusedBits,
    ValueType,
};

/// Bits 15:0. A set of halves is a mask of `LOW` and `HIGH`.
pub(crate) const LOW: u8 = 1;
pub(crate) const HIGH: u8 = 2;
pub(crate) const BOTH: u8 = LOW | HIGH;

/// The halves that the instruction reads of `vgpr`, which must be among its sources.
pub(crate) fn read(instruction: &Instruction, vgpr: u8) -> u8 {
    let name = instruction.opcode.operation;
    let holds = |run: Registers| run.indices().contains(&vgpr.into());
    let is_address = match &instruction.body {
        Body::Vector(alu) if !name.starts_with("v_swap") => {
            let sources = (alu.sources.iter().flatten())
                .filter(|source| matches!(source.operand, Operand::Vector(run) if holds(run)));
            return sources
                .map(|source| of_source(name, source))
                .reduce(|a, b| a | b)
                .unwrap_or(BOTH);
        }
        Body::Buffer(access) => [access.index, access.vector_offset].contains(&Some(vgpr)),
        Body::Flat(access) => access.vector_address.is_some_and(holds),
        Body::Lds(access) => access.address == Some(vgpr),
        _ => return BOTH,
    };
    match () {
        () if is_address => BOTH,
        () if name.contains("_d16_hi") => HIGH,
        () if ["_b8", "_b16", "_d16_format_x"].iter().any(|end| name.ends_with(end)) => LOW,
        () => BOTH,
    }
}

/// The halves that the instruction writes of each VGPR of its result.
pub(crate) fn written(instruction: &Instruction, generation: Generation) -> u8 {
    let name = instruction.opcode.operation;
    match &instruction.body {
        Body::Vector(alu) if !name.starts_with("v_swap") => {
            alu.destination.map_or(BOTH, |result| of_destination(name, result, generation))
        }
        Body::Buffer(access) if access.tfe => BOTH,
        Body::Buffer(_) | Body::Flat(_) | Body::Lds(_) if name.contains("_d16_hi") => HIGH,
        Body::Buffer(_) | Body::Flat(_) | Body::Lds(_)
            if name.contains("_d16") && !name.contains("_xy") =>
        {
            LOW
        }
        _ => BOTH,
    }
}

fn of_part(part: Part) -> Option<u8> {
    match part {
        Part::Whole => None,
        Part::Byte0 | Part::Byte1 | Part::Word0 => Some(LOW),
        Part::Byte2 | Part::Byte3 | Part::Word1 => Some(HIGH),
    }
}

fn is_16_bit(value_type: ValueType) -> bool {
    matches!(value_type, ValueType::I16 | ValueType::F16 | ValueType::Bf16)
}

fn of_source(name: &str, source: &Source) -> u8 {
    let selected = of_part(source.part);
    match source.value_type {
        // For `v_fma_mix`, a clear `op_sel_hi` means that the source is an f32.
        _ if name.contains("_mix") && !source.select_high => BOTH,
        ValueType::PackedI16 | ValueType::PackedF16 | ValueType::PackedBf16 => {
            let has_selects = name.starts_with("v_pk_") && name != "v_pk_fmac_f16";
            let upper = if source.select_high { HIGH } else { LOW };
            if has_selects { selected.unwrap_or(LOW) | upper } else { BOTH }
        }
        value_type => selected.unwrap_or(if is_16_bit(value_type) { LOW } else { BOTH }),
    }
}

fn of_destination(name: &str, result: Destination, generation: Generation) -> u8 {
    // Most 16-bit operations of gfx9 clear the upper half.
    let keeps_upper = generation > Generation::Gfx9 || name.contains("_mixlo");
    match (of_part(result.part), result.unused) {
        _ if name.contains("_mixhi") => HIGH,
        (Some(half), None | Some(UnusedBits::Preserve)) => half,
        (None, None) if is_16_bit(result.value_type) && keeps_upper => LOW,
        _ => BOTH,
    }
}
