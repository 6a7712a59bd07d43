//! The grid and the compute shader of a dispatch.

use std::array;

use quadwave_pipeline::{ComputeInputs, Dispatch};

use super::shader::{LDS_UNIT, StageFields, user_data};
use crate::cause::{Cause, malformed};
use crate::gpu::Gpu;
use crate::registers::compute::{
    COMPUTE_DISPATCH_INITIATOR as INITIATOR, COMPUTE_PGM_RSRC1 as RSRC1,
    COMPUTE_PGM_RSRC2 as RSRC2, *,
};
use crate::registers::file::RegisterFile;

const STAGE: StageFields = StageFields {
    address: [COMPUTE_PGM_LO, COMPUTE_PGM_HI::DATA],
    wave32: INITIATOR::CS_W32_EN,
    vgprs: RSRC1::VGPRS,
    shared_vgprs: COMPUTE_PGM_RSRC3::SHARED_VGPR_CNT,
    float_mode: RSRC1::FLOAT_MODE,
    dx10_clamp: RSRC1::DX10_CLAMP,
    ieee_mode: RSRC1::IEEE_MODE,
    fp16_overflow: RSRC1::FP16_OVFL,
    scratch_enable: RSRC2::SCRATCH_EN,
    scratch_per_wave: COMPUTE_TMPRING_SIZE::WAVESIZE,
    lds_size: Some(RSRC2::LDS_SIZE),
    lds_unit: LDS_UNIT,
    border_colors: [TA_CS_BC_BASE_ADDR, TA_CS_BC_BASE_ADDR_HI::ADDRESS],
};

/// `ends` are the packet's dimensions, which count from zero whatever COMPUTE_START says.
pub(crate) fn dispatch(
    gpu: Gpu,
    registers: &RegisterFile,
    mut ends: [u32; 3],
) -> Result<Dispatch, Cause> {
    registers.audit(DISPATCH)?;
    registers.audit_unknown_for_dispatch()?;
    registers.require(INITIATOR::COMPUTE_SHADER_EN, 1, "a dispatch without a shader")?;
    let get = |field| registers.get(field);
    let is_set = |field| registers.is_set(field);

    let group_size = [
        COMPUTE_NUM_THREAD_X::NUM_THREAD_FULL,
        COMPUTE_NUM_THREAD_Y::NUM_THREAD_FULL,
        COMPUTE_NUM_THREAD_Z::NUM_THREAD_FULL,
    ]
    .map(get);
    if group_size.contains(&0) {
        return Err(malformed!("COMPUTE_NUM_THREAD gives an empty workgroup, {group_size:?}"));
    }
    let mut last_group_size = is_set(INITIATOR::PARTIAL_TG_EN).then(|| {
        [
            COMPUTE_NUM_THREAD_X::NUM_THREAD_PARTIAL,
            COMPUTE_NUM_THREAD_Y::NUM_THREAD_PARTIAL,
            COMPUTE_NUM_THREAD_Z::NUM_THREAD_PARTIAL,
        ]
        .map(get)
    });
    if is_set(INITIATOR::USE_THREAD_DIMENSIONS) {
        last_group_size = Some(array::from_fn(|axis| (ends[axis] - 1) % group_size[axis] + 1));
        ends = array::from_fn(|axis| ends[axis].div_ceil(group_size[axis]));
    }
    let first_group = match is_set(INITIATOR::FORCE_START_AT_000) {
        true => [0; 3],
        false => [COMPUTE_START_X, COMPUTE_START_Y, COMPUTE_START_Z].map(get),
    };
    if first_group != [0; 3] {
        // COMPUTE_START would then count blocks of workgroups.
        registers.require(INITIATOR::INTERLEAVE_2D_EN, 0, "interleaving from a base workgroup")?;
    }

    let inputs = ComputeInputs {
        user_sgprs: get(RSRC2::USER_SGPR) as u8,
        group_id: [RSRC2::TGID_X_EN, RSRC2::TGID_Y_EN, RSRC2::TGID_Z_EN].map(is_set),
        group_info: is_set(RSRC2::TG_SIZE_EN),
        scratch: is_set(RSRC2::SCRATCH_EN),
        item_id_dimensions: registers.choose(RSRC2::TIDIG_COMP_CNT, &[1, 2, 3])?,
    };
    let sgprs = (0..).zip(user_data(registers, COMPUTE_USER_DATA_0, inputs.user_sgprs.into())?);
    let mut shader = STAGE.decode(gpu, registers, sgprs.collect())?;
    shader.is_wgp_mode = registers.is_set(RSRC1::WGP_MODE);
    let groups = array::from_fn(|axis| ends[axis].saturating_sub(first_group[axis]));
    let tile = [COMPUTE_NUM_THREAD_X::INTERLEAVE_BITS_X, COMPUTE_NUM_THREAD_Y::INTERLEAVE_BITS_Y];
    Ok(Dispatch {
        first_group,
        last_group_size,
        lane_tile_log2: tile.map(|field| get(field) as u8),
        ..Dispatch::new(shader, inputs, groups, group_size)
    })
}
