//! What one RUN line does to make machine code.

use std::borrow::Cow;

use super::flags::Flags;
use super::run_line::RunLine;
use super::sed::SedCommand;
use crate::error::LoadResult;
use crate::options::Options;

/// The edits to a file of IR, and the flags with which `llc` then compiles it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    pub edits: Vec<SedCommand>,
    pub flags: Flags,
}

impl Recipe {
    /// What a line asks for, if it makes machine code for a supported chip.
    pub(crate) fn of_line(line: &RunLine) -> Option<Self> {
        let flags = Flags::of_line(line).filter(|flags| flags.chip().is_some())?;
        Some(Self { edits: line.edits.clone()?, flags })
    }

    /// That of the first RUN line for the chosen chip, completed by the options and defaults.
    pub(crate) fn for_file(ir: &str, options: &Options) -> Self {
        let lines = RunLine::all_in(ir);
        let fits =
            |recipe: &Self| options.chip.is_none_or(|chip| recipe.flags.chip() == Some(chip));
        // A file with placeholders needs some line's edits, whichever chip that line is for.
        let edits_alone = || {
            let first = lines.iter().find(|line| Flags::of_line(line).is_some());
            Self {
                edits: first.and_then(|line| line.edits.clone()).unwrap_or_default(),
                ..Self::default()
            }
        };
        lines
            .iter()
            .filter_map(Self::of_line)
            .find(fits)
            .unwrap_or_else(edits_alone)
            .completed(ir, options)
    }

    /// Applies the options, and adds a triple and a chip if none is named.
    pub(crate) fn completed(self, ir: &str, options: &Options) -> Self {
        Self { flags: self.flags.completed(ir, options), ..self }
    }

    /// The text that `llc` reads.
    pub(crate) fn source<'a>(&self, ir: &'a str) -> LoadResult<Cow<'a, str>> {
        self.edits.iter().try_fold(ir.into(), |text: Cow<str>, edit| Ok(edit.apply(&text)?.into()))
    }
}
