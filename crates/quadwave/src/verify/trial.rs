//! Runs the IR and the machine code on one input.

use quadwave_ir::{Choices, Halt, Launch, Outcome, Plan, Scalar};
use quadwave_wave::{Doubt, Reading, Stop};

use super::abi::Layout;
use super::allowed::{Allowed, Nearest};
use super::case::{Argument, Case};
use super::compare::{Comparison, Difference};
use super::unit::Unit;
use super::{policy, supply};
use crate::prepare::data::Reader;
use crate::prepare::resources::Resources;
use crate::prepare::{Prepared, Product};
use crate::run::doubts;
use crate::{Diagnostic, Error, Scenario, sanitize};

pub(super) enum Tried {
    Agreed(Box<Outcome>, Comparison),
    Failed(Box<Failure>),
    /// This input has no answer, after so many steps.
    Discarded(Diagnostic, u64),
    /// No input is likely to have one.
    Unsupported(Diagnostic),
}

impl Tried {
    pub(super) fn too_open(steps: u64) -> Self {
        let message = "the results differ where the IR or AMD's guides leave too much open";
        Self::Discarded(Diagnostic::new("open-behaviour", message), steps)
    }
}

#[derive(Default)]
pub(super) struct Failure {
    /// The allowed outcome that is nearest to the machine's.
    pub outcome: Outcome,
    pub differences: Vec<Difference>,
    /// A memory fault or an endless loop.
    pub stop: Option<Diagnostic>,
    pub findings: Vec<Diagnostic>,
    /// For each target, whether the machine exported packed words.
    pub packed: [bool; 8],
}

/// One function and its machine code.
pub(super) struct Bench<'a> {
    pub unit: &'a Unit<'a>,
    pub layout: Layout<'a>,
    /// Holds the inputs of the last trial.
    pub scenario: Scenario,
    pub lanes: usize,
    /// A policy that is judged in place of the machine code.
    pub plan: Option<Plan<'a>>,
}

impl Bench<'_> {
    pub(super) fn attempt(&mut self, case: &Case) -> Result<Tried, Error> {
        let (launch, resources) = self.set_up(case)?;
        let unit = self.unit;
        let allowed = Allowed {
            reference: &unit.reference,
            function: self.layout.function,
            launch: &launch,
            resources: &resources,
        };
        let with_helpers = self.plan.as_ref().map(Plan::with_helpers).unwrap_or_default();
        let (outcome, memory) = match allowed.run(&Choices { with_helpers, ..Choices::default() }) {
            Ok(first) => first,
            Err(halt) => return Ok(halted(unit, halt)),
        };
        if let Some(plan) = &self.plan {
            return Ok(policy::attempt(unit, plan, &allowed, (outcome, memory)));
        }
        let steps = outcome.steps;
        self.scenario.model.budget = Some(unit.options.budget.unwrap_or(100_000 + 2_000 * steps));
        let prepared =
            Prepared::with_resources(&self.scenario, resources.clone(), Reading::Primary)?;
        let (execution, found) = sanitize::execute(&prepared)?;
        let mut report = doubts::report(&prepared, &execution)?;
        let stop = match &execution.product {
            Product::Stopped(stopped) if matches!(stopped.stop, Stop::Unsupported(_)) => {
                return Ok(Tried::Unsupported(report.unknowns.remove(0).without_commands()));
            }
            Product::Stopped(stopped)
                if stopped.stop == Stop::OutOfFuel && unit.options.budget.is_some() =>
            {
                return Ok(Tried::Unsupported(report.unknowns.remove(0).without_commands()));
            }
            Product::Stopped(stopped) if !matches!(stopped.stop, Stop::Fault { .. }) => {
                let message =
                    format!("the IR ends after {steps} instructions, but the machine code runs on");
                Some(Diagnostic::new("endless", message).at(prepared.locate(stopped.position)))
            }
            Product::Stopped(_) => {
                report.failures.pop().or(report.unknowns.pop()).map(Diagnostic::without_commands)
            }
            _ => None,
        };
        let findings: Vec<_> =
            found.findings.into_iter().filter(|it| it.kind() != "hazard").collect();
        // The IR cannot ask for a missing wait. Any other finding may be its own doing.
        let is_sound = stop.is_none() && findings.iter().all(|it| it.kind() != "missing-wait");
        let compare = |outcome: &Outcome, memory: &_| {
            Comparison::of(self.layout, &prepared, &execution, outcome, memory)
        };
        let Nearest { comparison, outcome, is_unsure } =
            allowed.nearest((outcome, memory), stop.is_some(), compare);
        if is_sound && comparison.differences.is_empty() {
            return Ok(Tried::Agreed(outcome.into(), comparison));
        }
        let met_open = prepared
            .program
            .caveats()
            .iter()
            .any(|it| it.was_met() && matches!(it.doubt, Doubt::Open(_)));
        if is_unsure || met_open {
            return Ok(Tried::too_open(steps));
        }
        let exports = execution.product.wave().map(|wave| wave.exports());
        let packed = std::array::from_fn(|target| {
            exports.and_then(|it| it.target(target)).is_some_and(|it| it.compressed)
        });
        let differences = if stop.is_some() { Vec::new() } else { comparison.differences };
        Ok(Tried::Failed(Failure { outcome, differences, stop, findings, packed }.into()))
    }

    /// Puts the case into the scenario, and returns the same for the reference.
    pub(super) fn set_up(&mut self, case: &Case) -> Result<(Launch, Resources), Error> {
        let scenario = &mut self.scenario;
        scenario.model.resources.clone_from(&case.resources);
        scenario.model.garbage_seed = Some(case.garbage_seed);
        let (resources, count) = (Resources::new(scenario)?, self.lanes);
        let mut arguments = Vec::new();
        for (parameter, argument) in self.layout.function.parameters.iter().zip(&case.arguments) {
            arguments.push(match argument {
                Argument::Values(values) => values.clone(),
                Argument::Handle(handle, step) => {
                    let mut words =
                        supply::words(Reader { scenario, resources: &resources }, handle)?;
                    words.resize(
                        words.len().max(parameter.value_type.size().div_ceil(4) as usize),
                        0,
                    );
                    let in_lane = |lane| {
                        let word = |(at, word): (usize, &u32)| {
                            Scalar::from(word + if at == 0 { step * lane } else { 0 })
                        };
                        parameter
                            .value_type
                            .of_words(&Vec::from_iter(words.iter().enumerate().map(word)))
                    };
                    (0..count as u32).map(in_lane).collect()
                }
            });
        }
        if self.plan.is_none() {
            (scenario.model.sgprs, scenario.model.launch) =
                self.layout.place(&scenario.shader.abi, case, &arguments, count);
        }
        let launch = Launch {
            generation: scenario.shader.target.generation,
            lanes: count,
            coverage: case.coverage,
            arguments,
            attributes: case.attributes.clone(),
            most_steps: self.unit.effort.steps,
            keeps_helpers: self.plan.as_ref().is_some_and(Plan::keeps_helpers),
            loose_floats: self.unit.loose_floats
                || self
                    .layout
                    .function
                    .attributes
                    .get("unsafe-fp-math")
                    .is_some_and(|it| it == "true"),
        };
        Ok((launch, resources))
    }
}

fn halted(unit: &Unit, halt: Halt) -> Tried {
    match halt {
        Halt::Undefined(span, cause) => {
            let message = format!("the IR is undefined on every input tried: {cause}");
            Tried::Discarded(Diagnostic::new("undefined-source", message).at(unit.locate(span)), 0)
        }
        Halt::Endless => {
            let message = "the IR is endless on every input tried";
            Tried::Discarded(Diagnostic::new("endless-source", message), unit.effort.steps)
        }
        Halt::Unsupported(span, cause) => {
            Tried::Unsupported(Diagnostic::new("unsupported", cause).at(unit.locate(span)))
        }
    }
}
