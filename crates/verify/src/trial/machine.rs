//! Compares a run of the machine code with the reference interpreter, on one input.

use quadwave_ir::{Choices, Meter, Outcome};
use quadwave_memory::AddressSpace;
use quadwave_report::{Diagnostic, DiagnosticKind, Error};
use quadwave_tools::{JobOutput, Workload, diagnostics, sanitize};
use quadwave_wave::{Inexactness, Stop};

use super::allowed::AllowedOutcomes;
use super::code::MachineCode;
use super::result;
use super::result::{Failure, TrialResult};
use crate::audit::Trial;
use crate::compare::comparison::Comparison;
use crate::compare::events;
use crate::findings::Severities;
use crate::input::bindings;
use crate::input::memory::PlacedInput;
use crate::request::ParsedFile;

/// Unless the user sets a budget, the machine code may run this many instructions, and this many
/// more for each IR instruction, before it counts as non-terminating.
const BASE_BUDGET: u64 = 100_000;
const BUDGET_PER_STEP: u64 = 2_000;

/// How the executor's reason begins if a jump leaves the code. A listing that lacks a symbol is
/// refused before it runs.
const STRAY_JUMP: &str = "it jumps to";

/// `first` is the reference's outcome under the default choices, with its final memory.
pub(super) fn attempt(
    file: &ParsedFile,
    code: &MachineCode,
    placed: &PlacedInput,
    allowed: &AllowedOutcomes,
    first: (Outcome, AddressSpace),
) -> Result<TrialResult, Error> {
    let steps = first.0.steps;
    let budget = file.options.budget.unwrap_or(BASE_BUDGET + BUDGET_PER_STEP * steps);
    let workload = code.workload(file.file, placed, budget)?;
    let primary = run(file, code, &workload, allowed, first)?;
    let TrialResult::Failed(failure) = &primary else { return Ok(primary) };
    let Some(question) = open_question(&workload) else { return Ok(primary) };
    // The failure stands only if the other interpretation of open behaviour fails in the same place.
    let again = allowed.run(&Choices::default()).expect("the reference is deterministic");
    Ok(match run(file, code, &workload.alternative()?, allowed, again)? {
        TrialResult::Failed(other) if failure.overlaps(&other) => primary,
        _ => TrialResult::Inconclusive(question),
    })
}

/// Describes the first behaviour that a run of `workload` met and that AMD's guides leave open.
fn open_question(workload: &Workload) -> Option<Diagnostic> {
    workload.program.caveats().iter().filter(|caveat| caveat.was_hit()).find_map(|caveat| {
        let Inexactness::Open(question) = caveat.inexactness else { return None };
        let message = format!(
            "the results differ, and depend on behaviour that AMD's guides leave open: {question}"
        );
        Some(
            Diagnostic::new(DiagnosticKind::OpenBehaviour, message)
                .at(workload.locate(caveat.instruction)),
        )
    })
}

/// Runs `workload` under the sanitizer, and compares its results with the allowed outcomes.
fn run(
    file: &ParsedFile,
    code: &MachineCode,
    workload: &Workload,
    allowed: &AllowedOutcomes,
    first: (Outcome, AddressSpace),
) -> Result<TrialResult, Error> {
    let steps = first.0.steps;
    let (execution, sanitized) = sanitize::execute(workload)?;
    let instructions = match execution.output {
        JobOutput::Stopped(_) => steps,
        ref ended => ended.totals().instructions,
    };
    allowed.launch.meter.add(Meter::INSTRUCTION * instructions);
    let mut report = diagnostics::report(workload, &execution)?;
    let reliance =
        report.unknowns.pop_if(|unknown| unknown.kind() == DiagnosticKind::OpenBehaviour);
    let stop = match &execution.output {
        JobOutput::Stopped(stopped) => {
            let Some(cause) = report.failures.pop().or(report.unknowns.pop()) else {
                // The two interpretations stop in different places, or only this one stops.
                let cause = reliance.expect("a report names a stop, or why it does not");
                return Ok(TrialResult::Inconclusive(cause));
            };
            let cause = cause.without_commands();
            Some(match stopped.stop {
                Stop::Fault { .. } => cause,
                Stop::Unsupported(ref why) if why.starts_with(STRAY_JUMP) => {
                    let message =
                        format!("the IR is well defined, but the machine code is not: {why}");
                    Diagnostic::new(DiagnosticKind::MemoryFault, message)
                        .at(workload.locate(stopped.position))
                }
                Stop::OutOfFuel if file.options.budget.is_none() => {
                    let message = format!(
                        "the IR ends after {steps} instructions, but the machine code runs on"
                    );
                    Diagnostic::new(DiagnosticKind::Endless, message)
                        .at(workload.locate(stopped.position))
                }
                _ => return Ok(TrialResult::Inconclusive(cause)),
            })
        }
        _ => None,
    };
    let passed = events::passed(&code.boundary, workload)?;
    let compare = |outcome: &Outcome, memory: &AddressSpace| {
        let (before, code_address) =
            (&allowed.launch.local_memory, allowed.resources.code_address());
        let mut comparison = Comparison::of(
            &code.layout,
            before,
            workload,
            code_address,
            &execution,
            outcome,
            memory,
        );
        // Only a kernel gives addresses to the LDS variables of a called function.
        if !code.layout.convention.is_called() && allowed.launch.workgroup.further == [0; 3] {
            let lds = execution.lds().map_or(&[][..], |lds| lds.words());
            comparison.lds_variables(lds, bindings::ARGUMENT_LDS, &code.shader.abi, outcome);
        }
        comparison.events(&code.boundary, &passed, outcome, &code.layout, allowed.launch.chip);
        comparison
    };
    let nearest = allowed.nearest(first, stop.is_some(), compare);
    let exports = execution.output.wave().map(|wave| wave.exports());
    let packed = std::array::from_fn(|target| {
        exports.and_then(|exports| exports.target(target)).is_some_and(|words| words.compressed)
    });
    let severities = Severities::new(file.options)?;
    let findings = severities.apply(sanitized.findings);
    let has_failing_finding = findings.iter().any(|finding| severities.fails(finding));
    let (caveats, budget) = (report.caveats, workload.settings.budget);
    let failure = Failure {
        stop,
        findings,
        has_failing_finding,
        caveats,
        packed,
        budget,
        ..Failure::default()
    };
    let mut agreement = match result::conclude(file, nearest, failure, reliance) {
        TrialResult::Agreed(agreement) => agreement,
        other => return Ok(other),
    };
    let (layout, launch, outcome) = (&code.layout, allowed.launch, &agreement.outcome);
    let (boundary, ran) = (&code.boundary, &sanitized.ran);
    let trial = Trial { file, layout, boundary, launch, workload, outcome, ran };
    Ok(match code.audit.run(&trial, &mut agreement.remarks)? {
        Some(breach) => result::breached(file, *agreement, breach, budget),
        None => TrialResult::Agreed(agreement),
    })
}
