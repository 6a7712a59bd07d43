//! Image instructions, and the fields of image and sampler descriptors.

use super::formats::select;
use super::*;

const LOAD: &str = "image_load v[4:7], XY dmask:0xf";
const SAMPLE: &str = "image_sample_lz v[4:7], XY, s[8:11] dmask:0xf";

/// Runs `code` at the origin of an image of one texel. v2 is 5, v3 is 6, and v4 to v8 are 77.
fn texel(targets: &'static [Target], format: &str, bits: u32, code: &str) -> Case {
    on(targets, code).image(format, &[bits]).vgprs(&[0, 0, 5, 6, 77, 77, 77, 77, 77])
}

/// RDNA3 10.4 and RDNA4 10.4.2.
#[test]
fn gfx12_fills_a_short_store_with_its_first_value() {
    let stored = |targets, mask| {
        texel(targets, "Rgba8Uint", 0, &format!("image_store v[2:3], XY dmask:{mask} ; {LOAD}"))
    };
    stored(BEFORE_GFX12, 9).gives(4, &[5, 0, 0, 6]);
    stored(&[Gfx1200], 9).gives(4, &[5, 5, 5, 6]);
    stored(&[Gfx1200], 6).is_inconclusive("formatted store");
}

/// Captures in AMD's rocjitsu emulator.
#[test]
fn stores_convert_as_those_to_buffers_do() {
    let code = format!(
        "{}; image_store v[2:3], XY dmask:0x3; {}; {LOAD}",
        select([4, 5, 6, 1]),
        select([4, 5, 6, 7])
    );
    texel(BEFORE_GFX12, "Rgba8Uint", 0, &code).gives(4, &[5, 6, 0, 1]);
    let code = format!("v_mov_b32 v2, 0.5; image_store v2, XY dmask:0x1; {LOAD}");
    texel(FROM_GFX11, "Rgba8Uscaled", 0, &code).gives(4, &[128f32.to_bits()]);
    texel(ALL, "Rgba8Srgb", 0, &code).is_inconclusive("formatted store");
}

/// RDNA4 10.1.
#[test]
fn a_dmask_of_zero_gives_one_vgpr_of_zeros() {
    for code in [
        "image_load v4, XY dmask:0x0",
        "image_sample_lz v4, XY, s[8:11] dmask:0x0",
        "image_load v[4:5], XY dmask:0x0 tfe",
    ] {
        texel(ALL, "Rgba8Unorm", u32::MAX, code).gives(4, &[0, 77]);
    }
    texel(ALL, "Rgba8Unorm", 0, "image_store v4, XY dmask:0x0").is_inconclusive("`dmask` of 0");
}

/// RDNA4 10.1.1.
#[test]
fn the_status_of_a_resident_texel_is_not_written() {
    texel(ALL, "R32Uint", 3, "image_load v[4:5], XY dmask:0x1 tfe").gives(4, &[3, 77]);
    let sample = "image_sample_lz v[4:5], XY, s[8:11] dmask:0x1 tfe lwe";
    texel(ALL, "Rgba8Unorm", 255, sample).gives(4, &[ONE, 77]);
    texel(RDNA, "Rgba8Unorm", 255, &format!("s_bitset1_b32 s5, 16; {sample}"))
        .is_inconclusive("MIN_LOD_WARN");
}

/// RDNA4 10.5: BC_SWIZZLE says which stored channel gets the border's alpha.
#[test]
fn the_border_follows_its_swizzle() {
    for (swizzle, alpha) in [3, 1, 0, 0, 3, 2].into_iter().enumerate() {
        let mut expected = [0; 4];
        expected[alpha] = ONE;
        for (targets, sgpr, shift) in [(RDNA, "s3", 25), (&[Gfx900][..], "s4", 29)] {
            on(targets, format!("s_or_b32 {sgpr}, {sgpr}, {:#x}; {SAMPLE}", swizzle << shift))
                .image("Rgba8Unorm", &[0])
                .sampler("address: ClampToBorder, border: OpaqueBlack")
                .vgprs(&[5f32.to_bits(); 2])
                .gives(4, &expected);
        }
    }
}

/// Code 128 as AnyPS5 measured it on gfx1035, and as rocjitsu has it for later chips.
const LINEAR_128: u32 = 0x3e5d_0000;

#[test]
fn srgb_colours_have_the_precision_of_bf16() {
    let alpha = 0.2f32.to_bits();
    for code in [LOAD, SAMPLE] {
        texel(ALL, "Rgba8Srgb", 0x33ff_0080, code).gives(4, &[LINEAR_128, 0, ONE, alpha]);
    }
}

/// RDNA4 10.6. For gfx9, Mesa's list of registers.
#[test]
fn a_sampler_skips_or_forces_degamma() {
    let plain = 0.2f32.to_bits();
    texel(RDNA, "Rgba8Srgb", 51, &format!("s_bitset1_b32 s8, 31; {SAMPLE}")).gives(4, &[plain]);
    texel(&[Gfx900], "Rgba8Srgb", 51, &format!("s_bitset1_b32 s11, 12; {SAMPLE}"))
        .gives(4, &[plain]);
    // On gfx9, bit 31 is COMPAT_MODE.
    texel(&[Gfx900], "Rgba8Srgb", 128, &format!("s_bitset1_b32 s8, 31; {SAMPLE}"))
        .gives(4, &[LINEAR_128]);
    let forced = format!("s_bitset1_b32 s8, 20; {SAMPLE}");
    texel(ALL, "Rgba8Unorm", 128, &forced).gives(4, &[LINEAR_128]);
    texel(ALL, "R32Float", HALF, &forced).gives(4, &[HALF]);
}

/// RDNA2 8.2.7.
#[test]
fn aniso_override_spares_an_image_of_one_level() {
    let anisotropic = "s_bitset1_b32 s8, 10; s_or_b32 s10, s10, 0xf00000";
    texel(RDNA, "Rgba8Unorm", 255, &format!("{anisotropic}; {SAMPLE}"))
        .is_inconclusive("anisotropic");
    texel(RDNA, "Rgba8Unorm", 255, &format!("{anisotropic}; s_bitset1_b32 s10, 29; {SAMPLE}"))
        .gives(4, &[ONE]);
}

/// Mesa's null texture has no format and selects one for alpha. RDNA3 9.6 ignores a buffer.
#[test]
fn descriptors_of_no_image() {
    for code in [LOAD, SAMPLE] {
        let null = format!("s_mov_b32 s1, 0; s_mov_b32 s3, 0x80000200; {code}");
        texel(ALL, "R32Uint", 3, &null).gives(4, &[0, 0, 0, ONE]);
        texel(FROM_GFX11, "R32Uint", 3, &format!("s_mov_b32 s3, 0x30016fac; {code}"))
            .gives(4, &[77; 4]);
    }
}

#[test]
fn fields_that_are_not_simulated_are_named() {
    for (targets, change, name) in [
        (ALL, "s_bitset1_b32 s8, 19", "MC_COORD_TRUNC"),
        (ALL, "s_bitset1_b32 s9, 28", "PERF_Z"),
        (ALL, "s_bitset1_b32 s10, 18", "LOD_BIAS_SEC"),
        (ALL, "s_bitset1_b32 s10, 27", "MIP_FILTER"),
        (BEFORE_GFX11, "s_bitset1_b32 s10, 28", "MIP_POINT_PRECLAMP"),
        (RDNA, "s_or_b32 s8, s8, 0x80100000", "both FORCE_DEGAMMA and SKIP_DEGAMMA"),
        (ALL, "s_xor_b32 s3, s3, 6", "DST_SEL"),
        (RDNA, "s_or_b32 s3, s3, 0xc000000", "BC_SWIZZLE"),
        (RDNA, "s_bitset1_b32 s5, 23", "CORNER_SAMPLES"),
        (RDNA, "s_bitset1_b32 s5, 24", "LINKED_RESOURCE"),
        (&[Gfx1030], "s_bitset1_b32 s3, 30; s_bitset1_b32 s5, 0", "ARRAY_PITCH"),
        (&[Gfx1200], "s_xor_b32 s3, s3, 0x30008000; s_bitset1_b32 s5, 4", "UAV3D"),
        (&[Gfx1200], "s_bitset1_b32 s3, 12", "NO_EDGE_CLAMP"),
        (BEFORE_GFX12, "s_bitset1_b32 s6, 21", "compression"),
    ] {
        texel(targets, "Rgba8Unorm", 0, &format!("{change}; {SAMPLE}")).is_inconclusive(name);
    }
}

/// RDNA4 10.4.2.
#[test]
fn an_atomic_must_have_the_size_of_its_texel() {
    texel(RDNA, "R32Uint", 3, "image_atomic_add v2, XY dmask:0x1 glc").gives(2, &[3]);
    texel(RDNA, "R32Uint", 3, "image_atomic_add v[2:3], XY dmask:0x3")
        .is_inconclusive("8-byte atomic");
}
