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
}
