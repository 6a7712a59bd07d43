//! Attributes, metadata and flags that make a value poison, or leave it open.

use quadwave::Verdict;

use crate::{judge, tells_apart};

const LOAD: &str = "global_load_b32 v0, v[0:1], off; s_waitcnt vmcnt(0)";

#[test]
fn a_load_outside_its_range_is_poison() {
    for metadata in ["!range !0", "!range !{i32 0, i32 256}", "!range !0, !noundef !{}"] {
        let ir = format!(
            "define i32 @f(ptr addrspace(1) %p) {{
                %v = load i32, ptr addrspace(1) %p, align 4, {metadata}
                %r = and i32 %v, 255
                ret i32 %r
            }}
            !0 = !{{i32 0, i32 256}}"
        );
        tells_apart("gfx1100", &ir, LOAD, ("(0)", "(0); v_and_b32 v0, 127, v0"));
    }
}

#[test]
fn arguments_and_results_keep_to_their_attributes() {
    let masked = "%r = and i32 %v, 1023\nret i32 %r";
    let rows = [
        format!("define i32 @f(i32 noundef range(i32 500, 600) %v) {{\n{masked}\n}}"),
        format!("define i32 @f(i32 %w) {{\n%v = call range(i32 0, 9) i32 @llvm.smax.i32(i32 %w, i32 %w)\n{masked}\n}}"),
        format!("define i32 @f(i32 %w) {{\n%v = call i32 @g(i32 %w)\n{masked}\n}}\ndefine range(i32 0, 9) i32 @g(i32 %w) {{\nret i32 %w\n}}"),
        "define float @f(float nofpclass(ninf nnorm nsub nzero nan) %v) {\n%r = call float @llvm.fabs.f32(float %v)\nret float %r\n}".into(),
        "define nofpclass(ninf nnorm nsub nzero nan) float @f(float %v) {\n%r = call float @llvm.copysign.f32(float %v, float %v)\nret float %r\n}".into(),
    ];
    for ir in rows {
        tells_apart("gfx1100", &ir, "v_and_b32 v0, 0x7fffffff, v0", ("0x7fffffff", "1"));
    }
}

#[test]
fn a_loaded_pointer_is_not_null_if_its_metadata_says_so() {
    let ir = "define i32 @f(ptr addrspace(1) %p) {
        %q = load ptr addrspace(1), ptr addrspace(1) %p, !nonnull !{}, !align !{i64 16}
        %null = icmp eq ptr addrspace(1) %q, null
        %r = zext i1 %null to i32
        ret i32 %r
    }";
    tells_apart("gfx1100", ir, "v_mov_b32 v0, 0", (", 0", ", 1"));
}

#[test]
fn the_sign_of_a_zero_stays_open_downstream() {
    let body = "%d = fsub FLAG float %a, %b\n%n = fsub float -0.0, %d\nret float %n";
    let ir = |flag, attribute| {
        format!(
            "define float @f(float %a, float %b) {attribute} {{\n{}\n}}",
            body.replace("FLAG", flag)
        )
    };
    let verdict = |ir: String| {
        judge("gfx1100", &ir, "v_sub_f32 v0, v1, v0; s_setpc_b64 s[30:31]").report.verdict()
    };
    assert_eq!(verdict(ir("nsz", "")), Verdict::Pass);
    assert_eq!(verdict(ir("", r#""no-signed-zeros-fp-math"="true""#)), Verdict::Pass);
    assert_eq!(verdict(ir("", "")), Verdict::Fail);
}

#[test]
fn a_mask_leaves_the_upper_bits_of_a_buffer_resource() {
    let ir = "define ptr addrspace(8) @f(ptr addrspace(8) %p) {
        %r = call ptr addrspace(8) @llvm.ptrmask.p8.i48(ptr addrspace(8) %p, i48 -16)
        ret ptr addrspace(8) %r
    }";
    tells_apart("gfx1100", ir, "v_and_b32 v0, -16, v0", ("-16, v0", "-16, v0; v_mov_b32 v3, 0"));
}

#[test]
fn a_dot_product_reads_its_own_format() {
    let ir = "define float @f(<2 x bfloat> %a, <2 x bfloat> %b, float %c) {
        %r = call float @llvm.amdgcn.fdot2.f32.bf16(<2 x bfloat> %a, <2 x bfloat> %b, float %c, i1 false)
        ret float %r
    }";
    tells_apart("gfx1100", ir, "v_dot2_f32_bf16 v0, v0, v1, v2", ("bf16", "f16"));
}

#[test]
fn a_broken_promise_about_memory_is_no_failure() {
    let scopes = "!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}";
    let types = r#"!0 = !{!2, !2, i64 0}
        !1 = !{!3, !3, i64 0}
        !2 = !{!"int", !4, i64 0}
        !3 = !{!"float", !4, i64 0}
        !4 = !{!"root"}"#;
    let rows = [
        ("", "", "", "", Verdict::Fail),
        ("", ", !tbaa !0", ", !tbaa !0", types, Verdict::Fail),
        ("", ", !tbaa !0", ", !tbaa !1", types, Verdict::Inconclusive),
        ("", ", !alias.scope !0", ", !noalias !0", scopes, Verdict::Inconclusive),
        ("", "", ", !invariant.load !{}", "", Verdict::Inconclusive),
        ("readonly", "", "", "", Verdict::Inconclusive),
    ];
    // The load is moved above the store.
    let code = "global_load_b32 v3, v[0:1], off; global_store_b32 v[0:1], v2, off; s_waitcnt vmcnt(0); v_mov_b32 v0, v3; s_setpc_b64 s[30:31]";
    for (attribute, on_store, on_load, nodes, verdict) in rows {
        let ir = format!(
            "define i32 @f(ptr addrspace(1) {attribute} %p, i32 %v) {{
                store i32 %v, ptr addrspace(1) %p{on_store}
                %r = load i32, ptr addrspace(1) %p{on_load}
                ret i32 %r
            }}\n{nodes}"
        );
        assert_eq!(judge("gfx1100", &ir, code).report.verdict(), verdict, "{ir}");
    }
}

#[test]
fn an_unknown_attribute_or_flag_is_inconclusive() {
    for (attribute, flag) in [("novel", ""), ("", "novel")] {
        let ir = format!(
            "define i32 @f(i32 {attribute} %v) {{\n%r = add {flag} i32 %v, 0\nret i32 %r\n}}"
        );
        let report = judge("gfx1100", &ir, "s_setpc_b64 s[30:31]").report;
        assert!(report.unknowns()[0].message().contains("novel"), "{report}");
    }
}

#[test]
fn metadata_on_a_load_of_an_array_is_honoured() {
    let ir = "define [1 x float] @f(ptr addrspace(1) %p) {
        %v = load [1 x float], ptr addrspace(1) %p, !nofpclass !{i32 3}
        ret [1 x float] %v
    }";
    tells_apart("gfx1100", ir, LOAD, ("off", "off offset:4"));
}

#[test]
fn a_scalar_load_through_a_wild_descriptor_is_undefined() {
    let ir = "define float @f() {
        %v = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> <i32 0, i32 1, i32 2, i32 3>, i32 0, i32 0)
        ret float %v
    }";
    let code = "s_mov_b32 s0, 0; s_mov_b32 s1, 1; s_mov_b32 s2, 2; s_mov_b32 s3, 3; s_buffer_load_b32 s0, s[0:3], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v0, s0; s_setpc_b64 s[30:31]";
    assert_eq!(judge("gfx1100", ir, code).report.unknowns()[0].kind(), "undefined-source");
}

#[test]
fn a_swap_of_halves_is_undefined_in_wave32() {
    let ir = "define i32 @f(i32 %unused, i32 %v) {\n%r = call i32 @llvm.amdgcn.permlane64.i32(i32 %v)\nret i32 %r\n}";
    let report = judge("gfx1100", ir, "v_permlane64_b32 v0, v1; s_setpc_b64 s[30:31]").report;
    assert_eq!(report.unknowns()[0].kind(), "undefined-source");
}

#[test]
fn a_constant_nan_that_is_selected_may_be_any() {
    let ir = "define float @f(float nofpclass(sub) %v) {
        %root = call float @llvm.amdgcn.sqrt.f32(float %v)
        %negative = fcmp olt float %v, 0.0
        %r = select i1 %negative, float 0x7FF8000000000000, float %root
        ret float %r
    }";
    tells_apart("gfx1100", ir, "v_sqrt_f32_e64 v0, v0", ("v0, v0", "v0, |v0|"));
}

#[test]
fn a_load_through_a_32_bit_constant_pointer_is_uniform() {
    let ir = "define i32 @f(ptr addrspace(6) %p, i32 %index) {
        %element = getelementptr i32, ptr addrspace(6) %p, i32 %index
        %v = load i32, ptr addrspace(6) %element
        ret i32 %v
    }";
    let code = "v_lshl_add_u32 v0, v1, 2, v0; v_readfirstlane_b32 s0, v0; s_mov_b32 s1, 0; s_load_b32 s0, s[0:1], 0x0; s_waitcnt lgkmcnt(0); v_mov_b32 v0, s0";
    tells_apart("gfx1100", ir, code, ("0x0", "0x4"));
}
