//! Builds the report on a failure, with a trace and a scenario that replays it.

use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_scenario::syntax;
use quadwave_tools::trace::{TraceOptions, trace};

use super::describe::LISTED;
use super::{culprit, describe, policy_trace, scenario, shrink};
use crate::compare::comparison::{Difference, ResultLocation};
use crate::input::test_input::TestInput;
use crate::trial::harness::{Harness, Implementation};
use crate::trial::result::Failure;
use crate::verification::Verified;

/// How many lines at the end of the trace are shown.
const TRACED: usize = 24;

/// Shrinks the failing `input`, and reports the smallest one that still fails.
pub(crate) fn explain(
    harness: &Harness,
    input: TestInput,
    failure: Failure,
) -> Result<Verified, Error> {
    let (input, failure) = shrink::shrink(harness, input, failure)?;
    let (file, function, placed) = (harness.file, harness.function, harness.place(&input)?);
    let lane = failure.differences.iter().find_map(|difference| difference.location.lane());
    let mut culprit = None;
    let (subject, name, trace, counterexample) = match &harness.implementation {
        Implementation::Policy(plan) => (
            "the policy",
            "the policy",
            Some(policy_trace::render(file, plan, &placed, lane)),
            None,
        ),
        Implementation::Code(code) => {
            let workload = code.workload(file.file, &placed, failure.budget)?;
            culprit = culprit::name(&workload, &failure)?;
            // A trace of one lane shows only what feeds its exports and stores, so it would omit a
            // returned value.
            let is_returned = |difference: &Difference| {
                matches!(
                    difference.location,
                    ResultLocation::Vgpr { .. } | ResultLocation::Stack { .. }
                )
            };
            let lane = lane.filter(|_| !failure.differences.iter().any(is_returned));
            let options = TraceOptions { lane: lane.map(|lane| lane as u32), ..Default::default() };
            let trace = trace(&workload, &options).ok().map(|trace| trace.render(false));
            let mut model = code.scenario(&placed, failure.budget);
            scenario::add_expectations(&mut model, &failure, &workload.execute(None)?);
            let text = syntax::print(&model).map_err(|error| Error::in_file(file.file, error))?;
            ("the machine code", "the machine", trace, Some(text))
        }
    };
    let words = words::count(failure.differences.len(), "word");
    let notes = failure.differences.iter().take(LISTED);
    let mismatch = Diagnostic::new(
        DiagnosticKind::Mismatch,
        format!("{subject} differs from the IR in {words}"),
    )
    .at(file.locate(function.span.clone()))
    .with_wrong_results(notes.map(|difference| describe::wrong_result(difference, name)));
    let cause = failure.stop.or((!failure.differences.is_empty()).then_some(mismatch));
    let failures =
        Vec::from_iter(cause.map(|cause| cause.with_notes(describe::inputs(harness, &input))));
    let findings = failure.findings.into_iter().map(Diagnostic::without_commands).collect();
    Ok(Verified {
        function: function.name.clone(),
        report: Report { failures, findings, caveats: failure.caveats, ..Report::default() },
        counterexample,
        culprit,
        trace: trace.as_deref().map(tail),
        ..Verified::default()
    })
}

/// Shortens a trace to its heading and its last rows.
fn tail(trace: &str) -> String {
    let lines = Vec::from_iter(trace.lines());
    let cut = lines.len().saturating_sub(TRACED);
    if cut <= 3 { trace.into() } else { [&lines[..3], &["…"], &lines[cut..]].concat().join("\n") }
}
