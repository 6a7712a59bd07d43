//! A file of expected verdicts, against which only a change fails.
//!
//! Each line is a verdict and then what it is for: a file, relative to the file of verdicts, and
//! usually a function and its flags. Lines that are blank or begin with `#` are comments.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::status::{Failure, Status};

const WORDS: [(&str, Status); 4] = [
    ("pass", Status::Pass),
    ("fail", Status::Fail),
    ("inconclusive", Status::Inconclusive),
    ("error", Status::BadInput),
];
const MAX_BYTES: u64 = 256 << 20;

/// The word for a verdict in the file.
pub(crate) fn word(status: Status) -> &'static str {
    WORDS.iter().find(|entry| entry.1 == status).expect("each status has a word").0
}

pub(crate) struct ExpectedVerdicts {
    path: PathBuf,
    text: String,
    expected: BTreeMap<String, Status>,
    /// The verdicts of this run.
    seen: BTreeMap<String, Status>,
    /// The files of this run, as the lines name them.
    files: BTreeSet<String>,
}

impl ExpectedVerdicts {
    /// Reads the file. It may be missing if `may_be_new` is set.
    pub(crate) fn open(path: &Path, may_be_new: bool) -> Result<Self, Failure> {
        let refused = |cause: String| Failure::Usage(format!("{}{cause}", path.display()));
        let mut bytes = Vec::new();
        if path.exists() || !may_be_new {
            std::fs::File::open(path)
                .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
                .map_err(|error| refused(format!(": cannot read: {error}; --record writes it")))?;
        }
        if bytes.len() as u64 > MAX_BYTES {
            return Err(refused(format!(
                ": the file is past the limit of {} MiB",
                MAX_BYTES >> 20
            )));
        }
        let (text, mut expected) =
            (encoding_rs::UTF_8.decode(&bytes).0.into_owned(), BTreeMap::new());
        for (number, line) in (1..).zip(text.lines()) {
            let entry = parse(line).map_err(|cause| refused(format!(":{number}: {cause}")))?;
            if let Some((status, key)) = entry
                && expected.insert(key, status).is_some_and(|earlier| earlier != status)
            {
                return Err(refused(format!(":{number}: an earlier line expects another verdict")));
            }
        }
        Ok(Self {
            path: path.into(),
            text,
            expected,
            seen: BTreeMap::new(),
            files: BTreeSet::new(),
        })
    }

    /// Notes a verdict on `build` of `file`, and returns the expected one if there is a line for it.
    /// `build` is empty for a verdict on the whole file.
    pub(crate) fn note(&mut self, file: &Path, build: &str, status: Status) -> Option<Status> {
        let file = self.relative(file);
        let key = key_of(&format!("{file} {build}"));
        let expected = self.expected.get(&key).copied();
        self.seen.insert(key, status);
        self.files.insert(key_of(&file));
        expected
    }

    fn relative(&self, file: &Path) -> String {
        let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let folder = whole(&self.path).and_then(|path| whole(path.parent()?));
        let relative = whole(file).zip(folder).filter(|_| file != Path::new("-"));
        let relative = relative.and_then(|(file, folder)| pathdiff::diff_paths(file, folder));
        relative
            .as_deref()
            .unwrap_or(file)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The lines for this run's files that got no verdict, as when a function has been renamed.
    pub(crate) fn missing(&self) -> impl Iterator<Item = (&str, Status)> {
        let is_of_this_run = |key: &str| {
            let ends = key.match_indices(" @").map(|(end, _)| end).chain([key.len()]);
            ends.into_iter().any(|end| self.files.contains(&key[..end]))
        };
        let entries = self.expected.iter().map(|(key, &status)| (&key[..], status));
        entries.filter(move |(key, _)| !self.seen.contains_key(*key) && is_of_this_run(key))
    }

    /// Writes this run's verdicts. Comments and other files' lines stay, and so do the
    /// [`missing`](Self::missing) lines unless `drops_missing` is set.
    pub(crate) fn record(&self, drops_missing: bool) -> Result<(), Failure> {
        let dropped =
            BTreeSet::from_iter(self.missing().map(|entry| entry.0).filter(|_| drops_missing));
        let line_of = |key: &str, status| format!("{} {key}", word(status));
        let old = self.text.lines().filter_map(|line| match parse(line) {
            Ok(Some((_, key))) if dropped.contains(&key[..]) => None,
            Ok(Some((status, key))) => Some(line_of(&key, *self.seen.get(&key).unwrap_or(&status))),
            _ => Some(line.to_owned()),
        });
        let new = self.seen.iter().filter(|(key, _)| !self.expected.contains_key(*key));
        let mut lines = old.chain(new.map(|(key, &status)| line_of(key, status)));
        let end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(quadwave::write_atomically(&self.path, |out| {
            lines.try_for_each(|line| write!(out, "{line}{end}"))
        })?)
    }
}

/// A line's verdict and what it is for, or `None` for a comment.
fn parse(line: &str) -> Result<Option<(Status, String)>, &'static str> {
    let line = key_of(line);
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let entry = line.split_once(' ').and_then(|(first, key)| {
        let (_, status) = WORDS.iter().find(|entry| entry.0.eq_ignore_ascii_case(first))?;
        Some((*status, key.to_owned()))
    });
    entry.map(Some).ok_or("expected pass, fail, inconclusive or error, and then a file")
}

/// The text with single spaces between its words, so that columns may be aligned.
fn key_of(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
