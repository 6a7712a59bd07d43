//! Image descriptors with the fields that only drivers set.

use quadwave_device::{
    AddrConfig, Format, Image, ImageDescriptor, ImageKind, SampleRequest, Sampler, TexelAddress,
    TexelEncoding, TextureState, Tiling,
};
use quadwave_isa::{Chip, GFX1030, GFX1100, GFX1200};
use quadwave_memory::{Access, AddressSpace};

pub(crate) const BASE: u64 = 1 << 32;

/// Each chip, its addressing, and its swizzle mode for 2D colour in 64 KiB blocks.
pub(crate) static CHIPS: [(&Chip, AddrConfig, u8); 3] = [
    (&GFX1030, AddrConfig::Gfx1030, 27),
    (&GFX1100, AddrConfig::Gfx1100, 27),
    (&GFX1200, AddrConfig::Gfx1200, 3),
];

pub(crate) fn state(config: AddrConfig) -> TextureState {
    TextureState { addr_config: Some(config), border_colors: None }
}

/// An RGBA8 image at `BASE`.
pub(crate) fn described(
    config: AddrConfig,
    swizzle_mode: u8,
    kind: ImageKind,
    size: [u32; 3],
) -> ImageDescriptor {
    ImageDescriptor {
        address: BASE,
        tiling: Tiling::Hardware { config, swizzle_mode },
        ..ImageDescriptor::new(kind, Format::RGBA8_UNORM, size)
    }
}

fn at(coordinates: [u32; 3]) -> TexelAddress {
    TexelAddress { coordinates, ..TexelAddress::default() }
}

#[test]
fn the_launch_says_whether_mode_0_is_packed_or_linear() {
    for ((chip, config, _), row) in CHIPS.into_iter().zip([256, 256, 128]) {
        let words = described(config, 0, ImageKind::D2, [5, 2, 1]).encode(chip).unwrap();
        let second_row = |state| {
            let image = Image::decode_with(chip, state, &words).unwrap().unwrap();
            image.texel_address(at([0, 1, 0])).unwrap() - BASE
        };
        assert_eq!([second_row(TextureState::default()), second_row(state(config))], [20, row]);
    }
}

#[test]
fn views_show_their_part_of_the_surface() {
    for (chip, config, mode) in CHIPS {
        let chain = |kind, size| ImageDescriptor {
            base_level: 2,
            levels: 3,
            hidden_levels: 4,
            base_layer: 1,
            ..described(config, mode, kind, size)
        };
        let slices = ImageDescriptor { uav3d: true, ..chain(ImageKind::D3, [300, 70, 3]) };
        let pitched =
            ImageDescriptor { pitch: Some(192), ..described(config, 0, ImageKind::D2, [9, 9, 1]) };
        for (descriptor, depth, level, slice) in [
            (chain(ImageKind::D2Array, [300, 70, 3]), 3, 2, 2),
            (chain(ImageKind::D3, [300, 70, 16]), 16, 2, 1),
            (slices, 16, 2, 2),
            (pitched, 1, 0, 0),
        ] {
            let words = descriptor.encode(chip).unwrap();
            let image = Image::decode_with(chip, state(config), &words).unwrap().unwrap();
            assert_eq!(*image.descriptor(), descriptor);
            let mut surface = descriptor.surface();
            surface.size[2] = depth;
            let expected = surface.texel_address(level, [4, 5, slice]).unwrap().unwrap();
            assert_eq!(image.texel_address(at([4, 5, 1])), Some(expected), "{descriptor:?}");
        }
        assert_eq!(Image::new(pitched).unwrap().texel_address(at([0, 1, 0])), Some(BASE + 768));
        assert_eq!(Image::new(slices).unwrap().texel_address(at([0, 0, 2])), None);
    }
}

/// radeonsi's `si_create_sampler_view` sets a cube's last layer to its first.
#[test]
fn a_cube_has_six_faces_whatever_its_last_layer() {
    for (chip, config, mode) in CHIPS {
        let cube =
            ImageDescriptor { base_layer: 2, ..described(config, mode, ImageKind::Cube, [8; 3]) };
        let mut words = cube.encode(chip).unwrap();
        words[4] -= 5;
        assert_eq!(ImageDescriptor::decode(chip, Some(config), &words), Ok(Some(cube)));
    }
}

#[test]
fn no_edge_clamp_admits_the_partial_blocks_of_an_odd_level() {
    let view = described(AddrConfig::Gfx1200, 3, ImageKind::D2, [25, 25, 1]);
    for no_edge_clamp in [false, true] {
        let view = ImageDescriptor { base_level: 1, levels: 2, no_edge_clamp, ..view };
        let image = Image::new(view).unwrap();
        assert_eq!(image.texel_address(at([12, 12, 0])).is_some(), no_edge_clamp);
    }
}

#[test]
fn compression_is_refused_by_name() {
    let (chip, config, mode) = CHIPS[0];
    let plain = described(config, mode, ImageKind::D2, [8, 8, 1]).encode(chip).unwrap();
    for (word, toggled, name) in [(6, 1 << 21, "DCC or HTILE"), (1, (56 ^ 156) << 20, "FMASK")] {
        let mut words = plain;
        words[word] ^= toggled;
        let message = Image::decode_with(chip, state(config), &words).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn random_descriptors_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut memory = AddressSpace::new(1);
    let noise = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(1 << 20));
    memory.map_at("noise", BASE, &noise, Access::ReadOnly).unwrap();
    let mut sampled = 0;
    for (chip, config, mode) in CHIPS.into_iter().cycle().take(30_000) {
        let state = TextureState { border_colors: Some(BASE), ..state(config) };
        let kind = ImageKind::ALL[random.usize(..6)];
        let mut image = ImageDescriptor {
            encoding: [TexelEncoding::Plain, TexelEncoding::Bc7][random.usize(..2)],
            levels: 3,
            ..described(config, mode, ImageKind::Cube, [9, 9, 6])
        }
        .encode(chip)
        .unwrap();
        image[3] = image[3] & !(7 << 28) | (kind as u32) << 28;
        let mut sampler = Sampler { anisotropy: 2, ..Sampler::default() }.encode(chip);
        for _ in 0..4 {
            image[random.usize(1..6)] ^= 1 << random.u32(..32);
            sampler[random.usize(..4)] ^= 1 << random.u32(..32);
        }
        let Ok(Some(image)) = Image::decode_with(chip, state, &image) else { continue };
        let Ok(sampler) = Sampler::decode_with(chip, state, &sampler) else { continue };
        let mut float =
            || if random.bool() { random.f32() } else { f32::from_bits(random.u32(..)) };
        let request = SampleRequest {
            coordinates: std::array::from_fn(|_| float()),
            lod: quadwave_device::Lod::Gradients([[(); 3]; 2].map(|row| row.map(|()| float()))),
            ..SampleRequest::default()
        };
        let loaded = image.load(&memory, at([random.u32(..12), random.u32(..12), random.u32(..7)]));
        sampled += u32::from(image.sample(&memory, &sampler, &request).is_ok() && loaded.is_ok());
    }
    assert!(sampled > 1000, "only {sampled} of the descriptors could be used");
}
