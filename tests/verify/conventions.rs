//! Where arguments, implicit inputs and results lie. The right code is what `llc` 22 writes.

use quadwave::Verdict;

use crate::{judge, tells_apart};

/// A function that returns the last of its parameters.
fn last_of(convention: &str, count: usize, attribute: &str, trailer: &str) -> String {
    let parameters =
        Vec::from_iter((0..count).map(|index| format!("i32 {attribute} %p{index}"))).join(", ");
    format!("define {convention} i32 @f({parameters}) {trailer} {{\nret i32 %p{}\n}}", count - 1)
}

#[test]
fn inreg_arguments_avoid_the_implicit_inputs() {
    let rows = [
        ("gfx1100", "", 5, "", "s16", "s4"),
        ("gfx900", "", 1, "", "s16", "s0"),
        ("gfx1030", "", 1, r#""target-features"="+enable-flat-scratch""#, "s0", "s16"),
        ("gfx1100", "", 5, r#""amdgpu-no-queue-ptr""#, "s6", "s16"),
        ("gfx1200", "", 20, "", "v1", "s31"),
        ("gfx1100", "amdgpu_gfx", 1, "", "s4", "s0"),
    ];
    for (chip, convention, count, trailer, right, wrong) in rows {
        let ir = last_of(convention, count, "inreg", trailer);
        tells_apart(chip, &ir, &format!("v_mov_b32 v0, {right}"), (right, wrong));
    }
}

#[test]
fn arguments_past_the_registers_lie_on_the_stack() {
    let (ir, offsets) = (last_of("", 33, "", ""), ("offset:4", "offset:0"));
    tells_apart(
        "gfx1100",
        &ir,
        "scratch_load_b32 v0, off, s32 offset:4; s_waitcnt vmcnt(0)",
        offsets,
    );
    tells_apart(
        "gfx900",
        &ir,
        "buffer_load_dword v0, off, s[0:3], s32 offset:4; s_waitcnt vmcnt(0)",
        offsets,
    );
    let ir = last_of("amdgpu_gfx", 28, "inreg", "");
    tells_apart(
        "gfx1100",
        &ir,
        "scratch_load_b32 v0, off, s32 offset:4; s_waitcnt vmcnt(0)",
        offsets,
    );
}

#[test]
fn a_byval_argument_is_a_copy_on_the_stack() {
    let ir = "define i32 @f(ptr addrspace(5) byval([2 x i32]) %p) {
        %second = getelementptr i32, ptr addrspace(5) %p, i32 1
        %v = load i32, ptr addrspace(5) %second
        ret i32 %v
    }";
    let code = "scratch_load_b32 v0, off, s32 offset:4; s_waitcnt vmcnt(0)";
    tells_apart("gfx1100", ir, code, ("offset:4", "offset:0"));
    let ir = "define i32 @f(i32 %v) {
        %slot = alloca i32, addrspace(5)
        store i32 %v, ptr addrspace(5) %slot
        call void @clear(ptr addrspace(5) byval(i32) %slot)
        %kept = load i32, ptr addrspace(5) %slot
        ret i32 %kept
    }
    define void @clear(ptr addrspace(5) byval(i32) %p) {
        store i32 0, ptr addrspace(5) %p
        ret void
    }";
    tells_apart("gfx1100", ir, "s_nop 0", ("s_nop 0", "v_mov_b32 v0, 0"));
}

#[test]
fn a_long_result_goes_to_the_callers_memory() {
    let ir = "define [33 x i32] @f(i32 %v) {
        %r = insertvalue [33 x i32] poison, i32 %v, 32
        ret [33 x i32] %r
    }";
    tells_apart("gfx1100", ir, "scratch_store_b32 v0, v1, off offset:128", ("128", "124"));
}

#[test]
fn a_function_gets_its_ids_and_the_dispatch_packet() {
    let call = |name: &str| {
        format!("define i32 @f() {{\n%v = call i32 @llvm.amdgcn.{name}()\nret i32 %v\n}}")
    };
    tells_apart("gfx1100", &call("workgroup.id.y"), "v_mov_b32 v0, s13", ("s13", "s12"));
    tells_apart("gfx1200", &call("workgroup.id.x"), "v_mov_b32 v0, ttmp9", ("ttmp9", "ttmp7"));
    tells_apart("gfx900", &call("workitem.id.z"), "v_bfe_u32 v0, v31, 20, 10", ("20", "10"));
    let ir = "define i32 @f() {
        %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
        %field = getelementptr i8, ptr addrspace(4) %packet, i64 12
        %v = load i32, ptr addrspace(4) %field
        ret i32 %v
    }";
    let code = "s_load_b32 s0, s[4:5], 0xc; s_waitcnt lgkmcnt(0); v_mov_b32 v0, s0";
    tells_apart("gfx1100", ir, code, ("0xc", "0x10"));
}

#[test]
fn an_input_that_is_not_passed_is_undefined() {
    for header in ["amdgpu_gfx i32 @f()", r#"i32 @f() "amdgpu-no-workitem-id-x""#] {
        let ir = format!(
            "define {header} {{\n%v = call i32 @llvm.amdgcn.workitem.id.x()\nret i32 %v\n}}"
        );
        let report = judge("gfx1100", &ir, "s_setpc_b64 s[30:31]").report;
        assert_eq!(report.unknowns()[0].kind(), "undefined-source");
    }
}

#[test]
fn a_large_frame_fits_the_stack() {
    let ir = "define i32 @f(i32 %v) {
        %a = alloca [30000 x i32], addrspace(5)
        %e = getelementptr i32, ptr addrspace(5) %a, i32 29999
        store volatile i32 %v, ptr addrspace(5) %e
        %r = load volatile i32, ptr addrspace(5) %e
        ret i32 %r
    }";
    let code = "s_add_i32 s0, s32, 119996; scratch_store_b32 off, v0, s0; scratch_load_b32 v0, off, s0; s_waitcnt vmcnt(0); s_setpc_b64 s[30:31]";
    assert_eq!(judge("gfx1100", ir, code).report.verdict(), Verdict::Pass);
}

#[test]
fn only_an_attribute_extends_a_narrow_value() {
    let ir = "define i32 @f(i16 %v) {\n%w = zext i16 %v to i32\nret i32 %w\n}";
    tells_apart("gfx1100", ir, "v_and_b32 v0, 0xffff, v0", ("0xffff", "-1"));
    tells_apart(
        "gfx1100",
        &ir.replace("(i16", "(i16 zeroext"),
        "v_and_b32 v0, -1, v0",
        ("-1", "1"),
    );
    let ir = "define signext i8 @f(i32 %v) {\n%w = trunc i32 %v to i8\nret i8 %w\n}";
    tells_apart("gfx1100", ir, "v_bfe_i32 v0, v0, 0, 8", ("i32", "u32"));
}

#[test]
fn a_function_runs_in_the_mode_that_its_attributes_name() {
    // The hardware ignores an output modifier while it keeps denormals or obeys IEEE.
    let ir = r#"define float @f(float %v) "denormal-fp-math-f32"="preserve-sign" "amdgpu-ieee"="false" {
        %sum = fadd nsz float %v, 1.0
        %twice = fmul nsz float %sum, 2.0
        ret float %twice
    }"#;
    tells_apart("gfx1030", ir, "v_add_f32_e64 v0, v0, 1.0 mul:2", ("mul:2", "mul:4"));
}

#[test]
fn a_kernel_is_not_always_the_first_workgroup() {
    let ir = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {
        %id = call i32 @llvm.amdgcn.workgroup.id.y()
        store i32 %id, ptr addrspace(1) %p
        ret void
    }";
    let descriptor = ".rodata; .amdhsa_kernel f; .amdhsa_kernarg_size 8; .amdhsa_user_sgpr_kernarg_segment_ptr 1; .amdhsa_system_sgpr_workgroup_id_y 1; .end_amdhsa_kernel";
    for (id, verdict) in [("s3", Verdict::Pass), ("s2", Verdict::Fail)] {
        let code = format!(
            "s_load_b64 s[0:1], s[0:1], 0; v_mov_b32 v0, 0; v_mov_b32 v1, {id}; s_waitcnt lgkmcnt(0); global_store_b32 v0, v1, s[0:1]; s_endpgm; {descriptor}"
        );
        assert_eq!(judge("gfx1100", ir, &code).report.verdict(), verdict);
    }
}

#[test]
fn a_graphics_function_returns_an_inreg_result_in_memory() {
    let ir = "define amdgpu_gfx inreg i32 @f(i32 %v) {\nret i32 %v\n}";
    tells_apart("gfx1100", ir, "scratch_store_b32 v0, v1, off", ("v1", "v0"));
}

#[test]
fn a_pixel_shader_may_count_an_aggregate_as_one_input() {
    let ir = "define amdgpu_ps float @f(<2 x float> %first, {float, float} %unused, float %v) {\nret float %v\n}";
    // SelectionDAG and GlobalISel number the last input differently, but put it in the same VGPR.
    for inputs in [8, 4] {
        let config = format!(
            ".section .AMDGPU.config; .long 45096; .long 0; .long 165580; .long {inputs}; .long 165584; .long {inputs}; .long 8; .long 0"
        );
        let verdict = |body: &str| {
            judge("gfx1100", ir, &format!("{body}; .Lfunc_end0:; .type f,@function; {config}"))
                .report
                .verdict()
        };
        assert_eq!(
            [verdict("s_nop 0"), verdict("v_mov_b32 v0, v3")],
            [Verdict::Pass, Verdict::Fail]
        );
    }
}

#[test]
fn a_vector_with_no_consistent_layout_is_not_judged() {
    let ir = "define <2 x i33> @f(<2 x i33> %a, <2 x i33> %b) {\nret <2 x i33> %b\n}";
    let report =
        judge("gfx1100", ir, "v_mov_b32 v0, v4; v_mov_b32 v1, v5; s_setpc_b64 s[30:31]").report;
    assert_eq!(report.unknowns()[0].kind(), "unsupported");
}
