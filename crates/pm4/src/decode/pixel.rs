//! The pixel shader, with its inputs and exports.

use quadwave_pipeline::{
    AttributeSource, COLOR_TARGETS, DepthExport, ExportFormat, FrontFaceForm, InputLocation,
    PixelAttribute, PixelInputs, PixelShader, Sgpr, Shader, SpriteChannel,
};

use super::shader::{StageFields, user_data};
use crate::cause::{Cause, malformed};
use crate::gpu::Gpu;
use crate::packet::bits;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::{
    SPI_SHADER_GS_OUT_CONFIG_PS as GS_OUT_CONFIG, SPI_TMPRING_SIZE, TA_BC_BASE_ADDR,
    TA_BC_BASE_ADDR_HI,
};
use crate::registers::layout::Field;
use crate::registers::output::DB_SHADER_CONTROL;
use crate::registers::pixel::{
    SPI_INTERP_CONTROL_0 as INTERPOLATION, SPI_PS_INPUT_CNTL_0 as INPUT,
    SPI_SHADER_PGM_RSRC1_PS as RSRC1, SPI_SHADER_PGM_RSRC2_PS as RSRC2, *,
};

/// What each code of DEFAULT_VAL stands for.
const DEFAULT_VALUES: [[f32; 4]; 4] =
    [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 0.0], [1.0; 4]];

pub(super) fn pixel_shader(
    gpu: Gpu,
    registers: &RegisterFile,
    draws_points: bool,
) -> Result<PixelShader, Cause> {
    use SpriteChannel::{One, S, T, Unchanged, Zero};
    registers.audit(PIXEL_SHADER)?;
    let is_set = |field| registers.is_set(field);
    let sprite_channel = |field| registers.choose(field, &[Zero, One, S, T, Unchanged]);
    let mut exports = [ExportFormat::default(); COLOR_TARGETS];
    for (number, export) in (0..).zip(&mut exports) {
        *export = export_format(registers, SPI_SHADER_COL_FORMAT, number)?.unwrap_or_default();
    }
    let depth_export = export_format(registers, SPI_SHADER_Z_FORMAT::Z_EXPORT_FORMAT, 0)?;
    Ok(PixelShader {
        shader: shader(gpu, registers)?,
        inputs: PixelInputs {
            address: registers.get(SPI_PS_INPUT_ADDR::INPUTS) as u16,
            enabled: registers.get(SPI_PS_INPUT_ENA::INPUTS) as u16,
        },
        front_face: match is_set(SPI_BARYC_CNTL::FRONT_FACE_ALL_BITS) {
            true => FrontFaceForm::AllBits,
            false => FrontFaceForm::Sign,
        },
        position_at_corner: is_set(SPI_BARYC_CNTL::POS_FLOAT_ULC),
        position_location: registers.choose(
            SPI_BARYC_CNTL::POS_FLOAT_LOCATION,
            &[InputLocation::Center, InputLocation::Centroid, InputLocation::Sample],
        )?,
        post_depth_coverage: is_set(DB_SHADER_CONTROL::PRE_SHADER_DEPTH_COVERAGE_ENABLE),
        attributes: attributes(registers, draws_points)?,
        sprite_channels: [
            sprite_channel(INTERPOLATION::PNT_SPRITE_OVRD_X)?,
            sprite_channel(INTERPOLATION::PNT_SPRITE_OVRD_Y)?,
            sprite_channel(INTERPOLATION::PNT_SPRITE_OVRD_Z)?,
            sprite_channel(INTERPOLATION::PNT_SPRITE_OVRD_W)?,
        ],
        sprite_top_is_one: is_set(INTERPOLATION::PNT_SPRITE_TOP_1),
        exports,
        depth_export: depth_export.map_or_else(DepthExport::default, |format| DepthExport {
            format,
            depth: is_set(DB_SHADER_CONTROL::Z_EXPORT_ENABLE),
            stencil: is_set(DB_SHADER_CONTROL::STENCIL_TEST_VAL_EXPORT_ENABLE),
            sample_mask: is_set(DB_SHADER_CONTROL::MASK_EXPORT_ENABLE),
        }),
        can_kill: is_set(DB_SHADER_CONTROL::KILL_ENABLE),
    })
}

/// The format in four bits of a field, or `None` if there is no such export.
pub(super) fn export_format(
    registers: &RegisterFile,
    field: Field,
    number: u32,
) -> Result<Option<ExportFormat>, Cause> {
    match bits(registers.get(field), 4 * number + 3, 4 * number) {
        0 => Ok(None),
        code => match ExportFormat::from_code(code) {
            None => Err(registers.refusal(field, "a reserved export format")),
            format => Ok(format),
        },
    }
}

fn shader(gpu: Gpu, registers: &RegisterFile) -> Result<Shader, Cause> {
    let stage = StageFields {
        address: [SPI_SHADER_PGM_LO_PS, SPI_SHADER_PGM_HI_PS::MEM_BASE],
        wave32: SPI_PS_IN_CONTROL::PS_W32_EN,
        vgprs: RSRC1::VGPRS,
        shared_vgprs: RSRC2::SHARED_VGPR_CNT,
        float_mode: RSRC1::FLOAT_MODE,
        dx10_clamp: RSRC1::DX10_CLAMP,
        ieee_mode: RSRC1::IEEE_MODE,
        fp16_overflow: RSRC1::FP16_OVFL,
        scratch_enable: RSRC2::SCRATCH_EN,
        scratch_per_wave: SPI_TMPRING_SIZE::WAVESIZE,
        lds_size: Some(RSRC2::EXTRA_LDS_SIZE),
        lds_unit: gpu.encoding.pixel_lds_unit,
        border_colors: [TA_BC_BASE_ADDR, TA_BC_BASE_ADDR_HI::ADDRESS],
    };
    let count = registers.get(RSRC2::USER_SGPR_MSB) << 5 | registers.get(RSRC2::USER_SGPR);
    // Vertices are never rotated, and each wave's scratch is its own, so both words are zero.
    let provoking_vertices = registers.is_set(RSRC1::LOAD_PROVOKING_VTX).then_some(Sgpr::Word(0));
    let scratch_offset = (registers.is_set(RSRC2::SCRATCH_EN)
        && !gpu.chip.has_architected_flat_scratch)
        .then_some(Sgpr::Word(0));
    let sgprs = user_data(registers, SPI_SHADER_USER_DATA_PS_0, count)?
        .chain([Sgpr::PrimMask])
        .chain(provoking_vertices)
        .chain(scratch_offset);
    stage.decode(gpu, registers, (0..).zip(sgprs).collect())
}

fn attributes(registers: &RegisterFile, draws_points: bool) -> Result<Vec<PixelAttribute>, Cause> {
    let per_vertex = registers.either(GS_OUT_CONFIG::NUM_INTERP, SPI_PS_IN_CONTROL::NUM_INTERP);
    let count = per_vertex
        + registers.either(GS_OUT_CONFIG::NUM_PRIM_INTERP, SPI_PS_IN_CONTROL::NUM_PRIM_INTERP);
    let most = INPUT::OFFSET.register.count;
    if count > most {
        return Err(malformed!("NUM_INTERP and NUM_PRIM_INTERP give {count} attributes of {most}"));
    }
    let each = (0..count).map(|index| attribute(registers, index as usize, index >= per_vertex));
    let mut attributes = each.collect::<Result<Vec<_>, _>>()?;
    // PARAM_GEN adds an attribute with a point's coordinates. On gfx11 drivers also set it, and
    // read nothing, so that a shader without attributes gets its LDS.
    if draws_points && registers.is_set(SPI_PS_IN_CONTROL::PARAM_GEN) {
        attributes.push(AttributeSource::PointCoordinates.into());
    }
    Ok(attributes)
}

fn attribute(
    registers: &RegisterFile,
    index: usize,
    is_per_primitive: bool,
) -> Result<PixelAttribute, Cause> {
    /// The bit of OFFSET that asks for DEFAULT_VAL, or with FLAT_SHADE for each vertex's value.
    const SPECIAL: u32 = 0x20;

    registers.audit_element(PIXEL_INPUT, index)?;
    let is_set = |field: Field| registers.is_set(field.at(index));
    let offset = registers.get(INPUT::OFFSET.at(index));
    let (parameter, is_special) = (offset & !SPECIAL, offset & SPECIAL != 0);
    let is_flat = is_set(INPUT::FLAT_SHADE) && registers.is_set(INTERPOLATION::FLAT_SHADE_ENA);
    let source = match (is_special, is_flat) {
        (true, true) => AttributeSource::PerVertex(parameter),
        (true, false) => AttributeSource::Constant(
            registers.choose(INPUT::DEFAULT_VAL.at(index), &DEFAULT_VALUES)?,
        ),
        _ if is_per_primitive || is_set(INPUT::PRIM_ATTR) => {
            AttributeSource::PerPrimitive(parameter)
        }
        (false, true) => AttributeSource::Flat(parameter),
        (false, false) => AttributeSource::Interpolated(parameter),
    };
    Ok(PixelAttribute {
        source,
        point_sprite: is_set(INPUT::PT_SPRITE_TEX)
            && registers.is_set(INTERPOLATION::PNT_SPRITE_ENA),
        packed_halves: is_set(INPUT::FP16_INTERP_MODE),
    })
}
