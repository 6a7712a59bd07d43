//! `modes`, and `verify --policy`.

use crate::{Folder, assert_mentions};

pub(crate) fn with_rule(rule: &str) -> Folder {
    let path = format!("{}/shaders/rules/{rule}.ll", env!("CARGO_MANIFEST_DIR"));
    Folder::with(&[("a.ll", std::fs::read(path).unwrap())])
}

#[test]
fn each_shader_of_an_amd_rule_needs_it() {
    for rule in "amd".parse::<quadwave::Policy>().unwrap().rules() {
        let folder = with_rule(rule);
        folder.run("verify a.ll --policy amd,intel-dispatch,intel-vmask", 0);
        folder.run(&format!("verify a.ll --policy amd --without {rule}"), 1);
    }
}

#[test]
fn each_intel_rule_changes_its_shader() {
    for rule in "intel-vmask".parse::<quadwave::Policy>().unwrap().rules() {
        let folder = with_rule(rule);
        let run = format!(
            "--run --coverage 0x5 {}",
            if rule == "early-return" { "--set u=0.5,-1" } else { "" }
        );
        let show = |policy: &str, without: &str| {
            ["", &run].map(|how| {
                let printed =
                    folder.run(&format!("modes a.ll --policy {policy} {how} {without}"), 0).stdout;
                String::from_iter(printed.lines().skip(1).flat_map(str::split_whitespace))
            })
        };
        let changes = |policy| show(policy, "") != show(policy, &format!("--without {rule}"));
        assert!(changes("intel-dispatch") || changes("intel-vmask"), "{rule}");
    }
}

#[test]
fn a_reason_is_a_chain() {
    let printed = with_rule("whole-quad").run("modes a.ll", 0).stdout;
    assert_mentions(&printed, &["because it feeds %coord, which feeds the sample on line 5"]);
}

#[test]
fn a_rule_of_another_policy_is_refused() {
    let message =
        with_rule("whole-quad").run("verify a.ll --policy amd --without subspan-use", 2).stderr;
    assert_mentions(&message, &["subspan-use", "whole-quad"]);
}

#[test]
fn a_strict_region_brings_no_helper_into_a_ballot_that_excludes_them() {
    let shader = "define amdgpu_ps void @main() {
        %lanes = call i32 @llvm.genx.GenISA.WaveBallot(i1 true, i32 2)
        %red = bitcast i32 %lanes to float
        call void @llvm.amdgcn.exp.f32(i32 22, i32 1, float %red, float undef, float undef, float undef, i1 true, i1 true)
        ret void
    }";
    Folder::with(&[("a.ll", shader)]).run("verify a.ll --policy intel-dispatch,intel-vmask", 0);
}
