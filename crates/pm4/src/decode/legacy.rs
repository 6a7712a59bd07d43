//! gfx10.3's VS stage, and the transform feedback that it stores.

use std::array::from_fn;

use quadwave_pipeline::{CopyShader, Legacy, LegacySgprs, Shader, Streamout, StreamoutBuffer};

use super::shader::{LDS_UNIT, StageFields, user_data};
use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::packet::bit;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{
    SPI_TMPRING_SIZE, TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI, VGT_PRIMITIVEID_EN,
    VGT_SHADER_STAGES_EN as STAGES,
};
use crate::registers::legacy::{
    SPI_SHADER_PGM_RSRC1_VS as RSRC1, SPI_SHADER_PGM_RSRC2_VS as RSRC2, *,
};
use crate::registers::streamout::VGT_STRMOUT_BUFFER_OFFSET_0;

const STAGE: StageFields = StageFields {
    address: [SPI_SHADER_PGM_LO_VS, SPI_SHADER_PGM_HI_VS::MEM_BASE],
    wave32: STAGES::VS_W32_EN,
    vgprs: RSRC1::VGPRS,
    shared_vgprs: RSRC2::SHARED_VGPR_CNT,
    float_mode: RSRC1::FLOAT_MODE,
    dx10_clamp: RSRC1::DX10_CLAMP,
    ieee_mode: RSRC1::IEEE_MODE,
    fp16_overflow: RSRC1::FP16_OVFL,
    scratch_enable: RSRC2::SCRATCH_EN,
    scratch_per_wave: SPI_TMPRING_SIZE::WAVESIZE,
    lds_size: None,
    lds_unit: LDS_UNIT,
    border_colors: [TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI::ADDRESS],
};

fn user_sgpr_count(registers: &RegisterFile) -> u32 {
    registers.get(RSRC2::USER_SGPR_MSB) << 5 | registers.get(RSRC2::USER_SGPR)
}

/// The shader on the VS stage.
pub(super) fn vs_shader(gpu: Gpu, registers: &RegisterFile) -> Result<Shader, Cause> {
    let user = user_data(registers, SPI_SHADER_USER_DATA_VS_0, user_sgpr_count(registers))?;
    STAGE.decode(gpu, registers, (0..).zip(user).collect())
}

pub(super) fn legacy(gpu: Gpu, registers: &RegisterFile) -> Result<Legacy, Cause> {
    if !gpu.chip.has_legacy_geometry {
        return Err(registers.refusal(STAGES::PRIMGEN_EN, "a VS stage on a chip that has none"));
    }
    registers.audit(LEGACY)?;
    let copy = registers.is_set(STAGES::GS_EN).then(|| copy_shader(gpu, registers));
    Ok(Legacy {
        sgprs: LegacySgprs {
            user_sgprs: user_sgpr_count(registers) as u8,
            streamout: registers.is_set(RSRC2::SO_EN),
            buffer_offsets: from_fn(|buffer| bit(registers.get(RSRC2::SO_BASE_EN), buffer as u32)),
            offchip: registers.is_set(RSRC2::OC_LDS_EN),
            scratch: registers.is_set(RSRC2::SCRATCH_EN),
        },
        copy: copy.transpose()?,
        streamout: streamout(registers),
        primitive_ids: registers.is_set(VGT_PRIMITIVEID_EN::PRIMITIVEID_EN),
    })
}

fn copy_shader(gpu: Gpu, registers: &RegisterFile) -> Result<CopyShader, Cause> {
    let [first, second, third] = from_fn(|stream| VGT_GSVS_RING_OFFSET_1.at(stream));
    Ok(CopyShader {
        shader: vs_shader(gpu, registers)?,
        ring_size: u64::from(registers.get(VGT_GSVS_RING_SIZE)) << 8,
        stream_ends: [first, second, third, VGT_GSVS_RING_ITEMSIZE].map(|end| registers.get(end)),
    })
}

fn streamout(registers: &RegisterFile) -> Streamout {
    let streams = registers.get(VGT_STRMOUT_CONFIG::STREAMOUT_EN);
    let buffers = registers.get(VGT_STRMOUT_BUFFER_CONFIG::BUFFER_EN);
    Streamout {
        streams: [0, 1, 2, 3].map(|n| bit(streams, n).then_some((buffers >> (4 * n)) as u8 & 0xf)),
        buffers: from_fn(|buffer| StreamoutBuffer {
            offset: registers.get(VGT_STRMOUT_BUFFER_OFFSET_0.at(buffer)),
            size: registers.get(VGT_STRMOUT_BUFFER_SIZE_0.at(buffer)),
            stride: registers.get(VGT_STRMOUT_VTX_STRIDE_0::STRIDE.at(buffer)),
        }),
    }
}
