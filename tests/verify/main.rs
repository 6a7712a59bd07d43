//! `verify` on machine code that is written out, so that no compiler is needed.

mod attributes;
mod conventions;
mod earned;
mod inputs;
mod memory_model;
mod returns;

use std::path::PathBuf;

use quadwave::{Options, Scenario, Verdict, Verified, VerifyOptions};

const DERIVATIVE: &str = "
define amdgpu_ps void @main(<2 x float> %weights) {
  %u = extractelement <2 x float> %weights, i32 0
  %twice = fadd float %u, %u
  %bits = bitcast float %twice to i32
  %other = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %bits, i32 177, i32 15, i32 15, i1 true)
  %whole = call i32 @llvm.amdgcn.wqm.i32(i32 %other)
  %red = bitcast i32 %whole to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}";

const WHOLE_QUADS: &str = "s_wqm_b32 exec_lo, exec_lo";
const CODE: &str = "
    s_mov_b32 s0, exec_lo
    s_wqm_b32 exec_lo, exec_lo
    v_add_f32 v0, v0, v0
    v_mov_b32 v0, v0 quad_perm:[1,0,3,2] bound_ctrl:1
    s_and_b32 exec_lo, exec_lo, s0
    exp mrt0 v0, off, off, off done
    s_endpgm";

fn write(folder: &tempfile::TempDir, name: &str, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    path
}

fn verify(folder: &tempfile::TempDir, ir: &str, code: &str) -> Verified {
    let mut how = VerifyOptions::default();
    how.asm = Some(write(folder, "a.s", code));
    quadwave::verify(write(folder, "a.ll", ir), &Options::default(), &how)
        .unwrap()
        .functions
        .remove(0)
}

/// The first function of `ir` against `code`, whose instructions are separated by semicolons.
fn judge(chip: &str, ir: &str, code: &str) -> Verified {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    let mut how = VerifyOptions::default();
    options.target = Some(chip.parse().unwrap());
    how.function = Some("f".into());
    how.asm = Some(write(&folder, "a.s", &format!("f:\n{}", code.replace("; ", "\n"))));
    let verified =
        quadwave::verify(write(&folder, "a.ll", ir), &options, &how).unwrap().functions.remove(0);
    // A scenario cannot expect a variable's contents, or the EXEC of a return.
    if let Some(text) = verified.counterexample.as_ref().filter(|text| text.contains("expect")) {
        let replay = Scenario::parse(text, &Options::default()).unwrap().check().unwrap();
        assert!(!replay.failures().is_empty(), "{text}\n{replay}");
    }
    verified
}

/// Asserts that a function passes with the right code, and fails once `right` is replaced by `wrong`.
#[track_caller]
fn tells_apart(chip: &str, ir: &str, body: &str, (right, wrong): (&str, &str)) {
    assert!(body.contains(right));
    for (body, verdict) in [(body, Verdict::Pass), (&body.replace(right, wrong), Verdict::Fail)] {
        let report = judge(chip, ir, &format!("{body}; s_setpc_b64 s[30:31]")).report;
        assert_eq!(report.verdict(), verdict, "{body}\n{report}");
    }
}

/// Asserts that `code` passes, and has a failure of this `kind` once `right` is replaced by `wrong`.
#[track_caller]
fn breaks(chip: &str, ir: &str, code: &str, (right, wrong): (&str, &str), kind: &str) {
    let report = judge(chip, ir, code).report;
    assert_eq!(report.verdict(), Verdict::Pass, "{code}\n{report}");
    let report = judge(chip, ir, &code.replacen(right, wrong, 1)).report;
    assert_eq!(report.failures().first().map(|own| own.kind()), Some(kind), "{right}\n{report}");
}

#[test]
fn right_code_passes_however_the_file_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    for ir in [DERIVATIVE.to_owned(), format!("\u{feff}{}", DERIVATIVE.replace('\n', "\r\n"))] {
        let verified = verify(&folder, &ir, CODE);
        assert_eq!(verified.report.verdict(), Verdict::Pass, "{}", verified.report);
        assert!(verified.coverage.inputs > 50);
    }
}

#[test]
fn metadata_on_a_definition_changes_nothing() {
    let ir = DERIVATIVE.replace(") {", ") local_unnamed_addr #0 !dbg !3 !kind !{} {");
    assert_eq!(verify(&tempfile::tempdir().unwrap(), &ir, CODE).report.verdict(), Verdict::Pass);
}

#[test]
fn a_missing_wqm_gives_a_scenario_that_only_the_wrong_code_fails() {
    let folder = tempfile::tempdir().unwrap();
    let verified = verify(&folder, DERIVATIVE, &CODE.replace(WHOLE_QUADS, ""));
    assert_eq!(verified.report.failures()[0].kind(), "mismatch");
    let replay = |options| {
        Scenario::parse(verified.counterexample.as_ref().unwrap(), &options)
            .unwrap()
            .check()
            .unwrap()
    };
    assert!(!replay(Options::default()).failures().is_empty());
    let mut mended = Options::default();
    mended.shader = Some(write(&folder, "b.s", CODE));
    assert_eq!(replay(mended).verdict(), Verdict::Pass);
}

#[test]
fn a_neighbour_read_without_wqm_is_the_fault_of_the_source() {
    let ir = DERIVATIVE.replace("call i32 @llvm.amdgcn.wqm.i32(i32 %other)", "add i32 %other, 0");
    let folder = tempfile::tempdir().unwrap();
    let late =
        CODE.replace(WHOLE_QUADS, "").replace("v_mov_b32", &format!("{WHOLE_QUADS}\nv_mov_b32"));
    for code in [CODE.to_owned(), CODE.replace(WHOLE_QUADS, ""), late] {
        assert_eq!(verify(&folder, &ir, &code).report.verdict(), Verdict::Pass);
    }
}

#[test]
fn source_with_no_meaning_is_inconclusive() {
    let folder = tempfile::tempdir().unwrap();
    let bodies = [
        ("br i1 poison, label %end, label %end\nend:\n ret void", "undefined-source"),
        ("br label %loop\nloop:\n br label %loop", "endless-source"),
        ("call void @llvm.amdgcn.unheard.of()\n ret void", "unsupported"),
    ];
    for (body, kind) in bodies {
        let verified =
            verify(&folder, &format!("define amdgpu_ps void @main() {{\n{body}\n}}"), CODE);
        assert_eq!(verified.report.unknowns()[0].kind(), kind);
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_never_fails_or_panics() {
    let folder = tempfile::tempdir().unwrap();
    let mut how = VerifyOptions::default();
    how.asm = Some(write(&folder, "a.s", CODE));
    for end in 0..DERIVATIVE.len() - 1 {
        let verification =
            quadwave::verify(write(&folder, "a.ll", &DERIVATIVE[..end]), &Options::default(), &how);
        assert!(
            verification
                .iter()
                .flat_map(|verification| &verification.functions)
                .all(|function| function.report.verdict() != Verdict::Fail)
        );
    }
}

#[test]
fn two_listings_are_compared_with_no_source() {
    let folder = tempfile::tempdir().unwrap();
    let verdict = |other: &str| {
        let (first, second) = (write(&folder, "a.s", CODE), write(&folder, "b.s", other));
        quadwave::verify_against(first, second, &Options::default()).unwrap().report.verdict()
    };
    assert_eq!(
        verdict(&CODE.replace("v_add_f32 v0, v0, v0", "v_mul_f32 v0, 2.0, v0")),
        Verdict::Pass
    );
    assert_eq!(verdict(&CODE.replace(WHOLE_QUADS, "")), Verdict::Fail);
}

#[test]
fn a_shader_that_stores_may_begin_with_a_spill() {
    let ir = "define amdgpu_ps void @main(<4 x i32> inreg %buffer) {
        call void @llvm.amdgcn.raw.buffer.store.i32(i32 7, <4 x i32> %buffer, i32 0, i32 0, i32 0)
        ret void
    }";
    let code = "
        v_writelane_b32 v1, s0, 0
        v_mov_b32 v0, 7
        buffer_store_b32 v0, off, s[0:3], 0
        s_endpgm";
    assert_eq!(verify(&tempfile::tempdir().unwrap(), ir, code).report.verdict(), Verdict::Pass);
}

#[test]
fn an_atomic_minimum_may_keep_a_denormal() {
    let ir = "define amdgpu_ps void @main(<4 x i32> inreg %buffer) {
        %old = call float @llvm.amdgcn.raw.buffer.atomic.fmin.f32(float 0x36A0000000000000, <4 x i32> %buffer, i32 0, i32 0, i32 0)
        ret void
    }";
    let code = "v_mov_b32 v0, 1\nbuffer_atomic_min_f32 v0, off, s[0:3], 0\ns_endpgm";
    assert_eq!(verify(&tempfile::tempdir().unwrap(), ir, code).report.verdict(), Verdict::Pass);
}

#[test]
fn a_late_init_exec_that_adds_lanes_discards_the_input() {
    let ir = "define amdgpu_ps void @main() {
        br label %next
    next:
        call void @llvm.amdgcn.init.exec(i64 -1)
        ret void
    }";
    let verified = verify(&tempfile::tempdir().unwrap(), ir, "s_endpgm");
    assert_eq!(verified.report.verdict(), Verdict::Pass);
    assert!(verified.coverage.discarded > 0);
}

/// Each is a reduced finding of the fuzzer, with the code that `llc` 22 made of it.
#[test]
fn each_kept_miscompile_fails_although_its_ir_is_sound() {
    let files =
        std::fs::read_dir("shaders/miscompiles").unwrap().map(|entry| entry.unwrap().path());
    let shaders = Vec::from_iter(
        files.filter(|path| path.extension().is_some_and(|extension| extension == "ll")),
    );
    assert!(shaders.len() >= 20);
    for shader in shaders {
        let verdict = |how| {
            quadwave::verify(&shader, &Options::default(), &how).unwrap().functions[0]
                .report
                .verdict()
        };
        let (mut machine, mut policy) = (VerifyOptions::default(), VerifyOptions::default());
        (machine.asm, policy.policies) =
            (Some(shader.with_extension("s")), vec!["amd".parse().unwrap()]);
        assert_eq!(
            [verdict(machine), verdict(policy)],
            [Verdict::Fail, Verdict::Pass],
            "{}",
            shader.display()
        );
    }
}

#[test]
fn a_wqm_in_dead_code_asks_for_no_helpers() {
    let ir = "define amdgpu_ps void @main(i32 inreg %s) {
    entry:
        %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
        %bits = bitcast i32 %lanes to float
        %never = icmp ne i32 %s, %s
        br i1 %never, label %dead, label %end
    dead:
        %whole = call float @llvm.amdgcn.wqm.f32(float %bits)
        br label %end
    end:
        %red = phi float [ %whole, %dead ], [ %bits, %entry ]
        call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
        ret void
    }";
    let (folder, code) = (
        tempfile::tempdir().unwrap(),
        "v_mov_b32 v0, exec_lo\nexp mrt0 v0, off, off, off done\ns_endpgm",
    );
    assert_eq!(verify(&folder, ir, code).report.verdict(), Verdict::Pass);
    assert_eq!(
        verify(&folder, &ir.replace("icmp ne", "icmp eq"), code).report.verdict(),
        Verdict::Fail
    );
}
