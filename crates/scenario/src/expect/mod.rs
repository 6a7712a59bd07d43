//! Tests a scenario's expectations against a finished run.

mod cycles;
mod evaluator;
mod lanes;
mod local_memory;
mod memory;
mod pixels;
mod registers;
mod values;

use quadwave_report::{DifferenceImage, Error, Report};
use quadwave_tools::{Execution, Workload};

pub(crate) use self::evaluator::{Evaluation, Evaluator};
use crate::model::Expectation;
use crate::outline::ValuePath;
use crate::prepare::Prepared;

/// Adds each expectation that is unmet or unknown to the report.
pub(crate) fn test_all(
    prepared: &Prepared,
    workload: &Workload,
    execution: &Execution,
    report: &mut Report,
) -> Result<(), Error> {
    for (evaluator, expectation) in evaluators(prepared, workload, execution) {
        let at = || prepared.scenario.source.locate(&evaluator.place);
        match evaluator.test(expectation, &mut report.difference)? {
            Evaluation::Met => {}
            Evaluation::Unmet(failure, _) => report.failures.push(failure.at(at())),
            Evaluation::Unknown(unknown) => report.unknowns.push(unknown.at(at())),
        }
    }
    Ok(())
}

/// Each expectation of the scenario, with its evaluator.
pub(crate) fn evaluators<'a>(
    prepared: &'a Prepared,
    workload: &'a Workload,
    execution: &'a Execution,
) -> impl Iterator<Item = (Evaluator<'a>, &'a Expectation)> {
    let places = (0..).map(|index| ValuePath::top("expect").item(index));
    let evaluators = places.map(move |place| Evaluator { prepared, workload, execution, place });
    evaluators.zip(&prepared.scenario.model.expect)
}

impl Evaluator<'_> {
    /// `difference` receives the first picture that is wrong.
    pub(crate) fn test(
        &self,
        expectation: &Expectation,
        difference: &mut Option<DifferenceImage>,
    ) -> Result<Evaluation, Error> {
        match expectation {
            Expectation::Image { file, tolerance, target } => {
                self.image(file, self.tolerance(*tolerance)?, *target, difference)
            }
            Expectation::Pixel { at, color, tolerance, target, sample } => {
                self.pixel(*at, *sample, *color, self.tolerance(*tolerance)?, *target)
            }
            Expectation::Depth { at, value, tolerance, sample } => {
                self.depth(*at, *sample, *value, self.tolerance(*tolerance)?)
            }
            Expectation::Memory { buffer, data, rest_unchanged, tolerance } => {
                self.memory(buffer, data, *rest_unchanged, self.tolerance(*tolerance)?)
            }
            Expectation::Sha256 { buffer, digest } => self.hash(buffer, digest),
            Expectation::Exports { target, lanes, tolerance } => {
                self.exports(*target, lanes, self.tolerance(*tolerance)?)
            }
            Expectation::Registers { sgprs, vgprs, tolerance } => {
                self.registers(sgprs, vgprs, self.tolerance(*tolerance)?)
            }
            Expectation::Lds { data, tolerance } => self.lds(data, self.tolerance(*tolerance)?),
            Expectation::Scratch { data, tolerance } => {
                self.scratch(data, self.tolerance(*tolerance)?)
            }
            Expectation::Cycles { min, max } => self.cycles(*min, *max),
            Expectation::Lanes(lanes) => self.lanes(lanes),
            // The finding policy has tested these.
            Expectation::Finding { .. } => Ok(Evaluation::Met),
        }
    }
}
