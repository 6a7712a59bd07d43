//! How much of a shader's code ran.

use std::fmt;

use serde::Serialize;

use crate::prepare::Prepared;
use crate::{Diagnostic, Location, words};

/// The share of a shader's instructions that a check ran. A vector instruction counts only if a
/// lane was on. It serialises as `--json` prints it.
///
/// ```
/// let report = quadwave::Scenario::demo(&Default::default())?.check()?;
/// let coverage = report.code_coverage().unwrap();
/// assert!(0 < coverage.executed && coverage.executed <= coverage.instructions);
/// # Ok::<(), quadwave::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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
    /// `ran` has an entry for each instruction of the program.
    pub(crate) fn new(prepared: &Prepared, ran: &[bool], guesses: Option<usize>) -> Self {
        let instructions = prepared.program.instructions();
        let (mut counted, mut executed, mut first_missed) = (0, 0, None);
        for function in prepared.scenario.shader.image.code() {
            let [start, end] = [function.start, function.end]
                .map(|offset| instructions.partition_point(|at| at.offset < offset));
            if !ran[start..end].contains(&true) {
                continue;
            }
            for at in &instructions[start..end] {
                let is_padding = matches!(at.instruction.opcode.operation, "s_code_end" | "s_nop");
                counted += usize::from(ran[at.index] || !is_padding);
                executed += usize::from(ran[at.index]);
                if !ran[at.index] && !is_padding {
                    first_missed.get_or_insert_with(|| prepared.locate(at.index));
                }
            }
        }
        Self { instructions: counted, executed, first_missed, guesses }
    }

    /// Why a pass on guessed inputs would mean too little, if less than half of the code ran.
    pub(crate) fn shortfall(&self) -> Option<Diagnostic> {
        let missed = self.first_missed.clone().filter(|_| 2 * self.executed < self.instructions)?;
        let message = format!(
            "the guessed inputs ran only {} of {}, and this is the first that did not run",
            self.executed,
            words::count(self.instructions, "instruction")
        );
        let advice = "edit the inputs that `trace --save-scenario` writes, and check that scenario";
        Some(Diagnostic::new("low-coverage", message).at(missed).with_notes([advice.to_owned()]))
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
            .try_for_each(|it| write!(f, "; the first to be missed is at {}", it.short()))
    }
}
