//! The nine-bit codes of operands.

use crate::{Generation, InlineFloat, Operand, Registers, Special, slot};

pub(crate) const LITERAL: u32 = 255;
pub(crate) const FIRST_VGPR: u32 = 256;
/// No `saddr` on gfx9; neither address on gfx10.
pub(crate) const NO_ADDRESS: u32 = 127;

pub(crate) const SPECIALS: [(u32, Special, &str); 9] = [
    (235, Special::SharedBase, "src_shared_base"),
    (236, Special::SharedLimit, "src_shared_limit"),
    (237, Special::PrivateBase, "src_private_base"),
    (238, Special::PrivateLimit, "src_private_limit"),
    (239, Special::PopsExitingWaveId, "src_pops_exiting_wave_id"),
    (251, Special::Vccz, "src_vccz"),
    (252, Special::Execz, "src_execz"),
    (253, Special::Scc, "src_scc"),
    (254, Special::LdsDirect, "src_lds_direct"),
];

/// gfx11 swapped the codes of `null` and `m0`.
pub(crate) fn null(generation: Generation) -> u32 {
    if generation >= Generation::Gfx11 { 124 } else { 125 }
}

/// How many SGPRs a generation can name.
pub(crate) fn sgpr_count(generation: Generation) -> u8 {
    if generation == Generation::Gfx9 { 102 } else { slot::VCC }
}

/// Whether scalar registers are aligned and lie within one group, such as the SGPRs or VCC.
pub(crate) fn is_valid_scalar(registers: Registers, generation: Generation) -> bool {
    let Registers { first, count } = registers;
    let end = match first {
        _ if first < sgpr_count(generation) => sgpr_count(generation),
        slot::TTMP..124 => 124,
        _ => (first | 1) + 1,
    };
    first % count.next_power_of_two().min(4) == 0 && registers.indices().end <= end.into()
}

/// The operand of `count` registers with this code, unless it is reserved.
pub(crate) fn operand(
    code: u32,
    count: u8,
    literal: u32,
    generation: Generation,
) -> Option<Operand> {
    Some(match code {
        _ if code == null(generation) => {
            (generation != Generation::Gfx9).then_some(Operand::Null)?
        }
        0..128 => {
            let first = if code == 124 { slot::M0 } else { code as u8 };
            let registers = Registers { first, count };
            is_valid_scalar(registers, generation).then_some(Operand::Scalar(registers))?
        }
        128..=192 => Operand::Integer((code - 128) as i8),
        193..=208 => Operand::Integer(-((code - 192) as i8)),
        240..=248 => Operand::Float(InlineFloat::ALL[code as usize - 240]),
        LITERAL => Operand::Literal(literal),
        FIRST_VGPR.. => {
            let registers = Registers { first: code as u8, count };
            (registers.indices().end <= 256).then_some(Operand::Vector(registers))?
        }
        _ => Operand::Special(SPECIALS.iter().find(|special| special.0 == code)?.1),
    })
}

/// The inverse of [`operand`].
pub(crate) fn of(operand: Operand, generation: Generation) -> u32 {
    match operand {
        Operand::Null => null(generation),
        Operand::Scalar(Registers { first: slot::M0, .. }) => null(generation) ^ 1,
        Operand::Scalar(registers) => registers.first.into(),
        Operand::Vector(registers) => FIRST_VGPR + u32::from(registers.first),
        Operand::Integer(value @ 0..) => 128 + u32::from(value.unsigned_abs()),
        Operand::Integer(value) => 192 + u32::from(value.unsigned_abs()),
        Operand::Float(float) => 240 + float as u32,
        Operand::Literal(_) => LITERAL,
        Operand::Special(special) => SPECIALS[special as usize].0,
    }
}
