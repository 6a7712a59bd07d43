//! Shrinks a function of IR that fails.

use std::path::Path;

use crate::error::Error;
use crate::options::Options;
use crate::verify::{Verified, VerifyOptions};

/// A small shader that still fails.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduced {
    /// A file of IR. Its RUN line has the flags for `llc`.
    pub text: String,
    /// The result of verifying `text`.
    pub verified: Verified,
    /// The function's number of instructions before and after the reduction.
    pub instructions: (usize, usize),
}

/// Shrinks the first function of a file that [`verify`](crate::verify) fails or, if there is none,
/// the first that breaks `llc`.
///
/// ```
/// let mut how = quadwave::VerifyOptions::default();
/// how.policies = vec!["amd".parse::<quadwave::Policy>()?.without("whole-quad")?];
/// let reduced = quadwave::reduce("shaders/rules/whole-quad.ll", &Default::default(), &how)?;
/// assert_eq!(reduced.verified.report.verdict(), quadwave::Verdict::Fail);
/// assert!(reduced.instructions.1 <= reduced.instructions.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reduce(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Reduced, Error> {
    let file = file.as_ref();
    let quadwave_verify::Reduced { text, verified, instructions } = options
        .on_threads(|| quadwave_verify::reduce(file, &options.to_inner(), &how.to_inner()))?;
    Ok(Reduced { text, verified: Verified::from_inner(verified), instructions })
}
