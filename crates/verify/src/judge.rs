//! Gets each function of a file its machine code or its policy, and gives it a verdict.

use quadwave_ir::Function;
use quadwave_isa::Chip;
use quadwave_loader::{Build, Listing};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Verdict};
use rayon::prelude::*;

use crate::abi::convention;
use crate::abi::convention::Convention;
use crate::outside::amend;
use crate::policy::Policy;
use crate::request::{ParsedFile, Request};
use crate::subject::Subject;
use crate::verification::Verified;
use crate::{request, search};

/// The first LLVM release for which the SGPRs of a C function's `inreg` arguments are modelled.
/// LLVM 19 infers which implicit inputs a function needs, and reuses the SGPRs of the others.
const FIXED_INREG_SINCE: u32 = 22;

impl Request<'_> {
    pub(crate) fn judge(&self, subject: &Subject) -> Result<Vec<Verified>, Error> {
        self.judge_last(usize::MAX, subject)
    }

    /// Judges only the last `count` of the wanted functions.
    pub(crate) fn judge_last(
        &self,
        count: usize,
        subject: &Subject,
    ) -> Result<Vec<Verified>, Error> {
        let first = |functions: &[&Function]| functions.len().saturating_sub(count);
        match subject {
            Subject::Listing(listing) => self.with_parsed_file(None, &[], |parsed, functions| {
                let text = quadwave_loader::read_text(listing.file()).ok();
                let amended = text.and_then(|text| amend::amended(parsed.module, listing, &text));
                let (listing, text) = amended
                    .as_ref()
                    .map_or((&**listing, None), |(listing, text)| (listing, Some(&text[..])));
                functions[first(functions)..]
                    .par_iter()
                    .map(|function| parsed.judge_code(function, listing, text, None))
                    .collect()
            }),
            Subject::Policy(policy) => {
                self.with_parsed_file(Some(self.chip()), &[], |parsed, functions| {
                    functions[first(functions)..]
                        .par_iter()
                        .map(|function| parsed.judge_policy(function, policy, self.chip()))
                        .collect()
                })
            }
            Subject::Build(build) => self.with_build(build, |parsed, functions| {
                parsed.judge_build(build, &functions[first(functions)..])
            }),
        }
    }

    /// Parses the file as `build` compiles it, and labels the verdicts of `judge` with that build.
    pub(crate) fn with_build(
        &self,
        build: &Build,
        judge: impl FnOnce(&ParsedFile, &[&Function]) -> Result<Vec<Verified>, Error>,
    ) -> Result<Vec<Verified>, Error> {
        let chip = build.chip().map_err(|cause| Error::in_file(self.file, cause))?;
        let mut all = self.with_parsed_file(Some(chip), &build.attributes(), judge)?;
        for verified in &mut all {
            (verified.flags, verified.edits) = (build.flags().to_vec(), build.edits());
        }
        Ok(all)
    }
}

impl ParsedFile<'_> {
    /// Compiles `functions` and what they depend on, and returns the code and its assembly text.
    pub(crate) fn compile(
        &self,
        build: &Build,
        functions: &[&Function],
    ) -> Result<(Listing, Option<String>), Error> {
        let is_whole = functions.len() == self.module.functions.len();
        let text = if is_whole {
            self.text.to_owned()
        } else {
            request::context(self.text, self.module, functions, true)
        };
        let (listing, text) = build.compile(&text, self.file)?;
        let amended = text.as_ref().and_then(|text| amend::amended(self.module, &listing, text));
        Ok(amended.map_or((listing, text), |(listing, text)| (listing, Some(text))))
    }

    pub(crate) fn judge_build(
        &self,
        build: &Build,
        functions: &[&Function],
    ) -> Result<Vec<Verified>, Error> {
        match (self.compile(build, functions), functions) {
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
    pub(crate) fn judge_code(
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
