//! Buffer addressing and range checks.

use super::*;

/// Runs `code` on a buffer whose words are 100, 101 and so on. v0 is 1 and v1 is 77.
fn counting(targets: &'static [Target], code: &str) -> Case {
    on(targets, code).buffer("", &Vec::from_iter(100..164)).vgprs(&[1, 77, 77])
}

/// RDNA3 9.4.1 checks the whole word. The sources for earlier chips disagree.
#[test]
fn a_word_across_the_end_of_a_raw_buffer_is_out_of_range() {
    let load =
        |records| format!("s_mov_b32 s2, {records}; buffer_load_dword v1, off, s[0:3], 0 offset:4");
    counting(FROM_GFX11, &load(6)).gives(1, &[0]);
    counting(BEFORE_GFX11, &load(6)).is_inconclusive("across the end of a raw buffer");
    counting(ALL, &load(4)).gives(1, &[0]);
    counting(ALL, &load(8)).gives(1, &[101]);
}

/// Captures from gfx1100 and gfx1201, in AMD's rocjitsu emulator.
#[test]
fn swizzling_needs_an_index_from_gfx11() {
    let swizzled = "s_or_b32 s1, s1, 0x40100000";
    counting(FROM_GFX11, &format!("{swizzled}; buffer_load_dword v1, off, s[0:3], 0 offset:4"))
        .gives(1, &[101]);
    counting(
        FROM_GFX11,
        &format!("{swizzled}; buffer_load_dword v1, v0, s[0:3], 0 idxen offset:4"),
    )
    .gives(1, &[109]);
}

/// As in ACO's loads of a shader's constants, whose descriptor begins with a 64-bit pointer.
#[test]
fn a_sign_extended_address_does_not_swizzle() {
    counting(ALL, "s_or_b32 s1, s1, 0xffff0000; buffer_load_dword v1, off, s[0:3], 0 offset:20")
        .gives(1, &[105]);
}

/// From rocjitsu's captures. The guides of earlier chips add the index and the lane.
#[test]
fn an_index_overrides_the_lane_from_gfx11() {
    let code = "s_bitset1_b32 s1, 18; s_bitset1_b32 s3, 23; s_mov_b32 exec_lo, 4; v_mov_b32 v0, 1
        buffer_load_dword v1, v0, s[0:3], 0 idxen; v_readlane_b32 s16, v1, 2; s_mov_b32 exec_lo, 1
        v_mov_b32 v1, s16";
    counting(FROM_GFX11, code).gives(1, &[101]);
    counting(&[Gfx1030], code).gives(1, &[103]);
}

/// Vega 8.1.5: with ADD_TID_ENABLE, a data format of 1 adds 16384 to the stride.
#[test]
fn the_data_format_extends_a_private_stride_on_gfx9() {
    let mut words = vec![0; 4097];
    words[4096] = 5;
    on(
        &[Gfx900],
        "s_mov_b32 s3, 0x808000; s_mov_b32 exec_lo, 2; buffer_load_dword v1, off, s[0:3], 0;
        v_readlane_b32 s16, v1, 1; s_mov_b32 exec_lo, 1; v_mov_b32 v1, s16",
    )
    .buffer("", &words)
    .gives(1, &[5]);
}

/// RDNA3 9.6, and for ADD_TID_ENABLE the captures in rocjitsu.
#[test]
fn other_descriptors_reach_no_memory() {
    let load = "buffer_load_dword v1, off, s[0:3], 0";
    counting(FROM_GFX11, &format!("s_bitset1_b32 s3, 31; {load}")).gives(1, &[77]);
    counting(RDNA, &format!("s_mov_b32 s3, 0x30800fac; {load}")).gives(1, &[0]);
}

/// RDNA4 9.1: the status is written only on a fault.
#[test]
fn tfe_leaves_its_status_alone() {
    counting(ALL, "buffer_load_dword v[1:2], off, s[0:3], 0 tfe").gives(1, &[100, 77]);
}

#[test]
fn what_the_guides_reserve_or_forbid_is_inconclusive() {
    let (load, formatted) =
        ("buffer_load_dword v1, off, s[0:3], 0", "buffer_load_format_x v1, off, s[0:3], 0");
    counting(FROM_GFX11, &format!("s_bitset1_b32 s1, 31; {load}"))
        .is_inconclusive("SWIZZLE_ENABLE");
    counting(&[Gfx1200], &format!("s_bitset1_b32 s3, 27; {load}"))
        .is_inconclusive("compressed data");
    counting(ALL, &format!("s_xor_b32 s3, s3, 6; {formatted}")).is_inconclusive("DST_SEL");
    counting(ALL, &format!("{formatted} offset:2")).is_inconclusive("not aligned");
    // With no lane on, the descriptor is not read.
    let skipped =
        format!("s_bitset1_b32 s1, 31; s_mov_b32 exec_lo, 0; {load}; s_mov_b32 exec_lo, 1");
    counting(FROM_GFX11, &skipped).gives(1, &[77]);
}

/// Lane `n` reads row `n` of a matrix with eight columns, whose elements count up from 0.
#[test]
fn a_transposing_load_swaps_rows_and_columns_in_blocks_of_eight() {
    for (bytes, load) in [(1, "tr_b64 v[2:3]"), (2, "tr_b128 v[2:5]")] {
        let pack = |elements: &mut dyn Iterator<Item = u32>| {
            let packed = Vec::from_iter(
                elements.flat_map(|value| value.to_le_bytes().into_iter().take(bytes)),
            );
            Vec::from_iter(packed.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
        };
        let code = |exec: i32| {
            let row = 8 * bytes;
            // Lanes swap rows with their neighbours 8 lanes away, so lane 0 gets the second block.
            let code = format!(
                "s_mov_b32 exec_lo, {exec}; v_mbcnt_lo_u32_b32 v0, -1, 0x0; v_xor_b32 v0, 8, v0; \
                 v_mul_u32_u24 v0, {row}, v0; global_load_{load}, v0, s[12:13] offset:{bytes}"
            );
            on(&[Gfx1200], code).buffer("", &pack(&mut (0..264)))
        };
        code(-1).gives(2, &pack(&mut (8..16).map(|row| 8 * row + 1)));
        code(1).is_inconclusive("unless every lane is on");
    }
}
