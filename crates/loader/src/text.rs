//! Reads a file within the limit on size, as bytes or as text.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::error::{Error, LoadResult, Problem};
use crate::limits::{MAX_BYTES, read_within_limit, too_large};
use crate::stdin;

/// The contents of a file or, for `-`, of standard input.
pub(crate) fn bytes(path: &Path) -> LoadResult<Vec<u8>> {
    let unreadable = |error: &io::Error| Problem::invalid(format!("cannot read: {error}"));
    let bytes = match stdin::is_standard_input(path) {
        true => stdin::contents().as_ref().map_err(unreadable)?.clone(),
        false => {
            File::open(path).and_then(read_within_limit).map_err(|error| unreadable(&error))?
        }
    };
    match bytes.len() {
        0 => Err(Problem::invalid("the file is empty")),
        1..=MAX_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

pub(crate) fn text(bytes: &[u8]) -> LoadResult<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\0') {
        return Err(Problem::invalid(
            "this is not text; raw machine code needs the extension .bin",
        ));
    }
    // A lone CR becomes LF, or else a comment would swallow the rest of the file. CRLF is kept, so
    // that `--record` writes a scenario back with its own line ends.
    Ok(Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n"))
}

/// The bytes of a file.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    bytes(path).map_err(|problem| problem.in_file(path))
}

/// The text of a file.
pub fn read_text(path: &Path) -> Result<String, Error> {
    bytes(path).and_then(|bytes| text(&bytes)).map_err(|problem| problem.in_file(path))
}
