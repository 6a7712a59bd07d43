//! Clipping, viewports, scissors, culling, layers and a pixel shader's inputs.

use quadwave_device::Format;
use quadwave_pipeline::*;

use crate::gpu::*;

/// A triangle over the whole target, whose z goes from -2 at the left edge to 2 at the right.
fn sloped() -> [Record; 3] {
    let [a, b, c] = everywhere();
    [a.z(-2.0), b.z(-2.0), c.z(6.0)]
}

#[test]
fn the_depth_planes_clip_unless_disabled() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &sloped());
    for (clip, expected) in [
        (Clip::default(), "....11.."),
        (Clip { near_is_minus_w: true, ..Clip::default() }, "..1111.."),
        (Clip { near_disabled: true, ..Clip::default() }, "111111.."),
        (Clip { far_disabled: true, ..Clip::default() }, "....1111"),
        (Clip { disabled: true, ..Clip::default() }, "11111111"),
    ] {
        draw.raster.clip = clip;
        assert_eq!(gpu.render(&draw), [expected; 8]);
    }
}

#[test]
fn distances_and_user_planes_clip_and_cull() {
    let (mut gpu, mut corners) = (Gpu::new(), everywhere());
    // Distance 0 is x - 2, distance 1 is 3 - y, and distance 2 is negative everywhere.
    let distances = [[-2.0, 3.0, -1.0, 0.0], [-2.0, -13.0, -1.0, 0.0], [14.0, 3.0, -1.0, 0.0]];
    corners.iter_mut().zip(distances).for_each(|(corner, new)| corner.distances = new);
    let mut draw = gpu.draw(Topology::TriangleList, &corners);
    vertex_state(&mut draw).outputs.clip_distances = 0b11;
    assert_eq!(gpu.render(&draw), rows("..111111 ..111111 ..111111"));
    draw.raster.clip.user_planes.push([-1.0, 0.0, 0.0, 0.5]);
    assert_eq!(gpu.top_row(&draw), "..1111..");

    vertex_state(&mut draw).outputs.clip_distances = 0;
    vertex_state(&mut draw).outputs.cull_distances = 0b11;
    assert_eq!(gpu.render(&draw), ["111111.."; 8]);
    vertex_state(&mut draw).outputs.cull_distances = 0b100;
    assert_eq!(gpu.render(&draw), rows(""));
}

#[test]
fn a_position_that_is_not_finite_drops_its_primitive() {
    let (mut gpu, [a, b, c]) = (Gpu::new(), everywhere());
    let draw = gpu.draw(Topology::TriangleList, &[a, b, c.z(f32::NAN), a, b.w(f32::INFINITY), c]);
    assert_eq!(gpu.render(&draw), rows(""));
}

#[test]
fn each_primitive_picks_its_viewport_and_scissor() {
    let mut gpu = Gpu::new();
    let half = |viewport: u16, red| {
        [at(0.0, 0.0), at(0.0, 4.0), at(8.0, 0.0)].map(|v| Record { viewport, ..v.red(red) })
    };
    let mut draw = gpu.draw(Topology::RectList, &[half(1, 1.0), half(9, 2.0)].concat());
    vertex_state(&mut draw).outputs.viewport = true;
    let scissor = Rect { left: 1, top: 0, right: 3, bottom: 1 };
    draw.raster.viewports[0].scissor = scissor;
    let flipped =
        Viewport { scale: [2.0, -2.0, 1.0], offset: [6.0, 2.0, 0.0], ..Viewport::spanning((8, 8)) };
    draw.raster.viewports.push(flipped);
    assert_eq!(gpu.render(&draw), rows(".22..... ........ ....1111 ....1111"));
}

#[test]
fn clip_rectangles_follow_their_rule() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &everywhere());
    let columns = |left, right| Rect { left, top: 0, right, bottom: 8 };
    let rects = [columns(1, 4), columns(3, 6), Rect::default(), Rect::default()];
    draw.raster.clip_rects = Some(ClipRects { rects, rule: 0b0110 });
    assert_eq!(gpu.top_row(&draw), ".11.11..");
}

#[test]
fn subpixel_precision_and_pixel_centres_move_an_edge() {
    let mut gpu = Gpu::new();
    let right = 2.5 + 1.0 / 1024.0;
    let mut draw = gpu.draw(Topology::RectList, &[at(0.0, 0.0), at(0.0, 8.0), at(right, 0.0)]);
    assert_eq!(gpu.top_row(&draw), "11......");
    draw.raster.subpixel_bits = 12;
    assert_eq!(gpu.top_row(&draw), "111.....");
    (draw.raster.subpixel_bits, draw.raster.integer_pixel_centers) = (8, true);
    assert_eq!(gpu.top_row(&draw), "111.....");
}

#[test]
fn faces_are_culled_and_told_to_the_shader() {
    let mut gpu = Gpu::new();
    let counter_clockwise = [at(0.0, 0.0), at(0.0, 64.0), at(4.0, 0.0)];
    let clockwise = [at(4.0, 0.0), at(8.0, 0.0), at(4.0, 64.0)];
    let mut draw = gpu.draw(Topology::TriangleList, &[counter_clockwise, clockwise].concat());
    let mut pixel = gpu.pixel_shader("v_add_f32 v2, 2.0, v2\nexp mrt0 v2, v2, v2, v2 done");
    pixel.inputs = PixelInputs { address: 0x1002, enabled: 0x1002 };
    draw.pixel = Some(pixel);
    assert_eq!(gpu.top_row(&draw), "33331111");
    draw.raster.front_is_clockwise = true;
    assert_eq!(gpu.top_row(&draw), "11113333");
    draw.raster.front.culled = true;
    assert_eq!(gpu.top_row(&draw), "1111....");
    draw.raster.discard = true;
    assert_eq!(gpu.top_row(&draw), "........");
}

#[test]
fn layers_count_from_the_view_and_are_clamped_to_it() {
    let mut gpu = Gpu::new();
    let in_layer = |layer| everywhere().map(|corner| Record { layer, ..corner });
    let mut draw = gpu.draw(Topology::TriangleList, &[in_layer(1), in_layer(7)].concat());
    let view = gpu.surface(Format::R32_UINT, 5);
    color_state(&mut draw).view = SurfaceView { first_layer: 1, last_layer: 3, ..view };
    vertex_state(&mut draw).outputs.layer = true;
    let mut pixel = gpu.pixel_shader("v_lshrrev_b32 v2, 16, v2\nexp mrt0 v2, off, off, off done");
    pixel.inputs = PixelInputs { address: 0x2002, enabled: 0x2002 };
    draw.pixel = Some(pixel);
    gpu.run(&draw);
    let layers =
        [0, 1, 2, 3, 4].map(|first_layer| gpu.texel(SurfaceView { first_layer, ..view }, 2, 2));
    assert_eq!(layers, [0, 0, 1, 7, 0]);
}

#[test]
fn attributes_are_perspective_correct_constant_or_per_vertex() {
    let mut gpu = Gpu::new();
    let corners = [at(0.5, 0.5).red(2.0), at(0.5, 8.5).red(2.0), at(8.5, 0.5).red(10.0).w(3.0)];
    let mut draw = gpu.draw(Topology::TriangleList, &corners);
    // Halfway across the screen, the far vertex has a weight of a quarter.
    for (source, expected) in [
        (AttributeSource::Interpolated(0), 4.0),
        (AttributeSource::PerVertex(0), 2.0 + 10.0 / 4.0),
        (AttributeSource::Constant([7.0; 4]), 7.0),
    ] {
        read(&mut draw, source);
        gpu.run(&draw);
        assert_eq!(gpu.color(target(&draw), 4, 0)[0], expected, "{source:?}");
    }
}

#[test]
fn packed_halves_are_interpolated_apart() {
    let mut gpu = Gpu::new();
    // The low half goes from 1.0 to 3.0, and the high half from 8.0 to 4.0.
    let [near, far] = [0x4800_3c00, 0x4400_4200].map(f32::from_bits);
    let corners = [at(0.5, 0.5).red(near), at(0.5, 8.5).red(near), at(8.5, 0.5).red(far)];
    let mut draw = gpu.draw(Topology::TriangleList, &corners);
    let mut pixel = gpu.pixel_shader(
        "lds_param_load v9, attr0.x
         v_interp_p10_f16_f32 v2, v9, v0, v9
         v_interp_p2_f16_f32 v2, v9, v1, v2
         v_interp_p10_f16_f32 v3, v9, v0, v9 op_sel:[1,0,1,0]
         v_interp_p2_f16_f32 v3, v9, v1, v3 op_sel:[1,0,0,0]
         v_cvt_f32_f16 v2, v2
         v_cvt_f32_f16 v3, v3
         exp mrt0 v2, v3, v3, v3 done",
    );
    pixel.attributes[0].packed_halves = true;
    draw.pixel = Some(pixel);
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 4, 0)[..2], [2.0, 6.0]);
}

#[test]
fn a_triangle_leaves_the_clipper_even_if_it_is_then_culled() {
    let (mut gpu, [a, b, c]) = (Gpu::new(), everywhere());
    let (beyond, cut) = (everywhere().map(|corner| corner.z(2.0)), [a, b, c.z(2.0)]);
    let mut draw = gpu.draw(Topology::TriangleList, [[a, c, b], beyond, cut].as_flattened());
    draw.raster.back.culled = true;
    assert_eq!(gpu.run(&draw).clipped_primitives, 2);
    draw.raster.front.polygon_mode = PolygonMode::Lines;
    assert_eq!(gpu.run(&draw).clipped_primitives, 2);
}
