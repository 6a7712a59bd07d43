//! Tests a scenario's expectations.

mod cycles;
mod findings;
mod guesses;
mod lanes;
mod local_memory;
mod memory;
mod pixels;
mod record;
mod registers;

use quadwave_wave::Interpretation;

pub use self::findings::FINDING_KINDS;
pub(crate) use self::pixels::Difference;
use crate::prepare::data::DataReader;
use crate::prepare::{Execution, Prepared};
use crate::run::diagnostics;
use crate::scenario::edit::Edit;
use crate::scenario::model::Expectation;
use crate::scenario::outline::ValuePath;
use crate::{CodeCoverage, Diagnostic, Error, Report, Scenario, sanitize};

/// How many wrong values a message lists.
const LISTED: usize = 5;

/// What became of one expectation.
enum Evaluation {
    Met,
    /// With the edits that would make the scenario expect the present result.
    Unmet(Diagnostic, Vec<Edit>),
    Unknown(Diagnostic),
}

/// A finished run, and the expectation that it is held against.
struct Evaluator<'a> {
    prepared: &'a Prepared<'a>,
    execution: &'a Execution,
    place: ValuePath,
}

impl Scenario {
    /// Runs the scenario under the sanitizer, and tests its expectations. A bare shader is
    /// run on further guessed inputs for as long as they reach more of its code.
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
            let Checked { mut report, ran, .. } = check_once(&prepared)?;
            match (self.options.no_sanitize, self.is_bare()) {
                (true, _) => {}
                (false, true) => guesses::check_the_rest(&prepared, ran, &mut report)?,
                (false, false) => {
                    report.code_coverage = Some(CodeCoverage::new(&prepared, &ran, None))
                }
            }
            Ok(report)
        })?
    }
}

/// The result of checking one set of inputs.
struct Checked {
    report: Report,
    /// For each instruction, whether it ran. Empty with no sanitizer.
    ran: Vec<bool>,
    /// Every wave ended, and no result depends on open behaviour.
    is_complete: bool,
}

fn execute(prepared: &Prepared) -> Result<(Execution, sanitize::SanitizerOutput), Error> {
    match prepared.scenario.options.no_sanitize {
        true => Ok((prepared.execute(None)?, sanitize::SanitizerOutput::default())),
        false => sanitize::execute(prepared),
    }
}

fn check_once(prepared: &Prepared) -> Result<Checked, Error> {
    let scenario = prepared.scenario;
    let (execution, found) = execute(prepared)?;
    let finish = |mut report: Report, findings| {
        let is_complete = report.unknowns.is_empty() && execution.product.stopped_wave().is_none();
        findings::add(
            scenario,
            findings,
            is_complete && !scenario.options.no_sanitize,
            &mut report,
        );
        (report, is_complete)
    };
    let (mut report, is_complete);
    if let Some(question) = diagnostics::open_question(prepared) {
        // A finding or an unmet expectation stands only if the other reading gives it too.
        let other = Prepared::with_interpretation(scenario, Interpretation::Alternative)?;
        let (other_execution, other_found) = execute(&other)?;
        let both = [&execution, &other_execution];
        let start = diagnostics::under_both_interpretations(prepared, both, question.clone());
        (report, is_complete) = finish(start.clone(), found.findings);
        let (mut second, _) = finish(start, other_found.findings);
        if is_complete {
            test_expectations(prepared, &execution, &mut report)?;
            test_expectations(&other, &other_execution, &mut second)?;
        }
        keep_what_both_report(&mut report, &second, question);
    } else {
        (report, is_complete) =
            finish(diagnostics::of_settled_run(prepared, &execution), found.findings);
        if is_complete {
            test_expectations(prepared, &execution, &mut report)?;
        }
    }
    report.caveats.extend(found.caveats);
    Ok(Checked { is_complete: is_complete && report.unknowns.is_empty(), report, ran: found.ran })
}

fn test_expectations(
    prepared: &Prepared,
    execution: &Execution,
    report: &mut Report,
) -> Result<(), Error> {
    for (evaluator, expectation) in evaluators(prepared, execution) {
        let at = || prepared.scenario.source.locate(&evaluator.place);
        match evaluator.test(expectation, &mut report.difference)? {
            Evaluation::Met => {}
            Evaluation::Unmet(failure, _) => report.failures.push(failure.at(at())),
            Evaluation::Unknown(unknown) => report.unknowns.push(unknown.at(at())),
        }
    }
    Ok(())
}

/// Replaces the errors that only one reading of open behaviour gives with the open question.
fn keep_what_both_report(report: &mut Report, other: &Report, question: Diagnostic) {
    let is_in = |list: &[Diagnostic], one: &Diagnostic| {
        !one.is_error() || list.iter().any(|known| known.has_cause_of(one))
    };
    let is_within = |a: &Report, b: &Report| {
        a.failures.iter().all(|it| is_in(&b.failures, it))
            && a.findings.iter().all(|it| is_in(&b.findings, it))
    };
    if !(is_within(report, other) && is_within(other, report)) {
        report.failures.retain(|failure| is_in(&other.failures, failure));
        report.findings.retain(|finding| is_in(&other.findings, finding));
        report.unknowns.extend((!report.unknowns.contains(&question)).then_some(question));
    }
}

fn evaluators<'a>(
    prepared: &'a Prepared,
    execution: &'a Execution,
) -> impl Iterator<Item = (Evaluator<'a>, &'a Expectation)> {
    let evaluator =
        move |index| Evaluator { prepared, execution, place: ValuePath::top("expect").item(index) };
    (0..).map(evaluator).zip(&prepared.scenario.model.expect)
}

impl Evaluator<'_> {
    fn test(
        &self,
        expectation: &Expectation,
        difference: &mut Option<Difference>,
    ) -> Result<Evaluation, Error> {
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
            Expectation::Finding { .. } => Ok(Evaluation::Met),
        }
    }

    fn scenario(&self) -> &Scenario {
        self.prepared.scenario
    }

    fn reader(&self) -> DataReader<'_> {
        DataReader { scenario: self.scenario(), resources: &self.prepared.resources }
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

fn format_word(word: u32, is_float: bool) -> String {
    if is_float { format!("{:?}", f32::from_bits(word)) } else { format!("{word} ({word:#x})") }
}

/// Data for a scenario's text.
fn data_text(words: &[u32], are_floats: bool) -> String {
    match are_floats {
        true => format!("Floats({:?})", bytemuck::cast_slice::<_, f32>(words)),
        false => format!("Words({words:?})"),
    }
}
