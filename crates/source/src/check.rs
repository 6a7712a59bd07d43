//! Checks a source shader. Its default inputs should neither hide a fault nor cause a report.

use std::num::NonZeroUsize;

use quadwave_isa::MemorySpace;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, Report, Verdict};
use quadwave_sanitize::FindingKind;
use quadwave_scenario::prepare::Prepared;
use quadwave_scenario::with_guess;
use quadwave_tools::check::{Checked, FindingPolicy};
use quadwave_tools::{Workload, code_coverage};

use crate::inputs::{Bound, GUESSES};
use crate::scenario::SourceScenario;

impl SourceScenario {
    /// Runs the shader under the sanitizer, and tests the expectations. A shader with no scenario
    /// is run on further sets of defaults, until one shows a fault.
    pub fn check(&self) -> Result<Report, Error> {
        let policy = self.scenario.finding_policy()?;
        let (workload, Checked { mut report, mut ran, .. }) = self.check_once(&policy)?;
        if policy.no_sanitize {
            return Ok(report);
        }
        let is_searched = !self.is_written() && self.scenario.options.guess.is_none();
        let mut tried = vec![self.bound.clone()];
        for number in (2..=GUESSES.len()).filter(|_| is_searched) {
            if report.verdict() == Verdict::Fail {
                break;
            }
            let bound = self.recipe.shader.bind(number)?;
            let (plan, first) = (&bound.plan, &self.bound.plan);
            let is_same_code = plan.wave_size == first.wave_size && plan.spirv == first.spirv;
            if tried.iter().any(|known| known.plan == bound.plan)
                || is_same_code && !may_diverge(&workload)
            {
                continue;
            }
            let mut other = Self::launch(self.recipe.clone(), bound, NonZeroUsize::new(number))?;
            other.scenario.progress.clone_from(&self.scenario.progress);
            let (_, checked) = other.check_once(&policy)?;
            // What only these guesses cause would be a false alarm, even as "inconclusive".
            let errors = checked.report.findings.into_iter().filter(Diagnostic::is_error);
            let explained =
                errors.map(|error| with_guess(error, &self.scenario, &other.scenario, number));
            report.findings.extend(explained);
            if is_same_code && checked.ran.len() == ran.len() {
                ran.iter_mut().zip(checked.ran).for_each(|(known, ran)| *known |= ran);
            }
            tried.push(other.bound);
        }
        let guesses = (is_searched && self.scenario.is_bare()).then_some(tried.len());
        report.code_coverage = Some(code_coverage(&workload, &ran, guesses));
        Ok(report)
    }

    fn check_once(&self, policy: &FindingPolicy) -> Result<(Workload, Checked), Error> {
        let mut prepared = Prepared::new(&self.scenario)?;
        // The sanitizer would overlook all that guesses might cause. The SPIR-V tells more.
        prepared.workload.names.assumptions = [].into();
        let mut checked = prepared.check(policy)?;
        excuse_guesses(&self.bound, &prepared.workload, &mut checked.report);
        Ok((prepared.workload, checked))
    }
}

/// Whether other inputs could run other instructions, or run them in other lanes.
fn may_diverge(workload: &Workload) -> bool {
    let mut infos = workload.program.instructions().iter().map(|at| at.instruction.info());
    infos.any(|info| info.condition().is_some() || info.compare().is_some() || info.writes_exec())
}

/// Makes the errors of a check inconclusive where real inputs might avoid them.
fn excuse_guesses(bound: &Bound, workload: &Workload, report: &mut Report) {
    let dependence = bound.dependence;
    let is_excused = |diagnostic: &mut Diagnostic| match diagnostic.kind() {
        _ if !diagnostic.is_error() => false,
        DiagnosticKind::MemoryFault => !bound.assumed.inputs.is_empty(),
        DiagnosticKind::Finding(FindingKind::UndefinedValue) => dependence.paths,
        DiagnosticKind::Finding(FindingKind::Race) => {
            match is_in_lds(workload, diagnostic.location()) {
                true => dependence.shared_stores,
                false => dependence.memory_accesses,
            }
        }
        _ => false,
    };
    let note = "this may come from the inputs that were assumed; give the real ones to settle it";
    for list in [&mut report.failures, &mut report.findings] {
        let excused = list.extract_if(.., is_excused);
        report.unknowns.extend(excused.map(|excused| excused.with_notes([note.to_owned()])));
    }
}

fn is_in_lds(workload: &Workload, location: Option<&Location>) -> bool {
    let program = &workload.program;
    let index = location.and_then(|location| program.index_of(location.offset()?));
    let memory = index.and_then(|index| program.instructions()[index].instruction.info().memory());
    memory.is_some_and(|memory| memory.space == MemorySpace::Lds)
}
