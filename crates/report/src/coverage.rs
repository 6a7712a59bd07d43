//! How much of a shader's code ran.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::kind::DiagnosticKind;
use crate::location::Location;
use crate::words;

/// The share of a shader's instructions that a check ran. A vector instruction counts only if a
/// lane was on. It serialises as `--json` prints it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CodeCoverage {
    /// The instructions of the entry, and of the functions that it called.
    pub instructions: usize,
    /// Those that ran.
    pub executed: usize,
    /// The first that did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_missed: Option<Location>,
    /// How many sets of guessed inputs ran. None for a written scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guesses: Option<usize>,
}

impl CodeCoverage {
    /// Why a pass on guessed inputs would mean too little, if less than half of the code ran.
    pub fn shortfall(&self) -> Option<Diagnostic> {
        let missed = self.first_missed.clone().filter(|_| 2 * self.executed < self.instructions)?;
        let message = format!(
            "the guessed inputs ran only {} of {}, and this is the first that did not run",
            self.executed,
            words::count(self.instructions, "instruction")
        );
        let advice = "edit the inputs that `trace --save-scenario` writes, and check that scenario";
        Some(
            Diagnostic::new(DiagnosticKind::LowCoverage, message)
                .at(missed)
                .with_notes([advice.to_owned()]),
        )
    }
}

impl fmt::Display for CodeCoverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100 * self.executed / self.instructions.max(1);
        let instructions = words::count(self.instructions, "instruction");
        write!(f, "{percent}% of the code ran ({} of {instructions})", self.executed)?;
        if let Some(guesses) = self.guesses {
            write!(f, " on {} of guessed inputs", words::count(guesses, "set"))?;
        }
        self.first_missed
            .iter()
            .try_for_each(|missed| write!(f, "; the first to be missed is at {}", missed.short()))
    }
}
