//! Hazards: pairs of instructions that the hardware does not interlock, so that the compiler must
//! keep them apart. The earlier is the *producer*, and the later the *consumer*.
//!
//! Most rules depend on no value, so they are checked once after the launch, along the control flow
//! among the instructions that some wave executed. Where AMD's guides, LLVM and ACO differ, a rule
//! fires only if each of them asks for a wait.

mod exposure;
mod instr;
mod paths;
mod rule;
pub(crate) mod rules;
mod sgprs;
mod valu;
mod wait_states;

use self::paths::Paths;
use self::rule::Check;
pub use self::rule::HazardRule;
use crate::analysis::ProgramAnalysis;
use crate::finding::{Finding, MOST_FINDINGS};
use crate::omission::Omission;
use crate::report::GroupReport;

/// Every rule.
pub fn hazard_rules() -> &'static [HazardRule] {
    rules::RULES
}

/// The hazards among the executed instructions. `first_waves` has, for each instruction, the first
/// wave that executed it.
pub fn hazards(analysis: &ProgramAnalysis, first_waves: &[Option<u64>]) -> GroupReport {
    let (paths, mut report) = (Paths::new(analysis, first_waves), GroupReport::default());
    let rules = rules::RULES.iter().filter(|rule| rule.applies_to(analysis.program.target()));
    let searches = Vec::from_iter(rules.filter_map(|rule| match rule.check {
        Check::OnPaths(search) => Some((rule, search)),
        Check::WithWaits => None,
    }));
    for (consumer, wave) in paths.instrs.iter().zip(first_waves) {
        let Some(wave) = *wave else { continue };
        for (rule, search) in &searches {
            if let Some(producer) = search(consumer, &paths) {
                report.add(Finding::without_lanes(rule.problem(producer), consumer.index, wave));
            }
        }
        // One more than the limit, so that the caller can tell that it was exceeded.
        if report.findings.len() > MOST_FINDINGS {
            break;
        }
    }
    report.omissions.extend(paths.gave_up().then_some(Omission::HazardLimit));
    report
}
