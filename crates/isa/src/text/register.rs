//! The names of registers.

use super::lexer::{Kind, tokenize};
use super::reader::{Parsed, Reader};
use crate::encoding::code::{SPECIALS, has_null, is_valid_scalar};
use crate::{AsmError, Chip, Operand, Registers, slot};

/// Pairs whose halves end in `_lo` and `_hi`. Only gfx9 has the first two.
const PAIRS: [(&str, u8); 4] =
    [("flat_scratch", 102), ("xnack_mask", 104), ("vcc", slot::VCC), ("exec", slot::EXEC)];

fn pairs(chip: &'static Chip) -> impl Iterator<Item = (&'static str, u8)> {
    PAIRS.into_iter().filter(move |pair| pair.1 >= chip.sgpr_count)
}

/// The name of registers, `null` or a special source. Constants have none.
pub fn register_name(operand: Operand, chip: &'static Chip) -> Option<String> {
    let range = |prefix: &str, first: u8, count: u8| match count {
        1 => format!("{prefix}{first}"),
        _ => format!("{prefix}[{first}:{}]", usize::from(first) + usize::from(count) - 1),
    };
    Some(match operand {
        Operand::Null => "null".to_owned(),
        Operand::Special(special) => SPECIALS[special as usize].2.to_owned(),
        Operand::Vector(Registers { first, count }) => range("v", first, count),
        Operand::Scalar(Registers { first: slot::M0, .. }) => "m0".to_owned(),
        Operand::Scalar(Registers { first, count }) => {
            match pairs(chip).find(|pair| pair.1 == first & !1) {
                Some((name, _)) if count > 1 => name.to_owned(),
                Some((name, _)) => format!("{name}_{}", ["lo", "hi"][usize::from(first & 1)]),
                None if first >= slot::TTMP => range("ttmp", first - slot::TTMP, count),
                None => range("s", first, count),
            }
        }
        Operand::Integer(_) | Operand::Float(_) | Operand::Literal(_) => return None,
    })
}

/// The registers that the whole of `text` names, such as `v3`, `s[4:5]` or `exec_lo`.
pub fn parse_register(text: &str, chip: &'static Chip) -> Result<Operand, AsmError> {
    let tokens = tokenize(text)?;
    let mut reader = Reader::new(&tokens, &|_| None);
    match reader.register(chip)? {
        Some((operand, None)) if reader.cursor.at_end() => Ok(operand),
        _ => Err(AsmError::new(0..text.len(), format!("`{text}` is not a register"))),
    }
}

fn named(name: &str, chip: &'static Chip) -> Option<Operand> {
    let scalar = |first, count| Operand::Scalar(Registers { first, count });
    let pair = |(pair, first): (&str, u8)| match name.strip_prefix(pair)? {
        "" => Some(scalar(first, 2)),
        "_lo" => Some(scalar(first, 1)),
        "_hi" => Some(scalar(first + 1, 1)),
        _ => None,
    };
    let special =
        SPECIALS.iter().find(|special| special.2 == name || special.2["src_".len()..] == *name);
    match name {
        "m0" => Some(scalar(slot::M0, 1)),
        "null" if has_null(chip) => Some(Operand::Null),
        _ => pairs(chip).find_map(pair).or(special.map(|special| Operand::Special(special.1))),
    }
}

impl Reader<'_> {
    /// Takes a register if one comes next, with whether it is an upper or lower half.
    pub(super) fn register(
        &mut self,
        chip: &'static Chip,
    ) -> Parsed<Option<(Operand, Option<bool>)>> {
        let (start, token) = (self.cursor, self.cursor.peek());
        if token.kind != Kind::Name {
            return Ok(None);
        }
        let name = token.text.to_ascii_lowercase();
        if let Some(operand) = named(&name, chip) {
            self.cursor.take();
            return Ok(Some((operand, None)));
        }
        let (name, half) = match name.rsplit_once('.') {
            Some((name, half @ ("l" | "h"))) => (name, Some(half == "h")),
            _ => (name.as_str(), None),
        };
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let (base, limit) = match prefix {
            "v" => (0, 256),
            "s" => (0, chip.sgpr_count.into()),
            "ttmp" => (slot::TTMP, 16),
            _ => return Ok(None),
        };
        let (first, last) = if prefix.len() < name.len() {
            self.cursor.take();
            let number = name[prefix.len()..].parse().unwrap_or(i64::MAX);
            (number, number)
        } else if self.cursor.eat_pair(prefix, "[") {
            let first = self.integer()?;
            let last = if self.cursor.eat(":") { self.integer()? } else { first };
            self.cursor.expect("]")?;
            (first, last)
        } else {
            return Ok(None);
        };
        let error = |message: String| Err(AsmError::new(self.cursor.since(&start), message));
        if first < 0 || last >= limit {
            return error(format!(
                "register out of range: {chip} has {prefix}0 to {prefix}{}",
                limit - 1
            ));
        }
        if !(first..first + 32).contains(&last) {
            return error("a range must run upwards over at most 32 registers".to_owned());
        }
        let registers = Registers { first: base + first as u8, count: (last - first + 1) as u8 };
        match prefix {
            "v" => Ok(Some((Operand::Vector(registers), half))),
            _ if is_valid_scalar(registers, chip) => Ok(Some((Operand::Scalar(registers), half))),
            _ => {
                let step = registers.count.next_power_of_two().min(4);
                error(format!(
                    "{} scalar registers must start at a multiple of {step}",
                    registers.count
                ))
            }
        }
    }
}
