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

use rustc_hash::FxHashSet;

use self::paths::Paths;
use self::rule::Check;
pub use self::rule::HazardRule;
use crate::analysis::ProgramAnalysis;
use crate::finding::MOST_FINDINGS;

/// Every rule.
pub fn hazard_rules() -> &'static [HazardRule] {
    rules::RULES
}

/// The result of searching one program.
#[derive(Clone)]
pub(crate) struct Hazards {
    pub found: Vec<BrokenRule>,
    /// Some search ran out of steps.
    pub gave_up: bool,
}

/// Two instructions that are too close, by their indices in the program.
#[derive(Clone, Copy)]
pub(crate) struct BrokenRule {
    pub rule: &'static HazardRule,
    pub producer: usize,
    pub consumer: usize,
}

/// The hazards among the `executed` instructions. `is_callee` says that a caller has run before.
pub(crate) fn search(analysis: &ProgramAnalysis, executed: &[bool], is_callee: bool) -> Hazards {
    let (paths, mut found) = (Paths::new(analysis, executed, is_callee), Vec::new());
    let rules = rules::RULES.iter().filter(|rule| rule.applies_to(analysis.program.target()));
    let searches = Vec::from_iter(rules.filter_map(|rule| match rule.check {
        Check::OnPaths(search) => Some((rule, search)),
        Check::WithWaits => None,
    }));
    let mut causes = FxHashSet::default();
    for consumer in paths.instrs.iter().filter(|instr| executed[instr.index]) {
        for &(rule, search) in &searches {
            if let Some(producer) = search(consumer, &paths) {
                causes.insert((rule.name, producer));
                found.push(BrokenRule { rule, producer, consumer: consumer.index });
            }
        }
        // One more than the limit, so that the caller can tell that it was exceeded.
        if causes.len() > MOST_FINDINGS {
            break;
        }
    }
    Hazards { found, gave_up: paths.gave_up() }
}
