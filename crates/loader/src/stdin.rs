//! Standard input, which the file name `-` stands for.

use std::path::Path;
use std::sync::OnceLock;

use crate::limits::read_within_limit;

/// A pipe can be read only once, and a command may open its input several times.
static CONTENTS: OnceLock<std::io::Result<Vec<u8>>> = OnceLock::new();
/// The extension that suits the contents, once it has been asked for.
pub(crate) static EXTENSION: OnceLock<&str> = OnceLock::new();

/// Whether a file's name stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn contents() -> &'static std::io::Result<Vec<u8>> {
    CONTENTS.get_or_init(|| read_within_limit(std::io::stdin()))
}

/// Whether this is standard input, and has already been taken for GLSL.
pub(crate) fn is_glsl(path: &Path) -> bool {
    is_standard_input(path) && EXTENSION.get() == Some(&"glsl")
}
