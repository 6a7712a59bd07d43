//! The options and results of verifying a file.

use std::path::PathBuf;

use quadwave_ir::Function;
use quadwave_report::{Diagnostic, Report, Verdict};

use crate::input::test_input::TestInput;
use crate::policy::Policy;

/// What [`verify`] needs besides the common [`Options`].
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// The machine code, in place of what `llc` makes.
    pub asm: Option<PathBuf>,
    /// The only function to verify. By default, all are.
    pub function: Option<String>,
    /// Another `llc`. Only the functions whose verdict with it is different are returned.
    pub baseline_llc: Option<PathBuf>,
    /// Further flags for `llc`.
    pub llc_flags: Vec<String>,
    /// Mask policies to verify in place of machine code.
    pub policies: Vec<Policy>,
}

/// The results for one file.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// Each function, once for each RUN line that was followed.
    pub functions: Vec<Verified>,
    /// How many functions were not run, since the baseline `llc` gives them the same code.
    pub identical: usize,
    /// The RUN lines that were skipped, such as those for unsupported chips.
    pub skipped: Vec<String>,
    /// If no RUN line was followed, why not.
    pub why_empty: Option<String>,
}

/// The verdict on one build of one function.
#[derive(Clone, Debug, Default)]
pub struct Verified {
    /// The function's name, without the `@`.
    pub function: String,
    /// The flags that `llc` was given. Empty if the machine code was supplied.
    pub flags: Vec<String>,
    /// The `sed` commands with which the RUN line edits the file.
    pub edits: Vec<String>,
    /// The verdict with the baseline `llc`, if one was named.
    pub baseline: Option<Verdict>,
    /// The policy that was verified, with its disabled rules and its number of lanes.
    pub policy: Option<String>,
    /// The verdict, with the diagnostics behind it.
    pub report: Report,
    /// How much of the function the inputs reached.
    pub coverage: Coverage,
    /// For a failure, the text of a scenario that has the failing inputs and expects the IR's
    /// results.
    pub counterexample: Option<String>,
    /// For a failure, the end of the trace of a lane that goes wrong.
    pub trace: Option<String>,
    /// For a failure, a sentence that names the instruction behind the wrong result.
    pub(crate) culprit: Option<String>,
    /// The input of a failure that was not explained.
    pub(crate) witness: Option<Witness>,
}

/// An input on which a function fails.
#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub input: TestInput,
    /// How many IR instructions ran on it.
    pub steps: u64,
}

/// How many inputs were tried, and which branch directions they covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Inputs on which both sides ran and were compared.
    pub inputs: usize,
    /// Inputs on which the IR is undefined or does not terminate, or whose result was inconclusive.
    pub discarded: usize,
    /// Conditional branches that were reached.
    pub branches: usize,
    /// Branches that were taken uniformly in each of their directions.
    pub uniform: usize,
    /// Branches at which the live lanes diverged.
    pub divergent: usize,
}

impl Verified {
    pub(crate) fn unknown(function: &Function, unknown: Diagnostic) -> Self {
        let report = Report { unknowns: vec![unknown], ..Report::default() };
        Self { function: function.name.clone(), report, ..Self::default() }
    }
}
