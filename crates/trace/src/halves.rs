//! Which 16-bit halves of a VGPR an instruction reads and writes. An unclear case counts as both.

use quadwave_isa::{
    Body, Chip, Class, Destination, HighHalf, Instruction, Mix, Op, OpInfo, Operand, Part, Payload,
    RegisterHalf, Registers, Source, UnusedBits, ValueType,
};

/// Bits 15:0. A set of halves is a mask of `LOW` and `HIGH`.
pub const LOW: u8 = 1;
/// Bits 31:16.
pub const HIGH: u8 = 2;
/// The whole register.
pub const BOTH: u8 = LOW | HIGH;

/// The halves that the instruction reads of `vgpr`, which must be among its sources.
pub fn read(instruction: &Instruction, vgpr: u8) -> u8 {
    let info = instruction.info();
    let holds = |run: Registers| run.indices().contains(&vgpr.into());
    let is_address = match &instruction.body {
        Body::Vector(alu) if !matches!(info.class, Class::Swap { .. }) => {
            let sources = (alu.sources.iter().flatten())
                .filter(|source| matches!(source.operand, Operand::Vector(run) if holds(run)));
            return sources
                .map(|source| of_source(instruction.op(), source))
                .reduce(|a, b| a | b)
                .unwrap_or(BOTH);
        }
        Body::Buffer(access) => [access.index, access.vector_offset].contains(&Some(vgpr)),
        Body::Flat(access) => access.vector_address.is_some_and(holds),
        Body::Lds(access) => access.address == Some(vgpr),
        _ => return BOTH,
    };
    if is_address { BOTH } else { of_memory_data(info) }
}

/// The halves that the instruction writes of each VGPR of its result.
pub fn written(instruction: &Instruction, chip: &'static Chip) -> u8 {
    let info = instruction.info();
    match &instruction.body {
        Body::Vector(alu) if !matches!(info.class, Class::Swap { .. }) => {
            alu.destination.map_or(BOTH, |result| of_destination(info, result, chip))
        }
        Body::Buffer(access) if access.tfe => BOTH,
        // Other narrow loads extend their value to the whole register.
        Body::Buffer(_) | Body::Flat(_) | Body::Lds(_) if info.d16_half().is_some() => {
            of_memory_data(info)
        }
        _ => BOTH,
    }
}

/// The halves of its data VGPRs that a load or store transfers.
fn of_memory_data(info: &OpInfo) -> u8 {
    match (info.payload(), info.d16_half()) {
        (_, Some(RegisterHalf::High)) => HIGH,
        (Some(Payload::Raw(data)), _) if data.bytes < 4 => LOW,
        (Some(Payload::Formatted { channels: 1, .. }), Some(RegisterHalf::Low)) => LOW,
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

fn of_source(op: Op, source: &Source) -> u8 {
    let valu = op.info().valu();
    let selected = of_part(source.part);
    match source.value_type {
        // For `v_fma_mix`, a clear `op_sel_hi` means that the source is an f32.
        _ if valu.is_some_and(|valu| valu.mix.is_some()) && !source.select_high => BOTH,
        ValueType::PackedI16 | ValueType::PackedF16 | ValueType::PackedBf16 => {
            let has_selects = valu.is_some_and(|valu| valu.is_packed) && op != Op::V_PK_FMAC_F16;
            let upper = if source.select_high { HIGH } else { LOW };
            if has_selects { selected.unwrap_or(LOW) | upper } else { BOTH }
        }
        value_type => selected.unwrap_or(if is_16_bit(value_type) { LOW } else { BOTH }),
    }
}

fn of_destination(info: &OpInfo, result: Destination, chip: &'static Chip) -> u8 {
    let mix = info.valu().and_then(|valu| valu.mix);
    // Most 16-bit operations of gfx9 clear the upper half.
    let keeps_upper = chip.high_half != HighHalf::MostlyCleared || mix == Some(Mix::Low);
    match (of_part(result.part), result.unused) {
        _ if mix == Some(Mix::High) => HIGH,
        (Some(half), None | Some(UnusedBits::Preserve)) => half,
        (None, None) if is_16_bit(result.value_type) && keeps_upper => LOW,
        _ => BOTH,
    }
}
