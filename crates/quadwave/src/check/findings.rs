//! Sorts the sanitizer's findings by what the scenario expects and allows.

use crate::scenario::model::Expectation;
use crate::scenario::outline::ValuePath;
use crate::{Diagnostic, Error, Report, Scenario};

/// Every kind of finding.
///
/// ```
/// assert!(quadwave::FINDING_KINDS.contains(&"missing-wait"));
/// ```
pub const FINDING_KINDS: [&str; 8] = [
    "undefined-value",
    "inactive-lane-read",
    "helper-side-effect",
    "empty-exec",
    "missing-wait",
    "hazard",
    "bad-export",
    "race",
];

/// The kinds that a scenario expects, each with its place.
fn expected(scenario: &Scenario) -> impl Iterator<Item = (&String, ValuePath)> {
    scenario.model.expect.iter().enumerate().filter_map(|(index, expectation)| match expectation {
        Expectation::Finding { kind } => Some((kind, ValuePath::top("expect").item(index))),
        _ => None,
    })
}

pub(super) fn refuse_unknown_kinds(scenario: &Scenario) -> Result<(), Error> {
    let cause = |kind: &str| {
        format!("`{kind}` is no kind of finding; the kinds are {}", FINDING_KINDS.join(", "))
    };
    let is_unknown = |kind: &String| !FINDING_KINDS.contains(&kind.as_str());
    let allowed = scenario
        .model
        .allow
        .iter()
        .enumerate()
        .map(|(index, kind)| (kind, ValuePath::top("allow").item(index)));
    if let Some((kind, place)) = expected(scenario).chain(allowed).find(|it| is_unknown(it.0)) {
        return Err(scenario.source.error(&place, cause(kind)));
    }
    scenario
        .options
        .deny
        .iter()
        .chain(&scenario.options.allow)
        .find(|it| is_unknown(it))
        .map_or(Ok(()), |kind| Err(Error::usage(cause(kind))))
}

/// An expected finding can be missed only by a run that is `complete`.
pub(super) fn add(
    scenario: &Scenario,
    findings: Vec<Diagnostic>,
    is_complete: bool,
    report: &mut Report,
) {
    for (kind, _) in expected(scenario).filter(|_| scenario.options.no_sanitize) {
        let message = format!("the sanitizer is off, so the expected `{kind}` was not looked for");
        report.caveats.push(Diagnostic::new("finding", message));
    }
    for (kind, place) in expected(scenario).filter(|_| is_complete) {
        if findings.iter().all(|finding| finding.kind() != kind) {
            let message = format!("the sanitizer has no finding of the kind `{kind}`");
            report
                .failures
                .push(Diagnostic::new("finding", message).at(scenario.source.locate(&place)));
        }
    }
    for finding in findings {
        let names = |kinds: &[String]| kinds.iter().any(|kind| kind == finding.kind());
        let severity = match () {
            () if expected(scenario).any(|it| it.0 == finding.kind()) => "expected",
            () if names(&scenario.options.deny) => "error",
            () if names(&scenario.options.allow) || names(&scenario.model.allow) => continue,
            () if finding.kind() == "hazard" => "warning",
            () => "error",
        };
        report.findings.push(finding.with_detail("severity", severity));
    }
}
