//! Each hazard rule fires on its shortest case, and is silent once the case is mended.

use quadwave::Scenario;

/// A rule, its target, and code whose lines are separated by `;`. A line that begins with `+` is
/// only in the mended code, and one with `-` only in the faulty code.
type Case = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("setreg-then-getreg", "gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; s_nop 0; +s_nop 0; s_getreg_b32 s8, hwreg(HW_REG_MODE)"),
    ("setreg-then-getreg", "gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; +s_nop 1; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0"),
    ("vskip-then-vector", "gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0; s_nop 0; +s_nop 0; v_mov_b32 v1, 0"),
    ("valu-then-zero-flag", "gfx900", "v_cmp_eq_u32 vcc, v0, v0; s_nop 3; +s_nop 0; v_mov_b32 v1, src_vccz"),
    ("valu-sgpr-then-lane-select", "gfx900", "v_readfirstlane_b32 s8, v0; s_nop 2; +s_nop 0; v_readlane_b32 s9, v0, s8"),
    ("valu-vcc-then-div-fmas", "gfx900", "v_cmp_eq_u32 vcc, v0, v0; s_nop 2; +s_nop 0; v_div_fmas_f32 v1, v0, v0, v0"),
    ("wide-store-then-valu", "gfx900", "global_store_dwordx3 v0, v[2:4], s[0:1]; +s_nop 0; v_mov_b32 v4, 0"),
    ("wide-store-then-valu", "gfx900", "-global_store_dwordx4 v0, v[2:5], s[0:1]; +global_store_dwordx2 v0, v[2:3], s[0:1]; v_mov_b32 v2, 0"),
    ("wide-store-then-valu", "gfx900", "s_mov_b32 s8, 0; -buffer_store_dwordx4 v[2:5], off, s[4:7], 0; +buffer_store_dwordx4 v[2:5], off, s[4:7], s8; v_mov_b32 v2, 0"),
    ("wide-store-then-valu", "gfx900", "global_atomic_cmpswap_x2 v0, v[2:5], s[0:1]; +s_nop 0; v_mov_b32 v5, 0"),
    ("valu-sgpr-then-vmem", "gfx900", "v_readfirstlane_b32 s8, v0; s_nop 3; +s_nop 0; buffer_load_dword v1, off, s[4:7], s8"),
    ("valu-then-dpp", "gfx900", "v_mov_b32 v1, 0; s_nop 0; +s_nop 0; v_mov_b32 v2, v1 row_shl:1"),
    ("valu-then-dpp", "gfx900", "v_mov_b32 v1, 0; +s_nop 0; s_branch on; s_nop 7; on:; v_mov_b32 v2, v1 row_shl:1"),
    ("valu-exec-then-dpp", "gfx900", "v_cmpx_eq_u32 vcc, v0, v0; s_nop 3; +s_nop 0; v_mov_b32 v1, v0 row_shl:1"),
    ("m0-then-message", "gfx900", "s_mov_b32 m0, 0; +s_nop 0; s_ttracedata"),
    ("m0-then-interpolation", "gfx900", "s_mov_b32 m0, 0; +s_nop 0; v_interp_mov_f32 v1, p0, attr0.x"),
    ("m0-then-lds", "gfx900", "s_mov_b32 m0, 0; +s_nop 0; ds_write_addtid_b32 v0"),
    ("m0-then-lds", "gfx900", "s_mov_b32 m0, 0; +s_nop 0; global_load_dword v0, s[0:1] lds"),
    ("m0-then-movrel", "gfx900", "s_mov_b32 m0, 1; +s_nop 0; s_movrels_b32 s8, s0"),
    ("float-atomic-then-denorm-mode", "gfx1030", "global_atomic_fmax v0, v0, s[0:1]; s_nop 1; +s_nop 0; s_denorm_mode 0"),
    ("float-atomic-then-denorm-mode", "gfx1030", "-buffer_atomic_fmin v0, off, s[4:7], 0; +buffer_atomic_smin v0, off, s[4:7], 0; s_denorm_mode 0"),
    ("transcendental-use", "gfx1100", "v_exp_f32 v1, v0; v_nop; v_nop; v_nop; v_nop; v_nop; +v_nop; v_mov_b32 v2, v1"),
    ("transcendental-use", "gfx1100", "v_rcp_f64 v[2:3], v[4:5]; +s_waitcnt_depctr 0xfff; v_mov_b32 v1, v3"),
    ("transcendental-use", "gfx1100", "v_exp_f32 v1, v0; v_exp_f32 v3, v0; +v_exp_f32 v4, v0; v_mov_b32 v2, v1"),
    ("partial-forwarding", "gfx1100 64", "v_mov_b32 v1, 0; v_nop; s_mov_b64 exec, 1; v_nop; +v_nop; v_mov_b32 v2, 0; v_add_f32 v3, v1, v2"),
    ("partial-forwarding", "gfx1100 64", "v_mov_b32 v1, 0; s_mov_b64 exec, 1; v_mov_b32 v2, 0; v_nop; v_nop; v_nop; v_nop; +v_nop; v_add_f32 v3, v1, v2"),
    ("mask-write", "gfx1100 64", "v_cndmask_b32 v1, 0, 1, s[0:1]; s_mov_b64 s[0:1], 0; +s_waitcnt_depctr 0xfffe; s_mov_b32 s8, s1"),
    ("mask-write", "gfx1100 64", "v_cndmask_b32 v1, 0, 1, s[0:1]; +v_mov_b32 v2, s4; s_mov_b64 s[0:1], 0; v_mov_b32 v2, s0"),
    ("valu-mask-write", "gfx1100 64", "v_cndmask_b32 v1, 0, 1, s[0:1]; v_cmp_eq_u32 s[0:1], v0, v0; +s_waitcnt_depctr 0xf1ff; v_mov_b32 v2, s0"),
    ("vopd-interlock", "gfx1100", "v_mov_b32 v2, v0 row_shr:1; -v_dual_mov_b32 v6, v2 :: v_dual_mov_b32 v7, v4; +v_dual_mov_b32 v6, v2 :: v_dual_mov_b32 v7, v5"),
    ("vopd-interlock", "gfx1100", "v_mov_b32 v3, 0; v_nop; v_nop; v_nop; +s_waitcnt_depctr 0xfff; v_dual_add_f32 v6, 1.0, v5 :: v_dual_mul_f32 v7, v0, v3"),
    ("cmpx-then-permlane", "gfx1100", "v_cmpx_eq_u32 v0, v0; s_nop 7; +v_nop; v_permlane16_b32 v1, v0, 0, 0"),
    ("cmpx-then-permlane", "gfx1200", "v_cmpx_eq_u32 v0, v0; +v_mov_b32 v0, v0; v_permlanex16_b32 v1, v0, 0, 0"),
    ("wmma-then-wmma", "gfx1100", "s_mov_b32 exec_lo, -1; v_wmma_f32_16x16x16_f16 v[8:15], v[0:7], v[0:7], v[8:15]; +v_nop; v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]"),
    ("wmma-then-wmma", "gfx1200", "s_mov_b32 exec_lo, -1; v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[0:3], v[8:15]; -v_wmma_f32_16x16x16_f16 v[16:23], v[12:15], v[0:3], v[16:23]; +v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[0:3], v[8:15]"),
    ("parameter-load-overwrite", "gfx1100", "v_mov_b32 v2, v1; v_nop; -lds_param_load v1, attr0.x wait_vdst:2; +lds_param_load v1, attr0.x wait_vdst:1"),
    ("parameter-load-overwrite", "gfx1200", "v_exp_f32 v2, v1; v_nop; -ds_param_load v1, attr0.x wait_va_vdst:1; +ds_param_load v1, attr0.x wait_va_vdst:0"),
    ("vmem-then-parameter-load", "gfx1100", "global_load_b32 v1, v0, s[0:1]; s_waitcnt lgkmcnt(0); +s_waitcnt vmcnt(0); lds_param_load v0, attr0.x"),
    ("vmem-then-parameter-load", "gfx1200", "global_store_b32 v0, v1, s[0:1]; -ds_param_load v1, attr0.x wait_vm_vsrc:1; +ds_param_load v1, attr0.x wait_vm_vsrc:0"),
    ("dealloc-without-nop", "gfx1100", "global_store_b32 v0, v1, s[0:1]; +s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"),
    ("sgpr-after-valu-read", "gfx1200", "v_mov_b32 v1, s1; s_mov_b32 s0, 5; +s_wait_alu 0xfffe; s_add_co_u32 s8, s0, 1"),
    ("sgpr-after-valu-read", "gfx1200", "-v_mov_b32 v1, s0; +v_mov_b32 v1, s4; s_mov_b32 s0, 5; v_mov_b32 v1, s0"),
    ("sgpr-after-valu-read", "gfx1200 64", "v_mov_b32 v1, s0; v_readfirstlane_b32 s0, v0; s_wait_alu 0xfffd; +s_wait_alu 0xf1ff; v_mov_b32 v1, s0"),
    ("sgpr-after-valu-read", "gfx1200", "s_mov_b32 s8, 2; again:; s_sub_co_u32 s8, s8, 1; +s_wait_alu 0xfffe; v_mov_b32 v1, s8; s_cmp_lg_u32 s8, 0; s_cbranch_scc1 again"),
    ("sgpr-after-valu-read", "gfx1200", "v_mov_b32 v1, s0; ds_nop; ds_nop; ds_nop; +ds_nop; s_mov_b32 s0, 5; s_mov_b32 s8, s0"),
    ("sgpr-after-valu-read", "gfx1200", "s_call_b64 s[30:31], callee; s_mov_b32 s8, 5; +s_wait_alu 0xfffe; s_mov_b32 s9, s8; s_endpgm; callee:; s_setpc_b64 s[30:31]"),
    ("setprio-then-getreg", "gfx1200", "s_setprio 1; +s_nop 0; s_getreg_b32 s8, hwreg(4)"),
    ("load-into-other-lanes", "gfx1100", "global_load_b32 v1, v0, s[0:1]; s_mov_b32 exec_lo, 2; +s_waitcnt vmcnt(0); v_mov_b32 v1, 5"),
    ("d16-other-half", "gfx1200", "global_load_d16_b16 v1, v0, s[0:1]; +s_wait_loadcnt 0; v_mov_b16 v1.h, 0"),
];

/// The rules that fire on some code, in which one lane is on.
fn rules_broken(target: &str, code: &str) -> Vec<String> {
    let (chip, wave_size) = target.split_once(' ').unwrap_or((target, "32"));
    let wave_size = if chip == "gfx900" { "64" } else { wave_size };
    let scenario = format!(
        r#"(
    shader: (target: "{chip}", wave_size: {wave_size}, stage: Compute, lds_size: 256, code: "{code}\ns_endpgm"),
    resources: {{"data": Buffer(size: 64)}},
    sgprs: {{0: Address("data"), 4: Descriptor("data")}},
    launch: Wave(exec: 1, vgprs: {{0: Words([0])}}),
)"#
    );
    let folder = crate::Folder::with(&[("a.ron", scenario)]);
    let report = Scenario::open(folder.path("a.ron"), &Default::default())
        .and_then(|scenario| scenario.check())
        .unwrap_or_else(|error| panic!("{error}"));
    let rules = report.findings().iter().filter_map(|finding| finding.detail("rule")?.as_str());
    rules.map(str::to_owned).collect()
}

/// The lines of a case that lack the mark `left_out`.
fn variant(code: &str, left_out: char) -> String {
    let lines = code.split("; ").filter(|line| !line.starts_with(left_out));
    Vec::from_iter(lines.map(|line| line.trim_start_matches(['+', '-']))).join("\n")
}

#[test]
fn faulty_code_breaks_its_rule_alone() {
    for &(rule, target, code) in CASES {
        assert_eq!(rules_broken(target, &variant(code, '+')), [rule], "{code}");
    }
}

#[test]
fn mended_code_breaks_no_rule() {
    for &(_, target, code) in CASES {
        assert_eq!(rules_broken(target, &variant(code, '-')), [""; 0], "{code}");
    }
}

#[test]
fn every_rule_has_a_case_and_a_row_in_the_manual() {
    let manual = include_str!("../../docs/sanitizer.md");
    for rule in quadwave_sanitize::hazard_rules() {
        assert!(CASES.iter().any(|case| case.0 == rule.name), "{} has no case", rule.name);
        assert!(manual.contains(&format!("| `{}` |", rule.name)), "{} has no row", rule.name);
    }
}

#[test]
fn a_valu_read_counts_however_long_ago_it_was() {
    let code =
        format!("v_mov_b32 v1, s0\n{}s_mov_b32 s0, 5\nv_mov_b32 v1, s0", "v_nop\n".repeat(300));
    assert_eq!(rules_broken("gfx1200", &code), ["sgpr-after-valu-read"]);
}

#[test]
fn a_rule_keeps_to_its_targets() {
    let code = "v_exp_f32 v1, v0\nv_mov_b32 v2, v1 row_shl:1";
    assert_eq!(rules_broken("gfx900", code), ["valu-then-dpp"]);
    assert_eq!(rules_broken("gfx1100", code), ["transcendental-use"]);
    assert_eq!([rules_broken("gfx1030", code), rules_broken("gfx1200", code)], [[""; 0]; 2]);
}

#[test]
fn a_function_must_assume_that_its_caller_read_every_sgpr() {
    let code = |end| format!("s_mov_b32 s0, 5\nv_mov_b32 v0, s0\n{end}");
    let folder = crate::Folder::with(&[
        ("function.s", code("s_setpc_b64 s[30:31]")),
        ("shader.s", code("s_endpgm")),
    ]);
    folder.run("check function.s --target gfx1200 --deny hazard", 1);
    folder.run("check shader.s --target gfx1200 --deny hazard", 0);
}
