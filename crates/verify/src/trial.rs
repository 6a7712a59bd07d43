//! Runs the IR and the machine code on one input.

use quadwave_ir::{Choices, Halt, LaneValue, Launch, LocalMemory, MaskPlan, Outcome, Scalar};
use quadwave_loader::{ArgumentKind, HiddenArgument};
use quadwave_report::{Diagnostic, DiagnosticKind, Error};
use quadwave_sanitize::FindingKind;
use quadwave_scenario::prepare::data::{DataReader, words_of};
use quadwave_scenario::prepare::{Prepared, Resources, place_resources};
use quadwave_scenario::{Scenario, ValuePath};
use quadwave_tools::{JobOutput, diagnostics, sanitize};
use quadwave_wave::{Inexactness, Interpretation, Stop};

use crate::abi::Layout;
use crate::allowed::{AllowedOutcomes, Nearest, Uncertainty};
use crate::case::{Argument, TestInput};
use crate::compare::{Comparison, Difference};
use crate::convention::Convention;
use crate::unit::ParsedFile;
use crate::{bindings, policy_trial};

pub(crate) enum TrialResult {
    Agreed(Box<Agreement>),
    Failed(Box<Failure>),
    /// The IR is undefined on this input.
    Undefined(Diagnostic),
    /// It runs too long, having entered these blocks.
    Endless(Vec<usize>),
    /// After so many steps, something is unsupported, or the results differ in a way that may be
    /// allowed. The function can no longer pass, but another input may still fail.
    Inconclusive(Diagnostic, u64),
}

pub(crate) struct Agreement {
    pub outcome: Outcome,
    pub comparison: Comparison,
    /// Set if the machine code would disagree under the other reading of open behaviour.
    pub reliance: Option<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Failure {
    /// The allowed outcome that is nearest to the machine's.
    pub outcome: Outcome,
    pub differences: Vec<Difference>,
    /// A memory fault or an endless loop.
    pub stop: Option<Diagnostic>,
    pub findings: Vec<Diagnostic>,
    /// The approximate operations that ran, on which the hardware may differ.
    pub caveats: Vec<Diagnostic>,
    /// For each target, whether the machine exported packed words.
    pub packed: [bool; 8],
}

impl Failure {
    fn lacks_wait(&self) -> bool {
        self.findings.iter().any(|it| it.finding_kind() == Some(FindingKind::MissingWait))
    }

    /// Whether something is wrong in both.
    fn overlaps(&self, other: &Self) -> bool {
        let is_shared =
            |own: &Difference| other.differences.iter().any(|it| it.location == own.location);
        self.stop.is_some() && other.stop.is_some()
            || self.lacks_wait() && other.lacks_wait()
            || self.differences.iter().any(is_shared)
    }
}

/// One function and its machine code.
pub(crate) struct Harness<'a> {
    pub unit: &'a ParsedFile<'a>,
    pub layout: Layout<'a>,
    /// Holds the inputs of the last trial.
    pub scenario: Scenario,
    pub lanes: usize,
    /// The bytes of LDS that the compiler has taken for variables and stack slots.
    pub static_lds: u32,
    /// A policy that is judged in place of the machine code.
    pub plan: Option<MaskPlan<'a>>,
}

impl Harness<'_> {
    pub(crate) fn attempt(&mut self, case: &TestInput) -> Result<TrialResult, Error> {
        let (launch, resources) = self.set_up(case)?;
        let unit = self.unit;
        let allowed = AllowedOutcomes {
            reference: &unit.reference,
            function: self.layout.function,
            launch: &launch,
            resources: &resources,
        };
        let with_helpers = self.plan.as_ref().map(MaskPlan::with_helpers).unwrap_or_default();
        let choices = Choices { with_helpers, ..Choices::default() };
        let first = match allowed.run(&choices) {
            Ok(first) => first,
            Err(halt) => return Ok(halted(unit, halt)),
        };
        if let Some(plan) = &self.plan {
            return Ok(policy_trial::attempt(unit, plan, &allowed, first));
        }
        let steps = first.0.steps;
        self.scenario.model.budget = Some(unit.options.budget.unwrap_or(100_000 + 2_000 * steps));
        let (tried, open) = self.run_machine(&allowed, first, Interpretation::Primary)?;
        let (TrialResult::Failed(failure), Some(open)) = (&tried, open) else { return Ok(tried) };
        // A failure stands only if the other reading of the open behaviour fails in the same place.
        let again = allowed.run(&choices).expect("the reference repeats itself");
        Ok(match self.run_machine(&allowed, again, Interpretation::Alternative)?.0 {
            TrialResult::Failed(other) if failure.overlaps(&other) => tried,
            _ => TrialResult::Inconclusive(open, steps),
        })
    }

    /// Also describes the first open behaviour that the run met.
    fn run_machine(
        &self,
        allowed: &AllowedOutcomes,
        first: (Outcome, quadwave_device::Memory),
        interpretation: Interpretation,
    ) -> Result<(TrialResult, Option<Diagnostic>), Error> {
        let steps = first.0.steps;
        let mut prepared = Prepared::with_resources(&self.scenario, allowed.resources.clone())?;
        if interpretation == Interpretation::Alternative {
            prepared.workload = prepared.workload.alternative()?;
        }
        let (execution, found) = sanitize::execute(&prepared.workload)?;
        let mut report = diagnostics::report(&prepared.workload, &execution)?;
        let open = prepared.workload.program.caveats().iter().filter(|it| it.was_hit()).find_map(|caveat| {
            let Inexactness::Open(question) = caveat.inexactness else { return None };
            let message = format!("the results differ, and depend on behaviour that AMD's guides leave open: {question}");
            Some(Diagnostic::new(DiagnosticKind::OpenBehaviour, message).at(prepared.workload.locate(caveat.instruction)))
        });
        let reliance = report.unknowns.pop_if(|it| it.kind() == DiagnosticKind::OpenBehaviour);
        let stop = match &execution.output {
            JobOutput::Stopped(stopped) => {
                let Some(cause) = report.failures.pop().or(report.unknowns.pop()) else {
                    // The two readings stop in different places, or only this one stops.
                    let cause = reliance.expect("a report names a stop, or why it does not");
                    return Ok((TrialResult::Inconclusive(cause, steps), None));
                };
                let cause = cause.without_commands();
                Some(match stopped.stop {
                    Stop::Fault { .. } => cause,
                    Stop::OutOfFuel if self.unit.options.budget.is_none() => {
                        let message = format!(
                            "the IR ends after {steps} instructions, but the machine code runs on"
                        );
                        Diagnostic::new(DiagnosticKind::Endless, message)
                            .at(prepared.workload.locate(stopped.position))
                    }
                    _ => return Ok((TrialResult::Inconclusive(cause, steps), None)),
                })
            }
            _ => None,
        };
        let compare = |outcome: &Outcome, memory: &_| {
            Comparison::of(
                &self.layout,
                &allowed.launch.local_memory,
                &prepared,
                &execution,
                outcome,
                memory,
            )
        };
        let nearest = allowed.nearest(first, stop.is_some(), compare);
        let exports = execution.output.wave().map(|wave| wave.exports());
        let packed = std::array::from_fn(|target| {
            exports.and_then(|it| it.target(target)).is_some_and(|it| it.compressed)
        });
        let findings = found
            .findings
            .into_iter()
            .filter(|it| it.finding_kind() != Some(FindingKind::Hazard))
            .collect();
        let failure =
            Failure { stop, findings, caveats: report.caveats, packed, ..Failure::default() };
        Ok((conclude(self.unit, nearest, failure, reliance), open))
    }

    /// Puts the case into the scenario, and returns the same for the reference.
    pub(crate) fn set_up(&mut self, case: &TestInput) -> Result<(Launch, Resources), Error> {
        let scenario = &mut self.scenario;
        scenario.model.resources.clone_from(&case.resources);
        scenario.model.garbage_seed = Some(case.garbage_seed);
        let resources = place_resources(scenario)?;
        let reader = DataReader { scenario, resources: &resources };
        let (function, place) = (self.layout.function, ValuePath::top("launch"));
        let arguments = function.parameters.iter().zip(&case.arguments);
        let arguments = arguments
            .map(|(parameter, argument)| lane_values(reader, parameter, argument, self.lanes));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let lds = reader.pieces(&case.lds, &place, quadwave_device::Lds::MAX_SIZE.into())?;
        let local_memory = LocalMemory {
            lds_objects: bindings::lds_objects(self.static_lds),
            lds: lds
                .iter()
                .map(|(at, contents)| (*at as u32, words_of(&contents.to_bytes())))
                .collect(),
            stack_objects: bindings::stack_objects(function),
            stack: case.stack.clone(),
        };
        if self.plan.is_none() {
            (scenario.model.sgprs, scenario.model.launch) =
                self.layout.launch(&scenario.shader, case, &arguments);
        }
        // Only the metadata tells a launch where a kernel's implicit arguments go.
        let declared =
            scenario.shader.abi.kernel.iter().flat_map(|it| it.arguments.iter().flatten());
        let has_implicit_arguments = self.layout.convention != Convention::Kernel
            || declared
                .into_iter()
                .any(|it| it.kind == ArgumentKind::Hidden(HiddenArgument::BlockCount(0)));
        let launch = Launch {
            generation: scenario.shader.target.generation,
            lanes: self.lanes,
            coverage: case.coverage,
            arguments,
            attributes: case.attributes.clone(),
            workgroup: quadwave_ir::Workgroup { has_implicit_arguments, ..case.workgroup },
            local_memory,
            max_steps: self.unit.effort.steps,
            keeps_helpers: self.plan.as_ref().is_some_and(MaskPlan::keeps_helpers),
        };
        Ok((launch, resources))
    }
}

/// An argument's value in each lane, now that the resources have their addresses.
fn lane_values(
    reader: DataReader,
    parameter: &quadwave_ir::Parameter,
    argument: &Argument,
    lanes: usize,
) -> Result<Vec<LaneValue>, Error> {
    let (handle, step) = match argument {
        Argument::Values(values) => return Ok(values.clone()),
        Argument::Handle(handle, step) => (handle, step),
    };
    let mut words = bindings::words(reader, handle)?;
    words.resize(words.len().max(parameter.value_type.size().div_ceil(4) as usize), 0);
    let in_lane = |lane| {
        let word =
            |(at, word): (usize, &u32)| Scalar::from(word + if at == 0 { step * lane } else { 0 });
        parameter.value_type.of_words(&Vec::from_iter(words.iter().enumerate().map(word)))
    };
    Ok((0..lanes as u32).map(in_lane).collect())
}

/// The verdict on one input. `seen` has what went wrong apart from the results.
pub(crate) fn conclude(
    unit: &ParsedFile,
    nearest: Nearest,
    seen: Failure,
    reliance: Option<Diagnostic>,
) -> TrialResult {
    let Nearest { comparison, outcome, uncertainty } = nearest;
    // The IR cannot ask for a missing wait. Any other finding may be its own doing.
    let is_right = seen.stop.is_none() && comparison.differences.is_empty();
    if is_right && !seen.lacks_wait() {
        return TrialResult::Agreed(Agreement { outcome, comparison, reliance }.into());
    }
    let steps = outcome.steps;
    let unjudged = |message: String| {
        Diagnostic::new(DiagnosticKind::OpenBehaviour, format!("the results differ, but {message}"))
    };
    match (&outcome.possible_ub, uncertainty) {
        _ if seen.lacks_wait() && seen.stop.is_none() => {}
        (Some((span, cause)), _) => {
            let message = format!("the results differ, but the IR may be undefined: {cause}");
            return TrialResult::Inconclusive(
                Diagnostic::new(DiagnosticKind::UndefinedSource, message)
                    .at(unit.locate(span.clone())),
                steps,
            );
        }
        (_, Some(Uncertainty::Undefined(halt))) if seen.stop.is_none() => {
            return halted(unit, halt);
        }
        (_, Some(Uncertainty::Undefined(_))) => {
            return TrialResult::Inconclusive(
                unjudged("the IR is undefined if its helper lanes take part".into()),
                steps,
            );
        }
        (_, Some(Uncertainty::Open(cause))) => {
            return TrialResult::Inconclusive(unjudged(cause.into()), steps);
        }
        (None, None) => {}
    }
    let differences = if seen.stop.is_some() { Vec::new() } else { comparison.differences };
    TrialResult::Failed(Failure { outcome, differences, ..seen }.into())
}

fn halted(unit: &ParsedFile, halt: Halt) -> TrialResult {
    match halt {
        Halt::Undefined(span, cause) => {
            let message = format!("the IR is undefined on every input tried: {cause}");
            TrialResult::Undefined(
                Diagnostic::new(DiagnosticKind::UndefinedSource, message).at(unit.locate(span)),
            )
        }
        Halt::Endless(entered) => TrialResult::Endless(entered),
        Halt::Unsupported(span, cause) => TrialResult::Inconclusive(
            Diagnostic::new(DiagnosticKind::Unsupported, cause).at(unit.locate(span)),
            0,
        ),
    }
}
