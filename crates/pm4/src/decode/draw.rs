//! Puts a draw together, and decides which of its stages run.

use quadwave_pipeline::{
    Draw, Geometry, MAX_SIZE, Multisample, Packing, PrimitiveType, Raster, Targets, Viewport,
};

use super::{color, depth, geometry, pixel, raster, samples};
use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::GEOMETRY;
use crate::registers::output::{
    CB_BLEND_ALPHA, CB_BLEND_BLUE, CB_BLEND_GREEN, CB_BLEND_RED, DB_RENDER_CONTROL,
    DB_SHADER_CONTROL, OUTPUT,
};
use crate::registers::raster::{PA_CL_CLIP_CNTL, PA_SU_SC_MODE_CNTL, RASTER};
use crate::request::DrawRequest;

/// The scissors and the targets bound a draw, so the framebuffer is the largest there is.
const FRAMEBUFFER: (u32, u32) = (MAX_SIZE, MAX_SIZE);

pub(crate) fn draw(
    gpu: Gpu,
    registers: &RegisterFile,
    request: DrawRequest,
) -> Result<Draw, Cause> {
    registers.audit(GEOMETRY)?;
    let vertex_shader = geometry::vertex_shader(gpu, registers)?;
    let input = geometry::vertex_input(registers, request)?;
    let draws_points = vertex_shader.output_type(input.topology) == PrimitiveType::Point;
    registers.audit_unknown_for_draw()?;
    let mut draw = Draw {
        geometry: Geometry::Shaded(Box::new(input), Box::new(vertex_shader)),
        size: FRAMEBUFFER,
        raster: Raster { discard: true, ..Raster::new(Viewport::spanning(FRAMEBUFFER)) },
        pixel: None,
        targets: Targets::default(),
        packing: Packing::Dense,
    };
    // Drivers leave the later stages as an earlier draw had them.
    if registers.is_set(PA_CL_CLIP_CNTL::DX_RASTERIZATION_KILL) {
        // Geometry shaders and transform feedback still see the order of a strip's vertices.
        draw.raster.provoking_vertex_is_last =
            registers.is_set(PA_SU_SC_MODE_CNTL::PROVOKING_VTX_LAST);
        return Ok(draw);
    }

    registers.audit(RASTER)?;
    registers.audit(OUTPUT)?;
    if let resolve @ Some(_) = color::resolve(gpu, registers)? {
        draw.targets.resolve = resolve;
        draw.raster = raster::raster(gpu, registers, Multisample::default())?;
        return Ok(draw);
    }
    let alpha_to_coverage = samples::alpha_to_coverage(gpu, registers);
    let does_more_than_color = acts_beyond_color(registers) || alpha_to_coverage.is_some();
    let constants = [CB_BLEND_RED, CB_BLEND_GREEN, CB_BLEND_BLUE, CB_BLEND_ALPHA];
    draw.targets = Targets {
        colors: color::color_targets(gpu, registers)?,
        blend_constants: constants.map(|field| registers.float(field)),
        depth: depth::depth(gpu, registers)?,
        stencil: depth::stencil(gpu, registers)?,
        early_tests: tests_early(registers, does_more_than_color),
        alpha_to_coverage,
        resolve: None,
    };
    draw.raster = raster::raster(gpu, registers, samples::multisample(registers, &draw.targets)?)?;
    // Without a fragment shader RADV leaves the last one's address in place, and counts on the
    // hardware to launch no pixel waves when nothing needs them.
    let is_needed = draw.targets.colors.iter().any(Option::is_some) || does_more_than_color;
    if is_needed {
        registers.require(DB_RENDER_CONTROL::PS_INVOKE_DISABLE, 0, "skipping a pixel shader")?;
        draw.pixel = Some(pixel::pixel_shader(gpu, registers, draws_points)?);
    }
    Ok(draw)
}

/// Whether the pixel shader bears on the depth and stencil tests, or must run for its stores.
fn acts_beyond_color(registers: &RegisterFile) -> bool {
    use DB_SHADER_CONTROL::*;
    let flags = [
        Z_EXPORT_ENABLE,
        STENCIL_TEST_VAL_EXPORT_ENABLE,
        MASK_EXPORT_ENABLE,
        KILL_ENABLE,
        EXEC_ON_HIER_FAIL,
        EXEC_ON_NOOP,
    ];
    flags.into_iter().any(|flag| registers.is_set(flag))
}

/// An early Z_ORDER is only a preference. DEPTH_BEFORE_SHADER forces it (radeonsi's
/// `si_shader_ps`).
fn tests_early(registers: &RegisterFile, does_more_than_color: bool) -> bool {
    let prefers_early = matches!(registers.get(DB_SHADER_CONTROL::Z_ORDER), 1 | 3);
    registers.is_set(DB_SHADER_CONTROL::DEPTH_BEFORE_SHADER)
        || prefers_early && !does_more_than_color
}
