//! MODE and the other hardware registers.

use quadwave_isa::Generation;
use quadwave_memory::{PRIVATE_APERTURE, SHARED_APERTURE};

use super::relative::INDEXING_ON;
use crate::operand::ScalarOperands;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;
use crate::wave::Wave;

/// The fields of gfx12's MODE: FP_ROUND, FP_DENORM, FP16_OVFL, SCALAR_PREFETCH_EN and DISABLE_PERF.
const GFX12_MODE_FIELDS: u32 = 0xff | 1 << 23 | 1 << 24 | 1 << 27;
/// Before gfx12, the bits of MODE that enable a trap after each instruction, or on an exception.
const TRAP_ENABLES: u32 = 0x7ff << 11;
/// The bit of gfx9's MODE that skips vector instructions.
const VSKIP: u32 = 1 << 28;

#[derive(Clone, Copy)]
enum Register {
    Mode,
    Apertures,
    FlatScratch(usize),
}

impl Register {
    /// `None` if a write is ignored.
    fn numbered(id: u16, sets: bool, generation: Generation) -> BuildResult<Option<Self>> {
        Ok(Some(match id {
            1 => Self::Mode,
            15 if generation < Generation::Gfx12 => Self::Apertures,
            20 | 21 if generation == Generation::Gfx10 => Self::FlatScratch(usize::from(id - 20)),
            // From gfx11 the launch sets the scratch base, and only a trap handler can change it.
            20 | 21 if generation > Generation::Gfx10 && sets => return Ok(None),
            _ => return Err(format!("hardware register {id} is not modelled")),
        }))
    }

    fn read(self, wave: &Wave) -> u32 {
        match self {
            Self::Mode => wave.mode(),
            Self::Apertures => (SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32,
            Self::FlatScratch(half) => wave.memory.flat_scratch[half],
        }
    }

    fn write(self, wave: &mut Wave, value: u32) {
        match self {
            Self::Mode if wave.target().generation >= Generation::Gfx12 => {
                wave.set_mode(value & GFX12_MODE_FIELDS);
            }
            Self::Mode => wave.set_mode(value),
            Self::Apertures => {}
            Self::FlatScratch(half) => wave.memory.flat_scratch[half] = value,
        }
    }
}

/// The bits of MODE whose effect is not modelled in this program.
fn unsupported_mode_bits(builder: &StepBuilder) -> u32 {
    match builder.target.generation {
        Generation::Gfx9 if builder.may_index => TRAP_ENABLES | VSKIP,
        Generation::Gfx9 => TRAP_ENABLES | VSKIP | INDEXING_ON,
        Generation::Gfx10 | Generation::Gfx11 => TRAP_ENABLES,
        Generation::Gfx12 => 0,
    }
}

pub(super) fn build(
    operation: &str,
    immediate: u16,
    operands: ScalarOperands,
    builder: &mut StepBuilder,
) -> Option<BuildResult> {
    let sets = match operation {
        "s_getreg_b32" => false,
        "s_setreg_b32" | "s_setreg_imm32_b32" => true,
        "s_round_mode" | "s_denorm_mode" => {
            let shift = if operation == "s_round_mode" { 0 } else { 4 };
            let field = u32::from(immediate & 0xf) << shift;
            builder.fast_path(move |registers| {
                registers.mode = registers.mode & !(0xf << shift) | field
            });
            return Some(Ok(()));
        }
        _ => return None,
    };
    let (shift, width) = (immediate >> 6 & 31, (immediate >> 11) + 1);
    let field = u32::MAX >> (32 - width) << shift;
    Some(Register::numbered(immediate & 63, sets, builder.target.generation).map(|register| {
        let Some(register) = register else { return };
        let is_mode = matches!(register, Register::Mode);
        let unsupported = if is_mode { unsupported_mode_bits(builder) } else { 0 };
        builder.action(move |wave, _| {
            let old = register.read(wave);
            if sets {
                let value = (operands.sources[0].read(&wave.registers) as u32) << shift;
                if let bits @ 1.. = value & field & unsupported & !old {
                    return Err(Stop::Unsupported(format!(
                        "it sets the bits {bits:#x} of MODE, whose effect is not modelled"
                    )));
                }
                register.write(wave, old & !field | value & field);
            } else {
                operands.destination.write(&mut wave.registers, ((old & field) >> shift).into());
            }
            Ok(())
        });
    }))
}
