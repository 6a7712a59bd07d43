//! Gets each function of a file its machine code or its policy, and gives it a verdict.

use std::path::Path;

use quadwave_ir::{Function, Module};
use quadwave_isa::Chip;
use quadwave_loader::{Build, Listing};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, Verdict};
use quadwave_scenario::Options;
use rayon::prelude::*;

use crate::abi::convention;
use crate::abi::convention::Convention;
use crate::policy::Policy;
use crate::request::{ParsedFile, Request, SearchBudget};
use crate::subject::Subject;
use crate::verification::{Verification, Verified, VerifyOptions};
use crate::{request, search};

/// The first LLVM release for which the SGPRs of a C function's `inreg` arguments are modelled.
/// LLVM 19 infers which implicit inputs a function needs, and reuses the SGPRs of the others.
const FIXED_INREG_SINCE: u32 = 22;

/// Runs each function of a file of LLVM IR beside its machine code, on generated inputs.
pub fn verify(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Verification, Error> {
    let (file, wanted) = (file.as_ref(), how.function.as_deref().or(options.entry.as_deref()));
    let text = request::read(file, wanted)?;
    let (subjects, skipped) = Subject::all_of(&text, options, how)?;
    // `llc` reports syntax errors itself. Without it, a damaged line could silently hide a
    // function.
    if !subjects.iter().any(|subject| matches!(subject, Subject::Build(_)))
        && let Some(fault) = Module::parse(&text).unreadable.filter(|_| !subjects.is_empty())
    {
        return Err(Error::at(Location::in_text(file, &text, fault.span), fault.message));
    }
    let request = Request { file, text: &text, options, wanted, budget: SearchBudget::FULL };
    let judged =
        subjects.par_iter().map(|subject| request.judge(subject)).collect::<Result<Vec<_>, _>>()?;
    let why_empty =
        subjects.is_empty().then(|| quadwave_loader::Build::why_none(&skipped).to_owned());
    Ok(Verification { functions: judged.concat(), skipped, why_empty })
}

impl Request<'_> {
    pub(crate) fn judge(&self, subject: &Subject) -> Result<Vec<Verified>, Error> {
        match subject {
            Subject::Listing(listing) => self.with_parsed_file(None, &[], |parsed, functions| {
                functions
                    .par_iter()
                    .map(|function| parsed.judge_code(function, listing, None, None))
                    .collect()
            }),
            Subject::Policy(policy) => {
                self.with_parsed_file(Some(self.chip()), &[], |parsed, functions| {
                    functions
                        .par_iter()
                        .map(|function| parsed.judge_policy(function, policy, self.chip()))
                        .collect()
                })
            }
            Subject::Build(build) => {
                let chip = build.chip().map_err(|cause| Error::in_file(self.file, cause))?;
                let mut all =
                    self.with_parsed_file(Some(chip), &build.attributes(), |parsed, functions| {
                        parsed.judge_build(build, functions)
                    })?;
                all.iter_mut().for_each(|verified| verified.flags = build.flags().to_vec());
                Ok(all)
            }
        }
    }
}

impl ParsedFile<'_> {
    fn judge_build(&self, build: &Build, functions: &[&Function]) -> Result<Vec<Verified>, Error> {
        let is_whole = functions.len() == self.module.functions.len();
        let text = if is_whole {
            self.text.to_owned()
        } else {
            request::context(self.text, self.module, functions, true)
        };
        match (build.compile(&text, self.file).map_err(Error::from), functions) {
            (Ok((listing, text)), _) => functions
                .par_iter()
                .map(|function| self.judge_code(function, &listing, text.as_deref(), Some(build)))
                .collect(),
            (Err(error), _) if !error.is_inconclusive() => Err(error),
            (Err(error), [only]) => {
                Ok(vec![self.unknown(only, DiagnosticKind::Compiler, error.cause())])
            }
            // Compile the functions in smaller groups, so that one that crashes `llc` does not
            // affect the others.
            _ => {
                let parts = functions.par_chunks(functions.len().div_ceil(4).max(1));
                Ok(parts
                    .map(|part| self.judge_build(build, part))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat())
            }
        }
    }

    /// The function's convention, or an inconclusive result that says why it cannot be run.
    fn convention(&self, function: &Function) -> Result<Convention, Box<Verified>> {
        if let Some(fault) = &function.unreadable {
            let unknown = Diagnostic::new(DiagnosticKind::Unsupported, &fault.message)
                .at(self.locate(fault.span.clone()));
            return Err(Verified::unknown(function, unknown).into());
        }
        Convention::of(function)
            .map_err(|cause| self.unknown(function, DiagnosticKind::Unsupported, &cause).into())
    }

    /// Verifies one function of `listing`. If `llc` made the code, an error in loading it is
    /// inconclusive, since it is not the user's fault.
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
                let chip = shader.target.chip();
                let own_chip = function.attributes.get("target-cpu");
                if let Some(name) =
                    own_chip.filter(|name| build.is_some() && Chip::named(name).ok() != Some(chip))
                {
                    return Ok(self.unknown(
                        function,
                        DiagnosticKind::Unsupported,
                        &format!("the function is compiled for its own chip, {name}"),
                    ));
                }
                if convention::feature(function, "architected-sgprs")
                    == Some(!chip.has_architected_sgprs)
                {
                    let cause = format!("the feature `architected-sgprs` is not as {chip} has it");
                    return Ok(self.unknown(function, DiagnosticKind::Unsupported, &cause));
                }
                // PAL's metadata has one entry for each stage, which merges all functions of that
                // stage.
                let rivals = self
                    .module
                    .functions
                    .iter()
                    .filter(|other| other.convention == function.convention);
                if listing.is_for_pal() && rivals.count() > 1 {
                    (shader.abi.pixel_inputs, shader.abi.mode) = (None, None);
                }
                search::verify_code(self, function, convention, shader, text)
            });
        let has_inreg = convention == Convention::Function
            && function.parameters.iter().any(|parameter| parameter.has("inreg"));
        match judged {
            Err(error) if build.is_some() || error.is_inconclusive() => {
                Ok(self.unknown(function, DiagnosticKind::Unsupported, error.cause()))
            }
            Ok(verified)
                if has_inreg
                    && verified.report.verdict() == Verdict::Fail
                    && let Some(major) = build
                        .and_then(Build::llvm_major)
                        .filter(|&major| major < FIXED_INREG_SINCE) =>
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
        chip: &'static Chip,
    ) -> Result<Verified, Error> {
        let lanes = policy.lanes(self.options)?;
        let verified = match self.convention(function) {
            Ok(convention) => {
                search::verify_policy(self, function, convention, policy, chip, lanes)?
            }
            Err(verdict) => *verdict,
        };
        Ok(Verified { policy: Some(policy.describe(lanes)), ..verified })
    }
}
