//! MODE and the other registers of `s_getreg_b32` and `s_setreg_b32`.

use quadwave_isa::{HardwareRegisterOp, Instruction};
use quadwave_memory::{PRIVATE_APERTURE, SHARED_APERTURE};

use super::relative::INDEXING_ON;
use crate::code::Linkage;
use crate::operand::{ScalarOperands, operands};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

// The numbers of the registers.
const MODE: u16 = 1;
const SH_MEM_BASES: u16 = 15;
const FLAT_SCRATCH_LO: u16 = 20;
const FLAT_SCRATCH_HI: u16 = 21;
const SHADER_CYCLES: u16 = 29;
const SHADER_CYCLES_HI: u16 = 30;

/// The bit of gfx9's MODE that skips vector instructions.
const VSKIP: u32 = 1 << 28;

#[derive(Clone, Copy, PartialEq)]
enum Register {
    Mode,
    /// The upper address bits of the LDS and scratch apertures.
    Apertures,
    /// The lower or the upper word of FLAT_SCRATCH.
    FlatScratch(usize),
}

impl Register {
    fn numbered(id: u16, builder: &StepBuilder) -> BuildResult<Self> {
        let chip = builder.target.chip();
        Ok(match id {
            MODE => Self::Mode,
            SH_MEM_BASES if chip.has_aperture_hwreg => Self::Apertures,
            FLAT_SCRATCH_LO | FLAT_SCRATCH_HI if chip.has_flat_scratch_hwreg => {
                Self::FlatScratch(usize::from(id - FLAT_SCRATCH_LO))
            }
            _ => return Err(format!("hardware register {id} is not modelled")),
        })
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
            Self::Mode => wave.set_mode(value & wave.target().chip().mode_bits),
            Self::Apertures => {}
            Self::FlatScratch(half) => wave.memory.flat_scratch[half] = value,
        }
    }
}

/// A decoded `hwreg(id, offset, size)`.
#[derive(Clone, Copy)]
struct Field {
    id: u16,
    shift: u16,
    /// The field's bits, at their place in the register.
    mask: u32,
}

impl Field {
    fn new(immediate: u16) -> Self {
        let (shift, width) = (immediate >> 6 & 31, (immediate >> 11) + 1);
        Self { id: immediate & 63, shift, mask: u32::MAX >> (32 - width) << shift }
    }

    fn extract(self, register: u32) -> u64 {
        ((register & self.mask) >> self.shift).into()
    }
}

pub(super) fn build(
    access: HardwareRegisterOp,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let immediate = operands!(instruction, Scalar).immediate;
    let operands = ScalarOperands::of(instruction, builder)?;
    let mode_shift = match access {
        HardwareRegisterOp::Get => return get(Field::new(immediate), operands, builder),
        HardwareRegisterOp::Set => return set(Field::new(immediate), operands, builder),
        HardwareRegisterOp::SetVectorSkip => return Err(unsupported_operation()),
        HardwareRegisterOp::SetRoundMode => 0,
        HardwareRegisterOp::SetDenormMode => 4,
    };
    let (mask, bits) = (0xf << mode_shift, u32::from(immediate & 0xf) << mode_shift);
    builder.fast_path(move |registers| registers.mode = registers.mode & !mask | bits);
    Ok(())
}

fn get(field: Field, operands: ScalarOperands, builder: &mut StepBuilder) -> BuildResult {
    let bits = builder.target.chip().shader_cycles_bits;
    let is_clock =
        field.id == SHADER_CYCLES && bits > 0 || field.id == SHADER_CYCLES_HI && bits > 32;
    // A scenario compares exact results, which a clock does not have.
    if is_clock && builder.linkage != Linkage::File {
        get_clock(field, bits, operands, builder);
        return Ok(());
    }
    let register = Register::numbered(field.id, builder)?;
    builder.action(move |wave, _| {
        let value = field.extract(register.read(wave));
        operands.destination.write(&mut wave.registers, value);
        Ok(())
    });
    Ok(())
}

/// SHADER_CYCLES, which drivers read for a subgroup's shader clock. It advances by one for each of
/// the wave's instructions, from the value that the launch gave it.
fn get_clock(field: Field, bits: u32, operands: ScalarOperands, builder: &mut StepBuilder) {
    let (index, shift) = (builder.index, if field.id == SHADER_CYCLES_HI { 32 } else { 0 });
    builder.approximate("the shader clock counts the wave's instructions, and not cycles");
    builder.action(move |wave, _| {
        // `executed` does not yet include the straight-line code since `position`.
        let count = wave.executed + index.saturating_sub(wave.position) as u64;
        let clock = wave.start_clock.wrapping_add(count);
        let register = (clock & u64::MAX >> (64 - bits)) >> shift;
        operands.destination.write(&mut wave.registers, field.extract(register as u32));
        Ok(())
    });
}

fn set(field: Field, operands: ScalarOperands, builder: &mut StepBuilder) -> BuildResult {
    let chip = builder.target.chip();
    // Where the launch sets the scratch base, only a trap handler can change it.
    if matches!(field.id, FLAT_SCRATCH_LO | FLAT_SCRATCH_HI) && chip.has_architected_flat_scratch {
        return Ok(());
    }
    let register = Register::numbered(field.id, builder)?;
    let unsupported = if register == Register::Mode { unsupported_mode_bits(builder) } else { 0 };
    builder.action(move |wave, _| {
        let old = register.read(wave);
        let new = (operands.sources[0].read(&wave.registers) as u32) << field.shift & field.mask;
        if let bits @ 1.. = new & unsupported & !old {
            return Err(Stop::Unsupported(format!(
                "it sets the bits {bits:#x} of MODE, whose effect is not modelled"
            )));
        }
        register.write(wave, old & !field.mask | new);
        Ok(())
    });
    Ok(())
}

/// The bits of MODE whose effect is not modelled in this program.
fn unsupported_mode_bits(builder: &StepBuilder) -> u32 {
    let chip = builder.target.chip();
    let skip = if chip.has_vskip { VSKIP } else { 0 };
    let indexing = if chip.has_vgpr_index_mode && !builder.may_index { INDEXING_ON } else { 0 };
    chip.mode_trap_bits | skip | indexing
}
