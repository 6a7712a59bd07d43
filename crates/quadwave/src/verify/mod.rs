//! Compares machine code with what its IR means.

mod abi;
mod against;
mod campaign;
mod case;
mod compare;
mod counterexample;
mod holes;
mod supply;
mod trial;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quadwave_ir::{Function, Module, Reference};
use quadwave_loader::{Build, Listing};
use rayon::prelude::*;
use serde::Serialize;

pub use self::against::verify_against;
use self::holes::Mended;
use crate::error::from_loader;
use crate::{Diagnostic, Error, Location, Options, Report, files};

/// What [`verify`] needs besides the common [`Options`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The machine code, in place of what `llc` makes.
    pub asm: Option<PathBuf>,
    /// The one function to verify.
    pub function: Option<String>,
    /// Further flags for `llc`.
    pub llc_flags: Vec<String>,
}

/// What became of one file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// Each function, once for each RUN line that was followed.
    pub functions: Vec<Verified>,
    /// The RUN lines that were not, such as those for other chips.
    pub skipped: Vec<String>,
}

/// The verdict on one build of one function. It serialises as `--json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// Its name, without the `@`.
    pub function: String,
    /// What `llc` was given. Empty if the machine code was supplied.
    pub flags: Vec<String>,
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
}

/// Counts of the inputs that were tried, and of the branches that they met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Inputs on which the two were compared.
    pub inputs: usize,
    /// Inputs on which the IR is undefined or endless, or that leave too much open.
    pub discarded: usize,
    /// Conditional branches that were reached.
    pub branches: usize,
    /// Those that the whole wave took in each direction.
    pub uniform: usize,
    /// Those at which live lanes parted.
    pub divergent: usize,
}

/// One file's IR, as it is compiled for one target.
struct Unit<'a> {
    file: &'a Path,
    text: &'a str,
    module: &'a Module,
    reference: Reference<'a>,
    mended: &'a Mended,
    options: &'a Options,
    loose_floats: bool,
}

/// Machine code, and the assembly that it came from unless that is the user's own file.
struct Code {
    listing: Listing,
    text: Option<String>,
}

/// Runs each function of a file of LLVM IR beside its machine code, on generated inputs.
pub fn verify(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Verification, Error> {
    let file = file.as_ref();
    if files::extension(file) == "mir" {
        return Err(Error::in_file(file, "MIR is not supported").inconclusive());
    }
    let text = quadwave_loader::read_text(file).map_err(from_loader)?;
    let module = Module::parse(&text);
    let wanted = how.function.as_ref().or(options.entry.as_ref());
    let is_wanted = |function: &&Function| {
        wanted.is_none_or(|name| name.trim_start_matches('@') == function.name)
    };
    if !module.functions.iter().any(|it| is_wanted(&it)) {
        let cause = wanted.map_or("this defines no function of LLVM IR".into(), |name| {
            format!("no function is named `{name}`")
        });
        return Err(Error::in_file(file, cause));
    }
    let chosen = quadwave_loader::Options {
        entry: None,
        llc_flags: how.llc_flags.clone(),
        ..options.for_loader()?
    };
    options.on_threads(|| {
        if let Some(asm) = how.asm.as_ref().or(options.shader.as_ref()) {
            let code =
                Code { listing: Listing::of_file(asm, &chosen).map_err(from_loader)?, text: None };
            let mended = Mended::default();
            let unit = Unit::new(file, &text, &module, &mended, options, false);
            let functions =
                module.functions.par_iter().filter(is_wanted).map(|it| unit.judge(it, &code));
            return Ok(Verification {
                functions: functions.collect::<Result<_, _>>()?,
                skipped: Vec::new(),
            });
        }
        let (builds, skipped) = Build::all_of(&text, &chosen);
        let of_build = |build: &Build| {
            let generation = build.generation().map_err(|cause| Error::in_file(file, cause))?;
            let (text, mended) = holes::mend(&text, &module, generation)?;
            let module = Module::parse(&text);
            let unit = Unit::new(file, &text, &module, &mended, options, build.loosens_floats());
            unit.judge_build(build, Vec::from_iter(module.functions.iter().filter(is_wanted)))
        };
        let functions: Vec<_> = builds.par_iter().map(of_build).collect::<Result<_, Error>>()?;
        Ok(Verification { functions: functions.concat(), skipped })
    })?
}

impl<'a> Unit<'a> {
    fn new(
        file: &'a Path,
        text: &'a str,
        module: &'a Module,
        mended: &'a Mended,
        options: &'a Options,
        loose_floats: bool,
    ) -> Self {
        Self {
            file,
            text,
            module,
            reference: Reference::new(module),
            mended,
            options,
            loose_floats,
        }
    }

    fn judge_build(
        &self,
        build: &Build,
        functions: Vec<&Function>,
    ) -> Result<Vec<Verified>, Error> {
        let compile = |ir: &str| {
            let (listing, text) = build.compile(ir, self.file).map_err(from_loader)?;
            Ok::<_, Error>(Code { listing, text: Some(text) })
        };
        let whole = match compile(self.text) {
            Err(error) if !error.is_inconclusive() => return Err(error),
            whole => whole,
        };
        let judge = |function: &Function| {
            // One function that breaks `llc` must not cost the others.
            let alone = (whole.is_err() && self.module.functions.len() > 1)
                .then(|| compile(&self.isolate(function)));
            let verified = match alone.as_ref().unwrap_or(&whole) {
                Ok(code) => self.judge(function, code)?,
                Err(error) => self.unknown(function, "compiler", error.cause()),
            };
            Ok(Verified { flags: build.flags().to_vec(), ..verified })
        };
        functions.into_par_iter().map(judge).collect()
    }

    /// The file without the functions that this one does not need.
    fn isolate(&self, function: &Function) -> String {
        let (mut needed, mut open) = (BTreeSet::from([&function.name[..]]), vec![function]);
        while let Some(user) = open.pop() {
            let new = user.mentions().filter(|name| needed.insert(name));
            open.extend(
                new.filter_map(|name| self.module.functions.iter().find(|it| it.name == name)),
            );
        }
        let mut text = self.text.to_owned();
        for other in self.module.functions.iter().rev().filter(|it| !needed.contains(&it.name[..]))
        {
            text.replace_range(other.span.clone(), "");
        }
        text
    }

    fn judge(&self, function: &Function, code: &Code) -> Result<Verified, Error> {
        if let Some(fault) = &function.unreadable {
            let unknown =
                Diagnostic::new("unsupported", &fault.message).at(self.locate(fault.span.clone()));
            return Ok(Verified::unknown(function, unknown));
        }
        let convention = match abi::Convention::of(function) {
            Ok(convention) => convention,
            Err(cause) => return Ok(self.unknown(function, "unsupported", &cause)),
        };
        let is_only = self.module.functions.len() == 1 && !code.listing.has_label(&function.name);
        let judged =
            code.listing.shader((!is_only).then_some(&function.name[..])).map_err(from_loader);
        match judged.and_then(|shader| {
            campaign::run(self, function, convention, shader, code.text.as_deref())
        }) {
            Err(error) if code.text.is_some() || error.is_inconclusive() => {
                Ok(self.unknown(function, "unsupported", error.cause()))
            }
            judged => judged,
        }
    }

    fn locate(&self, span: std::ops::Range<usize>) -> Location {
        Location::in_text(self.file, self.text, span)
    }

    fn unknown(&self, function: &Function, kind: &'static str, message: &str) -> Verified {
        Verified::unknown(
            function,
            Diagnostic::new(kind, message).at(self.locate(function.span.clone())),
        )
    }
}

impl Verified {
    fn unknown(function: &Function, unknown: Diagnostic) -> Self {
        let report = Report { unknowns: vec![unknown], ..Report::default() };
        Self { function: function.name.clone(), report, ..Self::default() }
    }
}
