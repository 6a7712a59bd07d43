//! Loads, stores and samples of a whole wave.

use fastrand::Rng;
use proptest::prelude::*;
use quadwave_device::{
    AddressMode, BufferDescriptor, Filter, Format, ImageDescriptor, ImageKind, Sampler,
};
use quadwave_isa::{GFX1200, has_mnemonic};
use quadwave_memory::{Access, AddressSpace};
use quadwave_wave::{Stop, Wave};

use super::{Case, VGPRS, exec, pick, target, word};

const SIZE: u32 = 1024;

fn memory(random: &mut Rng, size: usize, access: Access) -> (AddressSpace, u64) {
    let (mut memory, bytes) =
        (AddressSpace::new(7), Vec::from_iter((0..size).map(|_| random.u8(..))));
    let address = memory.map("memory", &bytes, access).unwrap();
    (memory, address)
}

fn set_sgprs(wave: &mut Wave, first: u8, words: &[u32]) {
    (first..).zip(words).for_each(|(slot, &word)| wave.set_sgpr(slot, word));
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    /// v0 has offsets, v[2:3] addresses, s[0:1] the base and s[4:7] its descriptor.
    #[test]
    fn words_of_every_space(target in target(), seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let access = pick(random, &[Access::ReadWrite, Access::ReadWrite, Access::ReadOnly]);
        let (memory, address) = memory(random, SIZE as usize, access);
        let mut line = || {
            let (bits, data) = pick(random, &[(32, "v4"), (32, "v8"), (64, "v[4:5]"), (128, "v[8:11]")]);
            let is_old = has_mnemonic(target.chip(), "global_load_dword");
            let width = if is_old { format!("dwordx{}", bits / 32).replace("x1", "") } else { format!("b{bits}") };
            let (read, write) = if is_old { ("read", "write") } else { ("load", "store") };
            let line = match random.u8(..10) {
                0 => format!("global_load_{width} {data}, v[2:3], off"),
                1 => format!("global_store_{width} v[2:3], {data}, off"),
                2 => format!("global_load_{width} {data}, v0, s[0:1]"),
                3 => format!("global_store_{width} v0, {data}, s[0:1]"),
                4 => format!("buffer_load_{width} {data}, v0, s[4:7], s2 offen"),
                5 => format!("buffer_store_{width} {data}, v0, s[4:7], s2 offen"),
                6 => format!("scratch_load_{width} {data}, v0, off"),
                7 => format!("scratch_store_{width} v0, {data}, off"),
                8 => format!("ds_{read}_b{bits} {data}, v0"),
                _ => format!("ds_{write}_b{bits} v0, {data}"),
            };
            format!("{line} offset:{}", pick(random, &[0, 0, 0, 4, 16, 2, 600]))
        };
        let lines = vec![line(), line(), line(), "s_endpgm".to_owned()];
        let launch = |wave: &mut Wave| {
            let random = &mut Rng::with_seed(!seed);
            let (start, stride) = (pick(random, &[0, 0, 64, 768, -8]), pick(random, &[4, 4, 0, 8, -4, 1]));
            let mut offsets: Vec<i32> = (0..64).map(|lane| start + stride * lane).collect();
            match random.u8(..6) {
                0 => random.shuffle(&mut offsets),
                1 => offsets[random.usize(..32)] = pick(random, &[1020, 1024, -4, 3, i32::MIN]),
                _ => {}
            }
            (4..VGPRS).for_each(|vgpr| wave.vgpr_mut(vgpr).fill_with(|| random.u32(..)));
            for (lane, &offset) in offsets.iter().enumerate().take(wave.lanes()) {
                let own = address.wrapping_add_signed(offset.into());
                for (vgpr, word) in [(0, offset as u32), (2, own as u32), (3, (own >> 32) as u32)] {
                    wave.vgpr_mut(vgpr)[lane] = word;
                }
            }
            set_sgprs(wave, 0, &[address as u32, (address >> 32) as u32, pick(random, &[0, 8])]);
            let buffer = BufferDescriptor::raw(target.chip(), address, pick(random, &[SIZE, SIZE, 130, 4096]));
            set_sgprs(wave, 4, &buffer.encode().unwrap());
            wave.set_scratch_size(SIZE);
            wave.launch(exec(random, target));
        };
        Case { target, lines, memory, launch: &launch }.compare()?;
    }

    #[test]
    fn samples(target in target(), width in 1..20u32, height in 1..20u32, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let (memory, address) = memory(random, 4096, Access::ReadOnly);
        let (kind, words) = pick(random, &[("", 2), ("_lz", 2), ("_l", 3), ("_b", 3), ("_d", 6)]);
        let addresses = match target.chip().shares_encodings_with(&GFX1200) {
            true if words == 6 => "[v0, v1, v2, v[3:5]]".to_owned(),
            true => format!("[{}]", ["v0", "v1", "v2"][..words].join(", ")),
            false => format!("v[0:{}]", words - 1),
        };
        let (data, mask) = pick(random, &[("v[8:11]", 15), ("v[0:3]", 15), ("v[8:9]", 10)]);
        let dimension = if target.chip().has_image_dim { "dim:SQ_RSRC_IMG_2D" } else { "" };
        let line = format!("image_sample{kind} {data}, {addresses}, s[0:7], s[8:11] dmask:{mask} {dimension}");
        let launch = |wave: &mut Wave| {
            let random = &mut Rng::with_seed(!seed);
            let (scale, is_wild) = (pick(random, &[0.05, 0.5, 4.0]), random.u8(..4) == 0);
            for vgpr in 0..6 {
                let tame = |random: &mut Rng| (scale * (2.0 * random.f32() - 0.7)).to_bits();
                wave.vgpr_mut(vgpr).fill_with(|| if is_wild { word(random, true) } else { tame(random) });
            }
            let levels = random.u32(1..=width.max(height).ilog2() + 1);
            let image = ImageDescriptor::new(ImageKind::D2, Format::RGBA8_UNORM, [width, height, 1]);
            let image = ImageDescriptor { address, levels, base_level: random.u32(..levels), ..image };
            set_sgprs(wave, 0, &image.encode(target.chip()).unwrap());
            let filter = pick(random, &[Filter::Linear, Filter::Nearest]);
            let sampler = Sampler {
                mag_filter: filter,
                min_filter: filter,
                mip_filter: pick(random, &[None, Some(Filter::Nearest), Some(Filter::Linear)]),
                address: [(); 3].map(|()| pick(random, &[AddressMode::Repeat, AddressMode::ClampToEdge])),
                lod_bias: pick(random, &[0.0, 0.75]),
                truncate: random.bool(),
                ..Sampler::default()
            };
            set_sgprs(wave, 8, &sampler.encode(target.chip()));
            wave.launch(exec(random, target));
        };
        let stop = Case { target, lines: vec![line, "s_endpgm".to_owned()], memory, launch: &launch }.compare()?;
        prop_assert_eq!(stop, Stop::Ended);
    }
}
