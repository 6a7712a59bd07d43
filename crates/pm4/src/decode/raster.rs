//! Clipping, culling, depth bias, and the shapes of points and lines.

use quadwave_pipeline::{
    Clip, DepthBias, FaceState, LineState, LineStipple, Multisample, PointState, PolygonMode,
    Raster,
};

use super::viewport::{clip_rects, viewports};
use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::layout::Field;
use crate::registers::raster::{
    PA_CL_CLIP_CNTL as CLIP, PA_CL_VTE_CNTL as VTE, PA_SU_POLY_OFFSET_DB_FMT_CNTL as BIAS_FORMAT,
    PA_SU_SC_MODE_CNTL as MODE, *,
};

const FRONT_BIAS: [Field; 2] = [PA_SU_POLY_OFFSET_FRONT_SCALE, PA_SU_POLY_OFFSET_FRONT_OFFSET];
const BACK_BIAS: [Field; 2] = [PA_SU_POLY_OFFSET_BACK_SCALE, PA_SU_POLY_OFFSET_BACK_OFFSET];

pub(super) fn raster(
    gpu: Gpu,
    registers: &RegisterFile,
    multisample: Multisample,
) -> Result<Raster, Cause> {
    const ROUND_TO_EVEN: u32 = 2;

    registers.require(PA_SU_VTX_CNTL::ROUND_MODE, ROUND_TO_EVEN, "this rounding of vertices")?;
    let face = |cull, polygon_mode, bias_enable, bias| {
        Ok::<_, Cause>(FaceState {
            culled: registers.is_set(cull),
            polygon_mode: self::polygon_mode(registers, polygon_mode)?,
            depth_bias: depth_bias(registers, bias_enable, bias),
        })
    };
    Ok(Raster {
        viewports: viewports(gpu, registers),
        clip: clip(registers)?,
        positions_are_divided: positions_are_divided(registers)?,
        discard: false,
        front_is_clockwise: registers.is_set(MODE::FACE),
        front: face(
            MODE::CULL_FRONT,
            MODE::POLYMODE_FRONT_PTYPE,
            MODE::POLY_OFFSET_FRONT_ENABLE,
            FRONT_BIAS,
        )?,
        back: face(
            MODE::CULL_BACK,
            MODE::POLYMODE_BACK_PTYPE,
            MODE::POLY_OFFSET_BACK_ENABLE,
            BACK_BIAS,
        )?,
        point_and_line_bias: depth_bias(registers, MODE::POLY_OFFSET_PARA_ENABLE, FRONT_BIAS),
        provoking_vertex_is_last: registers.is_set(MODE::PROVOKING_VTX_LAST),
        subpixel_bits: match registers.get(PA_SU_VTX_CNTL::QUANT_MODE) {
            0 => 4,
            5 => 8,
            6 => 10,
            7 => 12,
            _ => return Err(registers.refusal(PA_SU_VTX_CNTL::QUANT_MODE, "so coarse a grid")),
        },
        integer_pixel_centers: !registers.is_set(PA_SU_VTX_CNTL::PIX_CENTER),
        bottom_edge_rule: bottom_edge_rule(registers)?,
        points: PointState {
            size: [PA_SU_POINT_SIZE::WIDTH, PA_SU_POINT_SIZE::HEIGHT]
                .map(|field| diameter(registers, field)),
            size_range: [PA_SU_POINT_MINMAX::MIN_SIZE, PA_SU_POINT_MINMAX::MAX_SIZE]
                .map(|field| diameter(registers, field)),
        },
        lines: lines(registers),
        clip_rects: clip_rects(registers),
        multisample,
    })
}

/// A size in pixels, from a field that holds half of it in 12.4 fixed point.
fn diameter(registers: &RegisterFile, field: Field) -> f32 {
    registers.get(field) as f32 / 8.0
}

fn clip(registers: &RegisterFile) -> Result<Clip, Cause> {
    let disabled = registers.is_set(CLIP::CLIP_DISABLE);
    if !disabled {
        let feature = "perspective clipping of linear attributes";
        registers.require(CLIP::DX_LINEAR_ATTR_CLIP_ENA, 1, feature)?;
    }
    let plane = |index| {
        [PA_CL_UCP_0_X, PA_CL_UCP_0_Y, PA_CL_UCP_0_Z, PA_CL_UCP_0_W]
            .map(|field| registers.float(field.at(index)))
    };
    let enabled = registers.get(CLIP::UCP_ENA);
    Ok(Clip {
        disabled,
        near_is_minus_w: !registers.is_set(CLIP::DX_CLIP_SPACE_DEF),
        near_disabled: registers.is_set(CLIP::ZCLIP_NEAR_DISABLE),
        far_disabled: registers.is_set(CLIP::ZCLIP_FAR_DISABLE),
        user_planes: (0..6).filter(|index| enabled >> index & 1 != 0).map(plane).collect(),
    })
}

fn positions_are_divided(registers: &RegisterFile) -> Result<bool, Cause> {
    let divided = registers.is_set(VTE::VTX_XY_FMT);
    let feature = "positions that are partly divided by w";
    registers.require(VTE::VTX_Z_FMT, divided.into(), feature)?;
    registers.require(VTE::VTX_W0_FMT, (!divided).into(), feature)?;
    Ok(divided)
}

fn polygon_mode(registers: &RegisterFile, field: Field) -> Result<PolygonMode, Cause> {
    match registers.choose(MODE::POLY_MODE, &[false, true])? {
        true => {
            registers.choose(field, &[PolygonMode::Points, PolygonMode::Lines, PolygonMode::Fill])
        }
        false => Ok(PolygonMode::Fill),
    }
}

fn depth_bias(
    registers: &RegisterFile,
    enable: Field,
    [scale, offset]: [Field; 2],
) -> Option<DepthBias> {
    registers.is_set(enable).then(|| DepthBias {
        // The hardware measures the slope over a sixteenth of a pixel.
        slope: registers.float(scale) / 16.0,
        constant: registers.float(offset),
        clamp: registers.float(PA_SU_POLY_OFFSET_CLAMP),
        unit_exponent: registers.get(BIAS_FORMAT::POLY_OFFSET_NEG_NUM_DB_BITS) as i8,
        is_float: registers.is_set(BIAS_FORMAT::POLY_OFFSET_DB_IS_FLOAT_FMT),
    })
}

/// The bits of PA_SC_EDGERULE are not documented, so only the values that drivers use are known.
fn bottom_edge_rule(registers: &RegisterFile) -> Result<bool, Cause> {
    const AFTER_CLEAR_STATE: u32 = 0xaa99_aaaa;
    const RADV: u32 = 0xaaaa_aaaa;
    const RADEONSI_TOP: u32 = 0xaa95_9a6a;
    const RADEONSI_BOTTOM: u32 = 0xaaaa_a95a;
    const RADEONSI_22_BOTTOM: u32 = 0xaaa6_995a;

    match registers.get(PA_SC_EDGERULE) {
        AFTER_CLEAR_STATE | RADV | RADEONSI_TOP => Ok(false),
        RADEONSI_BOTTOM | RADEONSI_22_BOTTOM => Ok(true),
        _ => Err(registers.refusal(PA_SC_EDGERULE, "this edge rule")),
    }
}

fn lines(registers: &RegisterFile) -> LineState {
    const RESET_AT_EACH_LINE: u32 = 1;

    let reset = registers
        .either(PA_SC_LINE_STIPPLE_RESET::AUTO_RESET_CNTL, PA_SC_LINE_STIPPLE::AUTO_RESET_CNTL);
    LineState {
        width: diameter(registers, PA_SU_LINE_CNTL::WIDTH),
        perpendicular_ends: registers.is_set(PA_SC_LINE_CNTL::PERPENDICULAR_ENDCAP_ENA),
        expands_width: registers.is_set(PA_SC_LINE_CNTL::EXPAND_LINE_WIDTH),
        diamond_exit: registers.is_set(PA_SC_LINE_CNTL::DX10_DIAMOND_TEST_ENA),
        last_pixel: registers.is_set(PA_SC_LINE_CNTL::LAST_PIXEL),
        stipple: registers.is_set(PA_SC_MODE_CNTL_0::LINE_STIPPLE_ENABLE).then(|| LineStipple {
            pattern: registers.get(PA_SC_LINE_STIPPLE::LINE_PATTERN) as u16,
            repeat: registers.get(PA_SC_LINE_STIPPLE::REPEAT_COUNT) as u16 + 1,
            continues: reset != RESET_AT_EACH_LINE,
        }),
    }
}
