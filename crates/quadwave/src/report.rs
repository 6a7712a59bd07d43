//! What a run or a check has to say.

use std::fmt;
use std::path::Path;

use annotate_snippets::Level;
use serde::Serialize;

use crate::check::Difference;
use crate::location::{Location, render};
use crate::{CodeCoverage, Error};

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
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    kind: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// What the message and notes say, as data for scripts.
    #[serde(flatten)]
    details: serde_json::Map<String, serde_json::Value>,
    /// The pixel that shows it best.
    #[serde(skip)]
    pub(crate) pixel: Option<(u32, u32)>,
}

impl Diagnostic {
    pub(crate) fn new(kind: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            kind,
            message,
            location: None,
            notes: Vec::new(),
            details: Default::default(),
            pixel: None,
        }
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    pub(crate) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(crate) fn about_pixel(self, scenario: &crate::Scenario, (x, y): (u32, u32)) -> Self {
        let note = format!("trace it: {}", scenario.command("trace", &format!("--why {x},{y}")));
        Self { pixel: Some((x, y)), ..self.with_notes([note]) }
    }

    /// For a run that no file of the user's can repeat.
    pub(crate) fn without_commands(mut self) -> Self {
        self.notes.retain(|note| !note.starts_with("trace it:"));
        self
    }

    pub(crate) fn with_detail(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    /// Whether it tells of a wave that stopped at `s_trap`.
    pub(crate) fn is_trap(&self) -> bool {
        self.location().is_some_and(|location| location.text().starts_with("s_trap"))
    }

    /// Whether two runs of one shader found the same thing, whatever their waves and lanes.
    pub(crate) fn has_cause_of(&self, other: &Self) -> bool {
        fn related<'a>(diagnostic: &'a Diagnostic, part: &str) -> Option<&'a serde_json::Value> {
            diagnostic.detail("related")?.get(part)
        }
        let shares = |part| related(self, part).is_some_and(|it| Some(it) == related(other, part));
        match self.kind {
            _ if self.kind != other.kind => false,
            "missing-wait" => shares("producer"),
            "inactive-lane-read" | "empty-exec" => shares("read"),
            "hazard" | "bad-export" => {
                (&self.location, &self.message) == (&other.location, &other.message)
            }
            _ => self.location == other.location,
        }
    }

    /// A fixed name for scripts, such as `image` or `memory-fault`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The expectation or instruction concerned.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// Details, such as the worst pixels and the commands that trace them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A detail by its key in the JSON form, such as a finding's `lanes` or `related` instructions.
    pub fn detail(&self, key: &str) -> Option<&serde_json::Value> {
        self.details.get(key)
    }

    /// False for a finding that is a warning, or that the scenario expects.
    pub fn is_error(&self) -> bool {
        self.detail("severity").is_none_or(|severity| severity == "error")
    }

    fn render(&self, level: Level<'_>, color: bool) -> String {
        render(level, &self.message, self.location(), &self.notes, color) + "\n"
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub(crate) failures: Vec<Diagnostic>,
    pub(crate) findings: Vec<Diagnostic>,
    pub(crate) unknowns: Vec<Diagnostic>,
    pub(crate) caveats: Vec<Diagnostic>,
    pub(crate) code_coverage: Option<CodeCoverage>,
    pub(crate) difference: Option<Difference>,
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

    /// Unmet expectations and memory faults.
    pub fn failures(&self) -> &[Diagnostic] {
        &self.failures
    }

    /// What the sanitizer found.
    pub fn findings(&self) -> &[Diagnostic] {
        &self.findings
    }

    /// Why the run or an expectation has no answer.
    pub fn unknowns(&self) -> &[Diagnostic] {
        &self.unknowns
    }

    /// The approximate operations, and the behaviour that AMD's guides leave open, that the run
    /// relied on. They leave the verdict alone.
    pub fn caveats(&self) -> &[Diagnostic] {
        &self.caveats
    }

    /// How much of the code a [check](crate::Scenario::check) ran under the sanitizer.
    pub fn code_coverage(&self) -> Option<&CodeCoverage> {
        self.code_coverage.as_ref()
    }

    /// Writes a picture of the first `Image` expectation that failed: wrong pixels in red and
    /// undefined ones in blue, over a dim copy of the draw. Returns false if none failed.
    pub fn save_difference(&self, path: impl AsRef<Path>) -> Result<bool, Error> {
        let Some(difference) = &self.difference else { return Ok(false) };
        difference.save(path.as_ref()).map(|()| true)
    }

    /// Every diagnostic as text, in ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let problems = [
            (&self.failures, Level::ERROR.with_name("failure")),
            (&self.findings, Level::ERROR.with_name("finding")),
            (&self.unknowns, Level::WARNING.with_name("inconclusive")),
        ];
        let problems = problems.into_iter().flat_map(|(diagnostics, level)| {
            diagnostics.iter().map(move |diagnostic| {
                match diagnostic.detail("severity").and_then(|it| it.as_str()) {
                    Some("warning") => diagnostic.render(Level::WARNING, color),
                    Some("expected") => diagnostic.render(Level::INFO.with_name("expected"), color),
                    _ => diagnostic.render(level.clone(), color),
                }
            })
        });
        let caveats = self.caveats.iter().map(|caveat| format!("note: {}\n", caveat.message));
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
