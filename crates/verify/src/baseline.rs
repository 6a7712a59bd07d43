//! Finds the functions whose verdict differs between two compilers.

use quadwave_ir::Function;
use quadwave_loader::{Build, Listing, Shader};
use quadwave_report::Error;
use rayon::prelude::*;

use crate::abi::convention;
use crate::request::{ParsedFile, Request};
use crate::verification::Verified;

/// The results of `new` whose verdict is not that of `old`, and the number of functions that were
/// not run because both compilers gave them the same code.
pub(crate) fn compare(
    request: Request,
    new: &Build,
    old: &Build,
) -> Result<(Vec<Verified>, usize), Error> {
    let mut identical = 0;
    let changed = request.with_build(new, |parsed, functions| {
        let pairs = judge_both(parsed, functions, [new, old])?;
        identical = functions.len() - pairs.len();
        let if_changed = |(now, before): (Verified, Verified)| {
            let baseline = Some(before.report.verdict());
            (baseline != Some(now.report.verdict())).then_some(Verified { baseline, ..now })
        };
        Ok(pairs.into_iter().filter_map(if_changed).collect())
    })?;
    Ok((changed, identical))
}

/// Both results for each function whose code may differ.
fn judge_both(
    parsed: &ParsedFile,
    functions: &[&Function],
    [new, old]: [&Build; 2],
) -> Result<Vec<(Verified, Verified)>, Error> {
    let (Ok(now), Ok(before)) = (parsed.compile(new, functions), parsed.compile(old, functions))
    else {
        let now = parsed.judge_build(new, functions)?;
        return Ok(now.into_iter().zip(parsed.judge_build(old, functions)?).collect());
    };
    let judge = |function, (listing, text): &(Listing, Option<String>), build| {
        parsed.judge_code(function, listing, text.as_deref(), Some(build))
    };
    functions
        .par_iter()
        .filter(|function| !is_identical(function, [&now.0, &before.0]))
        .map(|function| Ok((judge(function, &now, new)?, judge(function, &before, old)?)))
        .collect()
}

/// Whether a function is launched in the same way, and can reach only the same code and data.
fn is_identical(function: &Function, listings: [&Listing; 2]) -> bool {
    let load =
        |listing: &Listing| listing.shader(Some(&function.name), convention::wave_size(function));
    let [Ok(now), Ok(before)] = listings.map(load) else { return false };
    let stands_alone =
        function.mentions().all(|name| name == function.name || name.starts_with("llvm."));
    let has_same_code = match (own_code(&now), stands_alone) {
        (code @ Some(_), true) => code == own_code(&before),
        _ => (&now.image, &now.entry) == (&before.image, &before.entry),
    };
    has_same_code && (&now.abi, now.target) == (&before.abi, before.target)
}

/// The bytes from the function's entry to the end of its range of code.
fn own_code(shader: &Shader) -> Option<&[u8]> {
    let start = shader.entry.offset;
    let range = shader.image.code().iter().find(|range| range.contains(&start))?;
    shader.image.bytes().get(start as usize..range.end as usize)
}
