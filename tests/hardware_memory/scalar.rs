//! Scalar loads.

use super::*;

/// Runs `code`, which loads s16, on a buffer that holds 7, 9 and 11, and copies the result to v0.
fn load(targets: &'static [Target], code: &str) -> Case {
    on(targets, format!("{code}; v_mov_b32 v0, s16")).buffer("", &[7, 9, 11])
}

/// RDNA4 8.1.1 and 8.1.2.
#[test]
fn each_part_of_an_address_is_aligned() {
    load(ALL, "s_mov_b32 s14, 2; s_load_dword s16, s[12:13], s14 offset:2").gives(0, &[7]);
    load(ALL, "s_or_b32 s12, s12, 3; s_load_dword s16, s[12:13], 0x5").gives(0, &[9]);
    load(&[Gfx1200], "s_mov_b32 s14, 1; s_load_u16 s16, s[12:13], s14 offset:1").gives(0, &[7]);
    load(&[Gfx1200], "s_mov_b32 s14, 3; s_load_u8 s16, s[12:13], s14 offset:1").gives(0, &[9]);
    let code = "s_mov_b32 s14, 2; s_buffer_load_dword s16, s[0:3], s14 offset:2";
    load(&[Gfx1200], code).gives(0, &[7]);
    load(BEFORE_GFX12, code).is_inconclusive("adds offsets");
    load(ALL, "s_mov_b32 s14, 4; s_buffer_load_dword s16, s[0:3], s14 offset:4").gives(0, &[11]);
}

/// RDNA4 8.1.1 calls a negative sum undefined.
#[test]
fn offsets_may_not_add_up_to_less_than_zero() {
    load(RDNA, "s_mov_b32 s14, 8; s_load_dword s16, s[12:13], s14 offset:-4").gives(0, &[9]);
    load(RDNA, "s_or_b32 s12, s12, 8; s_load_dword s16, s[12:13], -4")
        .is_inconclusive("less than zero");
    let wraps = "s_mov_b32 s14, -4; s_buffer_load_dword s16, s[0:3], s14 offset:8";
    load(ALL, wraps).is_inconclusive("overflow");
}

/// RDNA4 8.1.2.
#[test]
fn only_the_base_stride_and_records_of_a_buffer_count() {
    load(ALL, "s_mov_b32 s3, 0x90000000; s_buffer_load_dword s16, s[0:3], 0x4").gives(0, &[9]);
    let scaled = "s_bitset1_b32 s1, 18; s_mov_b32 s2, 1; s_bitset1_b32 s3, 18";
    load(&[Gfx1200], &format!("{scaled}; s_buffer_load_dword s16, s[0:3], 0x4")).gives(0, &[0]);
    let partial = "s_mov_b32 s2, 6; s_buffer_load_dword s16, s[0:3], 0x4";
    load(BEFORE_GFX12, partial).gives(0, &[9]);
    load(&[Gfx1200], partial).gives(0, &[0]);
}
