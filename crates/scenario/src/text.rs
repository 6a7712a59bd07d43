//! A scenario's text, for pointing at its values.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_loader::MAX_NESTING;
use quadwave_report::{Error, Location};
use ron::error::{Position, SpannedError};
use serde::de::DeserializeOwned;

use crate::outline::{Node, ValuePath, bracket_deeper_than};
use crate::syntax;

/// The file and text that a scenario came from.
#[derive(Clone, Debug)]
pub struct ScenarioText {
    /// Paths in the scenario are relative to this file's folder.
    pub path: PathBuf,
    /// Empty if the scenario was worked out or built, not written.
    pub text: Arc<str>,
}

impl ScenarioText {
    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { path: path.into(), text: quadwave_loader::read_text(path)?.into() })
    }

    /// The source of a scenario that has no text.
    pub fn unwritten(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), text: "".into() }
    }

    /// Reads the text as a kind of scenario.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        if self.text.trim().is_empty() {
            return Err(Error::in_file(&self.path, "the file is empty"));
        }
        syntax::parse(&self.text).map_err(|error| self.syntax_error(&error))
    }

    fn syntax_error(&self, error: &SpannedError) -> Error {
        if let Some(bracket) = bracket_deeper_than(&self.text, MAX_NESTING.into()) {
            let cause = format!("brackets nest past the limit of {MAX_NESTING}");
            return Error::at(Location::in_text(&self.path, &self.text, bracket), cause);
        }
        let end = self.byte_at(error.span.end);
        // ron's span starts where the last token ended, which can be lines earlier.
        let start = self.byte_at(error.span.start).min(end);
        let line_start = self.text[..end].rfind('\n').map_or(0, |newline| newline + 1);
        let start = end - self.text[start.max(line_start)..end].trim_start().len();
        Error::at(Location::in_text(&self.path, &self.text, start..end), &error.code)
    }

    fn byte_at(&self, position: Position) -> usize {
        let lines = self.text.split_inclusive('\n').take(position.line.saturating_sub(1));
        let line_start: usize = lines.map(str::len).sum();
        let columns = self.text[line_start..].chars().take(position.col.saturating_sub(1));
        line_start + columns.map(char::len_utf8).sum::<usize>()
    }

    /// The path of a file that the scenario names.
    pub fn resolve(&self, file: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(file)
    }

    /// The shader file that the text names, whatever else it holds.
    pub fn shader_file(&self) -> Option<PathBuf> {
        let (text, place) = (&self.text, ValuePath::top("shader").field("file"));
        let is_shallow = bracket_deeper_than(text, MAX_NESTING.into()).is_none();
        let outline = is_shallow.then(|| Node::outline_towards(text, &place))?;
        syntax::parse(text.get(outline.find(text, &place)?.span.clone())?).ok()?
    }

    /// Where the value at `place` is written.
    pub fn locate(&self, place: &ValuePath) -> Location {
        if self.text.is_empty() {
            return Location::whole_file(&self.path);
        }
        let span = Node::outline_towards(&self.text, place).nearest(&self.text, place).entry_span();
        Location::in_text(&self.path, &self.text, span)
    }

    /// Whether the text has a value at `place`, and does not leave it to a default.
    pub(crate) fn is_written(&self, place: &ValuePath) -> bool {
        Node::outline_towards(&self.text, place).find(&self.text, place).is_some()
    }

    /// An error that points at the value at `place`.
    pub fn error(&self, place: &ValuePath, cause: impl ToString) -> Error {
        Error::at(self.locate(place), cause)
    }

    /// The line on which the string at `place` starts, if its lines are lines of the file. They
    /// are not if it spells them as `\n`.
    pub(crate) fn first_line_of(&self, place: &ValuePath, string: &str) -> Option<u32> {
        let span = Node::outline_towards(&self.text, place).find(&self.text, place)?.span.clone();
        let newlines = |text: &str| text.matches('\n').count() as u32;
        (newlines(&self.text[span.clone()]) == newlines(string))
            .then(|| newlines(&self.text[..span.start]) + 1)
    }
}
