//! `verify --against`.

use crate::{Folder, assert_mentions};

/// Compares a listing with its copy in which one text is replaced, both ways round.
#[track_caller]
fn compare(code: &str, (old, new): (&str, &str), status: i32) -> String {
    assert!(code.contains(old));
    let folder = Folder::with(&[("a.s", code.to_owned()), ("b.s", code.replace(old, new))]);
    folder.run("verify b.s --against a.s --budget 2000", status);
    folder.run("verify a.s --against b.s --budget 2000", status).stdout
}

const FUNCTION: &str =
    "s_waitcnt 0\ns_cmp_eq_u32 s0, 777\ns_cbranch_scc0 done\nv_add_nc_u32 v2, 5, v0
    v_xor_b32 v0, v2, v1\ndone:\ns_setpc_b64 s[30:31]";

#[test]
fn a_listing_that_hangs_or_faults_where_the_other_ends_does_not_pass() {
    let hang = compare(FUNCTION, ("done:", "again: s_branch again\ndone:"), 3);
    assert_mentions(&hang, &["still running", "a.s ends on the same input"]);
    let store = "v_mov_b32 v4, 0\nv_mov_b32 v5, 0\nglobal_store_b32 v[4:5], v0, off\ndone:";
    assert_mentions(&compare(FUNCTION, ("done:", store), 3), &["memory fault"]);
}

#[test]
fn a_function_s_results_and_saved_registers_are_compared_and_its_temporaries_are_not() {
    assert_mentions(&compare(FUNCTION, ("5, v0", "6, v0"), 1), &["v0 at the return"]);
    assert_mentions(&compare(FUNCTION, ("v2", "v7"), 0), &["100% of the code ran"]);
    assert_mentions(&compare(FUNCTION, ("v2", "v41"), 1), &["v41 at the return"]);
}

#[test]
fn the_waits_of_a_gfx12_prologue_do_not_make_integers_look_like_floats() {
    let code = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1200\"
        s_wait_expcnt 0\ns_wait_samplecnt 0\nv_and_b32 v0, 0xff00, v0
        v_or_b32 v0, 0x3f800010, v0\ns_setpc_b64 s[30:31]";
    assert_mentions(&compare(code, ("0x3f800010", "0x3f800020"), 1), &["v0 at the return"]);
}

const PIXEL: &str =
    "v_mov_b32 v4, 0\nv_cmp_lt_u32 vcc_lo, s4, 1000\nv_cndmask_b32 v5, 0.5, 1.0, vcc_lo
    exp mrtz v5, off, off, off\nexp mrt0 v4, v4, v4, v4 done\ns_endpgm";

#[test]
fn depth_is_compared_where_a_compare_ties() {
    assert_mentions(&compare(PIXEL, ("lt_u32", "le_u32"), 1), &["depth, pixel", "0.5 against 1.0"]);
}

#[test]
fn a_discard_differs_from_a_black_pixel() {
    let report = compare(PIXEL, ("exp mrtz", "v_cmpx_lt_f32 0.5, v0\nexp mrtz"), 1);
    assert_mentions(&report, &["live against discarded"]);
}

#[test]
fn a_mismatch_between_undefined_results_is_not_a_pass() {
    let code = "s_cmp_eq_u32 s4, 50\nv_mov_b32 v2, 0\ns_cbranch_scc0 end\nv_mul_f32 v2, 2.0, v0
        v_mov_b32 v3, v2\nv_mov_b32 v2, v3 quad_perm:[1,0,3,2] fi:1\nend: exp mrt0 v2, v2, v2, v2 done\ns_endpgm";
    assert_mentions(
        &compare(code, ("2.0", "4.0"), 3),
        &["both results depend on undefined values"],
    );
}

const STORE: &str = "s_load_b128 s[8:11], s[2:3], 0\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v1, 2, v0
    v_add_nc_u32 v2, s4, v0\nv_or_b32 v2, 0x40000000, v2\nbuffer_store_b32 v2, v1, s[8:11], 0 offen\ns_endpgm";

#[test]
fn integers_are_exact_and_a_missing_wait_fails() {
    compare(STORE, ("0x40000000", "0x40000001"), 1);
    compare(STORE, ("s4", "s5"), 1);
    assert_mentions(&compare(STORE, ("s_waitcnt lgkmcnt(0)", ""), 1), &["missing-wait"]);
}

#[test]
fn inputs_in_other_sgprs_are_paired_and_never_give_a_failure() {
    compare(STORE, ("s[2:3]", "s[0:1]"), 0);
    let folder =
        Folder::with(&[("a.s", STORE.to_owned()), ("b.s", STORE.replace("s[2:3]", "s[6:7]"))]);
    assert_mentions(&folder.run("verify a.s --against b.s", 3).stdout, &["different SGPRs"]);
}

#[test]
fn each_listing_keeps_its_own_wave_size() {
    let code =
        "s_mov_b32 s8, exec_lo\nv_cmpx_lt_f32 0.5, v0\nv_mov_b32 v0, 1.0\ns_mov_b32 exec_lo, s8
        exp mrt0 v0, v0, v0, v0 done\ns_endpgm";
    let wide =
        code.replace("s_mov_b32", "s_mov_b64").replace("exec_lo", "exec").replace("s8", "s[8:9]");
    let folder = Folder::with(&[("a.s", code), ("b.s", &wide)]);
    folder.run("verify a.s --against b.s", 0);
}

#[test]
fn descriptors_of_two_chips_are_no_results() {
    let code = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\nv_lshlrev_b32 v0, 2, v0
        s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)
        buffer_store_dword v0, v0, s[4:7], 0 offen\ns_endpgm";
    compare(code, ("gfx1030", "gfx1100"), 0);
    let overwrite = "v_mov_b32 v1, 0\nglobal_store_dword v1, v1, s[0:1] offset:12\ns_endpgm";
    assert_mentions(&compare(code, ("s_endpgm", overwrite), 1), &["byte 12 of"]);
}

#[test]
fn stored_words_that_are_near_only_as_floats_do_not_pass() {
    let store = |value: &str| {
        format!("v_add_f32 v1, 1.0, v1\n{value}\nbuffer_store_b32 v2, off, s[0:3], 0\ns_endpgm")
    };
    let integer = compare(&store("v_mov_b32 v2, 0x200000ff"), ("0x200000ff", "0x20ff0000"), 3);
    assert_mentions(&integer, &["the type of these words is not known"]);
    compare(&store("v_cvt_pk_rtz_f16_f32 v2, 0x3c000000, 1.0"), ("0x3c000000", "0"), 3);
    compare(&store("v_mov_b32 v2, 0x33000000"), ("0x33000000", "0"), 0);
}

#[test]
fn a_pixel_shader_that_takes_integers_is_given_small_ones() {
    let code = ".section .AMDGPU.config\n.long 45096, 0, 165580, 1, 165584, 1, 8, 0\n.text
        .type main,@function\nmain: v_mul_lo_u32 v0, v0, v1\nv_cmp_eq_u32 vcc_lo, 12, v0
        v_cndmask_b32 v0, 2.0, 4.0, vcc_lo\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm";
    assert_mentions(&compare(code, ("12, v0", "15, v0"), 1), &["lane"]);
}
