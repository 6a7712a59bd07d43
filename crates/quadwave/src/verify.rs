//! Compares machine code with its IR, or with another listing.

use std::path::{Path, PathBuf};

use quadwave_verify as inner;
use serde::Serialize;

use crate::error::Error;
use crate::internal::wrap;
use crate::options::Options;
use crate::policy::Policy;
use crate::report::{Report, Verdict};

/// What [`verify`] needs besides the common [`Options`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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

impl VerifyOptions {
    pub(crate) fn to_inner(&self) -> inner::VerifyOptions {
        let Self { asm, function, baseline_llc, llc_flags, policies } = self.clone();
        inner::VerifyOptions {
            asm,
            function,
            baseline_llc,
            llc_flags,
            policies: Policy::to_inner(&policies),
        }
    }
}

/// The results for one file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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

/// The verdict on one build of one function. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// The function's name, without the `@`.
    pub function: String,
    /// The flags that `llc` was given. Empty if the machine code was supplied.
    pub flags: Vec<String>,
    /// The `sed` commands with which the RUN line edits the file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<String>,
    /// The verdict with the baseline `llc`, if one was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Verdict>,
    /// The policy that was verified, with its disabled rules and its number of lanes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// The verdict, with the diagnostics behind it.
    #[serde(flatten)]
    pub report: Report,
    /// How much of the function the inputs reached.
    pub coverage: Coverage,
    /// For a failure, the text of a scenario that has the failing inputs and expects the IR's
    /// results.
    #[serde(skip)]
    pub counterexample: Option<String>,
    /// For a failure, the end of the trace of a lane that goes wrong.
    #[serde(skip)]
    pub trace: Option<String>,
}

impl Verified {
    pub(crate) fn from_inner(verified: inner::Verified) -> Self {
        let inner::Coverage { inputs, discarded, branches, uniform, divergent } = verified.coverage;
        Self {
            function: verified.function,
            flags: verified.flags,
            edits: verified.edits,
            baseline: verified.baseline.map(Verdict::of),
            policy: verified.policy,
            counterexample: verified.counterexample,
            trace: verified.trace,
            report: wrap(verified.report),
            coverage: Coverage { inputs, discarded, branches, uniform, divergent },
        }
    }
}

/// How many inputs were tried, and which branch directions they covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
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

/// Runs each function of a file of LLVM IR or bitcode beside its machine code, on generated inputs.
/// The file `-` is standard input.
///
/// ```
/// let mut how = quadwave::VerifyOptions::default();
/// how.asm = Some("shaders/miscompiles/global-store-in-wqm.s".into());
/// let file = "shaders/miscompiles/global-store-in-wqm.ll";
/// let main = &quadwave::verify(file, &Default::default(), &how)?.functions[0];
/// assert_eq!(main.report.verdict(), quadwave::Verdict::Fail);
/// assert!(main.counterexample.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Verification, Error> {
    let file = file.as_ref();
    let inner::Verification { functions, identical, skipped, why_empty } =
        options.on_threads(|| inner::verify(file, &options.to_inner(), &how.to_inner()))?;
    let functions = functions.into_iter().map(Verified::from_inner).collect();
    Ok(Verification { functions, identical, skipped, why_empty })
}

/// Runs two builds of one shader on the same generated inputs, and compares their results.
///
/// The inputs are worked out from both files, as for any bare shader.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let [old, new] = ["old.s", "new.s"].map(|name| folder.path().join(name));
/// std::fs::write(&old, "v_add_f32 v0, v0, v0\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm")?;
/// std::fs::write(&new, "v_mul_f32 v0, 2.0, v0\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm")?;
/// let verified = quadwave::verify_against(old, new, &Default::default())?;
/// assert_eq!(verified.report.verdict(), quadwave::Verdict::Pass);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify_against(
    file: impl AsRef<Path>,
    other: impl AsRef<Path>,
    options: &Options,
) -> Result<Verified, Error> {
    let (file, other) = (file.as_ref(), other.as_ref());
    options
        .on_threads(|| inner::verify_against(file, other, &options.to_inner()))
        .map(Verified::from_inner)
}
