//! The registers that every shader stage has, each under its own names.

use quadwave_device::TextureState;
use quadwave_isa::{Target, WaveSize};
use quadwave_pipeline::{Sgpr, Shader};
use quadwave_wave::CodeAddress;

use crate::cause::{Cause, malformed};
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::layout::Field;

/// Bytes in a unit of LDS_SIZE, for compute and vertex shaders.
pub(super) const LDS_UNIT: u32 = 512;

/// Where a stage keeps each of the values that all stages have.
pub(super) struct StageFields {
    pub address: [Field; 2],
    pub wave32: Field,
    pub vgprs: Field,
    pub shared_vgprs: Field,
    pub float_mode: Field,
    pub dx10_clamp: Field,
    pub ieee_mode: Field,
    pub fp16_overflow: Field,
    pub scratch_enable: Field,
    pub scratch_per_wave: Field,
    /// The VS stage has no LDS.
    pub lds_size: Option<Field>,
    /// Bytes in a unit of `lds_size`.
    pub lds_unit: u32,
    pub border_colors: [Field; 2],
}

impl StageFields {
    pub(super) fn decode(
        &self,
        gpu: Gpu,
        registers: &RegisterFile,
        sgprs: Vec<(u8, Sgpr)>,
    ) -> Result<Shader, Cause> {
        let address = |[low, high]: [Field; 2]| registers.address(low, high);
        let wave_size = if registers.is_set(self.wave32) { WaveSize::W32 } else { WaveSize::W64 };
        // Only wave64 has shared VGPRs. They follow its own, which VGPRS counts in fours.
        let first_shared_vgpr = u8::try_from(4 * (registers.get(self.vgprs) + 1))
            .ok()
            .filter(|_| registers.is_set(self.shared_vgprs) && wave_size == WaveSize::W64);
        let scratch_per_wave = match registers.is_set(self.scratch_enable) {
            true => registers.get(self.scratch_per_wave) * gpu.chip.scratch_granule,
            false => 0,
        };
        let code = CodeAddress::new(address(self.address));
        Ok(Shader {
            sgprs,
            first_shared_vgpr,
            mode: registers.get(self.float_mode)
                | registers.get(self.dx10_clamp) << 8
                | registers.get(self.ieee_mode) << 9
                | registers.get(self.fp16_overflow) << 23,
            lds_size: (self.lds_size.map_or(0, |field| registers.get(field)) * self.lds_unit)
                .next_multiple_of(gpu.chip.lds_granule),
            scratch_size: scratch_per_wave / wave_size.lanes() as u32,
            textures: TextureState {
                addr_config: Some(gpu.addr_config),
                border_colors: Some(address(self.border_colors)).filter(|&table| table != 0),
            },
            ..Shader::new(code, Target::new(gpu.chip, wave_size))
        })
    }
}

/// The first `count` of a stage's user data registers.
pub(super) fn user_data(
    registers: &RegisterFile,
    first: Field,
    count: u32,
) -> Result<impl Iterator<Item = Sgpr>, Cause> {
    let most = first.register.count;
    if count > most {
        return Err(malformed!("USER_SGPR is {count}, but {first} begins only {most} registers"));
    }
    Ok((0..count as usize).map(move |index| Sgpr::Word(registers.get(first.at(index)))))
}

/// The SGPRs of a merged shader: a pointer in s0 and s1, and after the system SGPRs the user's.
pub(super) fn merged_sgprs(
    registers: &RegisterFile,
    pointer: [u32; 2],
    first_user_data: Field,
    [count, count_msb]: [Field; 2],
) -> Result<Vec<(u8, Sgpr)>, Cause> {
    const FIRST_USER_SGPR: u8 = 8;

    let count = registers.get(count_msb) << 5 | registers.get(count);
    let user = (FIRST_USER_SGPR..).zip(user_data(registers, first_user_data, count)?);
    Ok((0..).zip(pointer.map(Sgpr::Word)).chain(user).collect())
}
