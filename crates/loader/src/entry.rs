//! Chooses the function to run, and settles how it is launched.

use std::path::Path;

use quadwave_isa::{TooLong, WaveSize};

use crate::abi::Stage;
use crate::error::{Cause, LoadResult, Location, Problem};
use crate::metadata::raw::StatedAbi;
use crate::metadata::registers::driver_mode;
use crate::object::Object;
use crate::options::Options;
use crate::shader::{Driver, Function, Origin, Shader};
use crate::source_map::SourceMap;
use crate::{assumptions, metadata, usage};

pub(crate) fn shader(object: &Object, file: &Path, options: &Options) -> LoadResult<Shader> {
    let entry = choose(object, options)?;
    if usage::is_too_long(object, entry.offset) {
        return Err(Problem::invalid(TooLong));
    }
    refuse_unresolved(object, entry.offset)?;
    let StatedAbi { mut abi, wave_size } = metadata::of_function(object, entry.offset);
    let (is_stage_stated, is_mode_stated) = (abi.stage.is_some(), abi.mode.is_some());
    abi.stage = abi.stage.or_else(|| usage::stage(object, entry.offset));
    let driver = object.metadata.driver;
    abi.mode = abi.mode.or(driver.map(|_| driver_mode(object.chip)));
    refuse_cut_off(object, entry.offset, abi.stage.as_ref().filter(|_| !is_stage_stated))?;
    let shown = object.wave_size.or_else(|| usage::wave_size(object, entry.offset));
    let choices =
        [(options.wave_size, Origin::Caller), (wave_size, Origin::File), (shown, Origin::Code)];
    let (wave_size, wave_size_origin) =
        choices.into_iter().find(|choice| choice.0.is_some()).unwrap_or((None, Origin::Default));
    if abi.stage == Some(Stage::Function) {
        abi.dynamic_stack = true;
    }
    let mut shader = Shader {
        file: file.into(),
        target: object.target(wave_size),
        driver,
        assumptions: Vec::new(),
        chip_origin: object.chip_origin,
        relative: object.relative,
        wave_size_origin,
        image: object.image.clone(),
        labels: object.labels.clone(),
        listing: object.listing.clone(),
        source_map: SourceMap::beside(file, &object.line_rows),
        entry,
        abi,
    };
    shader.assumptions = assumptions::of(&shader, object, is_stage_stated, is_mode_stated);
    Ok(shader)
}

fn stated(object: &Object, offset: u32) -> StatedAbi {
    let mut stated = metadata::of_function(object, offset);
    stated.abi.stage = stated.abi.stage.or_else(|| usage::stage(object, offset));
    stated
}

pub(crate) fn stated_wave_size(object: &Object, offset: u32) -> Option<WaveSize> {
    metadata::of_function(object, offset).wave_size
}

fn choose(object: &Object, options: &Options) -> LoadResult<Function> {
    let function =
        |(offset, name): &(u32, String)| Function { name: Some(name.clone()), offset: *offset };
    let list = |functions: &[&(u32, String)]| {
        functions
            .iter()
            .take(12)
            .map(|function| format!("`{}`", function.1))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut candidates: Vec<_> = object.functions.iter().collect();
    if let Some(name) = &options.entry {
        let known = if candidates.is_empty() {
            String::new()
        } else {
            format!("; there are {}", list(&candidates))
        };
        let missing = || Problem::invalid(format!("no function or label is named `{name}`{known}"));
        if object.functions.windows(2).any(|pair| pair[0].1 == *name && pair[0].0 == pair[1].0) {
            return Err(Problem::invalid(format!("`{name}` has no instruction to run")));
        }
        return Ok(function(&(*object.labels.get(name).ok_or_else(missing)?, name.clone())));
    }
    // Prefer a runnable entry point to an unsupported stage, and either to an ordinary function.
    let rank = |function: &&(u32, String)| match stated(object, function.0).abi.stage {
        Some(Stage::Function) => 2,
        Some(Stage::Unsupported(_)) => 1,
        _ => 0,
    };
    let best = candidates.iter().map(rank).min();
    candidates.retain(|function| Some(rank(function)) == best);
    match (&candidates[..], object.image.code.iter().find(|range| !range.is_empty())) {
        (_, None) => Err(Problem::invalid("there is no instruction to run")),
        ([], Some(code)) => Ok(Function { name: None, offset: code.start }),
        ([only], _) => Ok(function(only)),
        (several, _) => Err(Problem::invalid(format!(
            "there are several functions, so name the entry: {}",
            list(several)
        ))),
    }
}

/// Fails if the entry may use a symbol or data that the file lacks.
fn refuse_unresolved(object: &Object, entry: u32) -> LoadResult<()> {
    let own = object.image.code.iter().find(|range| range.contains(&entry));
    let is_used = |offset| {
        own.is_some_and(|range| range.contains(&offset)) || usage::may_leave_function(object, entry)
    };
    if let Some((_, name)) = object.unresolved.iter().find(|symbol| is_used(symbol.0)) {
        let cause = match object.metadata.driver {
            Some(_) => format!("this dump lacks the data of `{name}`, and running without it"),
            None => format!("linking with the outside symbol `{name}`"),
        };
        return Err(Cause::Unsupported(cause).into());
    }
    match object.missing_data.iter().find(|&&offset| is_used(offset)) {
        Some(&offset)
            if matches!(object.metadata.driver, Some(Driver::Radv | Driver::Radeonsi)) =>
        {
            let cause = "the listing is cut off: it lacks the constant data that this points at";
            Err(problem_at(object, offset, Cause::Invalid(cause.to_owned())))
        }
        Some(&offset) => {
            let cause = "a disassembly lacks the data that this points at, and running without it";
            Err(problem_at(object, offset, Cause::Unsupported(cause.to_owned())))
        }
        None => Ok(()),
    }
}

/// Fails on code that ends without `s_endpgm` where no epilog can follow: in a driver's dump, in a
/// compute shader, or at the very end of a disassembly.
fn refuse_cut_off(object: &Object, entry: u32, guessed_stage: Option<&Stage>) -> LoadResult<()> {
    let must_end = object.metadata.dumped.is_some() || guessed_stage == Some(&Stage::Compute);
    let is_disassembly = object.metadata.is_disassembly && guessed_stage.is_some();
    let last = (must_end || is_disassembly).then(|| usage::open_end(object, entry)).flatten();
    // In a disassembly, padding or another function shows that this one is whole.
    match last.filter(|&last| must_end || object.listing.range(last + 1..).next().is_none()) {
        Some(last) => {
            let cause = "the code is cut off: it ends here with no `s_endpgm`";
            Err(problem_at(object, last, Cause::Invalid(cause.to_owned())))
        }
        None => Ok(()),
    }
}

fn problem_at(object: &Object, offset: u32, cause: Cause) -> Problem {
    let location = object.listing.get(&offset).and_then(|source| {
        Some(Location { line: source.line?, text: source.text.clone(), span: 0..source.text.len() })
    });
    Problem { location, cause }
}
