//! What a run or a check has to say.

use std::fmt;
use std::path::Path;

use bytemuck::TransparentWrapper;
use quadwave_sanitize::FindingKind;
use serde::Serialize;

use crate::error::Error;
use crate::internal::{Internal, wrap_ref, wrap_slice};
use crate::location::Location;

/// The first eight kinds of finding. Its length is part of its type, so later kinds are only in
/// [`finding_kinds`].
///
/// ```
/// assert!(quadwave::FINDING_KINDS.contains(&"missing-wait"));
/// ```
pub const FINDING_KINDS: [&str; 8] = FindingKind::RELEASED_NAMES;

/// Every kind of finding.
///
/// ```
/// assert!(quadwave::finding_kinds().starts_with(&quadwave::FINDING_KINDS));
/// ```
pub fn finding_kinds() -> Vec<&'static str> {
    FindingKind::ALL.iter().map(|kind| kind.name()).collect()
}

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

impl Verdict {
    pub(crate) fn of(inner: quadwave_report::Verdict) -> Self {
        match inner {
            quadwave_report::Verdict::Pass => Self::Pass,
            quadwave_report::Verdict::Fail => Self::Fail,
            quadwave_report::Verdict::Inconclusive => Self::Inconclusive,
        }
    }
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

/// One thing that a run or a check found.
///
/// ```
/// let scenario = quadwave::Scenario::open("shaders/findings/missing-wait.ron", &Default::default())?;
/// let report = scenario.check()?;
/// let finding = &report.findings()[0];
/// assert_eq!(finding.kind(), "missing-wait");
/// assert_eq!(finding.detail("wave").unwrap(), 0);
/// assert!(finding.location().is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, TransparentWrapper)]
#[repr(transparent)]
#[serde(transparent)]
pub struct Diagnostic {
    inner: Internal<quadwave_report::Diagnostic>,
}

impl Diagnostic {
    /// A fixed name for scripts, such as `image` or `memory-fault`.
    pub fn kind(&self) -> &str {
        self.inner.kind().name()
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        self.inner.message()
    }

    /// The expectation or instruction concerned.
    pub fn location(&self) -> Option<&Location> {
        self.inner.location().map(wrap_ref)
    }

    /// Details, such as the worst pixels and the commands that trace them.
    pub fn notes(&self) -> &[String] {
        self.inner.notes()
    }

    /// A detail by its key in the JSON form, such as a finding's `lanes` or `related` instructions.
    pub fn detail(&self, key: &str) -> Option<&serde_json::Value> {
        self.inner.detail(key)
    }

    /// False for a finding that is a warning, or that the scenario expects.
    pub fn is_error(&self) -> bool {
        self.inner.is_error()
    }
}

/// The verdict on one run, with its grounds. It serialises as `--json` prints it.
///
/// ```
/// let code = "s_load_b32 s2, s[0:1]\nv_mov_b32 v0, s2\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm";
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("a.s");
/// std::fs::write(&file, code)?;
/// let report = quadwave::Scenario::open(&file, &Default::default())?.check()?;
/// assert_eq!(report.verdict(), quadwave::Verdict::Fail);
/// assert!(report.failures().is_empty() && report.findings().len() == 1);
/// assert!(report.render(false).contains("v_mov_b32 v0, s2"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, TransparentWrapper)]
#[repr(transparent)]
pub struct Report {
    pub(crate) inner: Internal<quadwave_report::Report>,
}

impl Serialize for Report {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(serializer)
    }
}

impl Report {
    /// Fail if anything failed or a finding is an error, or else inconclusive if anything is unknown.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(self.inner.verdict())
    }

    /// Unmet expectations and memory faults.
    pub fn failures(&self) -> &[Diagnostic] {
        wrap_slice(&self.inner.failures)
    }

    /// What the sanitizer found.
    pub fn findings(&self) -> &[Diagnostic] {
        wrap_slice(&self.inner.findings)
    }

    /// Why the run or an expectation has no answer.
    pub fn unknowns(&self) -> &[Diagnostic] {
        wrap_slice(&self.inner.unknowns)
    }

    /// The approximate operations, and the behaviour that AMD's guides leave open, that the run
    /// relied on. They leave the verdict alone.
    pub fn caveats(&self) -> &[Diagnostic] {
        wrap_slice(&self.inner.caveats)
    }

    /// How much of the code a [check](crate::Scenario::check) ran under the sanitizer.
    pub fn code_coverage(&self) -> Option<&CodeCoverage> {
        self.inner.code_coverage.as_ref().map(wrap_ref)
    }

    /// Writes a picture of the first `Image` expectation that failed: wrong pixels in red and
    /// undefined ones in blue, over a dim copy of the draw. Returns false if none failed.
    pub fn save_difference(&self, path: impl AsRef<Path>) -> Result<bool, Error> {
        let Some(difference) = &self.inner.difference else { return Ok(false) };
        quadwave_tools::picture::save_difference(difference, path.as_ref()).map_err(Error)?;
        Ok(true)
    }

    /// Every diagnostic as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        self.inner.render(color)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// The share of a shader's instructions that a check ran. A vector instruction counts only if a
/// lane was on. It serialises as `--json` prints it.
///
/// ```
/// let report = quadwave::Scenario::demo(&Default::default())?.check()?;
/// let coverage = report.code_coverage().unwrap();
/// assert!((1..=coverage.instructions()).contains(&coverage.executed()));
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TransparentWrapper)]
#[repr(transparent)]
#[serde(transparent)]
pub struct CodeCoverage {
    inner: Internal<quadwave_report::CodeCoverage>,
}

impl CodeCoverage {
    /// The number of instructions in the entry, and in the functions that it called.
    pub fn instructions(&self) -> usize {
        self.inner.instructions
    }

    /// How many of them ran.
    pub fn executed(&self) -> usize {
        self.inner.executed
    }

    /// The first that did not run.
    pub fn first_missed(&self) -> Option<&Location> {
        self.inner.first_missed.as_ref().map(wrap_ref)
    }

    /// How many sets of guessed inputs ran. None for a written scenario.
    pub fn guesses(&self) -> Option<usize> {
        self.inner.guesses
    }
}

impl fmt::Display for CodeCoverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
