//! The source lines of code that ACO compiled with `RADV_DEBUG=nirdebuginfo`.
//!
//! ACO prints lines only in its own IR, as markers between instructions, and its scheduler moves
//! instructions past them. So the markers are read after instruction selection, where they give each
//! temporary a line. The IR after register allocation says which registers those got, and a machine
//! instruction is known by its kind and its registers. Whatever is ambiguous gets no line.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::shader::SourceLine;
use crate::source_map::LineRow;

type Position = (Arc<Path>, u32);

/// The most registers that one operand names.
const WIDEST: u32 = 16;

/// A line of IR, such as `v1: %9:v[2] = v_add_f32 0.5, %8:v[2]`.
struct Instruction<'a> {
    results: &'a str,
    opcode: &'a str,
    operands: &'a str,
}

impl<'a> Instruction<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (results, rest) = line.trim().split_once(" = ").unwrap_or(("", line.trim()));
        let (opcode, operands) = rest.split_once(' ').unwrap_or((rest, ""));
        opcode.starts_with(char::is_lowercase).then_some(Self { results, opcode, operands })
    }

    fn is_pseudo(&self) -> bool {
        self.opcode.starts_with("p_")
    }
}

/// The numbers of the temporaries in some text. `%0` stands for none.
fn temporaries(text: &str) -> impl Iterator<Item = u32> {
    text.split('%')
        .skip(1)
        .filter_map(|rest| leading_number(rest).filter(|(own, _)| *own != 0))
        .map(|(own, _)| own)
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The lines that the markers give, in the IR after instruction selection.
#[derive(Default)]
struct Selected<'a> {
    /// By the temporary that an instruction defines.
    results: HashMap<u32, Position>,
    /// By the condition of a discard, which becomes mask operations only later.
    discards: HashMap<u32, Position>,
    /// By the opcode of instructions with no result, such as stores. They keep their order.
    effects: HashMap<&'a str, Vec<Option<Position>>>,
}

impl<'a> Selected<'a> {
    fn read(lines: &[&'a str]) -> Self {
        let (mut all, mut current) = (Self::default(), None);
        for line in lines {
            if let Some(marker) = line.trim().strip_prefix("// ") {
                current = position(marker);
            }
            let Some(instruction) = Instruction::of(line) else { continue };
            let with_line = |temporary| Some(temporary).zip(current.clone());
            all.results.extend(temporaries(instruction.results).filter_map(with_line));
            match instruction.opcode {
                "p_demote_to_helper" | "p_discard_if" => {
                    all.discards.extend(temporaries(instruction.operands).filter_map(with_line));
                }
                "p_logical_end" => current = None,
                opcode if instruction.results.is_empty() => {
                    all.effects.entry(opcode).or_default().push(current.clone());
                }
                _ => {}
            }
        }
        all
    }

    /// The line of each instruction of the IR after register allocation.
    fn lines_of(&self, allocated: &[Instruction]) -> Vec<Option<Position>> {
        let mut effects = HashMap::<_, Vec<_>>::new();
        let mut lines = Vec::new();
        for (index, instruction) in allocated.iter().enumerate() {
            let own = temporaries(instruction.results).find_map(|own| self.results.get(&own));
            let discard =
                || temporaries(instruction.operands).find_map(|own| self.discards.get(&own));
            lines.push(own.or_else(discard).cloned());
            if instruction.results.is_empty() {
                effects.entry(instruction.opcode).or_default().push(index);
            }
        }
        for (opcode, indices) in effects {
            let known = self.effects.get(opcode).filter(|known| known.len() == indices.len());
            for (index, line) in indices.into_iter().zip(known.into_iter().flatten()) {
                lines[index].clone_from(line);
            }
        }
        lines
    }
}

/// Reads `0x598 shader.frag:10:0`. Mesa 25.0 names no file, since its lines are those of NIR.
fn position(marker: &str) -> Option<Position> {
    let place = marker.strip_prefix("0x")?.split_once(' ')?.1;
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    let line = line.parse().ok().filter(|&line| line != 0 && !matches!(file, "" | "(null)"))?;
    Some((Path::new(file).into(), line))
}

/// What an instruction has in common in ACO's spelling and in the assembler's.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    /// Such as `v_mul`. The two spellings of a memory instruction share too little, so it has none.
    stem: String,
    /// The SGPRs of a scalar instruction, or else the VGPRs.
    registers: BTreeSet<u32>,
}

impl Signature {
    fn new(opcode: &str, operands: &[&str]) -> Self {
        let opcode = opcode.replace("v_dual_", "v_");
        let is_arithmetic = opcode.starts_with("v_") || opcode.starts_with("s_");
        let stem = opcode.chars().take(if is_arithmetic { 5 } else { 0 }).collect();
        let file = if opcode.starts_with("s_") { 's' } else { 'v' };
        Self { stem, registers: operands.iter().flat_map(|text| registers(text, file)).collect() }
    }
}

/// Reads `v3`, `v[3]`, `v[3:4]` and `v[3-4]`, but not ACO's register class `v1:`.
fn registers(text: &str, file: char) -> impl Iterator<Item = u32> {
    let range = move |(start, _)| {
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let (before, after): (&str, &str) = text.split_at(start);
        let after = Some(&after[1..]).filter(|_| !before.ends_with(is_in_word))?;
        let Some(bracketed) = after.strip_prefix('[') else {
            let (number, rest) = leading_number(after)?;
            return (!rest.starts_with([':', 'b'])).then_some(number..=number);
        };
        let (first, rest) = leading_number(bracketed)?;
        let last =
            rest.strip_prefix([':', '-']).and_then(leading_number).map_or(first, |own| own.0);
        Some(first..=last.min(first.saturating_add(WIDEST)))
    };
    text.match_indices(file).filter_map(range).flatten()
}

/// A row for each instruction of `listing`. `selected` and `allocated` are what ACO prints after
/// instruction selection and after register allocation. Only the first needs markers.
pub fn aco_line_rows(
    selected: &[&str],
    allocated: &[&str],
    listing: &BTreeMap<u32, SourceLine>,
) -> Vec<LineRow> {
    let selected = Selected::read(selected);
    if selected.results.is_empty() {
        return Vec::new();
    }
    let mut allocated = Vec::from_iter(allocated.iter().filter_map(|line| Instruction::of(line)));
    allocated.retain(|instruction| !instruction.is_pseudo());
    // For each signature, the lines that the IR has and the offsets that the code has. Instructions
    // with the same registers depend on each other, so later passes keep their order.
    let mut alike = HashMap::<_, (Vec<_>, Vec<_>)>::new();
    for (instruction, line) in allocated.iter().zip(selected.lines_of(&allocated)) {
        let Instruction { results, opcode, operands } = instruction;
        alike.entry(Signature::new(opcode, &[results, operands])).or_default().0.push(line);
    }
    for (&offset, line) in listing {
        for (half, text) in line.text.split("::").map(str::trim).enumerate() {
            let (opcode, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            alike.entry(Signature::new(opcode, &[operands])).or_default().1.push((offset, half));
        }
    }
    let mut found = BTreeMap::new();
    for (lines, places) in alike.into_values().filter(|own| own.0.len() == own.1.len()) {
        found.extend(places.into_iter().zip(lines));
    }
    // A dual instruction takes the line of its first half that has one.
    let line = |offset| [0, 1].iter().find_map(|&half| found.get(&(offset, half))?.clone());
    listing.keys().map(|&offset| (offset, line(offset))).collect()
}
