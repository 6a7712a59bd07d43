//! One thing that a run or a check found.

use std::collections::BTreeMap;

use annotate_snippets::Level;
use quadwave_isa::Op;
use quadwave_sanitize::{FindingKey, FindingKind};
use quadwave_wave::LaneMask;
use serde::Serialize;
use serde_json::Value;
use strum::IntoStaticStr;

use crate::kind::DiagnosticKind;
use crate::location::{Location, render};
use crate::wrong_result::WrongResult;

/// How a note begins that holds a `quadwave trace` command.
const TRACE_NOTE: &str = "trace it: ";

/// How a finding counts towards the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// It fails the check.
    Error,
    /// It is shown, and the check may still pass.
    Warning,
    /// The user asked for it, so only its absence fails the check.
    Expected,
}

/// What a sanitizer finding adds to a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingDetails {
    /// Equal for findings with one cause, whatever their waves and lanes.
    pub cause: FindingKey,
    /// The operation at which the finding shows.
    pub op: Op,
    /// The lanes that are affected.
    pub lanes: LaneMask,
    /// The lane that they read, if it was off.
    pub source_lane: Option<u8>,
    /// The other instructions that play a part, by that part, such as `producer`.
    pub related: BTreeMap<&'static str, Location>,
    /// The name of the register, if the finding is that nothing wrote it.
    pub unset_register: Option<String>,
}

/// One thing that a run or a check found. It serialises as `--json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    kind: DiagnosticKind,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// Data for users' scripts. Our own code reads the typed fields below instead.
    #[serde(flatten)]
    details: serde_json::Map<String, Value>,
    #[serde(skip)]
    severity: Severity,
    #[serde(skip)]
    wave: Option<u64>,
    #[serde(skip)]
    pixel: Option<(u32, u32)>,
    #[serde(skip)]
    finding: Option<Box<FindingDetails>>,
    #[serde(skip)]
    wrong_results: Box<[WrongResult]>,
    #[serde(skip)]
    is_trap: bool,
}

impl Diagnostic {
    /// An error with no location or notes.
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            location: None,
            notes: Vec::new(),
            details: Default::default(),
            severity: Severity::Error,
            wave: None,
            pixel: None,
            finding: None,
            wrong_results: Box::default(),
            is_trap: false,
        }
    }

    /// The note that offers a `quadwave trace` command.
    pub fn trace_note(command: &str) -> String {
        format!("{TRACE_NOTE}{command}")
    }

    /// Sets the instruction or expectation concerned.
    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    /// Appends notes.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Sets the values that differ, and appends the note of each.
    pub fn with_wrong_results(mut self, results: impl IntoIterator<Item = WrongResult>) -> Self {
        self.wrong_results = results.into_iter().collect();
        self.notes.extend(self.wrong_results.iter().map(|result| result.note.clone()));
        self
    }

    /// Drops the `quadwave trace` commands, for a run that no file of the user's can repeat.
    pub fn without_commands(mut self) -> Self {
        self.notes.retain(|note| !note.starts_with(TRACE_NOTE));
        self
    }

    /// Adds a key to the JSON form.
    pub fn with_detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.to_owned(), value.into());
        self
    }

    /// Sets how a finding counts.
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self.with_detail("severity", <&str>::from(severity)) }
    }

    /// Names the first wave that shows the problem.
    pub fn in_wave(self, wave: u64) -> Self {
        Self { wave: Some(wave), ..self.with_detail("wave", wave) }
    }

    /// Names the pixel that shows the problem best.
    pub fn at_pixel(self, pixel: (u32, u32)) -> Self {
        Self { pixel: Some(pixel), ..self }
    }

    /// Records whether the wave stopped at `s_trap`.
    pub fn with_trap(self, is_trap: bool) -> Self {
        Self { is_trap, ..self }
    }

    /// Attaches what the sanitizer knows about a finding.
    pub fn with_finding(mut self, finding: FindingDetails) -> Self {
        let mut related = serde_json::json!(finding.related);
        if let Some(register) = &finding.unset_register {
            related["register"] = register.as_str().into();
        }
        self = self.with_detail("related", related);
        self = self.with_detail("lanes", Vec::from_iter(finding.lanes.lanes()));
        if let Some(lane) = finding.source_lane {
            self = self.with_detail("source_lane", lane);
        }
        Self { finding: Some(finding.into()), ..self }
    }

    /// Whether two runs of one shader found the same thing, whatever their waves and lanes.
    pub fn has_cause_of(&self, other: &Self) -> bool {
        self.kind == other.kind
            && match (&self.finding, &other.finding) {
                (Some(own), Some(other)) => own.cause == other.cause,
                _ => self.location == other.location,
            }
    }

    /// What it is about.
    pub fn kind(&self) -> DiagnosticKind {
        self.kind
    }

    /// The same, if it is a sanitizer finding.
    pub fn finding_kind(&self) -> Option<FindingKind> {
        if let DiagnosticKind::Finding(kind) = self.kind { Some(kind) } else { None }
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The expectation or instruction concerned.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// Further lines, such as the worst pixels and the commands that trace them.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A value of the JSON form.
    pub fn detail(&self, key: &str) -> Option<&Value> {
        self.details.get(key)
    }

    /// The first wave that shows the problem.
    pub fn wave(&self) -> Option<u64> {
        self.wave
    }

    /// The pixel that shows the problem best.
    pub fn pixel(&self) -> Option<(u32, u32)> {
        self.pixel
    }

    /// What the sanitizer knows about a finding.
    pub fn finding(&self) -> Option<&FindingDetails> {
        self.finding.as_deref()
    }

    /// The first of the values that differ.
    pub fn wrong_results(&self) -> &[WrongResult] {
        &self.wrong_results
    }

    /// Whether it reports a wave that stopped at `s_trap`.
    pub fn is_trap(&self) -> bool {
        self.is_trap
    }

    /// False for a finding that is a warning or is expected.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `error_level` is the heading for an error in the list that holds this diagnostic.
    pub(crate) fn render(&self, error_level: Level<'_>, color: bool) -> String {
        let level = match self.severity {
            Severity::Error => error_level,
            Severity::Warning => Level::WARNING,
            Severity::Expected => Level::INFO.with_name("expected"),
        };
        render(level, &self.message, self.location(), &self.notes, color) + "\n"
    }
}
