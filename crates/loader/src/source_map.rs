//! Which line of the source each instruction came from.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::stdin;
use crate::text::read_text;

/// A line of the file that the compiler read. It prints as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file.
    pub file: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    /// The line without its indentation, if the file can be read.
    pub text: Option<Arc<str>>,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// A row of a line table: the code from an offset on is from this file and line, or from none.
pub type LineRow = (u32, Option<(Arc<Path>, u32)>);

/// The source lines of a shader's code. Empty if the compiler recorded none.
#[derive(Clone, Debug, Default)]
pub struct SourceMap(Arc<[(u32, Option<SourcePosition>)]>);

impl SourceMap {
    /// Reads the files that the rows name. Of several rows at one offset, the last counts.
    fn new(rows: impl IntoIterator<Item = LineRow>) -> Self {
        let mut files = HashMap::new();
        let mut position = |(file, line): (Arc<Path>, u32)| {
            // Line 0 marks code that belongs to no line.
            let index = line.checked_sub(1)? as usize;
            let lines = files.entry(file.clone()).or_insert_with(|| lines_of(&file));
            Some(SourcePosition { text: lines.get(index).cloned(), file, line })
        };
        let rows = rows.into_iter().map(|(offset, at)| (offset, at.and_then(&mut position)));
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.0);
        Self(rows.into())
    }

    /// The map of a compiled file. Sources that have moved are looked for beside that file.
    pub fn beside(compiled: &Path, rows: &[LineRow]) -> Self {
        let mut found = HashMap::<_, Arc<Path>>::new();
        let mut find = |named: &Arc<Path>| {
            found.entry(named.clone()).or_insert_with(|| locate(named, compiled).into()).clone()
        };
        Self::new(
            rows.iter().map(|(offset, at)| (*offset, at.as_ref().map(|at| (find(&at.0), at.1)))),
        )
    }

    /// The line of the instruction at a byte offset.
    pub fn at(&self, offset: u32) -> Option<&SourcePosition> {
        self.0[..self.0.partition_point(|row| row.0 <= offset)].last()?.1.as_ref()
    }

    /// Whether no instruction has a line.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|row| row.1.is_none())
    }
}

fn locate(named: &Path, compiled: &Path) -> PathBuf {
    let folder = compiled.parent().unwrap_or(Path::new(""));
    let candidates =
        [folder.join(named), named.into(), folder.join(named.file_name().unwrap_or_default())];
    let path = candidates.into_iter().find(|path| path.is_file()).unwrap_or_else(|| named.into());
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(&path).components().collect()
}

fn lines_of(file: &Path) -> Vec<Arc<str>> {
    /// A generated source can be one long line, which every message would then repeat.
    const LONGEST: usize = 200;
    // Opening a pipe could block.
    let text = (file.is_file() || stdin::is_glsl(file))
        .then(|| read_text(file).ok())
        .flatten()
        .unwrap_or_default();
    let lines = text.lines().map(str::trim);
    lines.map(|line| line[..line.floor_char_boundary(LONGEST)].into()).collect()
}
