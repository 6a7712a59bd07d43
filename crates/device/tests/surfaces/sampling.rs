//! The formats and filters that only drivers use.

use fearless_simd::Level;
use quadwave_device::{
    AddressMode, Compare, DataFormat, DstSel, Filter, Format, Image, ImageDescriptor, ImageKind,
    Lod, NumFormat, RowLod, SampleRequest, Sampler, TexelAddress, TexelEncoding, TextureState,
};
use quadwave_memory::{Access, AddressSpace};

use crate::descriptors::{BASE, CHIPS, described, state};

fn memory_of(bytes: &[u8]) -> AddressSpace {
    let mut memory = AddressSpace::new(1);
    memory.map_at("image", BASE, bytes, Access::ReadOnly).unwrap();
    memory
}

/// A linear image, passed through a gfx1100 descriptor.
fn linear(format: Format, encoding: TexelEncoding, [width, height]: [u32; 2]) -> Image {
    let (chip, config, _) = CHIPS[1];
    let plain = described(config, 0, ImageKind::D2, [width, height, 1]);
    let words = ImageDescriptor { format, encoding, selects: DstSel::of(format), ..plain };
    Image::decode_with(chip, state(config), &words.encode(chip).unwrap()).unwrap().unwrap()
}

fn point(x: f32, y: f32) -> SampleRequest {
    SampleRequest { coordinates: [x, y, 0.0], ..SampleRequest::default() }
}

fn floats(values: [u32; 4]) -> [f32; 4] {
    values.map(f32::from_bits)
}

/// The blocks are built from the formats' definitions in Khronos's Data Format Specification.
#[test]
fn blocks_decode_to_their_texels() {
    use {DataFormat::*, NumFormat::*, TexelEncoding::*};
    // Endpoints red and blue, with index 1 at texel (1, 0).
    let colors: u128 = 0xf800 | 0x001f << 16 | 1 << 34;
    // Endpoints 127 and -127, or 127 and 129, with index 1 at texel (1, 0).
    let ramp: u128 = 0x817f | 1 << 19;
    // Mode 11 of BC6, and mode 6 of BC7. Index 0 everywhere selects a first endpoint of full red.
    let (bc6, bc7): (u128, u128) = (3 | 1023 << 5, 1 << 6 | 127 << 7 | 1 << 63);
    let least = 1.0 / 255.0;
    for (encoding, layout, numeric, block, expected) in [
        (Bc1, Rgba8, Unorm, colors, [0.0, 0.0, 1.0, 1.0]),
        (Bc1, Rgba8, Srgb, 0xffff << 16 | 3 << 34, [0.0; 4]),
        (Bc2, Rgba8, Unorm, colors << 64 | 3 << 4, [0.0, 0.0, 1.0, 0.2]),
        (Bc3, Rgba8, Unorm, colors << 64 | ramp, [0.0, 0.0, 1.0, 129.0 / 255.0]),
        (Bc4, R16, Unorm, ramp, [129.0 / 255.0, 0.0, 0.0, 1.0]),
        (Bc5, Rg16, Snorm, ramp << 64 | 0x7f, [1.0, -1.0, 0.0, 1.0]),
        (Bc6Unsigned, Rgba16, Float, bc6, [65504.0, 0.0, 0.0, 1.0]),
        (Bc7, Rgba8, Unorm, bc7, [1.0, least, least, least]),
        (GbGr, Rgba8, Unorm, 0x33_00_00_ff, [1.0, 0.2, 0.0, 1.0]),
        (BgRg, Rgba8, Unorm, 0x00_33_ff_00, [1.0, 0.2, 0.0, 1.0]),
    ] {
        let (image, memory) = (
            linear(Format::new(layout, numeric), encoding, [2, 1]),
            memory_of(&block.to_le_bytes()),
        );
        let at = TexelAddress { coordinates: [1, 0, 0], ..TexelAddress::default() };
        assert_eq!(floats(image.load(&memory, at).unwrap()), expected, "{encoding:?}");
        let sampled = image.sample(&memory, &Sampler::default(), &point(0.75, 0.5));
        assert_eq!(floats(sampled.unwrap()), expected, "{encoding:?}");
    }
}

#[test]
fn fixed_point_depth_clamps_the_reference() {
    let sampler = Sampler { compare: Compare::LessOrEqual, ..Sampler::default() };
    let request = SampleRequest { reference: Some(2.0), ..point(0.5, 0.5) };
    for (format, encoding, one, passes) in [
        (Format::R32_FLOAT, TexelEncoding::Plain, 1f32.to_bits(), 0.0),
        (Format::R32_FLOAT, TexelEncoding::ClampedDepth, 1f32.to_bits(), 1.0),
        (Format::D24_UNORM, TexelEncoding::Plain, 0xff_ffff, 1.0),
    ] {
        let memory = memory_of(&one.to_le_bytes());
        let result = linear(format, encoding, [1, 1]).sample(&memory, &sampler, &request);
        assert_eq!(floats(result.unwrap())[0], passes, "{format} {encoding:?}");
    }
}

#[test]
fn a_border_colour_comes_from_the_table_and_is_clamped_to_the_format() {
    let memory = memory_of(bytemuck::cast_slice(&[[0.0f32; 4], [0.0; 4], [0.25, 2.0, -1.0, 0.5]]));
    let image = linear(Format::RGBA8_UNORM, TexelEncoding::Plain, [1, 1]);
    for ((chip, config, _), pointer_shift) in CHIPS.into_iter().zip([0, 18, 18]) {
        let address = [AddressMode::ClampToBorder; 3];
        let mut words = Sampler { address, ..Sampler::default() }.encode(chip);
        words[3] |= 3 << 30 | 2 << pointer_shift;
        let state = TextureState { border_colors: Some(BASE), ..state(config) };
        let sampler = Sampler::decode_with(chip, state, &words).unwrap();
        let border = image.sample(&memory, &sampler, &point(3.0, 0.5)).unwrap();
        assert_eq!(floats(border), [0.25, 1.0, 0.0, 0.5]);
    }
}

#[test]
fn an_anisotropic_filter_averages_along_the_major_axis_only() {
    // One row of 64 texels, of which every fourth is white.
    let memory = memory_of(&[[255; 4], [0; 4], [0; 4], [0; 4]].concat().repeat(16));
    let image = linear(Format::RGBA8_UNORM, TexelEncoding::Plain, [64, 1]);
    let sampler = Sampler { anisotropy: 2, ..Sampler::default() };
    let red = |gradients| {
        let request = SampleRequest { lod: Lod::Gradients(gradients), ..point(4.9 / 64.0, 0.5) };
        floats(image.sample(&memory, &sampler, &request).unwrap())[0]
    };
    assert!((red([[0.0, 0.5, 0.0], [4.0 / 64.0, 0.0, 0.0]]) - 0.25).abs() < 1e-6);
    assert_eq!(red([[0.0, 4.0, 0.0], [0.5 / 64.0, 0.0, 0.0]]), 1.0);
}

#[test]
fn a_partly_mapped_image_faults_only_at_a_missing_texel() {
    let (image, memory) =
        (linear(Format::RGBA8_UNORM, TexelEncoding::Plain, [1, 2]), memory_of(&[255; 4]));
    let sample = |y| image.sample(&memory, &Sampler::default(), &point(0.5, y)).map(floats);
    assert_eq!(sample(0.25), Ok([1.0; 4]));
    assert!(sample(0.75).unwrap_err().to_string().contains("0x100000100"));
}

#[test]
fn the_row_sampler_matches_the_definition_on_drivers_layouts() {
    let mut random = fastrand::Rng::with_seed(2);
    let memory = memory_of(&Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(1 << 20)));
    for (_, config, tiled) in CHIPS {
        for (mode, filter) in
            [(0, Filter::Linear), (tiled, Filter::Linear), (tiled, Filter::Nearest)]
        {
            let whole = described(config, mode, ImageKind::D2, [200, 150, 1]);
            let view = ImageDescriptor { base_level: 1, levels: 6, hidden_levels: 2, ..whole };
            let image = Image::new(view).unwrap();
            let (mag_filter, min_filter, mip_filter) = (filter, filter, Some(filter));
            let sampler = Sampler { mag_filter, min_filter, mip_filter, ..Sampler::default() };
            assert!(image.samples_rows(&memory, &sampler));

            let [x, y, lod] =
                [[0; 32]; 3].map(|row| row.map(|_| (random.f32() * 6.0 - 1.0).to_bits()));
            let (lods, mut rows) = (RowLod::Explicit(&lod), [[0; 32]; 4]);
            image.sample_rows(Level::new(), &memory, &sampler, [&x, &y], lods, &mut rows).unwrap();
            for lane in 0..32 {
                let [x, y, lod] = [x, y, lod].map(|row| f32::from_bits(row[lane]));
                let request = SampleRequest { lod: Lod::Explicit(lod), ..point(x, y) };
                assert_eq!(
                    image.sample(&memory, &sampler, &request),
                    Ok(rows.map(|row| row[lane]))
                );
            }
        }
    }
}

#[test]
fn a_quad_across_a_cubes_edge_has_the_derivatives_of_its_unfolded_faces() {
    let descriptor = ImageDescriptor::new(ImageKind::Cube, Format::RGBA8_UNORM, [8, 8, 6]);
    let cube = Image::new(descriptor).unwrap();
    // +X lies to the right of +Z, and -Y below it.
    let (front, right, below) = ([1.875, 1.75, 4.0], [1.25, 1.625, 0.0], [1.75, 1.125, 3.0]);
    let expected = [[0.375, -0.125, 0.0], [-0.125, 0.375, 0.0]];
    assert_eq!(cube.quad_gradients([front, right, below]), expected);
    let [opposite, _] = cube.quad_gradients([front, [1.5, 1.5, 5.0], front]);
    assert!(opposite[0] > 1e30);
}
