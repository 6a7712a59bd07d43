//! Compares machine code with what its IR means.

use std::path::{Path, PathBuf};

use quadwave_ir::{Function, Module};
use quadwave_report::{Diagnostic, Error, Location, Report, files};
use quadwave_scenario::Options;
use rayon::prelude::*;
use serde::Serialize;

use crate::campaign::SearchBudget;
use crate::case::TestInput;
use crate::policy::Policy;
use crate::unit::{Request, Subject};

/// What [`verify`] needs besides the common [`Options`].
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// The machine code, in place of what `llc` makes.
    pub asm: Option<PathBuf>,
    /// The one function to verify.
    pub function: Option<String>,
    /// Further flags for `llc`.
    pub llc_flags: Vec<String>,
    /// Mask policies to judge in place of machine code.
    pub policies: Vec<Policy>,
}

/// What became of one file.
#[derive(Clone, Debug, Default)]
pub struct Verification {
    /// Each function, once for each RUN line that was followed.
    pub functions: Vec<Verified>,
    /// The RUN lines that were not, such as those for other chips.
    pub skipped: Vec<String>,
    /// If no RUN line was followed, why not.
    pub why_empty: Option<String>,
}

/// The verdict on one build of one function. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verified {
    /// Its name, without the `@`.
    pub function: String,
    /// What `llc` was given. Empty if the machine code was supplied.
    pub flags: Vec<String>,
    /// The policy that was judged, with the rules that were off and its number of lanes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The verdict and its grounds.
    #[serde(flatten)]
    pub report: Report,
    /// How much of the function the inputs reached.
    pub coverage: Coverage,
    /// For a failure, the text of a scenario with the inputs, and with what the IR gives for them.
    #[serde(skip)]
    pub counterexample: Option<String>,
    /// For a failure, the end of the trace of a lane that goes wrong.
    #[serde(skip)]
    pub trace: Option<String>,
    /// The input of a failure that was not explained, and how many instructions the IR ran on it.
    #[serde(skip)]
    pub(crate) witness: Option<(TestInput, u64)>,
}

/// Counts of the inputs that were tried, and of the branches that they met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Inputs on which the two were compared.
    pub inputs: usize,
    /// Inputs on which the IR is undefined or endless, or whose difference could not be judged.
    pub discarded: usize,
    /// Conditional branches that were reached.
    pub branches: usize,
    /// Those that the whole wave took in each direction.
    pub uniform: usize,
    /// Those at which live lanes parted.
    pub divergent: usize,
}

/// Runs each function of a file of LLVM IR beside its machine code, on generated inputs.
pub fn verify(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Verification, Error> {
    let (file, wanted) = (file.as_ref(), how.function.as_deref().or(options.entry.as_deref()));
    let text = read(file, wanted)?;
    let (subjects, skipped) = Subject::all_of(&text, options, how)?;
    // `llc` names what it cannot read. Without it, a damaged line could hide a function.
    if !subjects.iter().any(|it| matches!(it, Subject::Build(_)))
        && let Some(fault) = Module::parse(&text).unreadable.filter(|_| !subjects.is_empty())
    {
        return Err(Error::at(Location::in_text(file, &text, fault.span), fault.message));
    }
    let request = Request { file, text: &text, options, wanted, effort: SearchBudget::FULL };
    let judged = subjects.par_iter().map(|it| request.judge(it)).collect::<Result<Vec<_>, _>>()?;
    let why_empty =
        subjects.is_empty().then(|| quadwave_loader::Build::why_none(&skipped).to_owned());
    Ok(Verification { functions: judged.concat(), skipped, why_empty })
}

/// The text of a file of IR that defines the wanted function, or any.
pub(crate) fn read(file: &Path, wanted: Option<&str>) -> Result<String, Error> {
    if files::extension(file) == "mir" {
        return Err(Error::in_file(file, "MIR is not supported").inconclusive());
    }
    let text = quadwave_loader::read_ir(file)?;
    if Module::parse(&text).functions.iter().any(|it| is_wanted(it, wanted)) {
        return Ok(text);
    }
    let cause = wanted.map_or("this defines no function of LLVM IR".into(), |name| {
        format!("no function is named `{name}`")
    });
    Err(Error::in_file(file, cause))
}

pub(crate) fn is_wanted(function: &Function, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|name| name.trim_start_matches('@') == function.name)
}

impl Verified {
    pub(crate) fn unknown(function: &Function, unknown: Diagnostic) -> Self {
        let report = Report { unknowns: vec![unknown], ..Report::default() };
        Self { function: function.name.clone(), report, ..Self::default() }
    }
}
