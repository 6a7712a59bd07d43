//! The result of one trial.

use quadwave_ir::{Halt, Outcome};
use quadwave_report::{Diagnostic, DiagnosticKind};
use quadwave_sanitize::FindingKind;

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
    /// Something is unsupported, or the results differ in a way that may be allowed. The number is
    /// that of the IR instructions run. The function can no longer pass, but another input may
    /// still fail.
    Inconclusive(Diagnostic, u64),
}

pub(crate) struct Agreement {
    pub outcome: Outcome,
    pub comparison: Comparison,
    /// Set if the machine code would disagree under the alternative interpretation of open
    /// behaviour.
    pub reliance: Option<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Failure {
    /// The allowed outcome that is nearest to the machine's.
    pub outcome: Outcome,
    pub differences: Vec<Difference>,
    /// A memory fault or an endless loop.
    pub stop: Option<Diagnostic>,
    pub findings: Vec<Diagnostic>,
    /// The approximate operations that ran, on which the hardware may differ.
    pub caveats: Vec<Diagnostic>,
    /// For each target, whether the machine exported packed words.
    pub packed: [bool; 8],
    /// The most instructions that the machine code was allowed to run.
    pub budget: u64,
}

impl Failure {
    fn lacks_wait(&self) -> bool {
        self.findings.iter().any(|finding| finding.finding_kind() == Some(FindingKind::MissingWait))
    }

    /// Whether the two failures share a stop, a missing wait or a wrong location.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let is_shared = |own: &Difference| {
            other.differences.iter().any(|theirs| theirs.location == own.location)
        };
        self.stop.is_some() && other.stop.is_some()
            || self.lacks_wait() && other.lacks_wait()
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
    // A missing wait is always the compiler's fault. Any other finding may originate in the IR.
    let is_right = seen.stop.is_none() && comparison.differences.is_empty();
    if is_right && !seen.lacks_wait() {
        return TrialResult::Agreed(Agreement { outcome, comparison, reliance }.into());
    }
    let steps = outcome.steps;
    let inconclusive = |message: String| {
        Diagnostic::new(DiagnosticKind::OpenBehaviour, format!("the results differ, but {message}"))
    };
    match (&outcome.possible_ub, uncertainty) {
        _ if seen.lacks_wait() && seen.stop.is_none() => {}
        (Some((span, cause)), _) => {
            let message = format!("the results differ, but the IR may be undefined: {cause}");
            return TrialResult::Inconclusive(
                Diagnostic::new(DiagnosticKind::UndefinedSource, message)
                    .at(file.locate(span.clone())),
                steps,
            );
        }
        (_, Some(Uncertainty::Undefined(halt))) if seen.stop.is_none() => {
            return halted(file, halt);
        }
        (_, Some(Uncertainty::Undefined(_))) => {
            return TrialResult::Inconclusive(
                inconclusive("the IR is undefined if its helper lanes take part".into()),
                steps,
            );
        }
        (_, Some(Uncertainty::Open(cause))) => {
            return TrialResult::Inconclusive(inconclusive(cause.into()), steps);
        }
        (None, None) => {}
    }
    let differences = if seen.stop.is_some() { Vec::new() } else { comparison.differences };
    TrialResult::Failed(Failure { outcome, differences, ..seen }.into())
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
            0,
        ),
    }
}
