//! Gives each of the sanitizer's findings its severity.

use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, Report, Severity};
use quadwave_sanitize::FindingKind;

/// What the user expects, allows and denies.
#[derive(Clone, Debug, Default)]
pub struct FindingPolicy {
    /// Turns the sanitizer off.
    pub no_sanitize: bool,
    /// The kinds that must be found, each with the place that says so.
    pub expected: Vec<(FindingKind, Location)>,
    /// The kinds that are not reported.
    pub allow: Vec<FindingKind>,
    /// The kinds that are errors, even if they are warnings or allowed.
    pub deny: Vec<FindingKind>,
}

/// The kind of finding with this name, or why there is none.
pub fn finding_kind(name: &str) -> Result<FindingKind, String> {
    FindingKind::from_name(name).ok_or_else(|| {
        let names = Vec::from_iter(FindingKind::ALL.iter().map(|kind| kind.name()));
        format!("`{name}` is no kind of finding; the kinds are {}", names.join(", "))
    })
}

impl FindingPolicy {
    /// The policy that allows and denies the kinds with these names.
    pub fn named(allow: &[String], deny: &[String]) -> Result<Self, Error> {
        let kinds = |names: &[String]| {
            let kinds = names.iter().map(|name| finding_kind(name).map_err(Error::usage));
            kinds.collect::<Result<_, _>>()
        };
        Ok(Self { allow: kinds(allow)?, deny: kinds(deny)?, ..Self::default() })
    }

    /// Adds the findings to a report. Only a run that `is_complete` can lack an expected one.
    pub(super) fn apply(&self, findings: Vec<Diagnostic>, is_complete: bool, report: &mut Report) {
        for (kind, location) in &self.expected {
            let (name, unmet) = (kind.name(), DiagnosticKind::ExpectedFinding);
            let is_found = findings.iter().any(|finding| finding.finding_kind() == Some(*kind));
            if self.no_sanitize {
                let message =
                    format!("the sanitizer is off, so the expected `{name}` was not looked for");
                report.caveats.push(Diagnostic::new(unmet, message));
            } else if is_complete && !is_found {
                let message = format!("the sanitizer has no finding of the kind `{name}`");
                report.failures.push(Diagnostic::new(unmet, message).at(location.clone()));
            }
        }
        report.findings.extend(findings.into_iter().filter_map(|finding| {
            let severity = self.severity(finding.finding_kind()?)?;
            Some(finding.with_severity(severity))
        }));
    }

    /// None for a kind that is not reported.
    pub(super) fn severity(&self, kind: FindingKind) -> Option<Severity> {
        if self.expected.iter().any(|(expected, _)| *expected == kind) {
            Some(Severity::Expected)
        } else if self.deny.contains(&kind) {
            Some(Severity::Error)
        } else if self.allow.contains(&kind) {
            None
        } else {
            Some(match kind.default_severity() {
                quadwave_sanitize::Severity::Error => Severity::Error,
                quadwave_sanitize::Severity::Warning => Severity::Warning,
            })
        }
    }
}
