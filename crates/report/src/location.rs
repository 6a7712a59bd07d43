//! A place in one of the user's files, and messages that point at it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use quadwave_loader::{Shader, SourcePosition};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// A file, a line of a file, or an instruction of a binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    file: PathBuf,
    line: Option<u32>,
    offset: Option<u32>,
    text: String,
    /// The bytes of `text` to underline, where `text` is the whole line as written.
    span: Option<Range<usize>>,
    source: Option<SourcePosition>,
}

impl Location {
    /// A file, with no line.
    pub fn whole_file(file: impl Into<PathBuf>) -> Self {
        let (file, text) = (file.into(), String::new());
        Self { file, line: None, offset: None, text, span: None, source: None }
    }

    /// The bytes `span` of a line that reads `text`.
    pub fn in_line(file: PathBuf, line: u32, text: String, span: Range<usize>) -> Self {
        Self { line: Some(line), text, span: Some(span), ..Self::whole_file(file) }
    }

    /// The bytes `span` of a whole file's text, as far as they lie on their first line.
    pub fn in_text(file: &Path, text: &str, span: Range<usize>) -> Self {
        let before = &text[..span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let within = |position: usize| (position - line_start).min(line.len());
        let number = before.bytes().filter(|&byte| byte == b'\n').count() as u32 + 1;
        Self::in_line(file.into(), number, line.into(), within(span.start)..within(span.end))
    }

    /// The instruction at a byte offset of a shader, with the listing's own text if there is one.
    pub fn of_instruction(shader: &Shader, offset: u32) -> Self {
        let (line, text) = match shader.listing.get(&offset) {
            Some(source) => (source.line, source.text.clone()),
            None => {
                let bytes = shader.image.bytes().get(offset as usize..).unwrap_or_default();
                let decoded = quadwave_isa::disassemble(bytes, shader.target);
                (None, decoded.map(|(text, _)| text).unwrap_or_default())
            }
        };
        let source = shader.source_map.at(offset).cloned();
        Self { line, offset: Some(offset), text, source, ..Self::whole_file(&shader.file) }
    }

    /// The file, as it was named.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The line, counted from 1. A binary file has none.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// For an instruction, its byte offset in the code.
    pub fn offset(&self) -> Option<u32> {
        self.offset
    }

    /// The line or instruction. Empty if the location is a whole file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For an instruction, the line of the source that it came from, if the compiler recorded it.
    pub fn source(&self) -> Option<&SourcePosition> {
        self.source.as_ref()
    }

    /// `line 12` or `byte 0x30`, and any source line, for a message that has named the file already.
    pub fn short(&self) -> String {
        let place = self.line.map_or_else(
            || format!("byte {:#x}", self.offset.unwrap_or(0)),
            |line| format!("line {line}"),
        );
        self.source().map_or(place.clone(), |source| format!("{place} ({source})"))
    }

    /// The text around the start of the span, and the span within that text, since a line can have
    /// megabytes.
    fn excerpt(&self) -> (&str, Range<usize>) {
        const REACH: usize = 1000;
        let span = self.span.clone().unwrap_or(0..self.text.len());
        let [start, end] = [span.start.saturating_sub(REACH), span.start + REACH]
            .map(|byte| self.text.floor_char_boundary(byte));
        (&self.text[start..end], span.start - start..span.end.min(end) - start)
    }

    fn column(&self) -> Option<usize> {
        self.span.as_ref().map(|span| self.text[..span.start].chars().count() + 1)
    }
}

/// `file:line:column`, `file:line`, `file+0xoffset` or `file`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        match (self.line, self.column(), self.offset) {
            (Some(line), Some(column), _) => write!(f, ":{line}:{column}"),
            (Some(line), None, _) => write!(f, ":{line}"),
            (None, _, Some(offset)) => write!(f, "+{offset:#x}"),
            (None, _, None) => Ok(()),
        }
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("file", &self.file.to_string_lossy())?;
        if let Some(line) = self.line {
            map.serialize_entry("line", &line)?;
        }
        if let Some(offset) = self.offset {
            map.serialize_entry("offset", &offset)?;
            map.serialize_entry("instruction", &self.text)?;
        }
        if let Some(SourcePosition { file, line, text }) = self.source() {
            let (file, text) = (file.to_string_lossy(), text.as_deref());
            let source = serde_json::json!({ "file": file, "line": line, "text": text });
            map.serialize_entry("source", &source)?;
        }
        map.end()
    }
}

/// A message in the style of a compiler's: its place and title, the line, then the notes.
pub(crate) fn render(
    level: Level<'_>,
    title: &str,
    location: Option<&Location>,
    notes: &[String],
    color: bool,
) -> String {
    let title = location.map_or(title.to_owned(), |location| format!("{location}: {title}"));
    let mut group = Group::with_title(level.primary_title(title));
    if let Some(location) = location.filter(|location| !location.text.is_empty()) {
        let (text, span) = location.excerpt();
        group = match location.line {
            Some(line) => group.element(
                Snippet::source(text)
                    .line_start(line as usize)
                    .annotation(AnnotationKind::Primary.span(span)),
            ),
            None => group.element(Level::NOTE.with_name("at").message(&location.text)),
        };
    }
    if let Some(source) = location.and_then(Location::source) {
        let text = source.text.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
        group = group.element(Level::NOTE.with_name("source").message(format!("{source}{text}")));
    }
    group = group.elements(notes.iter().map(|note| Level::NOTE.no_name().message(note)));
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(120).render(&[group])
}
