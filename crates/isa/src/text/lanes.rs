//! The text of lane patterns: DPP controls and `ds_swizzle_b32`'s offset.

use super::immediate::join;
use super::reader::{Parsed, Reader};
use crate::Chip;
use crate::decode::dpp_pattern;

/// A DPP control's name, its code with the least argument, and its least and greatest argument.
type Control = (&'static str, u32, Option<(u32, u32)>);

const CONTROLS: [Control; 13] = [
    ("row_shl", 0x101, Some((1, 15))),
    ("row_shr", 0x111, Some((1, 15))),
    ("row_ror", 0x121, Some((1, 15))),
    ("wave_shl", 0x130, Some((1, 1))),
    ("wave_rol", 0x134, Some((1, 1))),
    ("wave_shr", 0x138, Some((1, 1))),
    ("wave_ror", 0x13c, Some((1, 1))),
    ("row_mirror", 0x140, None),
    ("row_half_mirror", 0x141, None),
    ("row_bcast", 0x142, Some((15, 15))),
    ("row_bcast", 0x143, Some((31, 31))),
    ("row_share", 0x150, Some((0, 15))),
    ("row_xmask", 0x160, Some((0, 15))),
];

fn selectors(value: u32, count: u32, width: u32) -> String {
    join((0..count).map(|lane| value >> (lane * width) & ((1 << width) - 1)), ",")
}

fn packed(selectors: &[u32], width: u32) -> u32 {
    selectors.iter().rev().fold(0, |high, selector| high << width | selector)
}

pub(super) fn print_dpp8(control: u32) -> String {
    format!("dpp8:[{}]", selectors(control, 8, 3))
}

pub(super) fn print_dpp(control: u32) -> String {
    match CONTROLS.iter().rfind(|entry| entry.1 <= control) {
        Some((name, first, Some((least, _)))) => format!("{name}:{}", control - first + least),
        Some((name, ..)) => (*name).to_owned(),
        None => format!("quad_perm:[{}]", selectors(control, 4, 2)),
    }
}

pub(super) fn print_swizzle(offset: u32) -> String {
    let (and, or, xor) = (offset & 31, offset >> 5 & 31, offset >> 10 & 31);
    let group = 32 - and;
    let arguments = match offset {
        0xe000.. => format!("FFT,{and}"),
        0xc000.. => format!("ROTATE,{},{or}", xor & 1),
        0x8000..0x8100 => format!("QUAD_PERM,{}", selectors(offset, 4, 2)),
        0x8100.. => return offset.to_string(),
        _ if (and, or) == (31, 0) && xor.is_power_of_two() => format!("SWAP,{xor}"),
        _ if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() => {
            format!("REVERSE,{xor_end}", xor_end = xor + 1)
        }
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => {
            format!("BROADCAST,{group},{or}")
        }
        _ => {
            let letter = |bit: u32| {
                let [zero, one] = [0, 31].map(|lane| ((lane & and | or) ^ xor) >> bit & 1);
                ['0', 'p', 'i', '1'][(2 * zero + one) as usize]
            };
            format!("BITMASK_PERM,\"{}\"", (0..5).rev().map(letter).collect::<String>())
        }
    };
    format!("swizzle({arguments})")
}

impl Reader<'_> {
    pub(super) fn dpp8(&mut self) -> Parsed<Option<u32>> {
        self.cursor.eat_pair("dpp8", ":").then(|| Ok(packed(&self.list(8..=8, 7)?, 3))).transpose()
    }

    pub(super) fn dpp(&mut self, chip: &'static Chip) -> Parsed<Option<u32>> {
        let start = self.cursor;
        if self.cursor.eat_pair("quad_perm", ":") {
            return Ok(Some(packed(&self.list(4..=4, 3)?, 2)));
        }
        let Some(name) = self.choice(CONTROLS.map(|entry| (entry.0, entry.0))) else {
            return Ok(None);
        };
        let argument = self.cursor.eat(":").then(|| self.within(0..=31)).transpose()?;
        let control = |&(_, first, range): &(&str, u32, Option<(u32, u32)>)| match (range, argument)
        {
            (Some((least, most)), Some(argument)) if (least..=most).contains(&argument) => {
                Some(first + argument - least)
            }
            (None, None) => Some(first),
            _ => None,
        };
        let control = CONTROLS.iter().filter(|entry| entry.0 == name).find_map(control);
        let valid = control.filter(|&control| dpp_pattern(control, false, chip).is_some());
        valid
            .map(Some)
            .ok_or_else(|| self.error_since(&start, format!("{chip} has no such DPP control")))
    }

    /// What follows `swizzle(`.
    pub(super) fn swizzle(&mut self) -> Parsed<u32> {
        let modes = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];
        let bitmask = |and: u32, or: u32, xor: u32| and | or << 5 | xor << 10;
        let offset = match modes[self.position(&modes)? as usize] {
            "QUAD_PERM" => {
                0x8000 | packed(&(0..4).map(|_| self.argument(3)).collect::<Parsed<Vec<_>>>()?, 2)
            }
            "BROADCAST" => {
                let group = self.group_size(2, 32)?;
                bitmask(32 - group, self.argument(group - 1)?, 0)
            }
            "SWAP" => bitmask(31, 0, self.group_size(1, 16)?),
            "REVERSE" => bitmask(31, 0, self.group_size(2, 32)? - 1),
            "FFT" => 0xe000 | self.argument(31)?,
            "ROTATE" => 0xc000 | self.argument(1)? << 10 | self.argument(31)? << 5,
            _ => {
                self.cursor.expect(",")?;
                let token = self.cursor.take();
                let letters = token.text.trim_matches('"');
                if letters.len() != 5 || !letters.chars().all(|letter| "01pi".contains(letter)) {
                    return Err(token.error("expected five of 0, 1, p and i, in quotes"));
                }
                let bits = |set: &str| {
                    letters
                        .chars()
                        .fold(0, |high, letter| high << 1 | u32::from(set.contains(letter)))
                };
                bitmask(bits("pi"), bits("1"), bits("i"))
            }
        };
        self.cursor.expect(")").map(|()| offset)
    }

    fn argument(&mut self, maximum: u32) -> Parsed<u32> {
        self.cursor.expect(",")?;
        self.within(0..=maximum.into())
    }

    fn group_size(&mut self, least: u32, most: u32) -> Parsed<u32> {
        let start = self.cursor;
        let size =
            Some(self.argument(most)?).filter(|size| size.is_power_of_two() && *size >= least);
        size.ok_or_else(|| {
            self.error_since(&start, format!("expected a power of two from {least} to {most}"))
        })
    }
}
