//! Colour targets: formats, masks, blending, logic operations and clears.

use quadwave_device::{AddrConfig, DataFormat, Format, NumFormat, Surface, Tiling};
use quadwave_pipeline::*;

use crate::gpu::*;

/// A draw of one colour over a new target, which starts as `stored` in its own channel order.
fn fill(gpu: &mut Gpu, color: [f32; 4], format: Format, stored: [f32; 4]) -> Draw {
    let mut draw = gpu.draw(Topology::TriangleList, &everywhere().map(|v| Record { color, ..v }));
    color_state(&mut draw).view = gpu.surface(format, 1);
    gpu.clear(target(&draw), stored);
    draw
}

fn blend(src: BlendFactor, dst: BlendFactor) -> Option<Blend> {
    let equation = BlendEquation { src, dst, op: BlendOp::Add };
    Some(Blend { color: equation, alpha: equation })
}

#[test]
fn components_are_swapped_and_masked_by_their_own_names() {
    let mut gpu = Gpu::new();
    let mut draw = fill(&mut gpu, [1.0, 0.2, 0.4, 0.6], Format::RGBA8_UNORM, [0.0; 4]);
    color_state(&mut draw).components = [2, 1, 0, 3];
    color_state(&mut draw).write_mask = Some(0b1001);
    gpu.run(&draw);
    assert_eq!(gpu.texel(target(&draw), 0, 0), 0x99ff_0000);
    color_state(&mut draw).write_mask = Some(0b0110);
    gpu.run(&draw);
    assert_eq!(gpu.texel(target(&draw), 0, 0), 0x99ff_3366);
}

#[test]
fn srgb_leaves_alpha_linear_in_any_channel() {
    let mut gpu = Gpu::new();
    let format = Format::new(DataFormat::Rgba8, NumFormat::Srgb);
    let mut draw = fill(&mut gpu, [0.2; 4], format, [0.0; 4]);
    color_state(&mut draw).components = [3, 2, 1, 0];
    gpu.run(&draw);
    assert_eq!(gpu.texel(target(&draw), 0, 0), 0x7c7c_7c33);
}

#[test]
fn blending_reads_alpha_from_where_it_is_stored() {
    let mut gpu = Gpu::new();
    let mut draw = fill(&mut gpu, [4.0; 4], Format::RGBA32_FLOAT, [0.5, 1.0, 2.0, 3.0]);
    color_state(&mut draw).components = [3, 0, 1, 2];
    color_state(&mut draw).blend = blend(BlendFactor::DstAlpha, BlendFactor::One);
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 0, 0), [2.5, 3.0, 4.0, 5.0]);
    color_state(&mut draw).opaque_destination = true;
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 0, 0)[1..], [7.0, 8.0, 9.0]);
}

#[test]
fn one_minus_a_signed_source_may_exceed_one() {
    let mut gpu = Gpu::new();
    let format = Format::new(DataFormat::Rgba8, NumFormat::Snorm);
    let mut draw = fill(&mut gpu, [-1.0; 4], format, [20.0 / 127.0; 4]);
    color_state(&mut draw).blend = blend(BlendFactor::Zero, BlendFactor::OneMinusSrcColor);
    gpu.run(&draw);
    assert_eq!(gpu.texel(target(&draw), 0, 0).to_le_bytes()[..4], [40; 4]);
}

#[test]
fn a_second_source_weighs_the_pixel() {
    let mut gpu = Gpu::of(CHIPS[0], quadwave_isa::WaveSize::W64);
    let mut draw = fill(&mut gpu, [1.0, 0.5, 0.0, 0.0], Format::RGBA32_FLOAT, [8.0; 4]);
    draw.pixel =
        Some(gpu.pixel_shader("exp mrt0 v10, v10, v10, v10\nexp mrt1 v11, v12, v11, v12 done"));
    color_state(&mut draw).blend = blend(BlendFactor::One, BlendFactor::Src1Color);
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 3, 3), [5.0, 1.0, 5.0, 1.0]);
}

#[test]
fn logic_operations_follow_their_truth_table() {
    let mut gpu = Gpu::new();
    // Each half of these bytes has all four pairs of a source and a destination bit.
    let [source, stored] = [0xcc, 0xaa].map(|byte: u8| [f32::from(byte) / 255.0; 4]);
    for table in 0..16 {
        let mut draw = fill(&mut gpu, source, Format::RGBA8_UNORM, stored);
        (color_state(&mut draw).logic_op, color_state(&mut draw).write_mask) =
            (Some(table), Some(1));
        gpu.run(&draw);
        assert_eq!(gpu.texel(target(&draw), 0, 0), 0xaaaa_aa00 | (u128::from(table) * 0x11));
    }
    let mut draw = fill(&mut gpu, [2.0; 4], Format::R32_FLOAT, [1.0; 4]);
    color_state(&mut draw).logic_op = Some(0);
    assert_eq!(gpu.top_row(&draw), "22222222");
}

#[test]
fn each_target_takes_the_export_that_it_names() {
    let mut gpu = Gpu::new();
    let mut draw = fill(&mut gpu, [1.0, 2.0, 0.0, 0.0], Format::R32_FLOAT, [0.0; 4]);
    draw.pixel =
        Some(gpu.pixel_shader("exp mrt0 v10, off, off, off\nexp mrt1 v11, off, off, off done"));
    let second = gpu.surface(Format::R32_FLOAT, 1);
    draw.targets.colors[5] = Some(ColorTarget::new(second, 1));
    let outcome = gpu.try_run(Job::Draw(draw.clone().into())).unwrap();
    assert_eq!([target(&draw), second].map(|view| gpu.color(view, 7, 7)[0]), [1.0, 2.0]);
    assert!(outcome.undefined.iter().all(|target| target.pixels().next().is_none()));
}

#[test]
fn a_written_channel_that_is_not_exported_is_undefined() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::PointList, &[at(2.5, 1.5)]);
    draw.pixel = Some(gpu.pixel_shader("exp mrt0 v10, v11, off, off done"));
    color_state(&mut draw).write_mask = Some(0b0111);
    let [undefined, ..] = gpu.try_run(Job::Draw(draw.into())).unwrap().undefined;
    assert_eq!((Vec::from_iter(undefined.pixels()), undefined.at(2, 1)), (vec![(2, 1)], 0b0100));
}

#[test]
fn a_mip_level_of_a_tiled_surface_bounds_the_draw() {
    let mut gpu = Gpu::new();
    let tiling = Tiling::Hardware { config: AddrConfig::Gfx1100, swizzle_mode: 27 };
    let mut surface =
        Surface { levels: 3, tiling, ..Surface::packed(0, Format::R32_FLOAT, 32, 32) };
    surface.address = gpu.map(&vec![0u8; surface.bytes().unwrap() as usize]);
    let levels = [0, 1, 2].map(|level| SurfaceView { level, ..surface.into() });
    let mut draw = gpu.draw(Topology::TriangleList, &everywhere());
    (draw.size, draw.raster) = ((MAX_SIZE, MAX_SIZE), Raster::new(Viewport::spanning((32, 32))));
    color_state(&mut draw).view = levels[2];
    assert_eq!(gpu.run(&draw).passed_samples, 64);
    assert_eq!(
        levels.map(|view| gpu.picture(view)[7].clone()),
        ["........", "........", "11111111"]
    );
}

#[test]
fn clears_before_given_triangles_reach_every_pixel() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &everywhere());
    let vertex = |v: Record| Vertex { position: v.position, attributes: vec![v.color] };
    draw.geometry =
        Geometry::Triangles([at(0.0, 0.0), at(0.0, 2.0), at(4.0, 0.0)].map(vertex).into());
    accumulate(&mut draw);
    let other = gpu.surface(Format::R8_UINT, 2);
    let clear = |view, value| Job::Clear(Clear { view, color: [value; 4] });
    let (first, draw_job) = (clear(target(&draw), 2.0), Job::Draw(draw.clone().into()));
    for jobs in [vec![first.clone(), draw_job.clone()], vec![first, clear(other, 7.0), draw_job]] {
        Runner::new(&gpu.programs).run(&jobs, &gpu.memory, None).unwrap();
        assert_eq!(gpu.picture(target(&draw))[..3], ["33322222", "32222222", "22222222"]);
    }
    assert_eq!(gpu.picture(SurfaceView { first_layer: 1, ..other }), ["77777777"; 8]);
}

#[test]
fn primitives_that_overlap_within_a_wave_are_blended_in_order() {
    let mut gpu = Gpu::new();
    let points = [(0.5, 1.0), (1.5, 7.0), (0.5, 2.0), (0.5, 3.0)];
    let mut draw = gpu.draw(Topology::PointList, &points.map(|(x, red)| at(x, 0.5).red(red)));
    color_state(&mut draw).blend = blend(BlendFactor::One, BlendFactor::ConstantColor);
    draw.targets.blend_constants = [10.0; 4];
    assert_eq!(gpu.run(&draw).waves, 2);
    assert_eq!([0, 1].map(|x| gpu.color(target(&draw), x, 0)[0]), [123.0, 7.0]);
}

#[test]
fn a_narrow_float_is_rounded_or_truncated() {
    let (mut gpu, format) = (Gpu::new(), Format::from_name("Rgba16Float").unwrap());
    let mut draw = fill(&mut gpu, [2049.5, -2049.5, 1e9, 3.0], format, [0.0; 4]);
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 0, 0), [2050.0, -2050.0, f32::INFINITY, 3.0]);
    color_state(&mut draw).truncates = true;
    gpu.run(&draw);
    assert_eq!(gpu.color(target(&draw), 0, 0), [2048.0, -2048.0, 65504.0, 3.0]);
}
