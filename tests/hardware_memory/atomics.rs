//! Denormals and NaNs in float atomics: chapter 13 of the RDNA3 and RDNA4 guides, and the captures
//! in AMD's rocjitsu emulator.

use super::*;

const FLUSH_ALL: &str = "s_denorm_mode 0";
const QUIET: u32 = 0x40_0000;
const SIGNALLING: u32 = 0x7f80_0001;

/// Applies an atomic to a word of memory, with denormals flushed by MODE.
fn global(targets: &'static [Target], name: &str, old: u32, data: u32) -> Case {
    on(targets, format!("{FLUSH_ALL}; global_atomic_{name} v0, v1, s[12:13]"))
        .buffer("", &[old])
        .vgprs(&[0, data])
}

/// Runs `code` on word 0 of LDS, which starts as v3 and ends in v4.
fn shared(targets: &'static [Target], code: &str, old: u32, data: u32) -> Case {
    on(targets, format!("ds_write_b32 v0, v3; {code}; ds_read_b32 v4, v0"))
        .vgprs(&[0, 0, data, old])
}

#[test]
fn gfx12_keeps_denormals_in_memory() {
    global(&[Gfx1200], "min_num_f32", 2, 1).stores(&[1]);
    global(&[Gfx1200], "add_f32", 2, 1).stores(&[3]);
    global(&[Gfx1200], "pk_add_f16", 0x2_0002, 0x1_0003).stores(&[0x3_0005]);
    on(&[Gfx1200], format!("{FLUSH_ALL}; buffer_atomic_max_num_f32 v0, off, s[0:3], 0"))
        .buffer("", &[1])
        .vgprs(&[2])
        .stores(&[2]);
}

#[test]
fn earlier_chips_flush_what_they_add_or_compare_in_memory() {
    on(&[Gfx1100], "global_atomic_add_f32 v0, v1, s[12:13]")
        .buffer("", &[2])
        .vgprs(&[0, 1])
        .stores(&[0]);
    global(&[Gfx1030, Gfx1100], "fmin", 2, 1).stores(&[2]);
    global(&[Gfx1030, Gfx1100], "fmin", ONE, 1).stores(&[1]);
}

#[test]
fn ds_instructions_follow_mode() {
    shared(RDNA, "ds_add_f32 v0, v2", 2, 1).gives(4, &[3]);
    shared(RDNA, &format!("{FLUSH_ALL}; ds_add_f32 v0, v2"), 2, 1).gives(4, &[0]);
    shared(RDNA, &format!("{FLUSH_ALL}; ds_min_f32 v0, v2"), ONE, 1).gives(4, &[0]);
    for add in ["ds_pk_add_f16 v0, v2", "ds_pk_add_bf16 v0, v2"] {
        shared(&[Gfx1200], add, 2, 1).gives(4, &[3]);
        shared(&[Gfx1200], &format!("s_denorm_mode 3; {add}"), 2, 1).gives(4, &[0]);
    }
    // Only the comparison is flushed.
    shared(&[Gfx1100], &format!("{FLUSH_ALL}; ds_cmpstore_f32 v0, v2, v1"), 2, 1).gives(4, &[1]);
}

#[test]
fn a_flat_atomic_in_lds() {
    let add =
        "s_mov_b64 s[16:17], src_shared_base; v_mov_b32 v1, s17; flat_atomic_add_f32 v[0:1], v2";
    shared(&[Gfx1100], add, 2, 1).gives(4, &[3]);
    shared(&[Gfx1200], &format!("{FLUSH_ALL}; {add}"), 2, 1).gives(4, &[3]);
}

#[test]
fn nans() {
    let (infinity, minus) = (f32::INFINITY.to_bits(), 1 << 31);
    shared(ALL, "ds_add_f32 v0, v2", infinity, minus | infinity).gives(4, &[0xffc0_0000]);
    shared(ALL, "ds_add_f32 v0, v2", SIGNALLING, ONE).gives(4, &[SIGNALLING | QUIET]);
    shared(&[Gfx1200], "ds_pk_add_f16 v0, v2", 0x7c01_7c00, 0xfc00).gives(4, &[0x7e01_fe00]);
    shared(BEFORE_GFX12, "ds_max_f32 v0, v2", ONE, SIGNALLING).gives(4, &[SIGNALLING | QUIET]);
    shared(&[Gfx1200], "ds_max_f32 v0, v2", ONE, SIGNALLING).gives(4, &[ONE]);
    shared(&[Gfx1200], "ds_max_f32 v0, v2", SIGNALLING + 1, SIGNALLING)
        .gives(4, &[SIGNALLING | QUIET]);
}
