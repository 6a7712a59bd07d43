//! The source lines that `.file` and `.loc` state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Debug information changes no result, so a directive that makes no sense only loses its line.
#[derive(Default)]
pub(super) struct LineTable {
    files: BTreeMap<u32, Arc<Path>>,
    /// The folder in which the compiler ran, which file 0 states.
    folder: PathBuf,
    /// The file and line of the instructions that follow.
    pub current: Option<(Arc<Path>, u32)>,
}

impl LineTable {
    /// `.file NUMBER ["FOLDER"] "NAME" [md5 …] [source "…"]`, given its number and leading strings.
    pub(super) fn file(&mut self, number: u32, parts: &[String]) {
        let path = self.folder.join(PathBuf::from_iter(parts));
        if let (0, [folder, _]) = (number, parts) {
            self.folder = folder.into();
        }
        self.files.insert(number, path.into());
    }

    /// `.loc FILE LINE [COLUMN] [OPTIONS]`
    pub(super) fn loc(&mut self, operands: &str) {
        let mut numbers = operands.split_whitespace().map_while(|word| word.parse::<u32>().ok());
        let file = numbers.next().and_then(|number| self.files.get(&number).cloned());
        self.current = file.zip(numbers.next());
    }
}
