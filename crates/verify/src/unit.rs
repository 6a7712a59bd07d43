//! Gets the functions of a file the machine code or the policy that they are judged with.

use std::collections::BTreeSet;
use std::path::Path;

use quadwave_ir::{Function, Module, Reference};
use quadwave_isa::Generation;
use quadwave_loader::{Build, Listing};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, Verdict};
use quadwave_scenario::Options;
use rayon::prelude::*;

use crate::bindings;
use crate::campaign::{self, SearchBudget};
use crate::convention::{self, Convention};
use crate::poison::{self, PoisonBindings};
use crate::policy::Policy;
use crate::verification::{Verified, VerifyOptions, is_wanted};

/// The first release of LLVM whose SGPRs for a C function's `inreg` arguments are modelled. LLVM 19
/// infers which implicit inputs a function needs, and reuses the SGPRs of the others.
const FIXED_INREG_SINCE: u32 = 22;

/// What is held against the IR.
pub(crate) enum Subject {
    Listing(Box<Listing>),
    Build(Build),
    Policy(Policy),
}

impl Subject {
    /// Also returns the RUN lines that are skipped.
    pub(crate) fn all_of(
        text: &str,
        options: &Options,
        how: &VerifyOptions,
    ) -> Result<(Vec<Self>, Vec<String>), Error> {
        let chosen = quadwave_loader::Options {
            entry: None,
            llc_flags: how.llc_flags.clone(),
            ..options.for_loader()?
        };
        if let Some(asm) = how.asm.as_ref().or(options.shader.as_ref()) {
            return Ok((vec![Self::Listing(Listing::of_file(asm, &chosen)?.into())], Vec::new()));
        }
        if !how.policies.is_empty() {
            return Ok((how.policies.iter().cloned().map(Self::Policy).collect(), Vec::new()));
        }
        let (builds, skipped) = Build::all_of(text, &chosen);
        Ok((builds.into_iter().map(Self::Build).collect(), skipped))
    }
}

/// A file of IR, and how to judge it.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub file: &'a Path,
    pub text: &'a str,
    pub options: &'a Options,
    /// The one function to judge.
    pub wanted: Option<&'a str>,
    pub effort: SearchBudget<'a>,
}

/// The same, parsed for one target.
pub(crate) struct ParsedFile<'a> {
    pub file: &'a Path,
    text: &'a str,
    pub module: &'a Module,
    pub reference: Reference<'a>,
    pub poison_bindings: &'a PoisonBindings,
    pub options: &'a Options,
    pub effort: SearchBudget<'a>,
}

impl Request<'_> {
    pub(crate) fn judge(&self, subject: &Subject) -> Result<Vec<Verified>, Error> {
        match subject {
            Subject::Listing(listing) => self.with_unit(None, &[], |unit, functions| {
                functions.par_iter().map(|it| unit.judge_code(it, listing, None, None)).collect()
            }),
            Subject::Policy(policy) => {
                self.with_unit(Some(self.generation()), &[], |unit, functions| {
                    functions
                        .par_iter()
                        .map(|it| unit.judge_policy(it, policy, self.generation()))
                        .collect()
                })
            }
            Subject::Build(build) => {
                let generation =
                    build.chip().map_err(|cause| Error::in_file(self.file, cause))?.generation;
                let mut all =
                    self.with_unit(Some(generation), &build.attributes(), |unit, functions| {
                        unit.judge_build(build, functions)
                    })?;
                all.iter_mut().for_each(|it| it.flags = build.flags().to_vec());
                Ok(all)
            }
        }
    }

    /// Under a policy, it decides only the layout of descriptors and the reach of permutes.
    pub(crate) fn generation(&self) -> Generation {
        self.options.generation.unwrap_or(Generation::Gfx11)
    }

    /// With a generation, the resources that the IR leaves undefined are mended for it.
    pub(crate) fn with_unit<T>(
        &self,
        bind_for: Option<Generation>,
        attributes: &[(String, String)],
        work: impl FnOnce(&ParsedFile, &[&Function]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { file, options, effort, .. } = *self;
        let mut module = Module::parse(self.text);
        let (text, poison_bindings) = match bind_for {
            Some(generation) => poison::bind_poison_resources(self.text, &module, generation)?,
            None => (self.text.to_owned(), PoisonBindings::default()),
        };
        if !poison_bindings.functions.is_empty() {
            module = Module::parse(&text);
        }
        for function in &mut module.functions {
            attributes.iter().for_each(|(name, value)| add_attribute(function, name, value));
        }
        let unit = ParsedFile {
            file,
            text: &text,
            module: &module,
            reference: Reference::new(&module),
            poison_bindings: &poison_bindings,
            options,
            effort,
        };
        work(
            &unit,
            &Vec::from_iter(module.functions.iter().filter(|it| is_wanted(it, self.wanted))),
        )
    }
}

/// Gives a function an attribute as `llc` does for its flags: features are appended, and any other
/// attribute yields to the function's own.
fn add_attribute(function: &mut Function, name: &str, value: &str) {
    match function.attributes.get_mut(name) {
        Some(own) if name == "target-features" => *own += &format!(",{value}"),
        Some(_) => {}
        None => drop(function.attributes.insert(name.to_owned(), value.to_owned())),
    }
    if value == "true" {
        function.assume_float_option(name);
    }
}

/// The file with only these functions, and those that they need.
pub(crate) fn context(
    text: &str,
    module: &Module,
    functions: &[&Function],
    keeps_own: bool,
) -> String {
    let (mut needed, mut open) = (
        BTreeSet::from_iter(functions.iter().filter(|_| keeps_own).map(|it| &it.name[..])),
        functions.to_vec(),
    );
    // A variable's initialiser or an alias may name a function.
    let named =
        module.functions.iter().filter(|it| keeps_own && module.is_named_by_global(&it.name));
    open.extend(named.filter(|it| needed.insert(&it.name)));
    while let Some(user) = open.pop() {
        let new = user.mentions().filter(|name| needed.insert(name));
        open.extend(new.filter_map(|name| module.functions.iter().find(|it| it.name == name)));
    }
    let mut text = text.to_owned();
    for other in module.functions.iter().rev().filter(|it| !needed.contains(&it.name[..])) {
        // Messages keep their line numbers.
        text.replace_range(
            other.span.clone(),
            &"\n".repeat(text[other.span.clone()].matches('\n').count()),
        );
    }
    text
}

impl ParsedFile<'_> {
    fn judge_build(&self, build: &Build, functions: &[&Function]) -> Result<Vec<Verified>, Error> {
        let is_whole = functions.len() == self.module.functions.len();
        let text = if is_whole {
            self.text.to_owned()
        } else {
            context(self.text, self.module, functions, true)
        };
        match (build.compile(&text, self.file).map_err(Error::from), functions) {
            (Ok((listing, text)), _) => functions
                .par_iter()
                .map(|it| self.judge_code(it, &listing, text.as_deref(), Some(build)))
                .collect(),
            (Err(error), _) if !error.is_inconclusive() => Err(error),
            (Err(error), [only]) => {
                Ok(vec![self.unknown(only, DiagnosticKind::Compiler, error.cause())])
            }
            // One function that breaks `llc` must not cost the others.
            _ => {
                let parts = functions.par_chunks(functions.len().div_ceil(4).max(1));
                Ok(parts
                    .map(|part| self.judge_build(build, part))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat())
            }
        }
    }

    /// Why a function cannot be run is its verdict.
    fn convention(&self, function: &Function) -> Result<Convention, Box<Verified>> {
        if let Some(fault) = &function.unreadable {
            let unknown = Diagnostic::new(DiagnosticKind::Unsupported, &fault.message)
                .at(self.locate(fault.span.clone()));
            return Err(Verified::unknown(function, unknown).into());
        }
        Convention::of(function)
            .map_err(|cause| self.unknown(function, DiagnosticKind::Unsupported, &cause).into())
    }

    /// Code that `llc` made is not the user's fault if it cannot be run.
    fn judge_code(
        &self,
        function: &Function,
        listing: &Listing,
        text: Option<&str>,
        build: Option<&Build>,
    ) -> Result<Verified, Error> {
        let convention = match self.convention(function) {
            Ok(convention) => convention,
            Err(verdict) => return Ok(*verdict),
        };
        let is_only = self.module.functions.len() == 1 && !listing.has_label(&function.name);
        let name = (!is_only).then_some(&function.name[..]);
        let judged = listing
            .shader(name, convention::wave_size(function))
            .map_err(Error::from)
            .and_then(|mut shader| {
                let generation = shader.target.generation;
                let own_chip = function.attributes.get("target-cpu");
                if let Some(chip) =
                    own_chip.filter(|chip| build.is_some() && chip.parse() != Ok(generation))
                {
                    return Ok(self.unknown(
                        function,
                        DiagnosticKind::Unsupported,
                        &format!("the function is compiled for its own chip, {chip}"),
                    ));
                }
                if convention::feature(function, "architected-sgprs")
                    == Some(generation != Generation::Gfx12)
                {
                    let cause =
                        format!("the feature `architected-sgprs` is not as {generation} has it");
                    return Ok(self.unknown(function, DiagnosticKind::Unsupported, &cause));
                }
                // PAL's metadata describes one function for each stage, and merges the others into it.
                let rivals =
                    self.module.functions.iter().filter(|it| it.convention == function.convention);
                if listing.is_for_pal() && rivals.count() > 1 {
                    (shader.abi.pixel_inputs, shader.abi.mode) = (None, None);
                }
                campaign::run(self, function, convention, shader, text, None)
            });
        let has_inreg = convention == Convention::Function
            && function.parameters.iter().any(|it| it.has("inreg"));
        match judged {
            Err(error) if build.is_some() || error.is_inconclusive() => {
                Ok(self.unknown(function, DiagnosticKind::Unsupported, error.cause()))
            }
            Ok(verified)
                if has_inreg
                    && verified.report.verdict() == Verdict::Fail
                    && let Some(major) =
                        build.and_then(Build::llvm_major).filter(|&it| it < FIXED_INREG_SINCE) =>
            {
                let cause = format!(
                    "the registers in which LLVM {major} passes `inreg` arguments are not known"
                );
                Ok(self.unknown(function, DiagnosticKind::Unsupported, &cause))
            }
            judged => judged,
        }
    }

    fn judge_policy(
        &self,
        function: &Function,
        policy: &Policy,
        generation: Generation,
    ) -> Result<Verified, Error> {
        let lanes = policy.lanes(self.options)?;
        let verified = match self.convention(function) {
            Ok(convention) => campaign::run(
                self,
                function,
                convention,
                bindings::empty_shader(generation)?,
                None,
                Some((policy, lanes)),
            )?,
            Err(verdict) => *verdict,
        };
        Ok(Verified { policy: Some(policy.describe(lanes)), ..verified })
    }

    pub(crate) fn locate(&self, span: std::ops::Range<usize>) -> Location {
        Location::in_text(self.file, self.text, span)
    }

    pub(crate) fn unknown(
        &self,
        function: &Function,
        kind: DiagnosticKind,
        message: &str,
    ) -> Verified {
        Verified::unknown(
            function,
            Diagnostic::new(kind, message).at(self.locate(function.span.clone())),
        )
    }
}
