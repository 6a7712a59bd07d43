//! Runs the IR and the machine code on one input.

use quadwave_device::Access;
use quadwave_ir::{Choices, Halt, Launch, Outcome, Scalar};
use quadwave_wave::{Doubt, Stop};

use super::abi::Layout;
use super::case::{Argument, Case};
use super::compare::{Comparison, Difference};
use super::{Unit, supply};
use crate::prepare::data::Reader;
use crate::prepare::resources::Resources;
use crate::prepare::{Prepared, Product};
use crate::run::doubts;
use crate::{Diagnostic, Error, Scenario, sanitize};

/// With more operations whose helpers are open, a mismatch proves nothing.
const MOST_OPEN: usize = 7;

pub(super) enum Tried {
    Agreed(Box<Outcome>, Comparison),
    Failed(Box<Failure>),
    /// This input has no answer, after so many steps.
    Discarded(Diagnostic, u64),
    /// No input is likely to have one.
    Unsupported(Diagnostic),
}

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
}

impl Bench<'_> {
    pub(super) fn attempt(&mut self, case: &Case) -> Result<Tried, Error> {
        let (launch, resources) = self.set_up(case)?;
        let (unit, function) = (self.unit, self.layout.function);
        let interpret = |choices: &Choices| {
            let memory = resources.memory(Access::ReadWrite, Access::ReadWrite);
            unit.reference.run(function, &launch, choices, &memory).map(|outcome| (outcome, memory))
        };
        let (outcome, memory) = match interpret(&Choices::default()) {
            Ok(first) => first,
            Err(halt) => return Ok(halted(unit, halt)),
        };
        let steps = outcome.steps;
        self.scenario.model.budget = Some(100_000 + 2_000 * steps);
        let prepared = Prepared::new(&self.scenario)?;
        let (execution, found) = sanitize::execute(&prepared)?;
        let mut report = doubts::report(&prepared, &execution)?;
        let stop = match &execution.product {
            Product::Stopped(stopped) if matches!(stopped.stop, Stop::Unsupported(_)) => {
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
        let (mut open, mut orders) =
            (outcome.open_operations.clone(), 1 + usize::from(outcome.has_contended_atomics));
        let mut is_unsure = outcome.lost_a_helper && stop.is_some();
        let mut nearest = (compare(&outcome, &memory), outcome);
        let mut next = 1;
        while !(is_sound && nearest.0.differences.is_empty())
            && open.len() <= MOST_OPEN
            && next < 2 << open.len()
        {
            // The lowest bit is the order of atomics, and the others are the open operations.
            let with_helpers = open
                .iter()
                .enumerate()
                .filter(|it| next >> it.0 & 2 != 0)
                .map(|it| *it.1)
                .collect();
            let choices = Choices { with_helpers, reverses_atomics: next & 1 != 0 };
            next += 1;
            if choices.reverses_atomics && orders == 1 {
                continue;
            }
            let Ok((outcome, memory)) = interpret(&choices) else {
                is_unsure = true;
                continue;
            };
            open.extend(Vec::from_iter(
                outcome.open_operations.iter().filter(|it| !open.contains(it)),
            ));
            orders = orders.max(1 + usize::from(outcome.has_contended_atomics));
            let comparison = compare(&outcome, &memory);
            if comparison.differences.len() < nearest.0.differences.len() {
                nearest = (comparison, outcome);
            }
        }
        let (comparison, outcome) = nearest;
        if is_sound && comparison.differences.is_empty() {
            return Ok(Tried::Agreed(outcome.into(), comparison));
        }
        let met_open = prepared
            .program
            .caveats()
            .iter()
            .any(|it| it.was_met() && matches!(it.doubt, Doubt::Open(_)));
        if is_unsure || met_open || open.len() > MOST_OPEN {
            let message = "the results differ where the IR or AMD's guides leave too much open";
            return Ok(Tried::Discarded(Diagnostic::new("open-behaviour", message), steps));
        }
        let exports = execution.product.wave().map(|wave| wave.exports());
        let packed = std::array::from_fn(|target| {
            exports.and_then(|it| it.target(target)).is_some_and(|it| it.compressed)
        });
        let differences = if stop.is_some() { Vec::new() } else { comparison.differences };
        Ok(Tried::Failed(Failure { outcome, differences, stop, findings, packed }.into()))
    }

    /// Puts the case into the scenario, and returns the same for the reference.
    fn set_up(&mut self, case: &Case) -> Result<(Launch, Resources), Error> {
        let scenario = &mut self.scenario;
        scenario.model.resources.clone_from(&case.resources);
        scenario.model.garbage_seed = Some(case.garbage_seed);
        let (resources, count) = (Resources::new(scenario)?, scenario.wave_size() as usize);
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
        (scenario.model.sgprs, scenario.model.launch) =
            self.layout.place(&scenario.shader.abi, case, &arguments, count);
        let launch = Launch {
            generation: scenario.shader.target.generation,
            lanes: count,
            coverage: case.coverage,
            arguments,
            attributes: case.attributes.clone(),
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
            Tried::Discarded(Diagnostic::new("endless-source", message), quadwave_ir::STEPS)
        }
        Halt::Unsupported(span, cause) => {
            Tried::Unsupported(Diagnostic::new("unsupported", cause).at(unit.locate(span)))
        }
    }
}
