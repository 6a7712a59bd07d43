//! MODE and the other hardware registers.

use quadwave_device::{PRIVATE_APERTURE, SHARED_APERTURE};
use quadwave_isa::Generation;

use super::Built;
use super::scalar::Operands;
use crate::Wave;
use crate::step::Builder;

#[derive(Clone, Copy)]
enum Register {
    Mode,
    Apertures,
    FlatScratch(usize),
}

impl Register {
    fn numbered(id: u16, generation: Generation) -> Built<Self> {
        match id {
            1 => Ok(Self::Mode),
            15 if generation < Generation::Gfx12 => Ok(Self::Apertures),
            20 | 21 if generation > Generation::Gfx9 => Ok(Self::FlatScratch(usize::from(id - 20))),
            _ => Err(format!("hardware register {id} is not modelled")),
        }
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
            Self::Mode => wave.set_mode(value),
            Self::Apertures => {}
            Self::FlatScratch(half) => wave.memory.flat_scratch[half] = value,
        }
    }
}

pub(super) fn build(
    operation: &str,
    immediate: u16,
    operands: Operands,
    builder: &mut Builder,
) -> Option<Built> {
    let sets = match operation {
        "s_getreg_b32" => false,
        "s_setreg_b32" | "s_setreg_imm32_b32" => true,
        "s_round_mode" | "s_denorm_mode" => {
            let shift = if operation == "s_round_mode" { 0 } else { 4 };
            let field = u32::from(immediate & 0xf) << shift;
            builder
                .quick(move |registers| registers.mode = registers.mode & !(0xf << shift) | field);
            return Some(Ok(()));
        }
        _ => return None,
    };
    let (shift, width) = (immediate >> 6 & 31, (immediate >> 11) + 1);
    let field = u32::MAX >> (32 - width) << shift;
    Some(Register::numbered(immediate & 63, builder.target.generation).map(|register| {
        builder.action(move |wave, _| {
            let old = register.read(wave);
            if sets {
                let value = (operands.sources[0].read(&wave.registers) as u32) << shift;
                register.write(wave, old & !field | value & field);
            } else {
                operands.destination.write(&mut wave.registers, ((old & field) >> shift).into());
            }
            Ok(())
        });
    }))
}
