//! The execution mode that mask policies give each instruction of IR.

use std::fmt;
use std::path::Path;

use quadwave_verify as inner;
use serde::Serialize;

use crate::error::Error;
use crate::options::Options;
use crate::policy::Policy;

/// One function under one or more policies. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Modes {
    /// The function's name, without the `@`.
    pub function: String,
    /// The lines of the function's definition.
    pub rows: Vec<ModesRow>,
    policies: Vec<String>,
}

/// One line of IR. It serialises as `--json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModesRow {
    /// The line's number in the file, from 1.
    pub line: usize,
    /// The line's text.
    pub text: String,
    /// One decision for each policy. Empty if the line has no instruction.
    pub modes: Vec<Decision>,
}

/// What one policy does with one instruction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The policy.
    pub policy: String,
    /// The instruction's mode, such as `exact`, `WQM` or `NoMask`.
    pub mode: &'static str,
    /// The preceding mode, if the mode changes here.
    pub from: Option<&'static str>,
    /// The reason for the mode, unless the instruction only inherits it.
    pub reason: Option<String>,
}

/// The inputs of one quad, for [`run_policy`]. What it leaves out is generated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quad {
    /// A bit for each covered lane.
    pub coverage: u8,
    /// Values for parameters, by name. The lanes take the values in turn, repeating them if needed.
    pub arguments: Vec<(String, Vec<f64>)>,
}

impl Default for Quad {
    fn default() -> Self {
        Self { coverage: 0b0001, arguments: Vec::new() }
    }
}

impl Modes {
    fn from_inner(inner::Modes { function, rows, policies }: inner::Modes) -> Self {
        let decision = |inner::Decision { policy, mode, from, reason }| Decision {
            policy,
            mode,
            from,
            reason,
        };
        let row = |inner::ModesRow { line, text, modes }| ModesRow {
            line,
            text,
            modes: modes.into_iter().map(decision).collect(),
        };
        Self { function, rows: rows.into_iter().map(row).collect(), policies }
    }

    fn into_inner(self) -> inner::Modes {
        let Self { function, rows, policies } = self;
        let decision = |Decision { policy, mode, from, reason }| inner::Decision {
            policy,
            mode,
            from,
            reason,
        };
        let row = |ModesRow { line, text, modes }| inner::ModesRow {
            line,
            text,
            modes: modes.into_iter().map(decision).collect(),
        };
        inner::Modes { function, rows: rows.into_iter().map(row).collect(), policies }
    }
}

impl fmt::Display for Modes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.clone().into_inner().fmt(f)
    }
}

/// Analyses each function of a file of IR, or the one that [`Options::entry`] names.
///
/// ```
/// let file = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/rules/whole-quad.ll");
/// let functions = quadwave::modes(file, &Default::default(), &["amd".parse()?])?;
/// let scaled = functions[0].rows.iter().find(|row| row.text.contains("%coord =")).unwrap();
/// assert_eq!(scaled.modes[0].mode, "WQM");
/// # Ok::<(), quadwave::Error>(())
/// ```
pub fn modes(
    file: impl AsRef<Path>,
    options: &Options,
    policies: &[Policy],
) -> Result<Vec<Modes>, Error> {
    let functions = inner::modes(file, &options.to_inner(), &Policy::to_inner(policies));
    Ok(functions.map_err(Error)?.into_iter().map(Modes::from_inner).collect())
}

/// Runs one quad under a policy, and returns a table of each instruction's mask and register.
///
/// ```
/// let (file, policy) = ("shaders/rules/whole-quad.ll", "amd".parse()?);
/// let table = quadwave::run_policy(file, &Default::default(), &policy, &Default::default())?;
/// assert!(table.contains("%coord"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run_policy(
    file: impl AsRef<Path>,
    options: &Options,
    policy: &Policy,
    quad: &Quad,
) -> Result<String, Error> {
    let quad = inner::Quad { coverage: quad.coverage, arguments: quad.arguments.clone() };
    inner::run_policy(file, &options.to_inner(), &policy.inner, &quad).map_err(Error)
}
