//! Conversions of formatted buffer accesses. "Captures" are those from gfx1100 and gfx1201 in the
//! tests of AMD's rocjitsu emulator.

use super::*;

const STORE: &str = "buffer_store_format_xyzw v[0:3], off, s[0:3], 0";

fn store(targets: &'static [Target], format: &str, values: [f32; 4]) -> Case {
    on(targets, STORE)
        .buffer(&format!("format: {format}"), &[0; 4])
        .vgprs(&values.map(f32::to_bits))
}

/// Instructions that give the descriptor this DST_SEL, where 4 to 7 are X to W.
pub(super) fn select([x, y, z, w]: [u32; 4]) -> String {
    format!("s_and_b32 s3, s3, 0xfffff000; s_or_b32 s3, s3, {}", x | y << 3 | z << 6 | w << 9)
}

/// RDNA2 8.1.4.
#[test]
fn a_typed_load_gives_zero_for_absent_channels() {
    for (format, expected) in [("32_UINT", [5, 0, 0, 0]), ("32_32_32_FLOAT", [5, 6, 7, 0])] {
        on(
            RDNA,
            format!("tbuffer_load_format_xyzw v[0:3], off, s[0:3], 0 format:[BUF_FMT_{format}]"),
        )
        .buffer("", &[5, 6, 7, 8])
        .gives(0, &expected);
    }
    let format = "format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_UINT]";
    on(&[Gfx900], format!("tbuffer_load_format_d16_xyzw v[0:1], off, s[0:3], 0 {format}"))
        .buffer("", &[5])
        .gives(0, &[5, 0]);
}

/// As rocjitsu emulates gfx11 and gfx12.
#[test]
fn a_select_past_the_last_channel_wraps() {
    let code = format!("{}; buffer_load_format_xyzw v[0:3], off, s[0:3], 0", select([4, 5, 6, 7]));
    on(FROM_GFX11, &code).buffer("format: Rg32Uint", &[5, 6]).gives(0, &[5, 6, 5, 6]);
    on(BEFORE_GFX11, &code).buffer("format: Rg32Uint", &[5, 6]).is_inconclusive("its format lacks");
    on(ALL, "buffer_load_format_x v0, off, s[0:3], 0").buffer("", &[5]).gives(0, &[5]);
}

/// From the captures in rocjitsu.
#[test]
fn scaled_stores_are_normalised() {
    store(FROM_GFX11, "Rgba8Uscaled", [0.5, 1.0, -1.0, -2.0]).stores(&[0xff80]);
    store(FROM_GFX11, "Rg16Sscaled", [0.5, -1.0, 0.0, 0.0]).stores(&[0x8001_4000]);
    store(BEFORE_GFX11, "Rgba8Uscaled", [0.5, 1.0, 0.0, 0.0]).is_inconclusive("formatted store");
    store(BEFORE_GFX11, "Rgba8Uscaled", [0.0, 300.0, 0.0, 0.0]).stores(&[0xff00]);
}

/// From the captures in rocjitsu.
#[test]
fn two_bit_snorm_ties_round_away_from_zero() {
    store(ALL, "Rgb10A2Snorm", [0.5; 4]).stores(&[0x5004_0100]);
    store(ALL, "Rgb10A2Snorm", [0.499; 4]).stores(&[0x0ff3_fcff]);
    store(ALL, "R2Gba10Snorm", [-0.5; 4]).stores(&[0xc030_0c03]);
}

/// From the captures in rocjitsu. Nothing is known of earlier chips, or of narrower floats.
#[test]
fn half_stores_truncate_from_gfx11() {
    let values = [0.3, 70000.0, f32::NEG_INFINITY, f32::from_bits(0x7f80_0001)];
    store(FROM_GFX11, "Rgba16Float", values).stores(&[0x7bff_34cc, 0x7c01_fc00]);
    let is_approximate = |target, format, value| {
        store(ALL, format, [value; 4]).check(target, "").to_string().contains("approximate")
    };
    assert!(is_approximate(Gfx1030, "Rg16Float", 0.3));
    assert!(is_approximate(Gfx1200, "Rg11B10Float", 0.3));
    assert!(!is_approximate(Gfx1030, "Rg16Float", 0.5));
    assert!(!is_approximate(Gfx1100, "Rg16Float", 0.3));
}

/// From the captures in rocjitsu.
#[test]
fn stores_follow_the_selects() {
    let routed = |targets, format, selects| {
        on(targets, format!("{}; {STORE}", select(selects)))
            .buffer(&format!("format: {format}"), &[0; 4])
            .vgprs(&[11, 22, 33, 44])
    };
    for (format, selects, expected) in [
        ("Rgba32Uint", [4, 4, 4, 4], [44, 44, 44, 44]),
        ("Rgba32Uint", [0, 1, 4, 5], [33, 44, 1, 0]),
        ("Rgba32Uint", [4, 0, 5, 1], [1, 33, 0, 44]),
        ("Rg32Uint", [4, 5, 6, 7], [11, 44, 0, 0]),
        ("Rg32Uint", [0, 0, 4, 5], [44, 11, 0, 0]),
        ("R32Uint", [0, 0, 0, 0], [44, 0, 0, 0]),
    ] {
        routed(RDNA, format, selects).stores(&expected);
        routed(&[Gfx900], format, selects).is_inconclusive("formatted store");
    }
    routed(ALL, "Rgba32Uint", [5, 6, 7, 4]).stores(&[44, 11, 22, 33]);
    routed(ALL, "Rgb32Uint", [7, 6, 5, 4]).stores(&[44, 33, 22]);
    routed(ALL, "Rg32Uint", [5, 4, 0, 0]).stores(&[22, 11]);
    routed(ALL, "Rgba32Float", [4, 5, 6, 1]).stores(&[11, 22, 33, ONE]);
    routed(ALL, "Rgba8Sint", [6, 5, 4, 1]).stores(&[0x010b_1621]);
}

/// RDNA3 10.4 and RDNA4 9.3.
#[test]
fn gfx12_fills_a_short_store_with_its_first_value() {
    let short =
        |targets, code| on(targets, code).buffer("format: Rgba32Uint", &[9; 4]).vgprs(&[5, 6]);
    let untyped = "buffer_store_format_xy v[0:1], off, s[0:3], 0";
    short(BEFORE_GFX12, untyped).stores(&[5, 6, 0, 0]);
    short(&[Gfx1200], untyped).stores(&[5, 6, 5, 5]);
    let typed = "tbuffer_store_format_d16_x v0, off, s[0:3], 0 format:[BUF_FMT_16_16_UINT]";
    short(&[Gfx1200], typed).stores(&[0x5_0005, 9]);
}
