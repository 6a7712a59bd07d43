//! Verifies every build of a file.

use std::path::Path;

use quadwave_ir::Module;
use quadwave_loader::Build;
use quadwave_report::{Error, Location};
use quadwave_scenario::Options;
use rayon::prelude::*;

use crate::request::{Request, SearchBudget};
use crate::subject::Subject;
use crate::verification::{Verification, VerifyOptions};
use crate::{baseline, request};

/// Runs each function of a file of LLVM IR beside its machine code, on generated inputs.
pub fn verify(
    file: impl AsRef<Path>,
    options: &Options,
    how: &VerifyOptions,
) -> Result<Verification, Error> {
    let (file, wanted) = (file.as_ref(), how.function.as_deref().or(options.entry.as_deref()));
    let text = request::read(file, options, wanted)?;
    let (subjects, skipped) = Subject::all_of(&text, options, how)?;
    // `llc` reports syntax errors itself. Without it, a damaged line could silently hide a
    // function.
    if !subjects.iter().any(|subject| matches!(subject, Subject::Build(_)))
        && let Some(fault) = Module::parse(&text).unreadable.filter(|_| !subjects.is_empty())
    {
        return Err(Error::at(Location::in_text(file, &text, fault.span), fault.message));
    }
    let judge = |subject: &Subject| {
        let text = &subject.source(&text, file)?;
        let request = Request { file, text, options, wanted, budget: SearchBudget::FULL };
        match (subject, &how.baseline_llc) {
            (Subject::Build(build), Some(llc)) => baseline::compare(request, build, &build.by(llc)),
            (_, Some(_)) => Err(Error::usage("a baseline llc can be compared only with llc")),
            (_, None) => Ok((request.judge(subject)?, 0)),
        }
    };
    let (judged, identical): (Vec<_>, Vec<_>) =
        subjects.par_iter().map(judge).collect::<Result<_, _>>()?;
    Ok(Verification {
        functions: judged.concat(),
        identical: identical.into_iter().sum(),
        skipped,
        why_empty: subjects.is_empty().then(|| Build::why_none(&text).to_owned()),
    })
}
