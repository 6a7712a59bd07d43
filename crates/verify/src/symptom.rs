//! Classifies a failure, so that a reduction can tell whether it still sees the same bug.

use std::collections::BTreeSet;

use quadwave_isa::MemorySpace;
use quadwave_report::{Diagnostic, DiagnosticKind, Verdict};
use quadwave_sanitize::FindingKind;

use crate::verification::Verified;

/// The way in which a shader fails.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Symptom {
    /// A miscompile: the kind of failure, and the kinds of the sanitizer's findings. For a helper's
    /// side effect, the kind of memory is appended.
    Wrong(String, BTreeSet<String>),
    /// A compiler crash: its message, without the parts that vary between shaders.
    Crash(String),
}

impl Symptom {
    pub(crate) fn of(verified: &Verified) -> Option<Self> {
        let report = &verified.report;
        if report.verdict() == Verdict::Fail {
            let kind = report
                .failures
                .first()
                .map_or(FindingKind::MissingWait.name(), |failure| failure.kind().name());
            return Some(Self::Wrong(
                kind.to_owned(),
                report.findings.iter().filter(|finding| finding.is_error()).map(describe).collect(),
            ));
        }
        let message = report
            .unknowns
            .first()
            .filter(|unknown| unknown.kind() == DiagnosticKind::Compiler)?
            .message();
        // Words with digits are dropped, since the names of functions, registers and DAG nodes all
        // have them.
        let message = match message.split_once(" in function ") {
            // The function's name and type stand between these words and the cause.
            Some((start, rest)) => {
                format!("{start} {}", rest.split_once(": ").map_or(rest, |parts| parts.1))
            }
            None => message.replace(&format!(" {} ", verified.function), " "),
        };
        let (message, pass) = message.rsplit_once(" (in ").unwrap_or((&message, ""));
        let words = message
            .split([' ', ':'])
            .filter(|word| !word.is_empty() && !word.contains(|c: char| c.is_ascii_digit()));
        Some(Self::Crash(Vec::from_iter(words.take(10).chain([pass])).join(" ")))
    }

    /// Whether `verified` fails in the same way. A new kind of finding would mean that the
    /// reduction has slipped to another bug.
    pub(crate) fn is_kept_by(&self, verified: &Verified) -> bool {
        match (self, Self::of(verified)) {
            (Self::Wrong(kind, findings), Some(Self::Wrong(own, found))) => {
                *kind == own && found.is_subset(findings)
            }
            (_, own) => own.as_ref() == Some(self),
        }
    }
}

/// A finding's kind. For a helper's side effect, the kind of memory follows, as the prefix of its
/// instructions.
fn describe(finding: &Diagnostic) -> String {
    let kind = finding.kind();
    let is_side_effect = kind == DiagnosticKind::Finding(FindingKind::HelperSideEffect);
    let Some(details) = finding.finding().filter(|_| is_side_effect) else {
        return kind.to_string();
    };
    let info = details.op.info();
    let memory = match info.memory().map(|memory| memory.space) {
        Some(MemorySpace::Buffer) => "buffer",
        Some(MemorySpace::TypedBuffer) => "tbuffer",
        Some(MemorySpace::Flat) => "flat",
        Some(MemorySpace::Global) => "global",
        Some(MemorySpace::Scratch) => "scratch",
        Some(
            MemorySpace::ScalarGlobal | MemorySpace::ScalarBuffer | MemorySpace::ScalarScratch,
        ) => "s",
        None if info.image().is_some() => "image",
        Some(MemorySpace::Lds) | None => "ds",
    };
    format!("{kind} {memory}")
}
