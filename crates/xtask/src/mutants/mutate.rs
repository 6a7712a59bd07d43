//! Makes one random edit to a function's assembly.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex_lite::Regex;

/// Hints for the scheduler, which no edit can make wrong.
const HINTS: [&str; 4] =
    ["s_delay_alu", "s_clause", "s_set_inst_prefetch_distance", "s_inst_prefetch"];
const FLOATS: [&str; 5] = ["0.5", "1.0", "2.0", "4.0", "0.15915494"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static REGISTER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[vs](\d+\b|\[\d+:\d+\])"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(0x[0-9a-f]+|\d+\.\d+|\d+)\b"));
static MODIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r" (glc|slc|dlc|clamp|offen|idxen|done|vm|unorm|a16|d16|[a-z_0-9]+:\S+|[a-z]+cnt\(\d+\))|-\b|\|",
    )
});

/// A kind of edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Opcode,
    Operand,
    Modifier,
    Constant,
    Deletion,
    Swap,
}

impl Kind {
    pub(super) const ALL: [Self; 6] =
        [Self::Opcode, Self::Operand, Self::Modifier, Self::Constant, Self::Deletion, Self::Swap];
}

/// The mnemonics of a chip, in groups that have the same encoding and operands.
pub(super) struct Opcodes(Vec<Vec<String>>);

impl Opcodes {
    /// Reads the text of an opcode table.
    pub(super) fn new(table: &str) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for line in table.lines().filter(|line| !line.starts_with('#')) {
            if let [family, _, mnemonic, ref rest @ ..] = Vec::from_iter(line.split(' '))[..] {
                let operands =
                    Vec::from_iter(rest.iter().filter(|word| !word.starts_with("as=")).copied());
                groups.entry((family, operands)).or_default().push(mnemonic.to_owned());
            }
        }
        Self(groups.into_values().collect())
    }

    fn other(&self, mnemonic: &str, rng: &mut Rng) -> Option<&str> {
        let group = self.0.iter().find(|group| group.iter().any(|own| own == mnemonic))?;
        rng.choice(group).map(String::as_str)
    }
}

/// A listing with one edit.
pub(super) struct Mutant {
    pub text: String,
    /// The line's number, and its text before and after.
    pub edit: String,
}

/// A listing, and the instructions of one of its functions.
pub(super) struct Listing<'a> {
    lines: Vec<&'a str>,
    /// Indices into `lines`.
    instructions: Vec<usize>,
}

fn code(line: &str) -> &str {
    line.split(';').next().unwrap_or(line).trim()
}

fn replaced(text: &str, range: Range<usize>, new: &str) -> String {
    format!("{}{new}{}", &text[..range.start], &text[range.end..])
}

impl<'a> Listing<'a> {
    pub(super) fn new(text: &'a str, function: &str) -> Self {
        let lines = Vec::from_iter(text.lines());
        let body = (0..lines.len())
            .skip_while(|&at| code(lines[at]).strip_suffix(':') != Some(function))
            .take_while(|&at| !lines[at].starts_with(".Lfunc_end"));
        let is_instruction = |&at: &usize| {
            let mnemonic = code(lines[at]).split(' ').next().unwrap_or_default();
            lines[at].starts_with('\t')
                && !lines[at].starts_with("\t\t")
                && mnemonic.starts_with(char::is_alphabetic)
                && !HINTS.contains(&mnemonic)
        };
        let instructions = body.filter(is_instruction).collect();
        Self { lines, instructions }
    }

    /// Edits a random instruction. `None` if the edit does not apply to it, or changes nothing.
    pub(super) fn mutate(&self, kind: Kind, opcodes: &Opcodes, rng: &mut Rng) -> Option<Mutant> {
        let index = rng.choice(0..self.instructions.len())?;
        let (at, mut lines) = (self.instructions[index], self.lines.clone());
        let old = code(lines[at]);
        let (mnemonic, operands) = old.split_at(old.find(' ').unwrap_or(old.len()));
        let new = match kind {
            Kind::Opcode => format!("{}{operands}", opcodes.other(mnemonic, rng)?),
            Kind::Operand => format!("{mnemonic}{}", self.with_other_register(operands, rng)?),
            Kind::Modifier => {
                format!("{mnemonic}{}", with_other_modifier(mnemonic, operands, rng)?)
            }
            Kind::Constant => format!("{mnemonic}{}", with_other_constant(operands, rng)?),
            Kind::Deletion => String::new(),
            Kind::Swap => {
                let next = *self.instructions.get(index + 1)?;
                lines.swap(at, next);
                code(lines[at]).to_owned()
            }
        };
        let line = format!("\t{new}");
        lines[at] = &line;
        let edit = format!("line {}: `{old}` -> `{new}`", at + 1);
        (new != old).then(|| Mutant { text: lines.join("\n") + "\n", edit })
    }

    /// Replaces a register with one of the same file and width that the function uses.
    fn with_other_register(&self, operands: &str, rng: &mut Rng) -> Option<String> {
        let shape = |name: &str| {
            let mut numbers =
                name.split(|letter: char| !letter.is_numeric()).flat_map(str::parse::<u32>);
            let first = numbers.next();
            (name.starts_with('v'), numbers.next().zip(first).map(|(last, first)| last - first))
        };
        let old = rng.choice(Vec::from_iter(REGISTER.find_iter(operands)))?;
        let all = self.instructions.iter().flat_map(|&at| REGISTER.find_iter(code(self.lines[at])));
        let alike =
            all.map(|found| found.as_str()).filter(|name| shape(name) == shape(old.as_str()));
        Some(replaced(operands, old.range(), rng.choice(Vec::from_iter(alike))?))
    }
}

/// Removes a modifier, or gives a vector instruction one.
fn with_other_modifier(mnemonic: &str, operands: &str, rng: &mut Rng) -> Option<String> {
    if let Some(old) = rng.choice(Vec::from_iter(MODIFIER.find_iter(operands))) {
        let is_absolute = old.as_str() == "|";
        return Some(if is_absolute {
            operands.replacen('|', "", 2)
        } else {
            replaced(operands, old.range(), "")
        });
    }
    let source = rng.choice(Vec::from_iter(REGISTER.find_iter(operands).skip(1)))?;
    mnemonic.starts_with("v_").then(|| match rng.u8(..3) {
        0 => replaced(operands, source.range(), &format!("-{}", source.as_str())),
        1 => replaced(operands, source.range(), &format!("|{}|", source.as_str())),
        _ => format!("{operands} clamp"),
    })
}

/// Adds or subtracts one, or flips a bit. An inline float becomes another.
fn with_other_constant(operands: &str, rng: &mut Rng) -> Option<String> {
    let registers = Vec::from_iter(REGISTER.find_iter(operands).map(|found| found.range()));
    let numbers = NUMBER
        .find_iter(operands)
        .filter(|number| !registers.iter().any(|range| range.contains(&number.start())));
    let old = rng.choice(Vec::from_iter(numbers))?;
    let value = match old.as_str().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None if old.as_str().contains('.') => {
            return Some(replaced(operands, old.range(), rng.choice(FLOATS)?));
        }
        None => old.as_str().parse().ok()?,
    };
    let new = match rng.u8(..3) {
        0 => value.checked_add(1)?,
        1 => value.checked_sub(1)?,
        _ => value ^ 1 << rng.u32(..(value | 4).ilog2() + 1),
    };
    Some(replaced(operands, old.range(), &format!("{new:#x}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_edits_only_the_chosen_function() {
        let text = "g:\n\tv_nop\n.Lfunc_end0:\nf: ; @f\n\tv_add_f32_e64 v0, -v1, 2.0\n\ts_endpgm\n.Lfunc_end1:\n";
        let opcodes =
            Opcodes::new("VOP3 1 v_add_f32_e64 a b\nVOP3 2 v_sub_f32_e64 a b\nVOP3 3 v_other a");
        let (listing, rng) = (Listing::new(text, "f"), &mut Rng::with_seed(1));
        for kind in Kind::ALL {
            let mutant = (0..100).find_map(|_| listing.mutate(kind, &opcodes, rng)).unwrap();
            assert!(
                mutant.text != text && mutant.text.starts_with("g:\n\tv_nop\n"),
                "{}",
                mutant.edit
            );
            assert!(!mutant.text.contains("v_other"));
        }
    }
}
