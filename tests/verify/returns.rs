//! The calling convention at a return, and the kernel's descriptor.

use quadwave::Verdict;

use crate::{breaks, judge};

const ADD: &str = "i32 @f(i32 %a, i32 %b) {\n%r = add i32 %a, %b\nret i32 %r\n}";

/// The verdict on a function that adds, and then runs `code`.
fn after_add(chip: &str, convention: &str, code: &str) -> Verdict {
    let add = if chip == "gfx900" { "v_add_u32" } else { "v_add_nc_u32" };
    let code = format!("{add} v0, v0, v1; {code}; s_setpc_b64 s[30:31]");
    let report = judge(chip, &format!("define {convention} {ADD}"), &code).report;
    assert!(report.failures().iter().all(|own| own.kind() == "calling-convention"), "{report}");
    report.verdict()
}

#[test]
fn each_convention_preserves_its_own_registers() {
    for (chip, convention, free, kept) in [
        ("gfx1100", "", "v_mov_b32 v39, 0; v_mov_b32 v48, 0", "v_mov_b32 v40, 0"),
        ("gfx1100", "", "s_mov_b32 s40, 0; s_mov_b32 s4, 0", "s_mov_b32 s48, 0"),
        ("gfx1100", "amdgpu_gfx", "s_mov_b32 s48, 0; s_mov_b32 s34, 0", "s_mov_b32 s4, 0"),
        ("gfx1200", "", "s_mov_b32 s0, 0", "s_add_co_i32 s32, s32, 16"),
        ("gfx900", "", "s_mov_b32 s4, 0", "s_mov_b32 s0, 1"),
        ("gfx1030", "", "s_round_mode 0", "s_denorm_mode 0"),
    ] {
        assert_eq!(after_add(chip, convention, free), Verdict::Pass, "{free}");
        assert_eq!(after_add(chip, convention, kept), Verdict::Fail, "{kept}");
    }
}

#[test]
fn inactive_lanes_keep_every_vgpr() {
    let in_all_lanes = |code| format!("s_or_saveexec_b32 s0, -1; {code}; s_mov_b32 exec_lo, s0");
    let restores = "scratch_store_b32 off, v5, s32; v_mov_b32 v5, 0; scratch_load_b32 v5, off, s32; \
                    s_waitcnt vmcnt(0)";
    assert_eq!(after_add("gfx1100", "", &in_all_lanes(restores)), Verdict::Pass);
    assert_eq!(after_add("gfx1100", "", &in_all_lanes("v_mov_b32 v5, 0")), Verdict::Fail);
    assert_eq!(after_add("gfx1100", "", "v_writelane_b32 v5, s0, 3"), Verdict::Fail);
}

#[test]
fn the_callers_frame_is_left_alone() {
    let store = |offset| format!("scratch_store_b32 off, v1, s32 offset:{offset}");
    assert_eq!(after_add("gfx1100", "", &store(0)), Verdict::Pass);
    assert_eq!(after_add("gfx1100", "", &store(-4)), Verdict::Fail);
}

#[test]
fn an_outside_callee_may_overwrite_its_stack_and_unsaved_registers() {
    let ir = "declare void @g()\ndefine i32 @f(i32 %a) {\ncall void @g()\nret i32 %a\n}";
    let code = "scratch_store_b32 off, v0, s32; v_mov_b32 v0, s30; scratch_store_b32 off, v0, s32 offset:4; \
        v_mov_b32 v0, s31; scratch_store_b32 off, v0, s32 offset:8; s_add_i32 s32, s32, 16; \
        s_getpc_b64 s[0:1]; s_add_u32 s0, s0, g@rel32@lo+4; s_addc_u32 s1, s1, g@rel32@hi+12; \
        s_swappc_b64 s[30:31], s[0:1]; s_sub_i32 s32, s32, 16; scratch_load_b96 v[0:2], off, s32; \
        s_waitcnt 0; v_readfirstlane_b32 s30, v1; v_readfirstlane_b32 s31, v2; s_setpc_b64 s[30:31]";
    assert_eq!(judge("gfx1100", ir, code).report.verdict(), Verdict::Pass);
    for (size, says) in [("0", "overwrite"), ("12", "aligned")] {
        let report = judge("gfx1100", ir, &code.replace("s32, 16", &format!("s32, {size}"))).report;
        assert!(report.failures()[0].message().contains(says), "{report}");
    }
    let in_vgpr =
        format!("v_mov_b32 v33, v0; {}", code.replace("s_setpc", "v_mov_b32 v0, v33; s_setpc"));
    assert_eq!(judge("gfx1100", ir, &in_vgpr).report.verdict(), Verdict::Fail);
}

#[test]
fn a_chain_function_keeps_its_inactive_lanes_from_v8() {
    let ir = "declare amdgpu_cs_chain void @g(i32 inreg, i32)
        define amdgpu_cs_chain void @f(i32 inreg %a, i32 %b) {
            call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr @g, i32 -1, i32 inreg %a, i32 %b, i32 0)
            unreachable
        }";
    let code = "s_getpc_b64 s[2:3]; s_add_u32 s2, s2, g@rel32@lo+4; s_addc_u32 s3, s3, g@rel32@hi+12; \
                s_mov_b32 exec_lo, -1; v_mov_b32 v7, 0; s_setpc_b64 s[2:3]";
    breaks("gfx1100", ir, code, ("v7", "v9"), "calling-convention");
}

#[test]
fn code_neither_runs_off_its_end_nor_jumps_astray() {
    let (ir, code) = (format!("define {ADD}"), "v_add_nc_u32 v0, v0, v1; s_setpc_b64 s[30:31]");
    breaks("gfx1100", &ir, code, ("s_setpc_b64 s[30:31]", ""), "calling-convention");
    breaks("gfx1100", &ir, code, ("s[30:31]", "s[28:29]"), "memory-fault");
    let code = "s_nop 0; s_endpgm; .rodata; .amdhsa_kernel f; .end_amdhsa_kernel";
    let ir = "define amdgpu_kernel void @f() {\nret void\n}";
    breaks("gfx1100", ir, code, ("s_endpgm", ""), "calling-convention");
}

#[test]
fn an_outside_callee_gets_the_implicit_inputs_that_it_may_read() {
    let ir = |waiver| {
        format!(
            "declare void @g() {waiver}\ndefine void @f() {{\ntail call void @g()\nret void\n}}"
        )
    };
    let code = "s_getpc_b64 s[0:1]; s_add_u32 s0, s0, g@rel32@lo+4; s_addc_u32 s1, s1, g@rel32@hi+12; \
                s_mov_b32 s17, 1; s_setpc_b64 s[0:1]";
    breaks("gfx1100", &ir(""), code, ("s17", "s9"), "calling-convention");
    let waived = judge("gfx1100", &ir("\"amdgpu-no-implicitarg-ptr\""), &code.replace("s17", "s9"));
    assert_eq!(waived.report.verdict(), Verdict::Pass, "{}", waived.report);
}

#[test]
fn a_compiled_function_waits_at_both_ends() {
    let ir =
        "define i32 @f(ptr addrspace(1) %p) {\n%r = load i32, ptr addrspace(1) %p\nret i32 %r\n}";
    let code = "s_waitcnt 0; global_load_b32 v0, v[0:1], off; s_waitcnt vmcnt(0); \
                s_setpc_b64 s[30:31]; .Lfunc_end0:";
    for wait in ["s_waitcnt 0", "s_waitcnt vmcnt(0)"] {
        breaks("gfx1100", ir, code, (wait, ""), "calling-convention");
    }
}

#[test]
fn a_descriptor_covers_what_the_kernel_uses() {
    let ir = "@s = addrspace(3) global [64 x i32] poison
        define amdgpu_kernel void @f() {
            store i32 1, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @s, i32 9)
            ret void
        }";
    let code = "s_mov_b32 s9, 36; v_mov_b32 v8, s9; v_mov_b32 v1, 1; v_cmp_eq_u32 vcc, v1, v8; \
        ds_write_b32 v8, v1; s_endpgm; .rodata; .amdhsa_kernel f; .amdhsa_next_free_vgpr 9; \
        .amdhsa_next_free_sgpr 10; .amdhsa_reserve_vcc 1; .amdhsa_group_segment_fixed_size 256; \
        .end_amdhsa_kernel";
    for edit in [
        ("vgpr 9", "vgpr 8"),
        ("sgpr 10", "sgpr 9"),
        ("vcc 1", "vcc 0"),
        ("size 256", "size 32"),
        ("size 256", "size 128"),
    ] {
        breaks("gfx900", ir, code, edit, "kernel-descriptor");
    }
    for edit in [("v1, 1", "v1, 2"), ("s9, 36", "s9, 40")] {
        breaks("gfx900", ir, code, edit, "mismatch");
    }
    // The compiler chooses the variable's address.
    let moved = code.replace("s9, 36", "s9, 100").replace("size 256", "size 320");
    assert_eq!(judge("gfx900", ir, &moved).report.verdict(), Verdict::Pass);
}
