//! LDS and scratch, through their own instructions and through flat addresses.

use super::*;

/// Vega 3.6.5 and RDNA2 3.6.6.
#[test]
fn lds_comes_in_blocks() {
    let kept = |targets, address| {
        on(targets, "ds_write_b32 v0, v1; ds_read_b32 v2, v0")
            .shader("lds_size: 16")
            .vgprs(&[address, 7])
    };
    kept(&[Gfx900], 508).gives(2, &[7]);
    kept(&[Gfx900], 512).gives(2, &[0]);
    kept(RDNA, 1020).gives(2, &[7]);
    kept(RDNA, 1024).gives(2, &[0]);
}

/// RDNA3 3.3.4.1 and RDNA4 3.3.5.1.
#[test]
fn an_access_across_the_end_of_lds() {
    let across = |targets, code| on(targets, code).shader("lds_size: 1024").vgprs(&[1020, 7, 9]);
    let load = "ds_write_b32 v0, v1; ds_read_b64 v[2:3], v0";
    across(&[Gfx1100], load).gives(2, &[0, 0]);
    across(&[Gfx1200], load).gives(2, &[7, 0]);
    across(BEFORE_GFX11, load).is_inconclusive("across the end of LDS");
    across(FROM_GFX11, "ds_write_b16 v0, v1 offset:2; ds_read_b32 v2, v0 offset:2").gives(2, &[0]);
    let store = "ds_write_b64 v0, v[1:2]; ds_read_b32 v2, v0";
    across(&[Gfx1200], store).gives(2, &[7]);
    across(BEFORE_GFX12, store).is_inconclusive("across the end of LDS");
}

/// RDNA2 10.4.3, and the pseudocode of RDNA3.
#[test]
fn two_accesses_with_equal_offsets() {
    for (store, load) in [
        ("ds_write2_b32 v0, v1, v3 offset0:1 offset1:1", "ds_read_b32 v5, v0 offset:4"),
        (
            "ds_write2st64_b64 v0, v[1:2], v[3:4] offset0:1 offset1:1",
            "ds_read_b32 v5, v0 offset:512",
        ),
    ] {
        on(BEFORE_GFX11, format!("{store}; {load}")).vgprs(&[0, 7, 0, 9, 0]).gives(5, &[7]);
        on(FROM_GFX11, format!("{store}; {load}")).vgprs(&[0, 7, 0, 9, 0]).gives(5, &[9]);
    }
    let exchange = "ds_write_b32 v0, v3; ds_wrxchg2_rtn_b32 v[4:5], v0, v1, v2; ds_read_b32 v6, v0";
    on(FROM_GFX11, exchange).vgprs(&[0, 7, 9, 3]).gives(4, &[3, 3, 9]);
    on(BEFORE_GFX11, exchange).vgprs(&[0, 7, 9, 3]).is_inconclusive("two equal offsets");
}

/// RDNA4's pseudocode. For earlier chips, LLVM and ACO disagree.
#[test]
fn append_and_m0() {
    let append = |m0| {
        format!(
            "s_mov_b32 m0, {m0}; ds_write_b32 v0, v1; ds_append v2 offset:4; ds_read_b32 v3, v0"
        )
    };
    on(ALL, append(0)).vgprs(&[4, 7]).gives(2, &[7, 8]);
    on(&[Gfx1200], append(8)).vgprs(&[4, 7]).gives(2, &[7, 8]);
    on(BEFORE_GFX12, append(8)).vgprs(&[4, 7]).is_inconclusive("whether M0 is added");
}

/// RDNA4 11.2.
#[test]
fn a_flat_lds_address_has_17_bits_on_gfx12() {
    let load = |targets, address| {
        let aperture = "s_mov_b64 s[16:17], src_shared_base; v_mov_b32 v1, s17";
        on(targets, format!("{aperture}; ds_write_b32 v2, v3; flat_load_dword v4, v[0:1] offset:8"))
            .vgprs(&[address, 0, 4, 7])
    };
    load(&[Gfx1200], 0x1_fffc).gives(4, &[7]);
    load(&[Gfx1200], 0xfffc).gives(4, &[0]);
    load(BEFORE_GFX12, 0x1_fffc).gives(4, &[0]);
}

/// RDNA3 12.7 and 11.1.1.
#[test]
fn some_atomics_are_memory_violations() {
    on(ALL, "ds_add_u32 v0, v1").vgprs(&[2, 1]).faults("not aligned");
    on(ALL, "ds_add_u64 v0, v[0:1]").vgprs(&[4, 1]).faults("not aligned");
    let aperture = "s_mov_b64 s[16:17], src_private_base; v_mov_b32 v1, s17";
    on(FROM_GFX11, format!("{aperture}; flat_atomic_swap_x2 v[0:1], v[2:3]"))
        .vgprs(&[0; 4])
        .faults("only 4 bytes");
}

#[test]
fn distant_words_of_scratch_keep_their_values() {
    let code = "scratch_store_dwordx2 v0, v[2:3], off; scratch_store_byte v1, v2, off
        scratch_load_dwordx2 v[4:5], v0, off; scratch_load_ubyte v6, v1, off";
    on(FROM_GFX11, code)
        .shader("scratch_size: 262144")
        .vgprs(&[60, 262_143, 7, 9])
        .gives(4, &[7, 9, 7]);
}
