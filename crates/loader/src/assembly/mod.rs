//! Assembly files: labels, directives and instructions, and the dumps that hold them.

mod annotation;
mod assembler;
mod chip;
mod directive;
mod dump;
mod encoded;
mod finish;
mod line;
mod line_table;
mod llvm_mc;
mod original;
mod pc_relative;
mod relatives;

use std::path::Path;

use quadwave_isa::{MAX_INSTRUCTIONS, Target, TooLong, WaveSize};

use self::annotation::Annotation;
use self::assembler::{Assembler, ListingHints};
use self::line::Line;
use crate::abi::Stage;
use crate::error::LoadResult;
use crate::limits::{LISTING_LINES, check_lines};
use crate::object::{ChosenChip, Object};
use crate::options::Options;

/// Reads what `llc` printed, which needs no `llvm-mc`.
pub(crate) fn object(text: &str, first_line: u32, options: &Options) -> LoadResult<Object> {
    check_lines(text, LISTING_LINES)?;
    let text = line::without_block_comments(text, first_line)?;
    let lines = line::lines(&text, first_line);
    plain(&lines, chip::choose(&lines, &lines, None, options)?, options)
}

/// Reads a user's listing or dump, which stands in `file` from `first_line` on.
pub(crate) fn source(
    text: &str,
    file: &Path,
    first_line: u32,
    options: &Options,
) -> LoadResult<Object> {
    check_lines(text, LISTING_LINES)?;
    // A dump that was saved from a terminal may contain colour codes.
    let uncoloured = text.contains('\x1b').then(|| anstream::adapter::strip_str(text).to_string());
    let text = line::without_block_comments(uncoloured.as_deref().unwrap_or(text), first_line)?;
    let lines = dump::without_host_code(line::lines(&text, first_line))?;
    let lines = dump::without_object_data(lines);
    if let Some(mut dump) = dump::choose(&lines, options)? {
        let chosen = chip::choose(&dump.lines, &lines, dump.chip.as_ref(), options)?;
        dump.wave_size = dump.wave_size.filter(|_| chosen.chip.has_wave32);
        let hints = ListingHints {
            driver: Some(dump.driver),
            is_wave_size_stated: dump.wave_size.is_some(),
            is_merged: matches!(dump.stage, Some(Stage::Unsupported(_))),
        };
        let mut object = assemble(&dump.lines, chosen, dump.wave_size, hints, options)?;
        dump.describe(&mut object);
        return Ok(object);
    }
    let chosen = chip::choose(&lines, &lines, None, options)?;
    let expanded = || {
        let expansion = llvm_mc::expand(&lines, file, chosen.chip, options)?;
        plain(&expansion.lines(), chosen, options)
    };
    if llvm_mc::is_needed(&lines) {
        return expanded();
    }
    // `llvm-mc` accepts more spellings, and prints the usual one. If it fails too, our own message
    // is the more helpful.
    plain(&lines, chosen, options).or_else(|problem| {
        match llvm_mc::is_worth_trying(&text, &problem) {
            true => expanded().map_err(|_| problem),
            false => Err(problem),
        }
    })
}

/// Reads a listing with no headings.
fn plain(lines: &[Line], chosen: ChosenChip, options: &Options) -> LoadResult<Object> {
    let hints =
        ListingHints { driver: dump::driver_of(lines, chosen.chip), ..ListingHints::default() };
    let mut object = assemble(lines, chosen, None, hints, options)?;
    object.metadata.is_mesa = chip::triple(lines).is_some_and(|triple| triple.contains("mesa3d"));
    object.metadata.is_disassembly = lines.iter().any(Line::has_encoding);
    Ok(object)
}

/// Assembles for the wave size that is named, or else for the one that the text fits.
fn assemble(
    lines: &[Line],
    chosen @ ChosenChip { chip, .. }: ChosenChip,
    stated: Option<WaveSize>,
    hints: ListingHints,
    options: &Options,
) -> LoadResult<Object> {
    check_length(lines)?;
    // A failure comes with the number of the line that was reached. One in the second pass, such as
    // a missing label, counts as past the last line.
    let attempt = |wave_size| {
        let read = Assembler::new(Target::new(chip, wave_size), hints).read(lines);
        let read = read.map_err(|problem| {
            (problem.location.as_ref().map_or(u32::MAX, |at| at.line), problem)
        })?;
        read.finish(chosen).map_err(|problem| (u32::MAX, problem))
    };
    if let Some(wave_size) = options.wave_size.or(stated) {
        return attempt(wave_size).map_err(|(_, problem)| problem);
    }
    let usual = crate::object::default_wave_size(chip, hints.driver);
    let other = if usual == WaveSize::W32 { WaveSize::W64 } else { WaveSize::W32 };
    match attempt(usual) {
        Err(first) if chip.has_wave32 => {
            // If both sizes fail, report the one that got further, as it is the likelier intent.
            let object = attempt(other)
                .map_err(|second| if second.0 > first.0 { second.1 } else { first.1 })?;
            Ok(Object { wave_size: Some(other), ..object })
        }
        result => result.map_err(|(_, problem)| problem),
    }
}

/// Refuses a listing with too many instructions. Counting is much quicker than assembling them.
fn check_length(lines: &[Line]) -> LoadResult<()> {
    let mut count = 0_usize;
    for &(mut line) in lines {
        count = count.saturating_add(match annotation::of(&line) {
            Some(Annotation::Repeat(times)) => times,
            Some(_) => 0,
            None => {
                while line.take_label().is_some() {}
                usize::from(line.code.starts_with(char::is_alphabetic))
            }
        });
        if count > MAX_INSTRUCTIONS {
            return Err(line.invalid(line.code, TooLong));
        }
    }
    Ok(())
}
