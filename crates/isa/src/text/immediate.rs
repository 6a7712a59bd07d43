//! The symbolic immediates of scalar instructions.

use super::lexer::Kind;
use super::reader::{FixupKind, Parsed, Reader};
use crate::chip::generation::Generation;
use crate::encoding::{Style, Table};
use crate::{Chip, Expr};

/// The name and the bit mask of a count, whose largest value means "do not wait".
type Count = (&'static str, u32);

const DEPCTR: [Count; 7] = [
    ("depctr_hold_cnt", 0x80),
    ("depctr_sa_sdst", 0x1),
    ("depctr_va_vdst", 0xf000),
    ("depctr_va_sdst", 0xe00),
    ("depctr_va_ssrc", 0x100),
    ("depctr_va_vcc", 0x2),
    ("depctr_vm_vsrc", 0x1c),
];

#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1",
    "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
const DELAY: [(&str, u32, &[&str]); 3] =
    [("instid0", 0xf, DEPENDENCIES), ("instskip", 0x70, SKIPS), ("instid1", 0x780, DEPENDENCIES)];
const INDEXED: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
const VERSION_FLAGS: [(u32, &str); 3] = [
    (0x2000, "UC_VERSION_W64_BIT"),
    (0x4000, "UC_VERSION_W32_BIT"),
    (0x8000, "UC_VERSION_MDP_BIT"),
];

fn counts(style: Style, chip: &'static Chip) -> &'static [Count] {
    match (style, chip.generation) {
        (Style::Depctr, _) => &DEPCTR,
        (_, Generation::Gfx9) => &[("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0xf00)],
        (_, Generation::Gfx10) => &[("vmcnt", 0xc00f), ("expcnt", 0x70), ("lgkmcnt", 0x3f00)],
        _ => &[("vmcnt", 0xfc00), ("expcnt", 0x7), ("lgkmcnt", 0x3f0)],
    }
}

fn all_bits(counts: &[Count]) -> u32 {
    counts.iter().fold(0, |all, count| all | count.1)
}

fn positions(mask: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..16).filter(move |bit| mask >> bit & 1 != 0).zip(0..)
}

fn extract(value: u32, mask: u32) -> u32 {
    positions(mask).map(|(from, to)| (value >> from & 1) << to).sum()
}

fn deposit(value: u32, mask: u32) -> u32 {
    positions(mask).map(|(to, from)| (value >> from & 1) << to).sum()
}

/// The bits of a message's number, operation and stream.
fn message_masks(chip: &'static Chip) -> [u32; 3] {
    match chip.generation {
        Generation::Gfx9 | Generation::Gfx10 => [0xf, 0x70, 0x300],
        Generation::Gfx11 | Generation::Gfx12 => [0xff, 0, 0],
    }
}

pub(super) fn print(style: Style, value: u32, chip: &'static Chip) -> String {
    symbolic(style, value, chip).unwrap_or_else(|| match style {
        Style::Optional if value == 0 => String::new(),
        Style::Small | Style::Version if value <= 64 => value.to_string(),
        Style::Decimal | Style::Optional | Style::Branch | Style::Sendmsg => value.to_string(),
        _ => format!("{value:#x}"),
    })
}

/// The symbolic form, unless it would lose a bit.
fn symbolic(style: Style, value: u32, chip: &'static Chip) -> Option<String> {
    let table = Table::of(chip);
    let covered = |mask: u32| (value & !mask == 0).then_some(());
    match style {
        Style::Hwreg => {
            let (id, offset, size) = (value & 63, value >> 6 & 31, (value >> 11) + 1);
            let name = table.name("hwreg", id).map_or(id.to_string(), str::to_owned);
            let bits = if (offset, size) == (0, 32) {
                String::new()
            } else {
                format!(", {offset}, {size}")
            };
            Some(format!("hwreg({name}{bits})"))
        }
        Style::Sendmsg => {
            let masks = message_masks(chip);
            covered(masks.iter().sum())?;
            let numbers = masks.map(|mask| extract(value, mask).to_string()).join(", ");
            Some(format!("sendmsg({})", table.name("sendmsg", value).unwrap_or(&numbers)))
        }
        Style::Waitcnt | Style::Depctr => {
            let counts = counts(style, chip);
            // LLVM drops the unused bits of `s_waitcnt`, which RADV's code sets.
            covered(all_bits(counts)).or((style == Style::Waitcnt).then_some(()))?;
            let waits = |count: &&Count| value & count.1 != count.1;
            let any = counts.iter().any(|count| waits(&count));
            let shown = counts.iter().filter(|count| !any || waits(count));
            Some(join(shown.map(|(name, mask)| format!("{name}({})", extract(value, *mask))), " "))
        }
        Style::Delay => {
            covered(0x7ff)?;
            let set = DELAY.iter().filter(|part| value & part.1 != 0);
            let text = |(name, mask, names): &(&str, u32, &[&str])| {
                Some(format!("{name}({})", names.get(extract(value, *mask) as usize)?))
            };
            let parts = set.map(text).collect::<Option<Vec<_>>>()?;
            Some(if parts.is_empty() { "0".to_owned() } else { parts.join(" | ") })
        }
        Style::GprIdx => {
            covered(0xf)?;
            Some(format!(
                "gpr_idx({})",
                join(positions(value).map(|(bit, _)| INDEXED[bit as usize]), ",")
            ))
        }
        Style::Version => {
            covered(0xe0ff)?;
            let number = value & 0xff;
            let version = table.name("version", number).map_or(number.to_string(), str::to_owned);
            let flags = VERSION_FLAGS.iter().filter(|flag| value & flag.0 != 0);
            Some(flags.fold(version, |text, (_, flag)| {
                if text.contains('|') {
                    format!("({text})|{flag}")
                } else {
                    format!("{text}|{flag}")
                }
            }))
        }
        _ => None,
    }
}

pub(super) fn join(parts: impl Iterator<Item = impl ToString>, separator: &str) -> String {
    parts.map(|part| part.to_string()).collect::<Vec<_>>().join(separator)
}

impl Reader<'_> {
    /// An immediate of `width` bits.
    pub(super) fn immediate(
        &mut self,
        style: Style,
        width: u32,
        chip: &'static Chip,
    ) -> Parsed<u32> {
        let is_call = self.cursor.peek().kind == Kind::Name && self.cursor.ahead(1).is("(");
        let value = match style {
            Style::Optional if self.cursor.at_end() => 0,
            Style::Hwreg if self.cursor.eat_pair("hwreg", "(") => self.hardware_register(chip)?,
            Style::Sendmsg if self.cursor.eat_pair("sendmsg", "(") => self.message(chip)?,
            Style::GprIdx if self.cursor.eat_pair("gpr_idx", "(") => {
                let mut bits = 0;
                while !self.cursor.eat(")") {
                    bits |= 1 << self.position(&INDEXED)?;
                    self.cursor.eat(",");
                }
                bits
            }
            Style::Waitcnt | Style::Depctr if is_call => self.counts(counts(style, chip))?,
            Style::Delay if is_call => self.delay()?,
            Style::Version => self.version(chip)?,
            Style::Branch => {
                let mut ahead = self.clone();
                let expr = Expr::take(&mut ahead.cursor)?;
                match ahead.evaluate_or_defer(expr, &self.cursor, FixupKind::Branch, 0)? {
                    Some(_) => self.within(-0x8000..=0xffff)?,
                    None => {
                        *self = ahead;
                        0
                    }
                }
            }
            _ => self.within(-(1 << (width - 1))..=(1 << width) - 1)?,
        };
        Ok(value & ((1 << width) - 1))
    }

    fn hardware_register(&mut self, chip: &'static Chip) -> Parsed<u32> {
        // gfx12 put `WAVE_` into the names, and still takes the old ones.
        let plain = |name: &str| name.to_ascii_uppercase().replace("_WAVE_", "_");
        let wanted = plain(self.cursor.peek().text);
        let id = match Table::of(chip).names("hwreg").find(|name| plain(name.1) == wanted) {
            Some((id, _)) => {
                self.cursor.take();
                id
            }
            None => self.within(0..=63)?,
        };
        let (mut offset, mut size) = (0, 32);
        if self.cursor.eat(",") {
            offset = self.within(0..=31)?;
            self.cursor.expect(",")?;
            size = self.within(1..=32)?;
        }
        self.cursor.expect(")").map(|()| id | offset << 6 | (size - 1) << 11)
    }

    fn message(&mut self, chip: &'static Chip) -> Parsed<u32> {
        let start = self.cursor;
        if self.cursor.peek().text.starts_with("MSG_") {
            let text = self.words_until(")")?.join(", ");
            let mut names = Table::of(chip).names("sendmsg");
            let found =
                names.find(|name| name.1.trim_end_matches(", 0") == text.trim_end_matches(", 0"));
            let error = || self.error_since(&start, format!("{chip} has no such message"));
            return found.map(|name| name.0).ok_or_else(error);
        }
        let mut value = 0;
        for mask in message_masks(chip) {
            value |= deposit(self.within(0..=extract(mask, mask).into())?, mask);
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.expect(")").map(|()| value)
    }

    fn counts(&mut self, counts: &[Count]) -> Parsed<u32> {
        let names: Vec<_> = counts.iter().map(|count| count.0).collect();
        let mut value = all_bits(counts);
        while !self.cursor.at_end() {
            let mask = counts[self.position(&names)? as usize].1;
            self.cursor.expect("(")?;
            value = value & !mask | deposit(self.within(0..=extract(mask, mask).into())?, mask);
            self.cursor.expect(")")?;
            let _ = self.cursor.eat("&") || self.cursor.eat(",");
        }
        Ok(value)
    }

    fn delay(&mut self) -> Parsed<u32> {
        let mut value = 0;
        loop {
            let (_, mask, names) = DELAY[self.position(&DELAY.map(|part| part.0))? as usize];
            self.cursor.expect("(")?;
            value |= deposit(self.position(names)?, mask);
            self.cursor.expect(")")?;
            if !self.cursor.eat("|") {
                return Ok(value);
            }
        }
    }

    fn version(&mut self, chip: &'static Chip) -> Parsed<u32> {
        let start = self.cursor;
        let names = || Table::of(chip).names("version").chain(VERSION_FLAGS);
        let value = Expr::take(&mut self.cursor)?.evaluate(&|symbol| {
            names().find(|name| name.1 == symbol.name).map(|name| name.0.into())
        });
        value.map(|value| value as u32).map_err(|error| self.error_since(&start, error.to_string()))
    }
}
