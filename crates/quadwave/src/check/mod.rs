//! Tests a scenario's expectations.

mod cycles;
mod findings;
mod lanes;
mod local_memory;
mod memory;
mod pixels;
mod record;
mod registers;

pub use self::findings::FINDING_KINDS;
pub(crate) use self::pixels::Difference;
use crate::prepare::data::Reader;
use crate::prepare::{Execution, Prepared};
use crate::run::doubts;
use crate::scenario::edit::Edit;
use crate::scenario::model::Expectation;
use crate::scenario::outline::Place;
use crate::{Diagnostic, Error, Report, Scenario, sanitize};

/// How many wrong values a message lists.
const LISTED: usize = 5;

/// What became of one expectation.
enum Judgement {
    Met,
    /// With the edits that would make the scenario expect the present result.
    Unmet(Diagnostic, Vec<Edit>),
    Unknown(Diagnostic),
}

/// A finished run, and the expectation that it is held against.
struct Judge<'a> {
    prepared: &'a Prepared<'a>,
    execution: &'a Execution,
    place: Place,
}

impl Scenario {
    /// Runs the scenario under the sanitizer, and tests its expectations.
    ///
    /// ```
    /// let scenario = quadwave::Scenario::open("shaders/edge-derivative.ron", &Default::default())?;
    /// let report = scenario.check()?;
    /// assert_eq!(report.verdict(), quadwave::Verdict::Pass, "{report}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self) -> Result<Report, Error> {
        self.options.on_threads(|| {
            findings::refuse_unknown_kinds(self)?;
            let prepared = Prepared::new(self)?;
            let (execution, found) = match self.options.no_sanitize {
                true => (prepared.execute(None)?, sanitize::Found::default()),
                false => sanitize::execute(&prepared)?,
            };
            let mut report = doubts::report(&prepared, &execution)?;
            let is_complete =
                report.unknowns.is_empty() && execution.product.stopped_wave().is_none();
            findings::add(
                self,
                found.findings,
                is_complete && !self.options.no_sanitize,
                &mut report,
            );
            report.caveats.extend(found.caveats);
            if !is_complete {
                return Ok(report);
            }
            for (judge, expectation) in judges(&prepared, &execution) {
                let at = || self.source.locate(&judge.place);
                match judge.test(expectation, &mut report.difference)? {
                    Judgement::Met => {}
                    Judgement::Unmet(failure, _) => report.failures.push(failure.at(at())),
                    Judgement::Unknown(unknown) => report.unknowns.push(unknown.at(at())),
                }
            }
            Ok(report)
        })?
    }
}

fn judges<'a>(
    prepared: &'a Prepared,
    execution: &'a Execution,
) -> impl Iterator<Item = (Judge<'a>, &'a Expectation)> {
    let judge = move |index| Judge { prepared, execution, place: Place::top("expect").item(index) };
    (0..).map(judge).zip(&prepared.scenario.model.expect)
}

impl Judge<'_> {
    fn test(
        &self,
        expectation: &Expectation,
        difference: &mut Option<Difference>,
    ) -> Result<Judgement, Error> {
        match expectation {
            Expectation::Image { file, tolerance, target } => {
                self.image(file, self.tolerance(*tolerance)?, *target, difference)
            }
            Expectation::Pixel { at, color, tolerance, target } => {
                self.pixel(*at, *color, self.tolerance(*tolerance)?, *target)
            }
            Expectation::Depth { at, value, tolerance } => {
                self.depth(*at, *value, self.tolerance(*tolerance)?)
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
            // The sanitizer's findings are sorted before this.
            Expectation::Finding { .. } => Ok(Judgement::Met),
        }
    }

    fn scenario(&self) -> &Scenario {
        self.prepared.scenario
    }

    fn reader(&self) -> Reader<'_> {
        Reader { scenario: self.scenario(), resources: &self.prepared.resources }
    }

    /// Blames a field of the expectation or, if that is not written, all of it.
    fn refuse(&self, field: &'static str, cause: impl ToString) -> Error {
        self.scenario().source.error(&self.place.field(field), cause)
    }

    fn tolerance(&self, stated: f64) -> Result<f64, Error> {
        if stated >= 0.0 {
            Ok(stated)
        } else {
            Err(self.refuse("tolerance", "a tolerance must be zero or more"))
        }
    }

    fn trace_note(&self, flags: &str) -> String {
        format!("trace it: {}", self.scenario().command("trace", flags))
    }
}

/// How far apart two floats are. A NaN equals only another NaN.
fn distance(actual: f32, expected: f32) -> f64 {
    match (f64::from(actual) - f64::from(expected)).abs() {
        _ if actual == expected || actual.is_nan() && expected.is_nan() => 0.0,
        distance if distance.is_nan() => f64::INFINITY,
        distance => distance,
    }
}

/// Words are equal bit for bit. Floats may be within a tolerance.
fn words_match(actual: u32, expected: u32, are_floats: bool, tolerance: f64) -> bool {
    actual == expected
        || are_floats && distance(f32::from_bits(actual), f32::from_bits(expected)) <= tolerance
}

fn spelled(word: u32, is_float: bool) -> String {
    if is_float { format!("{:?}", f32::from_bits(word)) } else { format!("{word} ({word:#x})") }
}

/// Data for a scenario's text.
fn data_text(words: &[u32], are_floats: bool) -> String {
    match are_floats {
        true => format!("Floats({:?})", bytemuck::cast_slice::<_, f32>(words)),
        false => format!("Words({words:?})"),
    }
}
