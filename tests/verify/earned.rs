//! Wrong code must not pass because a difference went unseen or unjudged.

use quadwave::{Options, Verdict, VerifyOptions};

use crate::{CODE, DERIVATIVE, judge, tells_apart, write};

#[test]
fn open_behaviour_elsewhere_hides_no_mismatch() {
    let (ir, dead_move) =
        (DERIVATIVE.replace("@main", "@f"), "v_mov_b32 v9, v0 quad_perm:[1,0,3,2]");
    for control in ["bound_ctrl:1", ""] {
        let code = format!(
            "{dead_move}; v_add_f32 v0, v0, v0; v_mov_b32 v0, v0 quad_perm:[1,0,3,2] {control}; exp mrt0 v0, off, off, off done vm; s_endpgm"
        );
        assert_eq!(judge("gfx1030", &ir, &code).report.verdict(), Verdict::Fail);
    }
}

#[test]
fn code_that_is_right_under_only_the_unlikely_reading_does_not_pass() {
    let ir = "define i32 @f(i32 %v) {
        %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %v, i32 177, i32 15, i32 15, i1 false)
        ret i32 %r
    }";
    let code = "v_mov_b32 v1, 7; v_mov_b32 v1, v0 quad_perm:[1,0,3,2]; v_mov_b32 v0, v1; s_setpc_b64 s[30:31]";
    assert_eq!(judge("gfx1030", ir, code).report.unknowns()[0].kind(), "open-behaviour");
}

#[test]
fn many_open_choices_hide_no_mismatch() {
    let ballots = String::from_iter(
        (0..9).map(|index| format!("%b{index} = call i32 @llvm.amdgcn.ballot.i32(i1 true)\n")),
    );
    let ir = DERIVATIVE.replace("@main", "@f").replace("  %twice =", &format!("{ballots}%twice ="));
    let code = "v_add_f32 v0, v0, v0; v_mov_b32 v0, v0 quad_perm:[1,0,3,2] bound_ctrl:1; exp mrt0 v0, off, off, off done; s_endpgm";
    assert_eq!(judge("gfx1100", &ir, code).report.verdict(), Verdict::Fail);
}

#[test]
fn lds_and_the_callers_stack_are_compared() {
    let store = |space| {
        format!(
            "define void @f(ptr addrspace({space}) %p, i32 %v) {{\nstore i32 %v, ptr addrspace({space}) %p\nret void\n}}"
        )
    };
    for wrong in ["s_nop 0", "ds_store_b32 v0, v1; ds_store_b32 v0, v1 offset:4"] {
        tells_apart("gfx1100", &store(3), "ds_store_b32 v0, v1", ("ds_store_b32 v0, v1", wrong));
    }
    tells_apart("gfx1100", &store(5), "scratch_store_b32 v0, v1, off", ("b32", "b16"));
    let stray = "off; scratch_store_b32 v0, v1, off offset:512";
    tells_apart("gfx1100", &store(5), "scratch_store_b32 v0, v1, off", ("off", stray));
    let ir =
        "define i32 @f(ptr addrspace(3) %p) {\n%v = load i32, ptr addrspace(3) %p\nret i32 %v\n}";
    tells_apart(
        "gfx1100",
        ir,
        "ds_load_b32 v0, v0; s_waitcnt lgkmcnt(0)",
        ("v0; ", "v0 offset:4; "),
    );
}

#[test]
fn a_variable_that_other_code_can_read_is_compared() {
    let ir = "@g = protected addrspace(1) global i32 0
        define void @f(i32 inreg %v) {\nstore i32 %v, ptr addrspace(1) @g\nret void\n}";
    let code = |value| {
        format!(
            "v_mov_b32 v0, 0; v_mov_b32 v1, {value}; s_getpc_b64 s[0:1]; s_add_u32 s0, s0, g@rel32@lo+4; s_addc_u32 s1, s1, g@rel32@hi+12; global_store_b32 v0, v1, s[0:1]; s_setpc_b64 s[30:31]; .data; g:; .long 0"
        )
    };
    assert_eq!(judge("gfx1100", ir, &code("s0")).report.verdict(), Verdict::Pass);
    assert_eq!(judge("gfx1100", ir, &code("s1")).report.verdict(), Verdict::Fail);
    let narrow = ir.replace("store i32 %v", "%byte = trunc i32 %v to i8\nstore i8 %byte");
    assert_eq!(judge("gfx1100", &narrow, &code("s0")).report.verdict(), Verdict::Fail);
    let internal = ir.replace("protected", "internal");
    assert_eq!(judge("gfx1100", &internal, &code("s1")).report.verdict(), Verdict::Pass);
    let read =
        internal + "\ndefine i32 @get() {\n%v = load i32, ptr addrspace(1) @g\nret i32 %v\n}";
    assert_eq!(judge("gfx1100", &read, &code("s1")).report.verdict(), Verdict::Fail);
    let constant = ir.replace("global", "constant");
    assert_eq!(judge("gfx1100", &constant, &code("s0")).report.verdict(), Verdict::Inconclusive);
}

#[test]
fn code_that_only_overlong_inputs_reach_is_not_passed() {
    let ir = "define i32 @f(i32 inreg %v) {
    entry:
        %skips = icmp ne i32 %v, 3
        br i1 %skips, label %end, label %loop
    loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %next = add i32 %i, 1
        %done = icmp eq i32 %next, 100000000
        br i1 %done, label %end, label %loop
    end:
        %r = phi i32 [ 0, %entry ], [ %next, %loop ]
        ret i32 %r
    }";
    let report = judge("gfx1100", ir, "v_mov_b32 v0, 0; s_setpc_b64 s[30:31]").report;
    assert!(report.unknowns()[0].message().contains("%loop"), "{report}");
}

#[test]
fn the_whole_file_is_read() {
    let ir = "define i32 @f(i32 %v)\n; a comment\n\n{\n%a = add i32 %v, 1 %b = add i32 %a, 2 ret i32 %b\n}";
    tells_apart("gfx1100", ir, "v_add_nc_u32 v0, 3, v0", (" 3,", " 1,"));
    let (folder, mut how) = (tempfile::tempdir().unwrap(), VerifyOptions::default());
    how.asm = Some(write(&folder, "a.s", "f:\ns_setpc_b64 s[30:31]"));
    let damaged = write(&folder, "a.ll", &format!("{ir}\ndefin void @g() {{\nret void\n}}"));
    let error = quadwave::verify(damaged, &Options::default(), &how).unwrap_err();
    assert!(error.to_string().contains("a.ll:7:1"), "{error}");
}

#[test]
fn a_run_line_that_makes_no_code_is_named_as_such() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, cause) in
        [("gfx1100 -stop-after=greedy", "make no machine code"), ("tonga", "supported chip")]
    {
        let ir = format!(
            "; RUN: llc -mtriple=amdgcn -mcpu={flags} < %s\ndefine void @f() {{\nret void\n}}"
        );
        let verification =
            quadwave::verify(write(&folder, "a.ll", &ir), &Options::default(), &Default::default());
        assert!(verification.unwrap().why_empty.unwrap().contains(cause));
    }
}

#[test]
fn an_export_that_the_ir_does_not_make_is_a_mismatch() {
    let code = CODE.replace("exp mrt0", "exp mrtz v0, off, off, off; exp mrt0");
    let report = judge("gfx1100", &DERIVATIVE.replace("@main", "@f"), &code).report;
    assert!(report.failures()[0].notes()[0].contains("export 8"), "{report}");
}

#[test]
fn a_function_with_no_instructions_does_not_run_into_the_next() {
    let (folder, mut how) = (tempfile::tempdir().unwrap(), VerifyOptions::default());
    let code = ".type f,@function\nf:\n.Lfunc_end0:\n.size f, .Lfunc_end0-f\n.type g,@function\ng:\nv_mov_b32 v0, 0\n.Lfunc_end1:\n.size g, .Lfunc_end1-g";
    how.asm = Some(write(&folder, "a.s", code));
    let ir = write(&folder, "a.ll", "define amdgpu_cs float @f(float %v) {\nret float %v\n}");
    let error = quadwave::verify(ir, &Options::default(), &how).unwrap_err();
    assert!(error.to_string().contains("`f` has no instruction"), "{error}");
}
