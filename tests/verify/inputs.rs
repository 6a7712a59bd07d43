//! The inputs reach the values, pointers and waves on which nearly right code goes wrong.

use quadwave::Verdict;

use crate::{breaks, judge, tells_apart};

#[test]
fn a_comparison_meets_a_nan_and_its_boolean_is_stored() {
    let ir = "define void @f(ptr addrspace(1) %p, float %a) {
        %r = fcmp oge float %a, 1.0
        store i1 %r, ptr addrspace(1) %p
        ret void
    }";
    // The other bits of the byte are unspecified.
    let code = "v_cmp_le_f32 vcc_lo, 1.0, v2; v_cndmask_b32 v2, 6, 3, vcc_lo; global_store_b8 v[0:1], v2, off";
    tells_apart("gfx1100", ir, code, ("v_cmp_le", "v_cmp_ngt"));
}

#[test]
fn only_afn_lets_a_double_be_rounded_twice() {
    let code = "v_cvt_f32_f64 v0, v[0:1]; v_cvt_f16_f32 v0, v0; s_setpc_b64 s[30:31]";
    for (flag, verdict) in [("afn", Verdict::Pass), ("", Verdict::Fail)] {
        let ir = format!(
            "define half @f(double %a) {{\n%r = fptrunc {flag} double %a to half\nret half %r\n}}"
        );
        assert_eq!(judge("gfx1030", &ir, code).report.verdict(), verdict);
    }
}

#[test]
fn a_rare_value_is_found_through_arithmetic() {
    let ir = "define i32 @f(i32 %a) {
        %x = mul i32 %a, 77777
        %c = icmp eq i32 %x, 123456789
        %r = zext i1 %c to i32
        ret i32 %r
    }";
    let code = "v_mul_lo_u32 v0, 77777, v0; v_cmp_eq_u32 vcc_lo, 123456789, v0; v_cndmask_b32 v0, 0, 1, vcc_lo";
    tells_apart("gfx1100", ir, code, ("0, 1, vcc_lo", "0, 2, vcc_lo"));
}

#[test]
fn a_flat_pointer_may_alias_lds() {
    let ir = "define i32 @f(ptr %p, ptr addrspace(3) %q) {
        store i32 2, ptr addrspace(3) %q
        %r = load i32, ptr %p
        ret i32 %r
    }";
    let (store, load) = ("ds_store_b32 v2, v3", "flat_load_b32 v0, v[0:1]");
    let wait = "s_waitcnt vmcnt(0) lgkmcnt(0)";
    let [right, wrong] = [format!("{store}; {wait}; {load}"), format!("{load}; {wait}; {store}")];
    tells_apart("gfx1100", ir, &format!("v_mov_b32 v3, 2; {right}; {wait}"), (&right, &wrong));
}

#[test]
fn a_descriptor_in_vgprs_differs_between_lanes() {
    let ir = "define i32 @f(<4 x i32> %buffer) {
        %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
        ret i32 %r
    }";
    let code = "v_readfirstlane_b32 s4, v0; v_readfirstlane_b32 s5, v1; v_readfirstlane_b32 s6, v2; v_readfirstlane_b32 s7, v3; buffer_load_b32 v0, off, s[4:7], 0; s_waitcnt vmcnt(0); s_setpc_b64 s[30:31]";
    assert_eq!(judge("gfx1100", ir, code).report.verdict(), Verdict::Fail);
}

#[test]
fn a_memory_intrinsic_writes_exactly_its_bytes() {
    let ir = "define void @f(ptr addrspace(1) %p) {
        call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 2, i1 false)
        ret void
    }";
    let code = "v_mov_b32 v2, 0; global_store_b16 v[0:1], v2, off";
    tells_apart("gfx1100", ir, code, ("store_b16", "store_b32"));
}

#[test]
fn a_header_may_span_lines_and_a_call_may_go_through_an_alias() {
    let ir = "@other = alias i32 (i32), ptr @g
    define i32 @f(i32 %v)
        nounwind {
        %r = call i32 (i32)
            @other(i32 %v)
        ret i32 %r
    }
    define i32 @g(i32 %v) {
        %r = add i32 %v, 3
        ret i32 %r
    }";
    tells_apart("gfx1100", ir, "v_add_nc_u32 v0, 3, v0", (" 3,", " 1,"));
}

#[test]
fn the_arguments_of_an_outside_call_are_compared() {
    let ir = "declare void @g(i32)
    define void @f(i32 %v) {
        %w = add i32 %v, 3
        tail call void @g(i32 %w)
        ret void
    }";
    let code = "v_add_nc_u32 v0, 3, v0; s_getpc_b64 s[0:1]; s_add_u32 s0, s0, g@rel32@lo+4; s_addc_u32 s1, s1, g@rel32@hi+12; s_setpc_b64 s[0:1]";
    breaks("gfx1100", ir, code, (" 3,", " 1,"), "mismatch");
}
