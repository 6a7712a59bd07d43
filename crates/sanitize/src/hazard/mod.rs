//! Rules about the distance between two instructions. Most depend on no value, so they are checked
//! on the paths of the code, among the instructions that some wave executed.
//!
//! Where the sources differ, a rule fires only if each of them asks for a wait.

mod instr;
mod paths;
mod rules;
mod sgprs;
mod valu;
mod wait_states;

use quadwave_isa::{Generation, Target, WaveSize};

use self::instr::HazardInstr;
use self::paths::Paths;
pub(crate) use self::rules::{D16_OTHER_HALF, LOAD_INTO_OTHER_LANES};
use crate::{Finding, GroupReport, MOST_FINDINGS, Omission, Problem, ProgramAnalysis};

/// One hazard of the hardware.
pub struct HazardRule {
    /// What findings call it.
    pub name: &'static str,
    /// Who states it.
    pub source: &'static str,
    generations: &'static [Generation],
    only_wave64: bool,
    /// What it asks for.
    remedy: &'static str,
    check: Check,
}

enum Check {
    /// Given any instruction, returns the index of a producer that comes too soon before it.
    OnPaths(fn(&HazardInstr, &Paths) -> Option<usize>),
    /// It depends on the counters, and is checked with the waits.
    WithWaits,
}

impl HazardRule {
    /// Whether this target has the hazard.
    pub fn applies_to(&self, target: Target) -> bool {
        self.generations.contains(&target.generation)
            && (!self.only_wave64 || target.wave_size == WaveSize::W64)
    }

    pub(crate) fn problem(&self, producer: usize) -> Problem {
        Problem::Hazard { rule: self.name, remedy: self.remedy, source: self.source, producer }
    }
}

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
                report.add(Finding::of_no_lane(rule.problem(producer), consumer.index, wave));
            }
        }
        // The one past the limit shows that there are more.
        if report.findings.len() > MOST_FINDINGS {
            break;
        }
    }
    report.omissions.extend(paths.gave_up().then_some(Omission::HazardLimit));
    report
}
