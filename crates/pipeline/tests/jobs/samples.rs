//! Multisampling: coverage, the inputs of a lane, masks, per-sample tests and resolves.

use quadwave_device::{Compare, Format, Surface};
use quadwave_pipeline::*;

use crate::gpu::*;

/// Covers the left half of column 0. Of four standard samples, 0 and 2 lie there.
fn left_half() -> [Record; 3] {
    [at(0.5, -8.0), at(-8.0, 4.0), at(0.5, 16.0)]
}

fn surface(gpu: &mut Gpu, format: Format, samples: u8) -> SurfaceView {
    let address = gpu.surface(format, samples.into()).surface.address;
    Surface { samples: samples.into(), ..Surface::packed(address, format, SIZE, SIZE) }.into()
}

fn multisampled(gpu: &mut Gpu, samples: u8, records: &[Record]) -> Draw {
    let mut draw = gpu.draw(Topology::TriangleList, records);
    draw.raster.multisample = Multisample::standard(samples).unwrap();
    color_state(&mut draw).view = surface(gpu, Format::RGBA32_FLOAT, samples);
    draw
}

/// The first channel of each sample of a pixel.
fn reds(gpu: &Gpu, view: SurfaceView, x: u32, y: u32) -> Vec<f32> {
    let plane = view.surface.plane(&gpu.memory, 0, 0).unwrap();
    let samples = (0..plane.samples()).map(|sample| plane.sample(sample));
    samples.map(|plane| plane.format().decode_color(plane.load(plane.locate(x, y)))[0]).collect()
}

/// Draws into a target of -1, and returns the samples of the top left pixel.
fn first_pixel(gpu: &Gpu, draw: &Draw) -> Vec<f32> {
    gpu.clear(target(draw), [-1.0; 4]);
    gpu.run(draw);
    reds(gpu, target(draw), 0, 0)
}

/// Makes the shader export the first VGPR of the input with this bit of SPI_PS_INPUT_ADDR, after
/// `steps` have changed it in v0.
fn export_input(gpu: &mut Gpu, draw: &mut Draw, bit: u16, steps: &str) {
    let shader = gpu.shader(&format!("{steps}\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm"), 0, &[]);
    let inputs = PixelInputs { address: 1 << bit, enabled: 1 << bit };
    draw.pixel = Some(PixelShader { inputs, ..PixelShader::new(shader) });
}

const POS_X: u16 = 8;
const ANCILLARY: u16 = 13;
const SAMPLE_COVERAGE: u16 = 14;
const TO_FLOAT: &str = "v_cvt_f32_u32 v0, v0";

#[test]
fn a_sample_is_covered_if_its_position_is_inside() {
    for mut gpu in Gpu::all() {
        for samples in [2, 4, 8] {
            let draw = multisampled(&mut gpu, samples, &left_half());
            let offsets = &draw.raster.multisample.positions[0][..samples.into()];
            let expected = offsets.iter().map(|&[x, _]| if x < 0 { 1.0 } else { -1.0 });
            assert_eq!(first_pixel(&gpu, &draw), Vec::from_iter(expected));
            let totals = gpu.run(&draw);
            assert_eq!(totals.passed_samples, u64::from(SIZE) * u64::from(samples) / 2);
        }
    }
}

#[test]
fn triangles_that_share_edges_cover_each_sample_once() {
    // The edges run through samples, and the thin triangle misses every pixel centre.
    let (a, b) = (at(0.375, 0.125), at(7.375, 0.125));
    let ring = [at(-9.0, -9.0), at(30.0, -9.0), at(30.0, 30.0), at(-9.0, 30.0)];
    let c = at(4.875, 0.375);
    let [p, q, r, s] = ring;
    let triangles =
        [[a, b, c], [p, q, a], [q, b, a], [q, r, b], [r, c, b], [r, s, c], [s, a, c], [s, p, a]];
    let mut gpu = Gpu::new();
    for samples in [2, 4, 8] {
        let mut draw = multisampled(&mut gpu, samples, triangles.as_flattened());
        accumulate(&mut draw);
        gpu.run(&draw);
        for (x, y) in (0..SIZE * SIZE).map(|index| (index % SIZE, index / SIZE)) {
            assert_eq!(reds(&gpu, target(&draw), x, y), vec![1.0; samples.into()], "{x},{y}");
        }
    }
}

#[test]
fn each_pixel_of_a_quad_has_its_own_positions_and_mask() {
    let mut gpu = Gpu::new();
    let mut draw = multisampled(&mut gpu, 2, &left_half());
    draw.raster.multisample.positions[2][..2].copy_from_slice(&[[-8, -8], [-1, 7]]);
    assert_eq!(first_pixel(&gpu, &draw), [-1.0, 1.0]);
    assert_eq!(reds(&gpu, target(&draw), 0, 1), [1.0, 1.0]);
    draw.raster.multisample.masks[2] = 0b01;
    assert_eq!(first_pixel(&gpu, &draw), [-1.0, 1.0]);
    assert_eq!(reds(&gpu, target(&draw), 0, 1), [1.0, -1.0]);
}

#[test]
fn barycentrics_are_taken_at_the_centre_the_centroid_or_the_sample() {
    // Red is the x coordinate.
    let records = [(0.5, -8.0), (-7.5, 4.0), (0.5, 16.0)].map(|(x, y)| at(x, y).red(x));
    let mut gpu = Gpu::new();
    let mut draw = multisampled(&mut gpu, 4, &records);
    draw.raster.multisample.centroid_order = [1, 2, 0, 3, 1, 2, 0, 3];
    let with_input = |draw: &mut Draw, bit: u16| {
        pixel_state(draw).inputs = PixelInputs { address: 1 << bit, enabled: 1 << bit };
        first_pixel(&gpu, draw)
    };
    for linear in [0, 4] {
        draw.raster.multisample.shaded_samples = 1;
        assert_eq!(with_input(&mut draw, linear + 1), [0.5, -1.0, 0.5, -1.0]);
        assert_eq!(with_input(&mut draw, linear + 2), [0.125, -1.0, 0.125, -1.0]);
        draw.raster.multisample.shaded_samples = 4;
        assert_eq!(with_input(&mut draw, linear), [0.375, -1.0, 0.125, -1.0]);
    }
}

#[test]
fn a_fully_covered_pixel_has_its_centroid_at_its_centre() {
    let mut gpu = Gpu::new();
    let mut draw = multisampled(&mut gpu, 4, &everywhere());
    export_input(&mut gpu, &mut draw, POS_X, "");
    pixel_state(&mut draw).position_location = InputLocation::Centroid;
    assert_eq!(first_pixel(&gpu, &draw), [0.5; 4]);
    pixel_state(&mut draw).position_location = InputLocation::Sample;
    draw.raster.multisample.shaded_samples = 4;
    assert_eq!(first_pixel(&gpu, &draw), [0.375, 0.875, 0.125, 0.625]);
}

#[test]
fn lanes_share_a_pixels_samples_by_their_number() {
    let mut gpu = Gpu::new();
    let mut draw = multisampled(&mut gpu, 8, &everywhere());
    export_input(&mut gpu, &mut draw, ANCILLARY, "v_cvt_f32_ubyte1 v0, v0");
    for shaded in [1, 2, 4, 8] {
        draw.raster.multisample.shaded_samples = shaded;
        let expected = (0..8).map(|sample| f32::from(sample % shaded));
        assert_eq!(first_pixel(&gpu, &draw), Vec::from_iter(expected));
    }
}

#[test]
fn the_coverage_input_describes_the_whole_pixel() {
    let mut gpu = Gpu::new();
    let mut draw = multisampled(&mut gpu, 4, &left_half());
    export_input(&mut gpu, &mut draw, SAMPLE_COVERAGE, TO_FLOAT);
    draw.raster.multisample.shaded_samples = 4;
    assert_eq!(first_pixel(&gpu, &draw), [5.0, -1.0, 5.0, -1.0]);
    draw.raster.multisample.masks = [0b1100; 4];
    assert_eq!(first_pixel(&gpu, &draw), [-1.0, -1.0, 4.0, -1.0]);
    draw.raster.multisample.exposes_samples = false;
    assert_eq!(first_pixel(&gpu, &draw), [-1.0, -1.0, 1.0, -1.0]);
}

/// A draw whose depth is x/16, tested against 1/32. Only the left half of column 0 passes.
fn sloped(gpu: &mut Gpu) -> Draw {
    let [a, b, c] = everywhere();
    let mut draw = multisampled(gpu, 4, &[a.z(0.0), b.z(0.0), c.z(1.0)]);
    let view = surface(gpu, Format::R32_FLOAT, 4);
    gpu.clear(view, [1.0 / 32.0; 4]);
    draw.targets.depth =
        Some(DepthTarget { view, compare: Compare::Less, write: true, bounds: None });
    draw
}

#[test]
fn each_sample_has_its_own_depth() {
    for early_tests in [false, true] {
        let mut gpu = Gpu::new();
        let mut draw = sloped(&mut gpu);
        draw.targets.early_tests = early_tests;
        assert_eq!(gpu.run(&draw).passed_samples, 2 * u64::from(SIZE));
        assert_eq!(reds(&gpu, target(&draw), 0, 0), [1.0, 0.0, 1.0, 0.0]);
        let depths = reds(&gpu, draw.targets.depth.unwrap().view, 0, 0);
        assert_eq!(depths, [0.375, 0.5, 0.125, 0.5].map(|x| x / 16.0));
    }
}

#[test]
fn the_coverage_input_ignores_early_tests_unless_asked() {
    for (post_depth_coverage, mask) in [(false, 15.0), (true, 5.0)] {
        let mut gpu = Gpu::new();
        let mut draw = sloped(&mut gpu);
        export_input(&mut gpu, &mut draw, SAMPLE_COVERAGE, TO_FLOAT);
        draw.targets.early_tests = true;
        pixel_state(&mut draw).post_depth_coverage = post_depth_coverage;
        assert_eq!(first_pixel(&gpu, &draw), [mask, -1.0, mask, -1.0]);
    }
}

#[test]
fn alpha_keeps_a_share_of_the_samples() {
    let mut gpu = Gpu::new();
    let records = everywhere().map(|record| Record { color: [1.0, 0.0, 0.0, 0.375], ..record });
    let mut draw = multisampled(&mut gpu, 4, &records);
    let state = AlphaToCoverage { offsets: [7, 3, 1, 5], reads_depth_export: false };
    draw.targets.alpha_to_coverage = Some(state);
    let end = "exp mrtz off, off, off, v10\nexp mrt0 v10, v11, v12, v13 done";
    draw.pixel = Some(gpu.pixel_shader(end));
    assert_eq!(first_pixel(&gpu, &draw), [1.0, 1.0, -1.0, -1.0]);
    assert_eq!(reds(&gpu, target(&draw), 1, 0), [1.0, -1.0, -1.0, -1.0]);
    draw.targets.alpha_to_coverage = Some(AlphaToCoverage { reads_depth_export: true, ..state });
    assert_eq!(first_pixel(&gpu, &draw), [1.0; 4]);
}

#[test]
fn a_fragment_says_what_became_of_each_sample() {
    use SampleFate::*;
    let mut gpu = Gpu::new();
    let mut draw = sloped(&mut gpu);
    draw.raster.multisample.masks = [0b1110; 4];
    let end = "v_mov_b32 v14, 7\nexp mrtz off, off, v14, off\nexp mrt0 v10, v11, v12, v13 done";
    draw.pixel = Some(gpu.pixel_shader(end));
    let runner = Runner { explained_pixel: Some((0, 0)), ..Runner::new(&gpu.programs) };
    let outcome = runner.run(&[Job::Draw(draw.into())], &gpu.memory, None).unwrap();
    let fragments = Vec::from_iter(outcome.history.iter().flat_map(|drawn| &drawn.fragments));
    let [fragment] = fragments[..] else { panic!("{fragments:?}") };
    let fates = fragment.samples.iter().map(|sample| (sample.fate, sample.colors[0][1][0]));
    let expected = [(Uncovered, 0.0), (FailedTests, 0.0), (Written, 1.0), (MaskedOut, 0.0)];
    assert_eq!(Vec::from_iter(fates), expected);
    assert_eq!((fragment.written, fragment.targets[0].after[0]), (true, 0.25));
}

#[test]
fn an_overrasterised_pixel_is_drawn_if_any_sample_is_covered() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::TriangleList, &left_half());
    export_input(&mut gpu, &mut draw, SAMPLE_COVERAGE, TO_FLOAT);
    draw.raster.multisample = Multisample::standard(4).unwrap();
    let error = gpu.try_run(Job::Draw(draw.clone().into())).unwrap_err();
    assert!(matches!(&error, Error::Unsupported(text) if text.contains("mixed sample counts")));
    draw.raster.multisample.overrasterized = true;
    assert_eq!(gpu.render(&draw), ["5......."; 8]);
    assert_eq!(gpu.run(&draw).passed_samples, 8);
}

#[test]
fn an_expanded_line_has_its_width_across_it() {
    let mut gpu = Gpu::new();
    let mut draw = gpu.draw(Topology::LineList, &[at(-4.0, -4.0), at(12.0, 12.0)]);
    draw.raster.lines.width = 3.0;
    assert_eq!(gpu.top_row(&draw), "11......");
    draw.raster.lines.expands_width = true;
    assert_eq!(gpu.top_row(&draw), "111.....");
}

#[test]
fn a_resolve_pass_writes_the_mean_of_the_pixels_that_it_covers() {
    let mut gpu = Gpu::new();
    let source = multisampled(&mut gpu, 4, &left_half().map(|record| record.red(6.0)));
    gpu.clear(target(&source), [2.0; 4]);
    gpu.run(&source);
    let mut pass = gpu.draw(Topology::RectList, &[at(0.0, 0.0), at(0.0, 1.0), at(3.0, 0.0)]);
    let resolve = Resolve { source: target(&source), destination: target(&pass) };
    (pass.pixel, pass.targets) = (None, Targets { resolve: Some(resolve), ..Targets::default() });
    gpu.run(&pass);
    assert_eq!(gpu.picture(resolve.destination), rows("422....."));
}
