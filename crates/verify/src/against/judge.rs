//! Runs both listings on each input, and decides what their differences mean.

use quadwave_isa::{Body, DppPattern, Instruction};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, words};
use quadwave_sanitize::FindingKind;
use quadwave_scenario::model::{self, Launch};
use quadwave_scenario::prepare::Prepared;
use quadwave_scenario::{Scenario, limits, syntax};
use quadwave_tools::{JobOutput, code_coverage, diagnostics, sanitize};
use quadwave_wave::Stop;

use super::results::{Differences, RunResults};
use super::returned::ReturnRegisters;
use super::tolerance::FloatTolerance;
use crate::verification::{Coverage, Verified};

/// The most instructions of one wave, unless the user states a budget.
const BUDGET: u64 = 200_000;

/// How often a listing that outlasts that budget, where the other ends, gets the full one.
const LONG_RUNS: usize = 3;

/// Random inputs stop after this many instructions in all.
const INSTRUCTIONS: u64 = 100_000_000;

/// Decoding an instruction counts as running this many.
const DECODE_COST: u64 = 30;

/// They also stop after this many runs that outlast their budget.
const ENDLESS_RUNS: u64 = 50;

/// How many differences a message lists.
const LISTED: usize = 8;

/// Whether a result may be anything after this finding.
fn leaves_results_undefined(finding: &Diagnostic) -> bool {
    finding.finding_kind().is_some_and(FindingKind::leaves_results_undefined)
}

/// What is the same for every input.
struct ComparisonRules {
    returned: ReturnRegisters,
    tolerance: FloatTolerance,
    /// Why both may be right although they differ.
    abi_difference: Option<String>,
    /// What else a mismatch may come from.
    hint: Option<String>,
}

pub(super) struct Comparator {
    listings: [Scenario; 2],
    rules: ComparisonRules,
    tally: Tally,
    long_runs: usize,
}

#[derive(Default)]
struct Tally {
    verified: Verified,
    /// For each listing, the instructions that ran on compared inputs.
    ran: [Vec<bool>; 2],
    /// Each input on which neither listing ended: why, and what each ran.
    unfinished: Vec<(Diagnostic, [Vec<bool>; 2])>,
    executed: u64,
    /// The first listing's inputs on which the verdict rests.
    witness: Option<model::Scenario>,
}

/// Whether its result depends on how many lanes a wave has.
fn sees_wave_size(instruction: &Instruction) -> bool {
    let parts = [
        "mbcnt",
        "readlane",
        "readfirstlane",
        "writelane",
        "permlane",
        "permute",
        "s_bcnt",
        "s_ctz",
    ];
    let dpp = if let Body::Vector(alu) = &instruction.body { alu.dpp } else { None };
    parts.iter().any(|part| instruction.opcode.operation.contains(part))
        || dpp.is_some_and(|dpp| !matches!(dpp.pattern, DppPattern::QuadPermute(_)))
}

/// The code of the vertex shader that a driver's dump holds beside the pixel shader.
fn vertex_shader(listing: &Scenario) -> Option<Vec<u8>> {
    listing.shader.driver?;
    let mut options = listing.options.for_loader().ok()?;
    options.entry = Some("vertex".into());
    Some(quadwave_loader::load_file(listing.file(), &options).ok()?.image.bytes().to_vec())
}

impl ComparisonRules {
    fn new(listings: &[Scenario; 2], mut abi_difference: Option<String>) -> Result<Self, Error> {
        let prepared = [Prepared::new(&listings[0])?, Prepared::new(&listings[1])?];
        let any = |is_such: &dyn Fn(&Instruction) -> bool| {
            prepared
                .iter()
                .flat_map(|it| it.workload.program.instructions())
                .any(|at| is_such(&at.instruction))
        };
        if listings[0].wave_size() != listings[1].wave_size() && any(&sees_wave_size) {
            abi_difference
                .get_or_insert("their wave sizes differ, and the code looks across lanes".into());
        }
        let mut hint = None;
        if any(&|instruction| matches!(instruction.body, Body::Parameter(_))) {
            let moved = "a compiler may move arithmetic on an attribute into the vertex shader";
            match listings.each_ref().map(vertex_shader) {
                [Some(a), Some(b)] if a == b => {}
                [Some(_), Some(_)] => {
                    abi_difference
                        .get_or_insert(format!("their vertex shaders differ too, and {moved}"));
                }
                _ => hint = Some(format!("both got the same attributes, but {moved}")),
            }
        }
        let code = prepared.iter().flat_map(|it| it.workload.program.instructions());
        let tolerance = FloatTolerance::of(code.map(|at| &at.instruction));
        Ok(Self {
            returned: ReturnRegisters::of(prepared.each_ref()),
            tolerance,
            abi_difference,
            hint,
        })
    }

    fn differences(&self, [a, b]: &[RunResults; 2]) -> Differences {
        a.differences(b, &self.returned, self.tolerance)
    }
}

fn both<T>(mut make: impl FnMut(usize) -> Result<T, Error>) -> Result<[T; 2], Error> {
    Ok([make(0)?, make(1)?])
}

fn stop<'a>(results: &'a RunResults) -> Option<&'a Stop> {
    if let JobOutput::Stopped(stopped) = &results.execution.output {
        Some(&stopped.stop)
    } else {
        None
    }
}

fn mismatch(kind: DiagnosticKind, places: &[String], remark: &str) -> Diagnostic {
    let message =
        format!("the two listings differ in {}{remark}", words::count(places.len(), "place"));
    Diagnostic::new(kind, message).with_notes(places.iter().take(LISTED).cloned())
}

impl Comparator {
    pub(super) fn new(
        listings: [Scenario; 2],
        abi_difference: Option<String>,
    ) -> Result<Self, Error> {
        let (rules, mut tally) =
            (ComparisonRules::new(&listings, abi_difference)?, Tally::default());
        tally.verified.function = listings[0].shader.entry.name.clone().unwrap_or_default();
        for listing in &listings {
            for assumption in &listing.shader.assumptions {
                let message = format!("assumed for {}: {assumption}", listing.file().display());
                tally
                    .verified
                    .report
                    .caveats
                    .push(Diagnostic::new(DiagnosticKind::Assumed, message));
            }
        }
        Ok(Self { listings, rules, tally, long_runs: 0 })
    }

    pub(super) fn has_failed(&self) -> bool {
        self.tally.verified.report.verdict() == quadwave_report::Verdict::Fail
    }

    pub(super) fn is_out_of_budget(&self) -> bool {
        self.tally.executed > INSTRUCTIONS
    }

    pub(super) fn compare(
        &mut self,
        inputs: [model::Scenario; 2],
        is_sanitized: bool,
    ) -> Result<(), Error> {
        for (listing, inputs) in self.listings.iter_mut().zip(inputs) {
            listing.model = model::Scenario { budget: Some(BUDGET), ..inputs };
        }
        let has_hung = self
            .tally
            .verified
            .report
            .unknowns
            .iter()
            .any(|it| it.kind() == DiagnosticKind::Budget);
        let Some(outlasting) = self.judge(is_sanitized, !has_hung && self.long_runs < LONG_RUNS)?
        else {
            return Ok(());
        };
        self.long_runs += 1;
        let waves = match &self.listings[outlasting].model.launch {
            Launch::Dispatch(dispatch) => dispatch.groups.into_iter().map(u64::from).product(),
            _ => 1,
        };
        self.listings[outlasting].model.budget = Some(BUDGET.max(limits::DEFAULT_BUDGET / waves));
        self.judge(false, false).map(drop)
    }

    /// With `may_retry`, returns the listing that needs a larger budget, and records nothing.
    fn judge(&mut self, is_sanitized: bool, may_retry: bool) -> Result<Option<usize>, Error> {
        let Self { listings, rules, tally, .. } = self;
        let prepared = both(|side| Prepared::new(&listings[side]))?;
        let results = both(|side| RunResults::of(&prepared[side], &rules.returned))?;
        let sizes = prepared.iter().map(|it| it.workload.program.instructions().len() as u64);
        tally.executed += DECODE_COST * sizes.sum::<u64>();
        let stops = results.each_ref().map(stop);
        let stopped = stops.iter().position(Option::is_some);
        let is_one_sided = stops[0].is_some() != stops[1].is_some();
        if may_retry && is_one_sided && stops.contains(&Some(&Stop::OutOfFuel)) {
            return Ok(stopped);
        }
        for (results, stop) in results.iter().zip(stops) {
            let budget =
                if stop == Some(&Stop::OutOfFuel) { INSTRUCTIONS / ENDLESS_RUNS } else { 0 };
            tally.executed += results.execution.output.totals().instructions + budget;
        }
        let differences =
            if stopped.is_none() { rules.differences(&results) } else { Differences::default() };
        let found = match is_sanitized
            || !differences.certain.is_empty() && rules.abi_difference.is_none()
        {
            true => both(|side| Ok(sanitize::execute(&prepared[side].workload)?.1))?,
            false => Default::default(),
        };
        // Results arrive at once here, so a missing wait changes none of them.
        let findings =
            || found.iter().flat_map(|it| &it.findings).cloned().map(Diagnostic::without_commands);
        let is_allowed = listings[0].options.allow.iter().any(|kind| kind == "missing-wait");
        for wait in findings()
            .filter(|it| it.finding_kind() == Some(FindingKind::MissingWait) && !is_allowed)
        {
            tally.verified.report.findings.push(wait);
            tally.witness = Some(listings[0].model.clone());
        }

        if let Some(side) = stopped {
            let mut report =
                diagnostics::of_settled_run(&prepared[side].workload, &results[side].execution);
            let stop = report.unknowns.remove(0).without_commands();
            tally.verified.coverage.discarded += 1;
            if is_one_sided {
                let other = listings[1 - side].file().display();
                tally.doubt(
                    stop.with_notes([format!("{other} ends on the same input")]),
                    &listings[0],
                );
            } else if is_sanitized || tally.unfinished.is_empty() {
                tally.unfinished.push((stop, found.map(|found| found.ran)));
            }
            return Ok(None);
        }
        for (known, found) in tally.ran.iter_mut().zip(&found) {
            known.resize(known.len().max(found.ran.len()), false);
            known.iter_mut().zip(&found.ran).for_each(|(known, ran)| *known |= ran);
        }

        let places = &differences.certain;
        let question = prepared.iter().find_map(|it| diagnostics::open_question(&it.workload));
        let depends_on_reading = question.is_some() && {
            let other = both(|side| {
                let mut other = Prepared::new(&listings[side])?;
                other.workload = other.workload.alternative()?;
                Ok(other)
            })?;
            let other = both(|side| RunResults::of(&other[side], &rules.returned))?;
            other.iter().any(|it| stop(it).is_some())
                || rules.differences(&other).certain.is_empty() != places.is_empty()
        };
        let is_undefined =
            |found: &sanitize::SanitizerOutput| found.findings.iter().any(leaves_results_undefined);
        let doubt = if depends_on_reading {
            question
        } else if places.is_empty() && !differences.by_type.is_empty() {
            let remark = ", but that may be rounding: the type of these words is not known";
            Some(mismatch(DiagnosticKind::UnknownResults, &differences.by_type, remark))
        } else if places.is_empty() {
            let remark = ", but these registers may be temporaries and not results";
            (!differences.possible.is_empty())
                .then(|| mismatch(DiagnosticKind::UnknownResults, &differences.possible, remark))
        } else if let Some(abi_difference) = &rules.abi_difference {
            Some(mismatch(
                DiagnosticKind::DifferentAbi,
                places,
                &format!(", but both may be right: {abi_difference}"),
            ))
        } else if found.iter().all(is_undefined) {
            Some(mismatch(
                DiagnosticKind::UndefinedSource,
                places,
                ", but both results depend on undefined values",
            ))
        } else {
            let report = &mut tally.verified.report;
            report.failures.push(
                mismatch(DiagnosticKind::Mismatch, places, "").with_notes(rules.hint.clone()),
            );
            report.findings.extend(findings().filter(leaves_results_undefined));
            tally.witness = Some(listings[0].model.clone());
            None
        };
        let Coverage { inputs, discarded, .. } = &mut tally.verified.coverage;
        *(if doubt.is_some() { discarded } else { inputs }) += 1;
        doubt.into_iter().for_each(|doubt| tally.doubt(doubt, &listings[0]));
        Ok(None)
    }

    pub(super) fn finish(self) -> Result<Verified, Error> {
        let Tally { mut verified, mut ran, unfinished, witness, .. } = self.tally;
        let (report, counts) = (&mut verified.report, verified.coverage);
        let has_failed = report.verdict() == quadwave_report::Verdict::Fail;
        let prepared = both(|side| Prepared::new(&self.listings[side]))?;
        for (ran, prepared) in ran.iter_mut().zip(&prepared) {
            ran.resize(prepared.workload.program.instructions().len(), false);
        }
        // An input on which neither ends is dropped only if the others ran all of its code.
        let is_uncompared = |(stop, own): &(Diagnostic, [Vec<bool>; 2])| {
            let mut pairs = own.iter().zip(&ran).flat_map(|(own, ran)| own.iter().zip(ran));
            counts.inputs == 0 || !stop.is_trap() && pairs.any(|(&own, &ran)| own && !ran)
        };
        report.unknowns.extend(unfinished.into_iter().find(is_uncompared).map(|(stop, _)| stop));
        for (prepared, ran) in prepared.iter().zip(&ran).filter(|_| !has_failed) {
            let coverage = code_coverage(&prepared.workload, ran, None);
            if report.unknowns.is_empty() {
                report.unknowns.extend(coverage.shortfall());
            }
            let file = prepared.scenario.file().display();
            let note =
                Diagnostic::new(DiagnosticKind::CodeCoverage, format!("in {file}, {coverage}"));
            report.caveats.push(note.with_detail("code_coverage", serde_json::json!(coverage)));
        }
        if has_failed {
            report.unknowns.clear();
        }
        if let Some(mut inputs) = witness {
            let file = self.listings[0].file();
            inputs.shader.file = std::path::absolute(file).ok();
            let text = syntax::print(&inputs).map_err(|error| Error::in_file(file, error))?;
            verified.counterexample = Some(text);
        }
        Ok(verified)
    }
}

impl Tally {
    /// Records the first input of each kind that could not be judged.
    fn doubt(&mut self, doubt: Diagnostic, first_listing: &Scenario) {
        let unknowns = &mut self.verified.report.unknowns;
        if unknowns.iter().all(|known| known.kind() != doubt.kind()) {
            unknowns.push(doubt);
            self.witness.get_or_insert_with(|| first_listing.model.clone());
        }
    }
}
