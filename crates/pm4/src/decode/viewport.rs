//! Viewports, scissors and clip rectangles.

use quadwave_pipeline::{ClipRects, Rect, Viewport};

use crate::gpu::Gpu;
use crate::registers::file::RegisterFile;
use crate::registers::geometry::PA_CL_VS_OUT_CNTL;
use crate::registers::layout::Field;
use crate::registers::output::DB_RENDER_OVERRIDE;
use crate::registers::raster::{PA_CL_VTE_CNTL as VTE, *};

/// The four fields of a rectangle, given its top left and bottom right registers.
macro_rules! corners {
    ($top_left:ident, $bottom_right:ident) => {
        [$top_left::TL_X, $top_left::TL_Y, $bottom_right::BR_X, $bottom_right::BR_Y]
    };
}

/// `extra` is added to the right and bottom edges.
fn rect(registers: &RegisterFile, corners: [Field; 4], element: usize, extra: u32) -> Rect {
    let [left, top, right, bottom] = corners.map(|field| registers.get(field.at(element)));
    Rect { left, top, right: right + extra, bottom: bottom + extra }
}

/// The viewports that the vertex shader can choose from.
pub(super) fn viewports(gpu: Gpu, registers: &RegisterFile) -> Vec<Viewport> {
    let count = match registers.is_set(PA_CL_VS_OUT_CNTL::USE_VTX_VIEWPORT_INDX) {
        true => PA_CL_VPORT_XSCALE.register.count as usize,
        false => 1,
    };
    (0..count).map(|index| viewport(gpu, registers, index)).collect()
}

fn viewport(gpu: Gpu, registers: &RegisterFile, index: usize) -> Viewport {
    let term = |enable, value: Field, disabled| match registers.is_set(enable) {
        true => registers.float(value.at(index)),
        false => disabled,
    };
    let clamp_is_off = registers.either(
        DB_VIEWPORT_CONTROL::DISABLE_VIEWPORT_CLAMP,
        DB_RENDER_OVERRIDE::DISABLE_VIEWPORT_CLAMP,
    );
    Viewport {
        scale: [
            term(VTE::VPORT_X_SCALE_ENA, PA_CL_VPORT_XSCALE, 1.0),
            term(VTE::VPORT_Y_SCALE_ENA, PA_CL_VPORT_YSCALE, 1.0),
            term(VTE::VPORT_Z_SCALE_ENA, PA_CL_VPORT_ZSCALE, 1.0),
        ],
        offset: [
            term(VTE::VPORT_X_OFFSET_ENA, PA_CL_VPORT_XOFFSET, 0.0),
            term(VTE::VPORT_Y_OFFSET_ENA, PA_CL_VPORT_YOFFSET, 0.0),
            term(VTE::VPORT_Z_OFFSET_ENA, PA_CL_VPORT_ZOFFSET, 0.0),
        ],
        depth_clamp: match clamp_is_off {
            0 => [PA_SC_VPORT_ZMIN_0, PA_SC_VPORT_ZMAX_0].map(|end| registers.float(end.at(index))),
            _ => [f32::NEG_INFINITY, f32::INFINITY],
        },
        scissor: scissor(gpu, registers, index),
    }
}

/// The intersection of every scissor that applies to a viewport.
fn scissor(gpu: Gpu, registers: &RegisterFile, index: usize) -> Rect {
    let extra = gpu.encoding.scissor_includes_corner.into();
    let shared = |corners| rect(registers, corners, 0, extra);
    let mut scissor = shared(corners!(PA_SC_SCREEN_SCISSOR_TL, PA_SC_SCREEN_SCISSOR_BR))
        .intersection(shared(corners!(PA_SC_WINDOW_SCISSOR_TL, PA_SC_WINDOW_SCISSOR_BR)))
        .intersection(shared(corners!(PA_SC_GENERIC_SCISSOR_TL, PA_SC_GENERIC_SCISSOR_BR)));
    for (enable, corners) in [
        (
            PA_SC_MODE_CNTL_0::VPORT_SCISSOR_ENABLE,
            corners!(PA_SC_VPORT_SCISSOR_0_TL, PA_SC_VPORT_SCISSOR_0_BR),
        ),
        (
            PA_SC_MODE_CNTL_0::IMPLICIT_VPORT_SCISSOR_ENABLE,
            corners!(PA_SC_VPORT_0_TL, PA_SC_VPORT_0_BR),
        ),
    ] {
        if registers.is_set(enable) {
            scissor = scissor.intersection(rect(registers, corners, index, extra));
        }
    }
    scissor
}

/// `None` if the rule draws every pixel.
pub(super) fn clip_rects(registers: &RegisterFile) -> Option<ClipRects> {
    let rule = registers.get(PA_SC_CLIPRECT_RULE::CLIP_RULE) as u16;
    let corners = corners!(PA_SC_CLIPRECT_0_TL, PA_SC_CLIPRECT_0_BR);
    (rule != u16::MAX).then(|| ClipRects {
        rects: std::array::from_fn(|index| rect(registers, corners, index, 0)),
        rule,
    })
}
