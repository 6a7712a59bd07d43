//! The hull shader, its rings and the tessellator.

use quadwave_pipeline::{Domain, Spacing, Tessellation, Tessellator, TessellatorOutput};

use super::shader::{LDS_UNIT, StageFields, merged_sgprs};
use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{
    SPI_TMPRING_SIZE, TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI, VGT_PRIMITIVE_TYPE,
    VGT_SHADER_STAGES_EN as STAGES,
};
use crate::registers::tessellation::{
    SPI_SHADER_PGM_RSRC1_HS as RSRC1, SPI_SHADER_PGM_RSRC2_HS as RSRC2,
    VGT_HS_OFFCHIP_PARAM as OFFCHIP, VGT_LS_HS_CONFIG as CONFIG, *,
};

/// A hull shader runs on the HS stage, from the address of the LS stage that is merged in.
const STAGE: StageFields = StageFields {
    address: [SPI_SHADER_PGM_LO_LS, SPI_SHADER_PGM_HI_LS::MEM_BASE],
    wave32: STAGES::HS_W32_EN,
    vgprs: RSRC1::VGPRS,
    shared_vgprs: RSRC2::SHARED_VGPR_CNT,
    float_mode: RSRC1::FLOAT_MODE,
    dx10_clamp: RSRC1::DX10_CLAMP,
    ieee_mode: RSRC1::IEEE_MODE,
    fp16_overflow: RSRC1::FP16_OVFL,
    scratch_enable: RSRC2::SCRATCH_EN,
    scratch_per_wave: SPI_TMPRING_SIZE::WAVESIZE,
    lds_size: Some(RSRC2::LDS_SIZE),
    lds_unit: LDS_UNIT,
    border_colors: [TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI::ADDRESS],
};

pub(super) fn tessellation(gpu: Gpu, registers: &RegisterFile) -> Result<Tessellation, Cause> {
    registers.audit(TESSELLATION)?;
    registers.require(STAGES::DYNAMIC_HS, 1, "passing a hull shader's outputs on chip")?;
    let limits = "other limits of tessellation factors than 0 and 64";
    registers.require(VGT_HOS_MIN_TESS_LEVEL, 0, limits)?;
    registers.require(VGT_HOS_MAX_TESS_LEVEL, 64f32.to_bits(), limits)?;
    let pointer = [0, 1].map(|half| {
        registers.either(SPI_SHADER_USER_DATA_ADDR_LO_HS.at(half), SPI_SHADER_PGM_LO_HS.at(half))
    });
    let count = [RSRC2::USER_SGPR, RSRC2::USER_SGPR_MSB];
    let sgprs = merged_sgprs(registers, pointer, SPI_SHADER_USER_DATA_HS_0, count)?;
    Ok(Tessellation {
        hull: STAGE.decode(gpu, registers, sgprs)?,
        input_points: registers.either(CONFIG::HS_NUM_INPUT_CP, VGT_PRIMITIVE_TYPE::NUM_INPUT_CP),
        output_points: registers.get(CONFIG::HS_NUM_OUTPUT_CP),
        group_patches: registers.get(CONFIG::NUM_PATCHES),
        factor_ring: registers.address(VGT_TF_MEMORY_BASE, VGT_TF_MEMORY_BASE_HI::BASE_HI),
        factor_ring_size: 4 * registers.get(VGT_TF_RING_SIZE::SIZE),
        offchip_buffers: registers.get(OFFCHIP::OFFCHIP_BUFFERING) + 1,
        offchip_buffer_size: (32 << 10) >> registers.get(OFFCHIP::OFFCHIP_GRANULARITY),
        tessellator: tessellator(registers)?,
    })
}

fn tessellator(registers: &RegisterFile) -> Result<Tessellator, Cause> {
    use Spacing::*;
    use TessellatorOutput::*;
    let spacings = [Some(Equal), None, Some(FractionalOdd), Some(FractionalEven)];
    let spacing = registers.choose(VGT_TF_PARAM::PARTITIONING, &spacings)?.ok_or_else(|| {
        registers.refusal(VGT_TF_PARAM::PARTITIONING, "rounding factors to powers of two")
    })?;
    let domains = [Domain::Isolines, Domain::Triangles, Domain::Quads];
    let outputs = [Points, Lines, Clockwise, CounterClockwise];
    Ok(Tessellator {
        domain: registers.choose(VGT_TF_PARAM::TYPE, &domains)?,
        spacing,
        output: registers.choose(VGT_TF_PARAM::TOPOLOGY, &outputs)?,
    })
}
