//! Where a recorded wave's instructions are, and how a trace words that.

use std::collections::HashMap;
use std::sync::Arc;

use quadwave_report::Location;
use quadwave_trace::Code;

use crate::workload::Workload;

/// Locates each instruction of a recording once, however often it runs.
pub(super) struct Places<'a> {
    workload: &'a Workload,
    pub code: Code,
    known: HashMap<usize, Arc<Location>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(workload: &'a Workload, code: &Code) -> Self {
        Self { workload, code: code.clone(), known: HashMap::new() }
    }

    pub(super) fn locate(&mut self, instruction: usize) -> Arc<Location> {
        let locate = || Arc::new(self.workload.locate_in_code(&self.code, instruction));
        self.known.entry(instruction).or_insert_with(locate).clone()
    }

    /// Such as `line 12 (march.frag:5)`. It names the program if the wave ran several.
    pub(super) fn describe(&mut self, instruction: usize) -> String {
        let location = self.locate(instruction);
        match self.code.programs().nth(1) {
            Some(_) => format!("{} of {}", location.short(), location.file().display()),
            None => location.short(),
        }
    }
}

/// An instruction's line, or else its byte offset, as a column shows it.
pub(crate) fn place(location: &Location) -> String {
    location
        .line()
        .map_or_else(|| format!("{:#x}", location.offset().unwrap_or(0)), |line| line.to_string())
}

/// Text from a user's file, with what a terminal would obey written as escapes.
pub(super) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => printable.push(' '),
            // These reverse the direction of the text around them.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                printable.extend(character.escape_default());
            }
            _ if character.is_control() => printable.extend(character.escape_default()),
            _ => printable.push(character),
        }
    }
    printable
}
