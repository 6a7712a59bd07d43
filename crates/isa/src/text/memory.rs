//! The symbolic modifiers of memory instructions: formats, dimensions and gfx12's cache policy.

use super::lexer::Kind;
use super::reader::{Parsed, Reader};
use crate::Chip;
use crate::chip::generation::Generation;
use crate::encoding::{Encoded, Field, Table};

pub(super) const DIMENSIONS: [&str; 8] =
    ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
pub(super) const SCOPES: &[&str] = &["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
pub(super) const DEFAULT_FORMAT: u32 = 1;

/// The prefix of an instruction's temporal hints, and the name of each value.
fn hints(e: &Encoded) -> (&'static str, [&'static str; 8]) {
    if e.is_atomic() {
        ("TH_ATOMIC_", ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""])
    } else if e.info().is_store() {
        ("TH_STORE_", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"])
    } else {
        ("TH_LOAD_", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""])
    }
}

pub(super) fn print_hint(e: &Encoded) -> String {
    let (hint, scope) = (e.fields[Field::Th], e.fields[Field::Scope]);
    let (prefix, names) = hints(e);
    match names[hint as usize] {
        "LU" | "WB" if scope == 3 => format!("{prefix}BYPASS"),
        name if name.is_empty() || name.starts_with("CASCADE") && scope < 2 => format!("{hint:#x}"),
        name => format!("{prefix}{name}"),
    }
}

pub(super) fn print_format(format: u32, chip: &'static Chip) -> String {
    Table::of(chip).name("format", format).map_or(format.to_string(), |name| format!("[{name}]"))
}

impl Reader<'_> {
    pub(super) fn hint(&mut self, e: &Encoded) -> Parsed<u32> {
        if self.cursor.peek().kind != Kind::Name {
            return self.within(0..=7);
        }
        let (prefix, names) = hints(e);
        let token = self.cursor.take();
        let hint = match token.text.strip_prefix(prefix) {
            _ if token.is("TH_DEFAULT") => Some(0),
            Some("BYPASS" | "RT_WB") if !e.is_atomic() => Some(3),
            Some("RT_RETURN") if e.is_atomic() => Some(1),
            wanted => names.iter().position(|&name| !name.is_empty() && Some(name) == wanted),
        };
        hint.map(|hint| hint as u32)
            .ok_or_else(|| token.error(format!("expected a hint such as {prefix}NT")))
    }

    pub(super) fn format(&mut self, chip: &'static Chip) -> Parsed<u32> {
        let start = self.cursor;
        if !self.cursor.eat("[") {
            return self.within(0..=127);
        }
        let mut words = self.words_until("]")?;
        // Either half of a split format may be left out, and gfx10's names join the two.
        let half = |prefix, default| {
            words.iter().find_map(|word| word.strip_prefix(prefix)).unwrap_or(default)
        };
        let joined = format!(
            "BUF_FMT_{}_{}",
            half("BUF_DATA_FORMAT_", "8"),
            half("BUF_NUM_FORMAT_", "UNORM")
        );
        let is_split = words.iter().all(|word| word.contains("_FORMAT_"));
        words.retain(|word| !matches!(*word, "BUF_DATA_FORMAT_8" | "BUF_NUM_FORMAT_UNORM"));
        words.sort_unstable();
        let text =
            if is_split && chip.generation != Generation::Gfx9 { joined } else { words.join(",") };
        let defaults = ["", "BUF_FMT_8_UNORM"].map(|name| (DEFAULT_FORMAT, name));
        let found = Table::of(chip).names("format").chain(defaults).find(|name| name.1 == text);
        found
            .map(|name| name.0)
            .ok_or_else(|| self.error_since(&start, format!("{chip} has no such format")))
    }

    pub(super) fn dimension(&mut self) -> Parsed<u32> {
        let token = self.cursor.take();
        let name = token.text.trim_start_matches("SQ_RSRC_IMG_");
        let found = DIMENSIONS.iter().position(|dimension| dimension.eq_ignore_ascii_case(name));
        found
            .map(|at| at as u32)
            .ok_or_else(|| token.error("expected a dimension such as SQ_RSRC_IMG_2D"))
    }
}
