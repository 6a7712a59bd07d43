//! Works out which chip a listing is for.

use std::collections::BTreeSet;

use quadwave_isa::{Chip, Target, WaveSize, assemble, decode, has_mnemonic};

use super::line::Line;
use super::relatives::{is_scalar_float, mnemonic};
use super::{line, relatives};
use crate::error::LoadResult;
use crate::object;
use crate::object::ChosenChip;
use crate::options::Options;
use crate::shader::Origin;

/// The most lines that vote on the chip. Each has a different mnemonic.
const VOTERS: usize = 200;

/// A chip's name, and the line that states it.
pub(super) struct NamedChip<'a> {
    pub chip: String,
    pub line: Line<'a>,
}

/// The text of `.amdgcn_target`, such as `amdgcn-amd-amdhsa--gfx900:xnack-`.
pub(super) fn triple<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    lines.iter().find_map(triple_of)
}

fn triple_of<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (directive, operands) = line.words();
    matches!(directive, ".amdgcn_target" | ".amd_amdgpu_isa").then(|| operands.trim_matches('"'))
}

fn named_by_directive<'a>(line: &Line<'a>) -> Option<NamedChip<'a>> {
    let chip = match (triple_of(line), line.words()) {
        (Some(triple), _) => triple[triple.find("gfx")?..].split([':', '+']).next()?.to_owned(),
        (_, (".hsa_code_object_isa", operands)) => {
            let numbers = line::arguments(operands);
            let number = |at: usize| numbers.get(at)?.parse().ok();
            object::chip_of_version([number(0)?, number(1)?, number(2)?])
        }
        _ => return None,
    };
    Some(NamedChip { chip, line: *line })
}

/// Chooses the chip of `lines`, which are all or a part of `file`. `named` is the chip that a
/// dump's heading states.
pub(super) fn choose(
    lines: &[Line],
    file: &[Line],
    named: Option<&NamedChip>,
    options: &Options,
) -> LoadResult<ChosenChip> {
    let of_name = |NamedChip { chip, line }: &NamedChip| {
        let part = line.code.find(chip).map_or(line.code, |at| &line.code[at..][..chip.len()]);
        object::choose_chip(Some(chip), options)
            .map_err(|problem| line.problem(part, problem.cause))
    };
    if let Some(exact) = lines.iter().find_map(named_by_directive) {
        return of_name(&exact);
    }
    let mut chosen = named.map_or_else(|| object::choose_chip(None, options), of_name)?;
    if chosen.origin == Origin::Default
        && let Some(shown) = by_encodings(file).or_else(|| by_mnemonics(lines))
    {
        chosen = ChosenChip { chip: shown, origin: Origin::Code, relative: None };
    }
    if matches!(chosen.origin, Origin::File | Origin::Code) {
        chosen.chip = relatives::refine(file, chosen.chip)?;
    }
    Ok(chosen)
}

fn voters<'a, 'b>(lines: impl Iterator<Item = &'b Line<'a>>) -> Vec<&'b Line<'a>> {
    let mut seen = BTreeSet::new();
    let votes = |line: &&Line<'a>| !is_scalar_float(mnemonic(line)) && seen.insert(mnemonic(line));
    lines.filter(votes).take(VOTERS).collect()
}

fn elect(voters: &[&Line], agrees: impl Fn(&Line, &'static Chip) -> bool) -> Option<&'static Chip> {
    let votes = |chip| voters.iter().filter(|line| agrees(line, chip)).count();
    let tallies = Chip::ALL.iter().map(|&chip| (chip, votes(chip)));
    let (winner, count) = tallies.max_by_key(|&(chip, count)| (count, chip.guess_priority))?;
    (count > 0).then_some(winner)
}

/// Whether the line's text and the first word of its encoding are one instruction.
pub(super) fn is_encoded_for(line: &Line, chip: &'static Chip) -> bool {
    let Some(bytes) = line.encoding() else { return false };
    [chip.default_wave_size(), WaveSize::W64].into_iter().any(|wave_size| {
        let target = Target::new(chip, wave_size);
        // Text that does not assemble, as in AMD's syntax, is judged by its mnemonic alone.
        decode(&bytes, target).is_ok_and(|decoded| decoded.opcode.to_string() == mnemonic(line))
            && assemble(line.code, target, &|_| None).ok().is_none_or(|assembled| {
                assembled.bytes.len() != bytes.len()
                    || assembled.fixup.is_some()
                    || assembled.bytes[..4] == bytes[..4]
            })
    })
}

fn by_encodings(lines: &[Line]) -> Option<&'static Chip> {
    elect(&voters(lines.iter().filter(|line| line.has_encoding())), is_encoded_for)
}

/// Guesses the chip from the mnemonics, but only in a compiler's output. A compiler uses its chip's
/// own names, whereas people also write the aliases of older chips.
fn by_mnemonics(lines: &[Line]) -> Option<&'static Chip> {
    let is_compilers_label = |&(mut line): &Line| {
        line.take_label().is_some_and(|label| {
            label.starts_with(".LBB") || label.contains('(') || line.comment.starts_with('@')
        })
    };
    lines.iter().any(is_compilers_label).then_some(())?;
    let voters = voters(lines.iter().filter(|line| line.looks_like_instruction()));
    elect(&voters, |line, chip| has_mnemonic(chip, mnemonic(line)))
}
