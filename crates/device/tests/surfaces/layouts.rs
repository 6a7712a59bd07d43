//! Where texels lie.

use std::collections::HashSet;

use quadwave_device::{
    AddrConfig, DataFormat, Format, Image, ImageDescriptor, ImageKind, NumFormat, Surface,
    TexelAddress, Tiling,
};
use quadwave_memory::{Access, AddressSpace};

const CONFIGS: [AddrConfig; 3] = [AddrConfig::Gfx1030, AddrConfig::Gfx1100, AddrConfig::Gfx1200];
const BASE: u64 = 1 << 32;

fn surface(config: AddrConfig, swizzle_mode: u8, texel_bytes: u32, size: [u32; 3]) -> Surface {
    use DataFormat::*;
    let layout = [R8, R16, R32, Rg32, Rgba32][texel_bytes.ilog2() as usize];
    Surface {
        size,
        tiling: Tiling::Hardware { config, swizzle_mode },
        ..Surface::packed(BASE, Format::new(layout, NumFormat::Uint), 1, 1)
    }
}

#[test]
fn texels_lie_where_addrlib_says() {
    for line in include_str!("addrlib.txt").lines().filter(|line| !line.starts_with('#')) {
        let numbers: Vec<u64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let [config, mode, is_3d, bytes, width, height, depth, levels, xor, level, x, y, z] =
            std::array::from_fn(|column| numbers[column] as u32);
        let surface = Surface {
            address: BASE | u64::from(xor) << 8,
            is_3d: is_3d == 1,
            levels,
            ..surface(CONFIGS[config as usize], mode as u8, bytes, [width, height, depth])
        };
        assert_eq!(surface.texel_address(level, [x, y, z]), Ok(Some(BASE + numbers[13])), "{line}");
        // A linear surface ends at its last texel, where addrlib counts the padding too.
        let (bytes, allocated) = (surface.bytes().unwrap(), numbers[14]);
        assert!(bytes == allocated || mode == 0 && bytes < allocated, "{line}");
    }
}

#[test]
fn samples_lie_where_addrlib_says() {
    for line in include_str!("addrlib-samples.txt").lines().filter(|line| !line.starts_with('#')) {
        let numbers: Vec<u64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let [config, mode, bytes, width, height, layers, samples, xor, x, y, layer, sample] =
            std::array::from_fn(|column| numbers[column] as u32);
        let Surface { format, size, tiling, .. } =
            surface(CONFIGS[config as usize], mode as u8, bytes, [width, height, layers]);
        let descriptor = ImageDescriptor {
            address: BASE | u64::from(xor) << 8,
            tiling,
            samples,
            ..ImageDescriptor::new(ImageKind::D2MsaaArray, format, size)
        };
        let at = TexelAddress { coordinates: [x, y, layer], level: 0, sample };
        let address = Image::new(descriptor).unwrap().texel_address(at);
        assert_eq!(address, Some(BASE + numbers[12]), "{line}");
        assert_eq!(descriptor.surface().bytes(), Ok(numbers[13]), "{line}");
    }
}

#[test]
fn a_plane_keeps_its_samples_apart_and_resolves_them() {
    let packed = Surface::packed(BASE, Format::R32_FLOAT, 3, 2);
    let tiled = Tiling::Hardware { config: AddrConfig::Gfx1030, swizzle_mode: 27 };
    for tiling in [Tiling::Packed, tiled] {
        let (surface, mut memory) =
            (Surface { samples: 4, tiling, ..packed }, AddressSpace::new(1));
        memory.map_zeroed_at("target", BASE, surface.bytes().unwrap(), Access::ReadWrite).unwrap();
        let plane = surface.plane_mut(&memory, 0, 0).unwrap();
        plane.sample(1).fill_rows(1..2, 8f32.to_bits().into());
        let last = plane.sample(3);
        last.store(last.locate_quad(0, 0)[1], 4f32.to_bits().into());
        assert_eq!(plane.to_bytes(), [0f32, 1., 0., 2., 2., 2.].map(f32::to_le_bytes).concat());
        assert_eq!(plane.sample(0).to_bytes(), [0; 24]);
    }
}

/// Every surface of this size that a chip has.
fn every_mode(size: [u32; 3], levels: u32) -> impl Iterator<Item = Surface> {
    let modes = CONFIGS.into_iter().flat_map(|config| (0..32).map(move |mode| (config, mode)));
    let surfaces = modes.flat_map(move |(config, mode)| {
        [1, 2, 4, 8, 16].map(|bytes| Surface { levels, ..surface(config, mode, bytes, size) })
    });
    let shapes = surfaces.flat_map(|flat| [flat, Surface { is_3d: true, ..flat }]);
    shapes.filter(|surface| surface.bytes().is_ok())
}

#[test]
fn no_two_texels_overlap() {
    for surface in every_mode([19, 9, 3], 5) {
        let (end, mut seen) = (BASE + surface.bytes().unwrap(), HashSet::new());
        for level in 0..surface.levels {
            let [width, height, depth] = surface.level_size(level);
            for index in 0..width * height * depth {
                let at = [index % width, index / width % height, index / width / height];
                let address = surface.texel_address(level, at).unwrap().unwrap();
                assert!(address.is_multiple_of(surface.format.size() as u64), "{surface:?}");
                assert!(address < end && seen.insert(address), "{surface:?} {level} {at:?}");
            }
        }
    }
}

#[test]
fn a_plane_reaches_the_texels_of_its_level_and_slice() {
    let packed =
        Surface { size: [10, 6, 4], levels: 2, ..Surface::packed(BASE, Format::R8_UINT, 1, 1) };
    for surface in every_mode([10, 6, 4], 2).chain([packed]) {
        let mut memory = AddressSpace::new(1);
        memory.map_zeroed_at("target", BASE, surface.bytes().unwrap(), Access::ReadWrite).unwrap();
        let plane = surface.plane_mut(&memory, 1, 1).unwrap();
        plane.fill_rows(1..9, 7);
        plane.store(plane.locate_quad(2, 0)[3], 9);

        let low_bytes = Vec::from_iter(plane.to_bytes().into_iter().step_by(surface.format.size()));
        assert_eq!(low_bytes, [[0; 5], [7, 7, 7, 9, 7], [7; 5]].concat(), "{surface:?}");
        let mut byte = [0];
        memory.read(surface.texel_address(1, [3, 1, 1]).unwrap().unwrap(), &mut byte).unwrap();
        assert_eq!((byte, plane.load(plane.locate(3, 1))), ([9], 9), "{surface:?}");
    }
}

#[test]
fn surfaces_with_no_known_layout_are_refused_by_name() {
    let tiled = surface(AddrConfig::Gfx1100, 27, 4, [8, 8, 1]);
    for (surface, reason) in [
        (surface(AddrConfig::Gfx1100, 25, 4, [8, 8, 1]), "swizzle mode 25"),
        (surface(AddrConfig::Gfx1200, 8, 4, [8, 8, 1]), "swizzle mode 8"),
        (Surface { address: 256, ..surface(AddrConfig::Gfx1030, 9, 4, [8, 8, 1]) }, "aligned"),
        (Surface { samples: 4, ..surface(AddrConfig::Gfx1100, 26, 4, [8, 8, 1]) }, "multisampled"),
        (Surface { samples: 16, ..tiled }, "16 samples"),
        (Surface { pitch: Some(64), ..tiled }, "pitches"),
        (Surface { size: [u32::MAX; 3], ..tiled }, "65,536"),
    ] {
        let message = surface.bytes().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}
