//! A shader with its includes pasted in.
//!
//! glslang could read the includes itself, but they need the same rewriting as the main file, and
//! it refuses a byte order mark.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quadwave_report::Error;

use super::tokens::without_comments;

/// The most bytes of text, and the deepest includes.
const MOST_BYTES: usize = 16 << 20;
const MOST_DEPTH: usize = 64;

/// A file and a line of it, counted from 1.
pub(crate) type Origin = (Arc<Path>, u32);

pub(super) struct Line {
    /// Without comments.
    pub text: String,
    /// `None` for a line of ours.
    pub origin: Option<Origin>,
}

/// What `#version` states.
#[derive(Clone, Copy)]
pub(super) struct Version {
    pub number: u32,
    pub is_es: bool,
}

#[derive(Default)]
pub(super) struct Unit {
    /// `#version`, `#line` and `#include` are left out.
    pub lines: Vec<Line>,
    pub version: Option<Version>,
    /// The files that were read, the main one first.
    pub files: Vec<PathBuf>,
    /// The canonical paths of the files that are being read, and of those with `#pragma once`.
    open: Vec<PathBuf>,
    once: Vec<PathBuf>,
    bytes: usize,
}

impl Unit {
    /// An include is looked for beside its includer, beside `file`, and then in `folders`.
    pub(super) fn read(file: &Path, folders: &[PathBuf]) -> Result<Self, Error> {
        let own = file.parent().unwrap_or(Path::new(""));
        let folders = Vec::from_iter([own].into_iter().chain(folders.iter().map(|path| &**path)));
        let mut unit = Self::default();
        unit.add(file, &folders)?;
        Ok(unit)
    }

    fn add(&mut self, file: &Path, folders: &[&Path]) -> Result<(), Error> {
        let identity = file.canonicalize().unwrap_or_else(|_| file.into());
        let is_empty_include =
            !self.open.is_empty() && file.metadata().is_ok_and(|metadata| metadata.len() == 0);
        // A file that includes itself relies on its guard, and so adds nothing.
        if self.open.contains(&identity) || self.once.contains(&identity) || is_empty_include {
            return Ok(());
        }
        let text = quadwave_loader::read_text(file)?;
        self.bytes += text.len();
        if self.bytes > MOST_BYTES || self.open.len() > MOST_DEPTH {
            let limits =
                format!("{} MiB of GLSL or {MOST_DEPTH} nested includes", MOST_BYTES >> 20);
            return Err(Error::in_file(file, format!("this is past the limit of {limits}")));
        }
        if !self.files.iter().any(|known| known == file) {
            self.files.push(file.into());
        }
        self.open.push(identity);
        let file = Arc::<Path>::from(file);
        for (text, number) in without_comments(&text).lines().zip(1..) {
            if let Some(text) = self.directive(text, &file, folders)? {
                self.lines.push(Line { text, origin: Some((file.clone(), number)) });
            }
        }
        self.open.pop();
        Ok(())
    }

    /// Carries out a directive that is ours to handle. Returns what the compiler should see.
    fn directive(
        &mut self,
        line: &str,
        file: &Path,
        folders: &[&Path],
    ) -> Result<Option<String>, Error> {
        let directive = line.trim().strip_prefix('#').unwrap_or_default().trim_start();
        let name_length = directive.find(|letter: char| !letter.is_ascii_alphabetic());
        let (name, rest) = directive.split_at(name_length.unwrap_or(directive.len()));
        match (name, rest.trim()) {
            ("version", rest) if self.version.is_none() => {
                self.version = Version::parse(rest);
                return Ok(self.version.is_none().then(|| line.into()));
            }
            ("line", _) => {}
            ("pragma", "once") => self.once.extend(self.open.last().cloned()),
            ("include", quoted) => {
                let name = quoted.trim_matches(['"', '<', '>']);
                let folders_in_order = file.parent().into_iter().chain(folders.iter().copied());
                let mut paths = folders_in_order.map(|folder| folder.join(name));
                match paths.find(|path| path.is_file()) {
                    Some(path) => self.add(&path, folders)?,
                    // Only the compiler knows whether `#if` skips this line.
                    None => return Ok(Some(format!("#error cannot find the include \"{name}\""))),
                }
            }
            _ => return Ok(Some(line.into())),
        }
        Ok(None)
    }
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        const KNOWN: [u32; 17] =
            [100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460];
        let number = text.split_whitespace().next()?.parse().ok().filter(|n| KNOWN.contains(n))?;
        Some(Self { number, is_es: matches!(number, 100 | 300..=320) })
    }

    /// Whether glslang makes SPIR-V of this version.
    pub(super) fn suits_vulkan(self) -> bool {
        self.number >= if self.is_es { 310 } else { 140 }
    }

    pub(super) fn directive(self) -> String {
        format!("#version {}{}", self.number, if self.is_es { " es" } else { "" })
    }
}
