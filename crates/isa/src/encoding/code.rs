//! The nine-bit codes of operands.

use crate::chip::generation::Generation;
use crate::{Chip, InlineFloat, Operand, Registers, Special, slot};

pub(crate) const LITERAL: u32 = 255;
pub(crate) const FIRST_VGPR: u32 = 256;
/// As `saddr`, this means no scalar address on gfx9, and no address at all on gfx10.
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

/// The code of `null`. gfx11 swapped it with that of `m0`, and gfx9 reserves it.
pub fn null(chip: &Chip) -> u32 {
    match chip.generation {
        Generation::Gfx9 | Generation::Gfx10 => 125,
        Generation::Gfx11 | Generation::Gfx12 => 124,
    }
}

/// Whether the chip has the operand `null`.
pub fn has_null(chip: &Chip) -> bool {
    chip.generation != Generation::Gfx9
}

/// Whether a literal may follow the 64-bit vector encodings.
pub fn has_vop3_literal(chip: &Chip) -> bool {
    chip.generation != Generation::Gfx9
}

/// The code of `off` as a scalar address.
pub fn no_scalar_address(chip: &Chip) -> u32 {
    if has_null(chip) { null(chip) } else { NO_ADDRESS }
}

/// Whether scalar registers are aligned and lie within one group, such as the SGPRs or VCC.
pub(crate) fn is_valid_scalar(registers: Registers, chip: &'static Chip) -> bool {
    let Registers { first, count } = registers;
    let end = match first {
        _ if first < chip.sgpr_count => chip.sgpr_count,
        slot::TTMP..124 => 124,
        _ => (first | 1) + 1,
    };
    first % count.next_power_of_two().min(4) == 0 && registers.indices().end <= end.into()
}

/// The `count` registers from `code`, if they begin among the SGPRs and end within VCC, which
/// follows them. `llvm-mc` rejects such a range, but Mesa emits it as a scalar load's destination.
pub(crate) fn sgprs_into_vcc(code: u32, count: u8, chip: &Chip) -> Option<Operand> {
    let registers = Registers { first: u8::try_from(code).ok()?, count };
    let is_valid = chip.sgpr_count == slot::VCC
        && registers.first < slot::VCC
        && registers.first.is_multiple_of(4)
        && registers.indices().end <= slot::TTMP.into();
    is_valid.then_some(Operand::Scalar(registers))
}

/// The operand of `count` registers with this code, unless it is reserved.
pub(crate) fn operand(code: u32, count: u8, literal: u32, chip: &'static Chip) -> Option<Operand> {
    Some(match code {
        _ if code == null(chip) => has_null(chip).then_some(Operand::Null)?,
        0..128 => {
            let first = if code == 124 { slot::M0 } else { code as u8 };
            let registers = Registers { first, count };
            is_valid_scalar(registers, chip).then_some(Operand::Scalar(registers))?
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
pub(crate) fn of(operand: Operand, chip: &'static Chip) -> u32 {
    match operand {
        Operand::Null => null(chip),
        Operand::Scalar(Registers { first: slot::M0, .. }) => null(chip) ^ 1,
        Operand::Scalar(registers) => registers.first.into(),
        Operand::Vector(registers) => FIRST_VGPR + u32::from(registers.first),
        Operand::Integer(value @ 0..) => 128 + u32::from(value.unsigned_abs()),
        Operand::Integer(value) => 192 + u32::from(value.unsigned_abs()),
        Operand::Float(float) => 240 + float as u32,
        Operand::Literal(_) => LITERAL,
        Operand::Special(special) => SPECIALS[special as usize].0,
    }
}
