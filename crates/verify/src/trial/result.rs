//! The result of one trial.

use quadwave_ir::{Halt, Outcome};
use quadwave_report::{Diagnostic, DiagnosticKind};

use super::allowed::{Nearest, Uncertainty};
use crate::compare::comparison::{Comparison, Difference};
use crate::request::ParsedFile;

pub(crate) enum TrialResult {
    Agreed(Box<Agreement>),
    Failed(Box<Failure>),
    /// The IR is undefined on this input.
    Undefined(Diagnostic),
    /// The IR exceeded its instruction limit, after entering these blocks.
    Endless(Vec<usize>),
    /// Something is unsupported, or the results differ in a way that may be allowed. The function can no
    /// longer pass, but another input may still fail.
    Inconclusive(Diagnostic),
}

pub(crate) struct Agreement {
    pub outcome: Outcome,
    pub comparison: Comparison,
    /// Set if the machine code would disagree under the alternative interpretation of open
    /// behaviour.
    pub reliance: Option<Diagnostic>,
    /// Warnings and notes, which leave the verdict alone.
    pub remarks: Vec<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Failure {
    /// The allowed outcome that is nearest to the machine's.
    pub outcome: Outcome,
    pub differences: Vec<Difference>,
    /// A memory fault, an endless loop, or a breach that the results do not show.
    pub stop: Option<Diagnostic>,
    pub findings: Vec<Diagnostic>,
    /// One of the findings fails the code by itself, as a missing wait does.
    pub has_failing_finding: bool,
    /// The approximate operations that ran, on which the hardware may differ.
    pub caveats: Vec<Diagnostic>,
    /// For each target, whether the machine exported packed words.
    pub packed: [bool; 8],
    /// The most instructions that the machine code was allowed to run.
    pub budget: u64,
}

impl Failure {
    /// Whether the two failures share a stop, a failing finding or a wrong location.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let is_shared = |own: &Difference| {
            other.differences.iter().any(|theirs| theirs.location == own.location)
        };
        self.stop.is_some() && other.stop.is_some()
            || self.has_failing_finding && other.has_failing_finding
            || self.differences.iter().any(is_shared)
    }
}

/// The result of a trial. `seen` has the stop and the findings that were observed besides the
/// results.
pub(crate) fn conclude(
    file: &ParsedFile,
    nearest: Nearest,
    seen: Failure,
    reliance: Option<Diagnostic>,
) -> TrialResult {
    let Nearest { comparison, outcome, uncertainty } = nearest;
    let is_right = seen.stop.is_none() && comparison.differences.is_empty();
    if is_right && !seen.has_failing_finding {
        let remarks = seen.findings.into_iter().filter(|finding| !finding.is_error()).collect();
        return TrialResult::Agreed(Agreement { outcome, comparison, reliance, remarks }.into());
    }
    let inconclusive = |message: String| {
        Diagnostic::new(DiagnosticKind::OpenBehaviour, format!("the results differ, but {message}"))
    };
    match (&outcome.possible_ub, uncertainty) {
        _ if seen.has_failing_finding && seen.stop.is_none() => {}
        (Some((span, cause)), _) => {
            let message = format!("the results differ, but the IR may be undefined: {cause}");
            return TrialResult::Inconclusive(
                Diagnostic::new(DiagnosticKind::UndefinedSource, message)
                    .at(file.locate(span.clone())),
            );
        }
        (_, Some(Uncertainty::Undefined(halt))) if seen.stop.is_none() => {
            return halted(file, halt);
        }
        (_, Some(Uncertainty::Undefined(_))) => {
            return TrialResult::Inconclusive(inconclusive(
                "the IR is undefined if its helper lanes take part".into(),
            ));
        }
        (_, Some(Uncertainty::Open(cause))) => {
            return TrialResult::Inconclusive(inconclusive(cause.into()));
        }
        (None, None) => {}
    }
    let differences = if seen.stop.is_some() { Vec::new() } else { comparison.differences };
    TrialResult::Failed(Failure { outcome, differences, ..seen }.into())
}

/// The result of a trial whose values agree, but which shows `breach`.
pub(super) fn breached(
    file: &ParsedFile,
    agreement: Agreement,
    breach: Diagnostic,
    budget: u64,
) -> TrialResult {
    let Agreement { outcome, remarks: findings, .. } = agreement;
    // A stray store may overwrite saved registers, but cannot change what the code asks for.
    if let Some((span, cause)) = &outcome.possible_ub
        && breach.kind() == DiagnosticKind::CallingConvention
    {
        let message = format!("{}, but the IR may be undefined: {cause}", breach.message());
        let unknown = Diagnostic::new(DiagnosticKind::UndefinedSource, message);
        return TrialResult::Inconclusive(unknown.at(file.locate(span.clone())));
    }
    let failure = Failure { outcome, stop: Some(breach), findings, budget, ..Failure::default() };
    TrialResult::Failed(failure.into())
}

pub(super) fn halted(file: &ParsedFile, halt: Halt) -> TrialResult {
    match halt {
        Halt::Undefined(span, cause) => {
            let message = format!("the IR is undefined on every input tried: {cause}");
            TrialResult::Undefined(
                Diagnostic::new(DiagnosticKind::UndefinedSource, message).at(file.locate(span)),
            )
        }
        Halt::Endless(entered) => TrialResult::Endless(entered),
        Halt::Unsupported(span, cause) => TrialResult::Inconclusive(
            Diagnostic::new(DiagnosticKind::Unsupported, cause).at(file.locate(span)),
        ),
    }
}
