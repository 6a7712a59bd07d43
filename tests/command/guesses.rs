//! `check` on bare shaders: the search for inputs, and what it reports.

use crate::{Folder, assert_mentions};

/// A load whose result is used with no wait, or with one.
const FAULTY: &str = "buffer_load_b32 v20, off, s[40:43], 0\nv_add_nc_u32 v21, 1, v20";
const SOUND: &str =
    "buffer_load_b32 v20, off, s[40:43], 0\ns_waitcnt vmcnt(0)\nv_add_nc_u32 v21, 1, v20";

/// `guard` branches to `end` unless its condition holds.
fn compute(guard: &str, body: &str) -> String {
    format!("{guard}\n{body}\nbuffer_store_b32 v21, off, s[40:43], 0\nend:\ns_endpgm")
}

fn pixel(guard: &str, body: &str) -> String {
    format!("s_mov_b32 m0, s2\n{guard}\n{body}\nend:\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm")
}

/// The fault is found, on a later guess, and the mended code passes with all of it run.
#[track_caller]
fn assert_reached(shader: fn(&str, &str) -> String, guard: &str) {
    let folder =
        Folder::with(&[("bad.s", shader(guard, FAULTY)), ("good.s", shader(guard, SOUND))]);
    let finding = &folder.run("check bad.s --json", 1).json()[0]["findings"][0];
    assert_eq!(finding["kind"], "missing-wait", "{guard}");
    assert!(finding["guess"].as_u64() > Some(1), "{guard}");
    let coverage = &folder.run("check good.s --json", 0).json()[0]["code_coverage"];
    assert_eq!(coverage["executed"], coverage["instructions"], "{guard}");
}

#[test]
fn scalar_conditions_are_solved() {
    for guard in [
        "s_cmp_eq_u32 s4, 0xdeadbeef\ns_cbranch_scc0 end",
        "s_cmpk_lt_i32 s4, 0xff00\ns_cbranch_scc0 end",
        "s_bitcmp1_b32 s4, 19\ns_cbranch_scc0 end",
        "s_and_b32 s5, s4, 0x4000\ns_cbranch_scc0 end",
        "s_bfe_u32 s5, s4, 0x6000b\ns_cmp_eq_u32 s5, 43\ns_cbranch_scc0 end",
        "s_mul_i32 s5, s4, 0x9e3779b1\ns_xor_b32 s5, s5, 77\ns_cmp_eq_u32 s5, 0x12345\ns_cbranch_scc0 end",
        "s_mov_b32 s6, 0x1234\ns_mov_b32 s7, 9\ns_cmp_eq_u64 s[4:5], s[6:7]\ns_cbranch_scc0 end",
        "s_mul_i32 s5, s4, 3\ns_cmp_gt_u32 s5, 3000\ns_cbranch_scc0 end\ns_cmp_lt_u32 s5, 3005\ns_cbranch_scc0 end",
        "s_cmp_eq_u32 s4, 7\ns_cselect_b32 s8, -1, 0\ns_cmp_lg_u32 s5, 9\ns_cselect_b32 s9, -1, 0
         s_and_b32 s8, s8, s9\ns_cmp_gt_i32 s6, 500\ns_cselect_b32 s9, -1, 0\ns_and_b32 s8, s8, s9
         s_and_b32 vcc_lo, exec_lo, s8\ns_cbranch_vccz end",
    ] {
        assert_reached(compute, guard);
    }
}

#[test]
fn conditions_on_memory_are_solved() {
    let loaded = |load: &str, compare: &str| {
        format!(
            "v_lshlrev_b32 v1, 2, v0\n{load}\ns_waitcnt vmcnt(0) lgkmcnt(0)\n{compare}\ns_cbranch_execz end"
        )
    };
    let word = "buffer_load_b32 v2, v1, s[8:11], 0 offen";
    for guard in [
        loaded("s_load_b32 s4, s[0:1], 0x24", "v_cmpx_gt_u32 s4, v0\nv_cmpx_eq_u32 0x51, s4"),
        loaded(word, "v_cmpx_eq_u32 0xcafe, v2"),
        loaded(word, "v_fmaak_f32 v2, 4.0, v2, 0xc2f60000\nv_cmpx_gt_f32 0x3a83126f, |v2|"),
        loaded(word, "v_cmpx_u_f32 v2, v2"),
        loaded("buffer_load_i8 v2, v1, s[8:11], 0 offen offset:1", "v_cmpx_eq_i32 -77, v2"),
        loaded("buffer_load_u16 v2, v1, s[8:11], 0 offen", "v_cmpx_lt_f16 4.0, v2"),
        loaded("global_load_b64 v[2:3], v1, s[0:1]", "v_cmpx_lt_f64 4.0, v[2:3]"),
        loaded(
            &format!("{word}\ns_waitcnt vmcnt(0)\nds_store_b32 v1, v2\nds_load_b32 v3, v1"),
            "v_cmpx_eq_u32 321, v3",
        ),
    ] {
        assert_reached(compute, &guard);
    }
}

#[test]
fn a_loop_is_run_until_its_counter_meets_a_constant() {
    let guard = "s_mov_b32 s5, 0
        again: s_cmp_ge_u32 s5, s4\ns_cbranch_scc1 end
        s_add_u32 s5, s5, 1\ns_cmp_eq_u32 s5, 150\ns_cbranch_scc0 again";
    assert_reached(compute, guard);
}

#[test]
fn pixel_conditions_are_solved() {
    let interpolate = "lds_param_load v8, attr1.y\ns_waitcnt expcnt(0)
        v_interp_p10_f32 v9, v8, v0, v8\nv_interp_p2_f32 v9, v8, v1, v9";
    let sample = "image_sample_lz v[8:9], v[0:1], s[8:15], s[16:19] dmask:0x9 dim:SQ_RSRC_IMG_2D
        s_waitcnt vmcnt(0)";
    for compare in [
        format!("{interpolate}\nv_cmp_eq_f32 vcc_lo, 0x42280000, v9"),
        format!("{sample}\nv_cmp_lt_f32 vcc_lo, 4.0, v9"),
        "v_cvt_u32_f32 v9, v2\nv_cmp_eq_u32 vcc_lo, 700, v9".to_owned(),
        "v_cmp_lt_f32 vcc_lo, 0x42c80000, v2\nv_cmp_lt_f32 s20, 0x43480000, v3\ns_and_b32 vcc_lo, vcc_lo, s20".to_owned(),
        "v_cmp_lt_f32 vcc_lo, 0x3f700000, v4".to_owned(),
        "v_cmp_lt_i32 vcc_lo, 0, v6".to_owned(),
    ] {
        assert_reached(pixel, &format!("{compare}\ns_and_saveexec_b32 s21, vcc_lo\ns_cbranch_execz end"));
    }
}

fn kernel(guard: &str, body: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n.globl k\n.type k,@function\nk:
        s_load_b128 s[40:43], s[0:1], 0\ns_load_b32 s4, s[0:1], 20\ns_waitcnt lgkmcnt(0)\n{}
        .section .rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 24\n.amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_wavefront_size32 1
        .amdhsa_system_vgpr_workitem_id 1
        .amdhsa_next_free_vgpr 24\n.amdhsa_next_free_sgpr 44\n.end_amdhsa_kernel",
        compute(guard, body)
    )
}

#[test]
fn kernel_arguments_and_ids_are_solved() {
    for guard in [
        "s_cmp_eq_u32 s4, 1000\ns_cbranch_scc0 end",
        "s_cmp_eq_u32 s3, 9\ns_cbranch_scc0 end",
        "v_and_b32 v1, 0x3ff, v0\nv_cmpx_eq_u32 200, v1\ns_cbranch_execz end",
        "v_bfe_u32 v1, v0, 10, 10\nv_cmpx_eq_u32 3, v1\ns_cbranch_execz end",
        "v_and_b32 v1, 0x3ff, v0\nv_lshl_add_u32 v1, s2, 6, v1\nv_cmpx_eq_u32 2000, v1\ns_cbranch_execz end",
    ] {
        assert_reached(kernel, guard);
    }
}

#[test]
fn a_later_guess_is_replayed_and_saved() {
    let guard = "s_cmp_eq_u32 s4, 1234\ns_cbranch_scc0 end";
    let folder = Folder::with(&[("a.s", compute(guard, FAULTY))]);
    let report = folder.run("check a.s", 1).stdout;
    assert_mentions(&report, &["trace a.s --guess 2 --wave 0", "guess 2 assumes: s4 holds 1234"]);
    let trace = folder.run("trace a.s --guess 2 --save-scenario a.ron", 0).stdout;
    assert_mentions(&trace, &["s4 holds 1234", "buffer_load_b32"]);
    assert_mentions(
        &folder.run("check a.ron", 1).stdout,
        &["missing-wait", "100% of the code ran"],
    );
    assert_mentions(&folder.run("trace a.s --guess 9", 2).stderr, &["its last guess is number 2"]);
}

#[test]
fn too_little_code_is_no_pass_unless_the_inputs_are_the_users() {
    let code = compute(
        "s_mul_i32 s5, s4, 2\ns_cmp_eq_u32 s5, 7\ns_cbranch_scc0 end",
        &[SOUND; 2].join("\n"),
    );
    let folder = Folder::with(&[("a.s", code)]);
    let report = &folder.run("check a.s --json", 3).json()[0];
    assert_eq!(report["unknowns"][0]["kind"], "low-coverage");
    assert_eq!(report["code_coverage"]["first_missed"]["line"], 4);
    folder.run("trace a.s --save-scenario a.ron", 0);
    assert_mentions(
        &folder.run("check a.ron", 0).stdout,
        &["36% of the code ran (4 of 11 instructions)"],
    );
}

#[test]
fn a_guess_that_does_not_end_is_never_a_failure() {
    let guarded =
        |body| compute("v_mov_b32 v21, 0\ns_cmp_eq_u32 s4, 99\ns_cbranch_scc0 skip", body);
    let folder = Folder::with(&[
        ("loop.s", guarded("again: s_branch again\nskip:")),
        ("assert.s", guarded("s_trap 2\nskip:")),
    ]);
    assert_mentions(
        &folder.run("check loop.s --budget 1000", 3).stdout,
        &["still running", "--guess 2"],
    );
    folder.run("check assert.s", 0);
}

#[test]
fn a_race_through_guessed_addresses_is_inconclusive() {
    let shader = |address: &str| {
        format!(
            "v_lshlrev_b32 v1, 2, v0\nbuffer_load_b32 v2, v1, s[8:11], 0 offen\ns_waitcnt vmcnt(0)
            {address}\nds_store_b32 v2, v0\ns_waitcnt lgkmcnt(0)\ns_barrier\ns_endpgm"
        )
    };
    let folder = Folder::with(&[("data.s", shader("")), ("fixed.s", shader("v_mov_b32 v2, 0"))]);
    assert_mentions(&folder.run("check data.s", 3).stdout, &["race", "guessed data"]);
    folder.run("check fixed.s", 1);
}

#[test]
fn inputs_that_only_one_path_reads_are_supplied() {
    let code =
        "s_cmp_eq_u32 s4, 4\ns_cbranch_scc0 other\ns_mov_b32 s5, 1\ns_mov_b32 s6, 2\ns_branch join
        other: s_add_u32 s7, s5, 1\ns_mov_b32 s5, s7
        join: v_mov_b32 v2, s5\nv_mov_b32 v3, s6\nexp mrt0 v2, v3, v2, v3 done\ns_endpgm";
    assert_mentions(
        &Folder::with(&[("a.s", code)]).run("check a.s", 0).stdout,
        &["100% of the code"],
    );
}

#[test]
fn a_descriptor_may_be_built_around_half_a_pointer() {
    let code = "s_mov_b32 s4, s2\ns_mov_b32 s5, 0x8000\ns_mov_b32 s6, 16\ns_mov_b32 s7, 0x31016fac
        s_buffer_load_b32 s0, s[4:7], 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v4, s0
        exp mrt0 v4, v4, v4, v4 done\ns_endpgm";
    Folder::with(&[("a.s", code)]).run("check a.s", 0);
}

#[test]
fn an_expectation_that_only_one_reading_meets_is_inconclusive() {
    let code = "v_mov_b32 v1, 1.0\\nv_mov_b32 v1, v0 row_shl:1\\nexp mrt0 v0, off, off, off done vm\\ns_endpgm";
    let scenario = |word| {
        format!(
            r#"(shader: (target: "gfx1030", code: "{code}"), launch: Wave(exec: 1, vgprs: {{0: Words([1, 2])}}),
                expect: [Registers(vgprs: {{1: Words([{word}])}})])"#
        )
    };
    let folder = Folder::with(&[("one.ron", scenario(0x3f80_0000)), ("neither.ron", scenario(77))]);
    assert_eq!(
        folder.run("check one.ron --json", 3).json()[0]["unknowns"][0]["kind"],
        "open-behaviour"
    );
    folder.run("check neither.ron", 1);
}

#[test]
fn a_flat_attribute_may_choose_a_descriptor() {
    let code = "s_mov_b32 m0, s2\nlds_param_load v8, attr0.x\ns_waitcnt expcnt(0)
        v_mov_b32 v8, v8 quad_perm:[0,0,0,0] fi:1\nv_readfirstlane_b32 s4, v8\ns_lshl_b32 s4, s4, 4
        s_load_b128 s[8:11], s[0:1], s4\ns_waitcnt lgkmcnt(0)\nbuffer_load_b32 v2, off, s[8:11], 0
        s_waitcnt vmcnt(0)\nexp mrt0 v2, v2, v2, v2 done\ns_endpgm";
    let folder = Folder::with(&[("a.s", format!("s_wqm_b32 exec_lo, exec_lo\n{code}"))]);
    assert_mentions(&folder.run("check a.s", 0).stdout, &["attr0.x is 0 everywhere"]);
}

#[test]
fn a_channel_that_aco_left_undefined_is_not_stored() {
    let dump = "Pixel Shader\ndisasm:\nBB0:
\tv_mov_b32_e32 v0, 1.0 ; 7e0002f2
\texp mrt0 v0, v0, v0, v128 done vm ; c400180f 80000000
\ts_endpgm ; bf810000\n";
    let folder = Folder::with(&[("a.txt", dump)]);
    assert_mentions(&folder.run("check a.txt", 0).stdout, &["target 0 stores only `rgb`"]);
}

#[test]
fn an_unset_register_is_inconclusive_if_a_later_guess_skipped_its_write() {
    let code = "s_cmp_eq_u32 s4, 99\ns_cbranch_scc1 join\nv_mov_b32 v3, 1
        join: buffer_store_b32 v3, off, s[8:11], 0\ns_endpgm";
    let folder = Folder::with(&[("later.s", code), ("first.s", &code.replace("99", "4"))]);
    let report = folder.run("check later.s", 3).stdout;
    assert_mentions(&report, &["v3, which nothing wrote", "skips code", "--guess 2"]);
    folder.run("check first.s", 1);
}

#[test]
fn conditions_that_go_through_src_scc_are_solved() {
    for guard in [
        "s_cmp_eq_u32 s8, 1234\ns_mov_b32 s9, src_scc\ns_cmp_eq_u32 s10, 777
         s_and_b32 s9, src_scc, s9\ns_cbranch_scc0 end",
        "s_cmp_eq_u32 s8, 1234\nv_mov_b32 v1, src_scc\nv_cmpx_eq_u32 1, v1\ns_cbranch_execz end",
    ] {
        assert_reached(compute, guard);
    }
}

#[test]
fn a_condition_that_only_some_lanes_test_is_solved() {
    // ACO's `if (id >= 4 || s8 != 12345) return;`
    let guard = "v_cmp_le_u32 s[4:5], 4, v0\ns_not_b64 exec, s[4:5]\nv_cmp_ne_u32 vcc, s8, 12345
        s_andn2_b64 exec, -1, exec\ns_andn2_b64 s[6:7], vcc, exec\ns_and_b64 s[4:5], s[4:5], exec
        s_or_b64 vcc, s[6:7], s[4:5]\ns_not_b64 exec, vcc\ns_cbranch_execz end";
    assert_reached(compute, guard);
    // Here the later waves skip the second test.
    let skipping = guard
        .replace("\nv_cmp_ne", "\ns_cbranch_execz join\nv_cmp_ne")
        .replace("s_andn2_b64 exec", "join: s_andn2_b64 exec");
    let with_barrier = |guard: &str, body: &str| compute(&format!("s_barrier\n{guard}"), body);
    assert_reached(with_barrier, &skipping);
}

#[test]
fn workgroup_counts_in_a_table_are_steered() {
    let dump = "shader: MESA_SHADER_COMPUTE\nworkgroup-size: 64, 1, 1
        vec3 32 ssa_8 = intrinsic load_num_workgroups () ()\nAfter RA:
        s2: %22:s[0-1],  s1: %23:s[2],  s1: %24:s[3],  s1: %25:s[4],  s1: %26:s[5],\
         v3: %29:v[0-2] = p_startpgm
        Compute Shader\ndisasm:\nBB0:
        s_mov_b32 s8, s3\ns_mov_b32 s9, s4\ns_load_dword s10, s[8:9], 0x4\ns_waitcnt lgkmcnt(0)
        s_cmpk_eq_u32 s10, 37\ns_cbranch_scc0 BB1
        s_load_dword s11, s[8:9], 0x0\nv_mov_b32 v1, s11\nBB1:\ns_endpgm\n";
    let folder = Folder::with(&[("dump.txt", dump.to_owned())]);
    assert_mentions(&folder.run("check dump.txt --target gfx900", 1).stdout, &["missing-wait"]);
}
