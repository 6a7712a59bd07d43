//! The mask policies against the reference interpreter, over generated shaders and coverage.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quadwave_generate::{Dialect, ProgramId, ProgramKind, ShaderIr, shaders};
use quadwave_isa::GFX1100;
use quadwave_report::{Report, Verdict};
use quadwave_scenario::Options;

use crate::policy::Policy;
use crate::request::{Request, SearchBudget};
use crate::subject::Subject;

/// The rules without which a policy gives wrong results. Intel's other rules only change how a
/// result is computed, or define what the IR leaves unspecified.
const NEEDED: [(&str, &[&str]); 3] = [
    (
        "amd",
        &[
            "whole-quad",
            "exact-side-effects",
            "demote-tracking",
            "strict-wqm-export",
            "lane-mask-merge",
        ],
    ),
    ("intel-dispatch", &["dispatch-mask", "subspan-use", "helper-lane-mode"]),
    ("intel-vmask", &["dispatch-mask", "vector-mask", "helper-lane-mode"]),
];

fn judge(print: impl Fn(&str, Dialect) -> ShaderIr, policy: &Policy) -> (String, Report) {
    let dialect = Dialect { chip: &GFX1100, lanes: 32, llvm: 22, has_genisa: policy.is_intel() };
    let text = ShaderIr::module(&[print("main", dialect)]);
    let budget = SearchBudget { inputs: 12, explains: false, ..SearchBudget::FULL };
    let request = Request {
        file: "shader.ll".as_ref(),
        text: &text,
        wanted: None,
        options: &Options::default(),
        budget,
    };
    let subject = Subject::Policy(policy.clone().with_simd(32).unwrap());
    let report = request.judge(&subject).unwrap().remove(0).report;
    (text, report)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_policy_gives_the_results_of_the_reference(shader in shaders()) {
        for policy in Policy::all() {
            let (text, report) = judge(|name, dialect| shader.print(name, dialect), &policy);
            prop_assert!(report.verdict() == Verdict::Pass, "{}\n{}\n{}", policy, text, report);
        }
    }
}

#[test]
fn the_generator_finds_a_failure_without_each_needed_rule() {
    for (name, rules) in NEEDED {
        for rule in rules {
            let policy = name.parse::<Policy>().unwrap().without(rule).unwrap();
            let fails = |index| {
                let id = ProgramId { seed: 1, index, attempt: 0 };
                let print = |name: &str, dialect| id.print(ProgramKind::Pixel, name, dialect);
                judge(print, &policy).1.verdict() == Verdict::Fail
            };
            assert!((0..400).any(fails), "nothing fails under {policy}");
        }
    }
}
