//! What the sanitizer's findings mean for a verdict.

use quadwave_report::{Diagnostic, Error, Severity};
use quadwave_sanitize::FindingKind;
use quadwave_scenario::Options;

/// The kinds of finding that the user allows and denies.
pub(crate) struct Severities {
    allow: Vec<FindingKind>,
    deny: Vec<FindingKind>,
}

impl Severities {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let kind = |name: &String| {
            let refusal = || Error::usage(format!("`{name}` is no kind of finding"));
            FindingKind::from_name(name).ok_or_else(refusal)
        };
        let kinds = |names: &[String]| names.iter().map(kind).collect::<Result<_, _>>();
        Ok(Self { allow: kinds(&options.allow)?, deny: kinds(&options.deny)? })
    }

    /// Drops the findings that are allowed, and marks those that are warnings.
    pub(crate) fn apply(&self, findings: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        let graded = |finding: Diagnostic| {
            let kind = finding.finding_kind()?;
            let severity = match kind.default_severity() {
                _ if self.deny.contains(&kind) => Severity::Error,
                _ if self.allow.contains(&kind) => return None,
                quadwave_sanitize::Severity::Error => Severity::Error,
                quadwave_sanitize::Severity::Warning => Severity::Warning,
            };
            Some(finding.with_severity(severity).without_commands())
        };
        findings.into_iter().filter_map(graded).collect()
    }

    /// Whether a finding fails the code even if its results are right. A missing wait is always the
    /// compiler's fault, while any other error may originate in the source.
    pub(crate) fn fails(&self, finding: &Diagnostic) -> bool {
        let fails = |kind| kind == FindingKind::MissingWait || self.deny.contains(&kind);
        finding.finding_kind().is_some_and(fails)
    }
}

/// Adds the diagnostics whose causes are not yet `known`.
pub(crate) fn add_new(known: &mut Vec<Diagnostic>, found: Vec<Diagnostic>) {
    let before = known.len();
    for diagnostic in found {
        let is_same = |old: &Diagnostic| {
            old.has_cause_of(&diagnostic) && old.location() == diagnostic.location()
        };
        if !known[..before].iter().any(is_same) {
            known.push(diagnostic);
        }
    }
}
