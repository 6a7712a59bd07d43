//! Checks a workload: under the sanitizer, and against whatever its caller expects.

mod distinct;
mod findings;
mod live;

use quadwave_report::{Diagnostic, Error, Report};

pub use self::distinct::DistinctFindings;
pub use self::findings::{FindingPolicy, finding_kind};
pub use self::live::{LiveChecker, LiveNames};
use crate::diagnostics;
use crate::execution::Execution;
use crate::sanitize::{self, SanitizerOutput};
use crate::workload::Workload;

/// The result of checking one set of inputs.
pub struct Checked {
    /// The verdict and its grounds.
    pub report: Report,
    /// For each instruction, whether it ran. Empty with no sanitizer.
    pub ran: Vec<bool>,
    /// Every wave ended, and no result depends on open behaviour.
    pub is_complete: bool,
}

/// `test_expectations` adds to the report on a run in which every wave ended. If the waves meet
/// open behaviour, the workload is checked under both interpretations, and an error stands only if
/// both give it.
pub fn check(
    workload: &Workload,
    policy: &FindingPolicy,
    test_expectations: impl Fn(&Workload, &Execution, &mut Report) -> Result<(), Error>,
) -> Result<Checked, Error> {
    let (execution, found) = execute(workload, policy)?;
    let is_complete =
        |report: &Report| report.unknowns.is_empty() && execution.output.stopped_wave().is_none();
    let complete = |mut report: Report, workload: &Workload, execution: &Execution, findings| {
        let is_complete = is_complete(&report);
        policy.apply(findings, is_complete, &mut report);
        if is_complete {
            test_expectations(workload, execution, &mut report)?;
        }
        Ok::<_, Error>(report)
    };
    let mut report;
    if let Some(question) = diagnostics::open_question(workload) {
        let other = workload.alternative()?;
        let (other_execution, other_found) = execute(&other, policy)?;
        let both = [&execution, &other_execution];
        let start = diagnostics::under_both_interpretations(workload, both, question.clone());
        report = complete(start.clone(), workload, &execution, found.findings)?;
        let second = complete(start, &other, &other_execution, other_found.findings)?;
        keep_what_both_report(&mut report, &second, question);
    } else {
        let start = diagnostics::of_settled_run(workload, &execution);
        report = complete(start, workload, &execution, found.findings)?;
    }
    report.caveats.extend(found.caveats);
    Ok(Checked { is_complete: is_complete(&report), report, ran: found.ran })
}

fn execute(
    workload: &Workload,
    policy: &FindingPolicy,
) -> Result<(Execution, SanitizerOutput), Error> {
    match policy.no_sanitize {
        true => Ok((workload.execute(None)?, SanitizerOutput::default())),
        false => sanitize::execute(workload),
    }
}

/// Replaces the errors that only one interpretation of open behaviour gives with the open question.
fn keep_what_both_report(report: &mut Report, other: &Report, question: Diagnostic) {
    let is_in = |list: &[Diagnostic], one: &Diagnostic| {
        !one.is_error() || list.iter().any(|known| known.has_cause_of(one))
    };
    let is_within = |a: &Report, b: &Report| {
        a.failures.iter().all(|failure| is_in(&b.failures, failure))
            && a.findings.iter().all(|finding| is_in(&b.findings, finding))
    };
    if !(is_within(report, other) && is_within(other, report)) {
        report.failures.retain(|failure| is_in(&other.failures, failure));
        report.findings.retain(|finding| is_in(&other.findings, finding));
        report.unknowns.extend((!report.unknowns.contains(&question)).then_some(question));
    }
}
