//! Runs two workloads that should give the same results, and decides what their differences mean.

use quadwave_report::{Diagnostic, DiagnosticKind, Error, Verdict, words};
use quadwave_sanitize::FindingKind;
use quadwave_tools::{Workload, code_coverage, diagnostics, sanitize};
use quadwave_wave::Stop;

use super::results::{Differences, IsPointer, RunResults};
use super::rules::ComparisonRules;
use crate::verification::Verified;

/// No more random inputs are tried once this many instructions have run.
const INSTRUCTIONS: u64 = 100_000_000;

/// Decoding an instruction counts as running this many.
const DECODE_COST: u64 = 30;

/// A run that exhausts its budget is charged so that this many of them use up `INSTRUCTIONS`.
const ENDLESS_RUNS: u64 = 50;

/// How many differences a message lists.
const LISTED: usize = 8;

/// What one pair of workloads added to the verdict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// The results agree, or are inconclusive for a reason that is already recorded.
    Nothing,
    /// The results are inconclusive for a new reason.
    NewUnknown,
    Failure,
    /// This side ran out of budget while the other finished. Nothing was recorded.
    NeedsLargerBudget(usize),
}

/// Accumulates the verdict on two listings over many inputs.
pub(super) struct Comparator {
    /// A workload of each listing, for its program and its names.
    listings: [Workload; 2],
    rules: ComparisonRules,
    verified: Verified,
    /// For each listing, the instructions that ran on compared inputs.
    ran: [Vec<bool>; 2],
    unfinished: Vec<Unfinished>,
    /// The work done so far, in instructions.
    cost: u64,
}

/// An input on which neither listing finished.
struct Unfinished {
    cause: Diagnostic,
    /// For each listing, the instructions that ran.
    ran: [Vec<bool>; 2],
}

/// Whether a result may be anything after this finding.
fn leaves_results_undefined(finding: &Diagnostic) -> bool {
    finding.finding_kind().is_some_and(FindingKind::leaves_results_undefined)
}

/// The value of `make` for the first listing and for the second.
pub(super) fn both<T>(mut make: impl FnMut(usize) -> Result<T, Error>) -> Result<[T; 2], Error> {
    Ok([make(0)?, make(1)?])
}

fn mismatch(kind: DiagnosticKind, places: &[String], remark: &str) -> Diagnostic {
    let message =
        format!("the two listings differ in {}{remark}", words::count(places.len(), "place"));
    Diagnostic::new(kind, message).with_notes(places.iter().take(LISTED).cloned())
}

impl Comparator {
    pub(super) fn new(listings: [Workload; 2], rules: ComparisonRules) -> Self {
        let function = listings[0].names.shader.entry.name.clone().unwrap_or_default();
        let mut verified = Verified { function, ..Verified::default() };
        for names in listings.iter().map(|listing| &listing.names) {
            for assumption in &names.shader.assumptions {
                let message =
                    format!("assumed for {}: {assumption}", names.invocation.file.display());
                verified.report.caveats.push(Diagnostic::new(DiagnosticKind::Assumed, message));
            }
        }
        let ran =
            listings.each_ref().map(|listing| vec![false; listing.program.instructions().len()]);
        Self { listings, rules, verified, ran, unfinished: Vec::new(), cost: 0 }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.verified.report.verdict() == Verdict::Fail
    }

    /// Whether one listing has already run out of budget on an input that the other finished.
    pub(super) fn has_hung(&self) -> bool {
        self.verified.report.unknowns.iter().any(|unknown| unknown.kind() == DiagnosticKind::Budget)
    }

    pub(super) fn is_out_of_budget(&self) -> bool {
        self.cost > INSTRUCTIONS
    }

    /// Runs both workloads and records the comparison. With `is_sanitized` the sanitizer always runs,
    /// and otherwise only to explain a mismatch. Only with `may_retry` is a larger budget asked for.
    pub(super) fn compare(
        &mut self,
        workloads: &[Workload; 2],
        is_pointer: &IsPointer,
        is_sanitized: bool,
        may_retry: bool,
    ) -> Result<Evidence, Error> {
        let results = both(|side| RunResults::of(&workloads[side], &self.rules.returned))?;
        let sizes = workloads.iter().map(|workload| workload.program.instructions().len() as u64);
        self.cost += DECODE_COST * sizes.sum::<u64>();
        let stops = results.each_ref().map(RunResults::stop);
        let stopped = stops.iter().position(Option::is_some);
        let is_one_sided = stops[0].is_some() != stops[1].is_some();
        if let Some(side) = stopped
            && may_retry
            && is_one_sided
            && stops[side] == Some(&Stop::OutOfFuel)
        {
            return Ok(Evidence::NeedsLargerBudget(side));
        }
        for (results, stop) in results.iter().zip(stops) {
            let penalty =
                if stop == Some(&Stop::OutOfFuel) { INSTRUCTIONS / ENDLESS_RUNS } else { 0 };
            self.cost += results.execution.output.totals().instructions + penalty;
        }
        let differences = match stopped {
            None => self.differences(&results, is_pointer),
            Some(_) => Differences::default(),
        };
        let is_mismatch = !differences.certain.is_empty() && self.rules.abi_difference.is_none();
        let sanitized = match is_sanitized || is_mismatch {
            true => both(|side| Ok(sanitize::execute(&workloads[side])?.1))?,
            false => Default::default(),
        };
        // The simulator delivers every load at once, so a missing wait never shows in the results.
        let severities = &self.rules.severities;
        let mut shown = severities.apply(findings(&sanitized));
        shown.retain(|finding| severities.fails(finding) || !finding.is_error());
        let has_failing_finding = shown.iter().any(Diagnostic::is_error);
        crate::findings::add_new(&mut self.verified.report.findings, shown);

        let evidence = if let Some(side) = stopped {
            let mut report =
                diagnostics::of_settled_run(&workloads[side], &results[side].execution);
            let cause = report.unknowns.remove(0).without_commands();
            if is_one_sided {
                let other = workloads[1 - side].names.invocation.file.display();
                self.discard(cause.with_notes([format!("{other} ends on the same input")]))
            } else {
                self.verified.coverage.discarded += 1;
                if is_sanitized || self.unfinished.is_empty() {
                    self.unfinished
                        .push(Unfinished { cause, ran: sanitized.map(|output| output.ran) });
                }
                Evidence::Nothing
            }
        } else {
            for (known, output) in self.ran.iter_mut().zip(&sanitized) {
                known.iter_mut().zip(&output.ran).for_each(|(known, ran)| *known |= ran);
            }
            match self.open_question(workloads, is_pointer, &differences)? {
                Some(question) => self.discard(question),
                None => self.record(&differences, &sanitized),
            }
        };
        Ok(if has_failing_finding { Evidence::Failure } else { evidence })
    }

    fn differences(&self, results: &[RunResults; 2], is_pointer: &IsPointer) -> Differences {
        Differences::between(results, &self.rules.returned, self.rules.tolerance, is_pointer)
    }

    /// The open behaviour that the runs met, if its other interpretation changes whether they agree.
    fn open_question(
        &self,
        workloads: &[Workload; 2],
        is_pointer: &IsPointer,
        differences: &Differences,
    ) -> Result<Option<Diagnostic>, Error> {
        let Some(question) = workloads.iter().find_map(diagnostics::open_question) else {
            return Ok(None);
        };
        let alternatives = both(|side| workloads[side].alternative())?;
        let results = both(|side| RunResults::of(&alternatives[side], &self.rules.returned))?;
        let matters = results.iter().any(|run| run.stop().is_some())
            || self.differences(&results, is_pointer).certain.is_empty()
                != differences.certain.is_empty();
        Ok(matters.then_some(question))
    }

    /// Records an input on which both listings finished.
    fn record(
        &mut self,
        differences: &Differences,
        sanitized: &[sanitize::SanitizerOutput; 2],
    ) -> Evidence {
        let places = &differences.certain;
        let is_undefined = |output: &sanitize::SanitizerOutput| {
            output.findings.iter().any(leaves_results_undefined)
        };
        if places.is_empty() && !differences.by_type.is_empty() {
            let remark = ", but that may be rounding: the type of these words is not known";
            self.discard(mismatch(DiagnosticKind::UnknownResults, &differences.by_type, remark))
        } else if places.is_empty() && !differences.possible.is_empty() {
            let remark = ", but these registers may be temporaries and not results";
            self.discard(mismatch(DiagnosticKind::UnknownResults, &differences.possible, remark))
        } else if places.is_empty() {
            self.verified.coverage.inputs += 1;
            Evidence::Nothing
        } else if let Some(abi_difference) = &self.rules.abi_difference {
            let remark = format!(", but both may be right: {abi_difference}");
            self.discard(mismatch(DiagnosticKind::DifferentAbi, places, &remark))
        } else if sanitized.iter().all(is_undefined) {
            let remark = ", but both results depend on undefined values";
            self.discard(mismatch(DiagnosticKind::UndefinedSource, places, remark))
        } else {
            let Verified { report, coverage, .. } = &mut self.verified;
            report.failures.push(
                mismatch(DiagnosticKind::Mismatch, places, "").with_notes(self.rules.hint.clone()),
            );
            report.findings.extend(findings(sanitized).filter(leaves_results_undefined));
            coverage.inputs += 1;
            Evidence::Failure
        }
    }

    /// Counts an inconclusive input, and keeps its `cause` if that is the first of its kind.
    fn discard(&mut self, cause: Diagnostic) -> Evidence {
        self.verified.coverage.discarded += 1;
        let unknowns = &mut self.verified.report.unknowns;
        if unknowns.iter().any(|known| known.kind() == cause.kind()) {
            return Evidence::Nothing;
        }
        unknowns.push(cause);
        Evidence::NewUnknown
    }

    pub(super) fn finish(self) -> Verified {
        let has_failed = self.has_failed();
        let Self { listings, mut verified, ran, unfinished, .. } = self;
        let report = &mut verified.report;
        if has_failed {
            report.unknowns.clear();
            return verified;
        }
        // An unfinished input is ignored only if it trapped, or compared inputs ran all of its code.
        let is_uncompared = |input: &Unfinished| {
            let mut pairs = input.ran.iter().zip(&ran).flat_map(|(own, ran)| own.iter().zip(ran));
            verified.coverage.inputs == 0
                || !input.cause.is_trap() && pairs.any(|(&own, &ran)| own && !ran)
        };
        report.unknowns.extend(unfinished.into_iter().find(is_uncompared).map(|input| input.cause));
        for (listing, ran) in listings.iter().zip(&ran) {
            let coverage = code_coverage(listing, ran, None);
            if report.unknowns.is_empty() {
                report.unknowns.extend(coverage.shortfall());
            }
            let file = listing.names.invocation.file.display();
            let note =
                Diagnostic::new(DiagnosticKind::CodeCoverage, format!("in {file}, {coverage}"));
            report.caveats.push(note.with_detail("code_coverage", serde_json::json!(coverage)));
        }
        verified
    }
}

/// The sanitizer's findings in both listings. No command can repeat their runs, so none is offered.
fn findings(sanitized: &[sanitize::SanitizerOutput; 2]) -> impl Iterator<Item = Diagnostic> {
    sanitized.iter().flat_map(|output| &output.findings).cloned().map(Diagnostic::without_commands)
}
