//! The depth and stencil tests, before and after the shader.

use quadwave_device::{Compare, Format};
use quadwave_pipeline::*;

use crate::gpu::*;

/// A draw over the whole target whose depth in column x is (x + 0.5) / 8, and its depth surface.
fn ramp(gpu: &mut Gpu, format: Format, compare: Compare) -> (Draw, SurfaceView) {
    let [a, b, c] = everywhere();
    let mut draw = gpu.draw(Topology::TriangleList, &[a.z(0.0), b.z(0.0), c.z(2.0)]);
    let view = gpu.surface(format, 1);
    draw.targets.depth = Some(DepthTarget { view, compare, write: true, bounds: None });
    (draw, view)
}

fn stencil(gpu: &mut Gpu, draw: &mut Draw, face: StencilFace, stored: u8) -> SurfaceView {
    let view = gpu.surface(Format::R8_UINT, 1);
    gpu.clear(view, [stored.into(); 4]);
    draw.targets.stencil = Some(StencilTarget { view, front: face, back: KEEP });
    view
}

const KEEP: StencilFace = StencilFace {
    compare: Compare::Always,
    reference: 0,
    compare_mask: 0xff,
    write_mask: 0xff,
    operand: 1,
    fail: StencilOp::Keep,
    depth_fail: StencilOp::Keep,
    pass: StencilOp::Keep,
};

#[test]
fn depth_is_compared_at_the_precision_of_each_format() {
    for (format, first_texel) in [
        (Format::D16_UNORM, 0x1000),
        (Format::D24_UNORM, 0x10_0000),
        (Format::R32_FLOAT, 0x3d80_0000),
    ] {
        let mut gpu = Gpu::new();
        let (mut draw, depth) = ramp(&mut gpu, format, Compare::Less);
        gpu.clear(depth, [0.5; 4]);
        assert_eq!(gpu.top_row(&draw), "1111....");
        assert_eq!(gpu.texel(depth, 0, 0), first_texel);
        assert_eq!(gpu.top_row(&draw), "........");
        draw.targets.depth.as_mut().unwrap().compare = Compare::Equal;
        assert_eq!(gpu.top_row(&draw), "1111....");
    }
}

#[test]
fn the_viewport_maps_and_clamps_depth() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Always);
    let viewport = &mut draw.raster.viewports[0];
    (viewport.scale[2], viewport.offset[2], viewport.depth_clamp) = (-0.5, 1.0, [0.625, 0.875]);
    gpu.run(&draw);
    assert_eq!([0, 3, 7].map(|x| gpu.color(depth, x, 0)[0]), [0.875, 1.0 - 3.5 / 16.0, 0.625]);
}

#[test]
fn depth_bias_has_a_slope_a_constant_and_a_clamp() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Always);
    let none =
        DepthBias { slope: 0.0, constant: 0.0, clamp: 0.0, unit_exponent: -8, is_float: false };
    for (bias, offset) in [
        (DepthBias { slope: 2.0, ..none }, 0.25),
        (DepthBias { slope: 2.0, clamp: 0.125, ..none }, 0.125),
        (DepthBias { slope: -2.0, clamp: -0.125, ..none }, -0.125),
        (DepthBias { constant: 4.0, ..none }, 1.0 / 64.0),
        // The greatest depth of a vertex is 2.
        (DepthBias { constant: 4.0, is_float: true, ..none }, 1.0 / 32.0),
    ] {
        draw.raster.front.depth_bias = Some(bias);
        gpu.run(&draw);
        assert_eq!(gpu.color(depth, 3, 0)[0], 3.5 / 8.0 + offset, "{bias:?}");
    }
}

#[test]
fn depth_bounds_test_the_stored_depth_and_spare_the_stencil() {
    let mut gpu = Gpu::new();
    let (mut draw, _) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Always);
    gpu.run(&draw);
    draw.targets.depth.as_mut().unwrap().bounds = Some([0.25, 0.5]);
    let face = StencilFace { pass: StencilOp::AddWrap, depth_fail: StencilOp::Ones, ..KEEP };
    let view = stencil(&mut gpu, &mut draw, face, 0);
    assert_eq!(gpu.top_row(&draw), "..11....");
    assert_eq!(gpu.picture(view)[0], "..11....");
}

#[test]
fn each_stencil_operation_gives_its_value() {
    use StencilOp::*;
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &everywhere());
    let replacing = [(Keep, 0x9c), (Zero, 0), (Ones, 0xff), (ReplaceTest, 0x11), (ReplaceOp, 0xaa)];
    let arithmetic = [(AddClamp, 0xff), (SubClamp, 0), (AddWrap, 0x46), (SubWrap, 0xf2)];
    let logic = [(And, 0x88), (Or, 0xbe), (Xor, 0x36), (Nand, 0x77), (Nor, 0x41), (Xnor, 0xc9)];
    for (pass, expected) in [&replacing[..], &arithmetic, &logic, &[(Invert, 0x63)]].concat() {
        let face = StencilFace { pass, reference: 0x11, operand: 0xaa, ..KEEP };
        let view = stencil(&mut gpu, &mut draw, face, 0x9c);
        gpu.run(&draw);
        assert_eq!(gpu.texel(view, 5, 5), expected, "{pass:?}");
    }
}

#[test]
fn the_stencil_test_picks_its_operation_by_outcome_and_face() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Less);
    gpu.clear(depth, [0.5; 4]);
    let face = StencilFace {
        compare: Compare::Equal,
        reference: 0xf4,
        compare_mask: 0x0f,
        write_mask: 0x07,
        fail: StencilOp::Ones,
        depth_fail: StencilOp::SubWrap,
        pass: StencilOp::AddWrap,
        ..KEEP
    };
    let view = stencil(&mut gpu, &mut draw, face, 4);
    assert_eq!(gpu.top_row(&draw), "1111....");
    assert_eq!(gpu.picture(view)[0], "55553333");
    draw.raster.front_is_clockwise = true;
    gpu.run(&draw);
    assert_eq!(gpu.picture(view)[0], "55553333");
    draw.raster.front_is_clockwise = false;
    gpu.run(&draw);
    assert_eq!(gpu.picture(view)[0], "77777777");
}

#[test]
fn a_shader_exports_depth_and_stencil_only_where_enabled() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Always);
    let face = StencilFace { pass: StencilOp::ReplaceTest, reference: 3, ..KEEP };
    let view = stencil(&mut gpu, &mut draw, face, 0);
    draw.pixel = Some(gpu.pixel_shader(
        "v_mov_b32 v2, 0.5\nv_mov_b32 v3, 9\nexp mrtz v2, v3, off, off\nexp mrt0 v2, v2, v2, v2 done",
    ));
    gpu.run(&draw);
    assert_eq!((gpu.color(depth, 0, 0)[0], gpu.texel(view, 0, 0)), (0.5, 9));
    pixel_state(&mut draw).depth_export = DepthExport::default();
    gpu.run(&draw);
    assert_eq!((gpu.color(depth, 0, 0)[0], gpu.texel(view, 0, 0)), (0.0625, 3));
}

#[test]
fn early_tests_write_for_killed_pixels_and_shade_none_that_fail() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Less);
    let kill = gpu.pixel_shader("s_mov_b64 exec, 0\nexp mrt0 off, off, off, off done");
    draw.pixel = Some(PixelShader { can_kill: true, ..kill });
    for (is_early, pixel_lanes, passed, stored) in [(false, 64, 0, 0.5), (true, 32, 32, 0.0625)] {
        draw.targets.early_tests = is_early;
        gpu.clear(depth, [0.5; 4]);
        let totals = gpu.run(&draw);
        assert_eq!((totals.covered_lanes, totals.passed_samples), (3 + pixel_lanes, passed));
        assert_eq!(gpu.color(depth, 0, 0)[0], stored);
        assert_eq!(gpu.picture(target(&draw)), rows(""));
    }
}

#[test]
fn a_draw_with_no_pixel_shader_writes_depth_and_counts_samples() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::R32_FLOAT, Compare::Less);
    gpu.clear(depth, [0.25; 4]);
    draw.pixel = None;
    let totals = gpu.run(&draw);
    assert_eq!((totals.waves, totals.passed_samples), (1, 16));
    assert_eq!(gpu.color(depth, 1, 7)[0], 0.1875);
}

#[test]
fn depth_bounds_are_rounded_as_the_stored_depth_was() {
    let mut gpu = Gpu::new();
    let (mut draw, depth) = ramp(&mut gpu, Format::D16_UNORM, Compare::Always);
    gpu.clear(depth, [0.5; 4]);
    draw.targets.depth.as_mut().unwrap().bounds = Some([0.5; 2]);
    assert_eq!(gpu.top_row(&draw), "11111111");
}
