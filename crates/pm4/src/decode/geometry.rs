//! Indices, topology, the stages that are enabled, and the shader on the GS stage.

use quadwave_pipeline::{
    AttributeRing, GeometryShader, IndexBuffer, PositionOutputs, PrimitiveType, Shader, Topology,
    VertexInput, VertexShader,
};

use super::legacy::{legacy, vs_shader};
use super::shader::{LDS_UNIT, StageFields, merged_sgprs};
use super::tessellation::tessellation;
use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{
    GE_MULTI_PRIM_IB_RESET_EN as RESTART, PA_CL_VS_OUT_CNTL as OUTPUTS,
    SPI_SHADER_GS_OUT_CONFIG_PS as GS_OUT_CONFIG, SPI_SHADER_PGM_RSRC1_GS as RSRC1,
    SPI_SHADER_PGM_RSRC2_GS as RSRC2, VGT_SHADER_STAGES_EN as STAGES, *,
};
use crate::registers::streamout::{GDS_STRMOUT_DWORDS_WRITTEN_0, GE_GS_ORDERED_ID_BASE};
use crate::request::DrawRequest;

/// NGG shaders and geometry shaders run on the GS stage, from the address of the ES stage that is merged in.
const STAGE: StageFields = StageFields {
    address: [SPI_SHADER_PGM_LO_ES, SPI_SHADER_PGM_HI_ES::MEM_BASE],
    wave32: STAGES::GS_W32_EN,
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

/// The size of an index in bytes.
pub(crate) fn index_size(registers: &RegisterFile) -> Result<u8, Cause> {
    registers.choose(VGT_INDEX_TYPE::INDEX_TYPE, &[2, 4, 1])
}

pub(super) fn vertex_input(
    registers: &RegisterFile,
    request: DrawRequest,
) -> Result<VertexInput, Cause> {
    const FROM_MEMORY: u32 = 0;
    const AUTO_INDEX: u32 = 2;

    let source = if request.indices.is_some() { FROM_MEMORY } else { AUTO_INDEX };
    registers.require(VGT_DRAW_INITIATOR::SOURCE_SELECT, source, "this source of indices")?;
    registers.require(GE_MIN_VTX_INDX, 0, "clamping indices")?;
    registers.require(GE_MAX_VTX_INDX, u32::MAX, "clamping indices")?;
    let restarts = registers.is_set(RESTART::RESET_EN);
    let restart_index = registers.get(VGT_MULTI_PRIM_IB_RESET_INDX);
    let indices = match request.indices {
        Some(range) => {
            let index_size = index_size(registers)?;
            let compared_bits = match registers.is_set(RESTART::MATCH_ALL_BITS) {
                true => u32::MAX,
                false => u32::MAX >> (32 - 8 * index_size),
            };
            let restart = restarts.then_some(restart_index & compared_bits);
            Some(IndexBuffer { address: range.address, index_size, length: range.count, restart })
        }
        None => {
            let may_restart = restarts && !registers.is_set(RESTART::DISABLE_FOR_AUTO_INDEX);
            if may_restart && restart_index < request.vertices {
                return Err(registers.refusal(RESTART::RESET_EN, "restart without an index buffer"));
            }
            None
        }
    };
    Ok(VertexInput {
        topology: topology(registers)?,
        count: request.vertices,
        instances: request.instances,
        indices,
        index_offset: registers.get(GE_INDX_OFFSET),
    })
}

fn topology(registers: &RegisterFile) -> Result<Topology, Cause> {
    use Topology::*;
    Ok(match registers.get(VGT_PRIMITIVE_TYPE::PRIM_TYPE) {
        1 => PointList,
        2 => LineList,
        3 => LineStrip,
        4 => TriangleList,
        5 => TriangleFan,
        6 => TriangleStrip,
        9 => PatchList,
        10 => LineListAdjacency,
        11 => LineStripAdjacency,
        12 => TriangleListAdjacency,
        13 => TriangleStripAdjacency,
        17 => RectList,
        18 => LineLoop,
        19 => QuadList,
        20 => QuadStrip,
        21 => Polygon,
        _ => return Err(registers.refusal(VGT_PRIMITIVE_TYPE::PRIM_TYPE, "this topology")),
    })
}

/// What the GS stage outputs. From gfx11 rectangles have two codes, and drivers use both.
fn output_type(registers: &RegisterFile) -> Result<PrimitiveType, Cause> {
    use PrimitiveType::*;
    let types = [Point, Line, Triangle, Rectangle, Rectangle];
    registers.choose(VGT_GS_OUT_PRIM_TYPE::OUTPRIM_TYPE, &types)
}

/// Refuses enables of the LS, ES and VS stages that do not fit those of HS, GS and NGG.
fn require_stages(registers: &RegisterFile, is_ngg: bool) -> Result<(), Cause> {
    let (has_hull, has_gs) = (registers.is_set(STAGES::HS_EN), registers.is_set(STAGES::GS_EN));
    // ES_EN is 1 for an evaluation shader and 2 for a vertex shader. VS_EN is 0 for a vertex
    // shader, 1 for an evaluation shader and 2 for a copy shader.
    let es = if is_ngg || has_gs { 2 - u32::from(has_hull) } else { 0 };
    let vs = match (is_ngg, has_gs) {
        (true, _) => 0,
        (false, true) => 2,
        (false, false) => has_hull.into(),
    };
    [(STAGES::LS_EN, has_hull.into()), (STAGES::ES_EN, es), (STAGES::VS_EN, vs)]
        .into_iter()
        .try_for_each(|(stage, value)| registers.require(stage, value, "this mixture of stages"))
}

/// The shader on the GS stage.
fn gs_shader(gpu: Gpu, registers: &RegisterFile) -> Result<Shader, Cause> {
    if registers.try_get(STAGES::PRIMGEN_PASSTHRU_EN) == Some(0) {
        registers.require(VGT_ESGS_RING_ITEMSIZE::ITEMSIZE, 1, "scaled vertex offsets")?;
    }
    // From gfx11, s0 and s1 come from the address registers that the merged GS stage has spare.
    let pointer = [
        registers.either(SPI_SHADER_USER_DATA_ADDR_LO_GS, SPI_SHADER_PGM_LO_GS),
        registers.either(SPI_SHADER_USER_DATA_ADDR_HI_GS, SPI_SHADER_PGM_HI_GS),
    ];
    let count = [RSRC2::USER_SGPR, RSRC2::USER_SGPR_MSB];
    let sgprs = merged_sgprs(registers, pointer, SPI_SHADER_USER_DATA_GS_0, count)?;
    STAGE.decode(gpu, registers, sgprs)
}

fn geometry_shader(registers: &RegisterFile, is_ngg: bool) -> Result<GeometryShader, Cause> {
    use VGT_GS_INSTANCE_CNT::*;
    let max_vertices = registers.get(VGT_GS_MAX_VERT_OUT::MAX_VERT_OUT);
    if is_ngg {
        let feature = "different limits of output vertices and primitives";
        registers.require(GE_NGG_SUBGRP_CNTL::PRIM_AMP_FACTOR, max_vertices, feature)?;
    }
    Ok(GeometryShader {
        output: output_type(registers)?,
        max_vertices,
        instances: if registers.is_set(ENABLE) { registers.get(CNT) } else { 1 },
        group_per_instance: registers.is_set(EN_MAX_VERT_OUT_PER_GS_INSTANCE),
    })
}

/// Refuses an NGG shader whose primitives are not exported as the pipeline reads them.
fn require_primitive_export(registers: &RegisterFile, shader: &VertexShader) -> Result<(), Cause> {
    const ONE_COMPONENT: u32 = 1;

    let index_format = SPI_SHADER_IDX_FORMAT::IDX0_EXPORT_FORMAT;
    registers.require(index_format, ONE_COMPONENT, "a payload in the primitive export")?;
    if shader.output_type(topology(registers)?) != output_type(registers)? {
        let feature = "a vertex shader that changes the kind of primitive";
        return Err(registers.refusal(VGT_GS_OUT_PRIM_TYPE::OUTPRIM_TYPE, feature));
    }
    Ok(())
}

pub(super) fn vertex_shader(gpu: Gpu, registers: &RegisterFile) -> Result<VertexShader, Cause> {
    let get = |field| registers.get(field);
    let is_set = |field| registers.is_set(field);
    let (is_ngg, has_gs) =
        (registers.try_get(STAGES::PRIMGEN_EN) != Some(0), is_set(STAGES::GS_EN));
    require_stages(registers, is_ngg)?;
    let reuse_is_off = [
        VGT_REUSE_OFF::REUSE_OFF,
        PA_CL_NGG_CNTL::VERTEX_REUSE_OFF,
        VGT_PRIMITIVEID_EN::NGG_DISABLE_PROVOK_REUSE,
    ];
    let shader = VertexShader {
        tessellation: is_set(STAGES::HS_EN).then(|| tessellation(gpu, registers)).transpose()?,
        geometry_shader: has_gs.then(|| geometry_shader(registers, is_ngg)).transpose()?,
        legacy: (!is_ngg).then(|| legacy(gpu, registers)).transpose()?,
        shader: if is_ngg || has_gs {
            gs_shader(gpu, registers)
        } else {
            vs_shader(gpu, registers)
        }?,
        group_vertices: registers
            .either(VGT_GS_ONCHIP_CNTL::ES_VERTS_PER_SUBGRP, GE_CNTL::VERTS_PER_SUBGRP),
        group_primitives: registers
            .either(VGT_GS_ONCHIP_CNTL::GS_PRIMS_PER_SUBGRP, GE_CNTL::PRIMS_PER_SUBGRP),
        passthrough: registers.try_get(STAGES::PRIMGEN_PASSTHRU_EN) != Some(0),
        no_alloc_message: is_set(STAGES::PRIMGEN_PASSTHRU_NO_MSG),
        edge_flags: is_set(PA_CL_NGG_CNTL::INDEX_BUF_EDGE_FLAG_ENA),
        reuse_vertices: !reuse_is_off.into_iter().any(is_set),
        outputs: PositionOutputs {
            misc_vector: is_set(OUTPUTS::VS_OUT_MISC_VEC_ENA),
            distance_vectors: [OUTPUTS::VS_OUT_CCDIST0_VEC_ENA, OUTPUTS::VS_OUT_CCDIST1_VEC_ENA]
                .map(is_set),
            point_size: is_set(OUTPUTS::USE_VTX_POINT_SIZE),
            layer: is_set(OUTPUTS::USE_VTX_RENDER_TARGET_INDX),
            viewport: is_set(OUTPUTS::USE_VTX_VIEWPORT_INDX),
            clip_distances: get(OUTPUTS::CLIP_DIST_ENA) as u8,
            cull_distances: get(OUTPUTS::CULL_DIST_ENA) as u8,
        },
        attribute_ring: attribute_ring(registers),
        first_ordered_id: get(GE_GS_ORDERED_ID_BASE),
        streamout_registers: [0, 1, 2, 3].map(|n| get(GDS_STRMOUT_DWORDS_WRITTEN_0.at(n))),
    };
    if is_ngg {
        require_primitive_export(registers, &shader)?;
    }
    Ok(shader)
}

fn attribute_ring(registers: &RegisterFile) -> Option<AttributeRing> {
    /// The ring's base and size count in these many bytes.
    const UNIT: u64 = 1 << 16;

    let base = registers.try_get(SPI_ATTRIBUTE_RING_BASE)?;
    let per_vertex =
        registers.either(SPI_VS_OUT_CONFIG::VS_EXPORT_COUNT, GS_OUT_CONFIG::VS_EXPORT_COUNT) + 1;
    let per_primitive =
        registers.either(SPI_VS_OUT_CONFIG::PRIM_EXPORT_COUNT, GS_OUT_CONFIG::PRIM_EXPORT_COUNT);
    Some(AttributeRing {
        address: u64::from(base) * UNIT,
        size: u64::from(registers.get(SPI_ATTRIBUTE_RING_SIZE::MEM_SIZE) + 1) * UNIT,
        parameters: per_vertex + per_primitive,
    })
}
