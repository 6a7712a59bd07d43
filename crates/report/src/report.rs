//! What a run or a check has to say.

use std::fmt;

use annotate_snippets::Level;
use serde::Serialize;

use crate::coverage::CodeCoverage;
use crate::diagnostic::Diagnostic;

/// The answer to "is this shader right?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing is wrong.
    Pass,
    /// A wrong result, a sanitizer finding or a memory fault.
    Fail,
    /// No answer: an instruction is unsupported, the budget ran out or a result is undefined.
    Inconclusive,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// A dim copy of a picture, with its wrong and undefined pixels marked.
#[derive(Clone, Debug, PartialEq)]
pub struct DifferenceImage {
    /// Width and height.
    pub size: (u32, u32),
    /// RGBA, top row first.
    pub pixels: Vec<[u8; 4]>,
}

/// The verdict on one run, with its grounds. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Unmet expectations and memory faults.
    pub failures: Vec<Diagnostic>,
    /// What the sanitizer found.
    pub findings: Vec<Diagnostic>,
    /// Why the run or an expectation has no answer.
    pub unknowns: Vec<Diagnostic>,
    /// Approximations and omissions, which leave the verdict alone.
    pub caveats: Vec<Diagnostic>,
    /// How much of the code ran under the sanitizer.
    pub code_coverage: Option<CodeCoverage>,
    /// Shows the first picture that differs from the expected one.
    pub difference: Option<DifferenceImage>,
}

impl Report {
    /// Fail if anything failed or a finding is an error, or else inconclusive if anything is unknown.
    pub fn verdict(&self) -> Verdict {
        if !self.failures.is_empty() || self.findings.iter().any(Diagnostic::is_error) {
            Verdict::Fail
        } else if !self.unknowns.is_empty() {
            Verdict::Inconclusive
        } else {
            Verdict::Pass
        }
    }

    /// Every diagnostic as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let problems = [
            (&self.failures, Level::ERROR.with_name("failure")),
            (&self.findings, Level::ERROR.with_name("finding")),
            (&self.unknowns, Level::WARNING.with_name("inconclusive")),
        ];
        let problems = problems.into_iter().flat_map(|(diagnostics, level)| {
            diagnostics.iter().map(move |diagnostic| diagnostic.render(level.clone(), color))
        });
        let caveats = self.caveats.iter().map(|caveat| format!("note: {}\n", caveat.message()));
        problems.chain(caveats).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.render(false), self.verdict())
    }
}

impl Serialize for Report {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("verdict", &self.verdict())?;
        map.serialize_entry("failures", &self.failures)?;
        map.serialize_entry("findings", &self.findings)?;
        map.serialize_entry("unknowns", &self.unknowns)?;
        map.serialize_entry("caveats", &self.caveats)?;
        if let Some(coverage) = &self.code_coverage {
            map.serialize_entry("code_coverage", coverage)?;
        }
        map.end()
    }
}
