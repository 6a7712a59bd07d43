//! A place in one of the user's files.

use std::fmt;
use std::path::Path;

use bytemuck::TransparentWrapper;
use serde::Serialize;

use crate::internal::Internal;

/// A file, a line of a file, or an instruction of a binary.
///
/// ```
/// # let scenario = quadwave::Scenario::demo(&Default::default())?;
/// let trace = scenario.trace(&Default::default())?;
/// let last = trace.rows().last().unwrap().location();
/// assert_eq!(last.text(), "s_endpgm");
/// assert!(last.line().is_some() && last.offset() > Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, TransparentWrapper)]
#[repr(transparent)]
pub struct Location {
    pub(crate) inner: Internal<quadwave_report::Location>,
}

impl Serialize for Location {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(serializer)
    }
}

impl Location {
    /// The file, as it was named.
    pub fn file(&self) -> &Path {
        self.inner.file()
    }

    /// The line, counted from 1. A binary file has none.
    pub fn line(&self) -> Option<u32> {
        self.inner.line()
    }

    /// For an instruction, its byte offset in the code.
    pub fn offset(&self) -> Option<u32> {
        self.inner.offset()
    }

    /// The line or instruction. Empty if the location is a whole file.
    pub fn text(&self) -> &str {
        self.inner.text()
    }

    /// For an instruction, the line of the source that it came from, if the compiler recorded it.
    pub fn source(&self) -> Option<SourceLine<'_>> {
        let source = self.inner.source()?;
        Some(SourceLine { file: &source.file, line: source.line, text: source.text.as_deref() })
    }
}

/// `file:line:column`, `file:line`, `file+0xoffset` or `file`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

/// A line of the GLSL, HIP or OpenCL C that a compiler read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine<'a> {
    /// The file.
    pub file: &'a Path,
    /// Counted from 1.
    pub line: u32,
    /// The line without its indentation, if the file can be read.
    pub text: Option<&'a str>,
}
