//! Tells the forms of file apart.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{LoadResult, Problem};
use crate::object::{self, Object};
use crate::{Error, Options, assembly, bundle, elf, llc};

/// The most bytes in a shader file, and in its code and data.
pub(crate) const MAX_BYTES: usize = 64 << 20;

/// The most lines in a listing, and in IR, whose lines take more memory.
pub(crate) const LISTING_LINES: usize = 4_000_000;
const IR_LINES: usize = 1_000_000;

/// The deepest brackets in IR or a scenario. `llc` recurses on them until it crashes.
pub const MAX_NESTING: u16 = 256;

pub(crate) fn too_large() -> Problem {
    Problem::invalid(format!("this is past the limit of {} MiB", MAX_BYTES >> 20))
}

pub(crate) fn check_lines(text: &str, most: usize) -> LoadResult<()> {
    match text.len() > most && text.lines().nth(most).is_some() {
        true => Err(Problem::invalid(format!("this is past the limit of {most} lines"))),
        false => Ok(()),
    }
}

fn bytes(path: &Path) -> LoadResult<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Problem::invalid(format!("cannot read: {error}")))?;
    match bytes.len() {
        0 => Err(Problem::invalid("the file is empty")),
        1..=MAX_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

fn text(bytes: &[u8]) -> LoadResult<String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\0') {
        return Err(Problem::invalid(
            "this is not text; raw machine code needs the extension .bin",
        ));
    }
    // A lone CR ends a line too, or a comment would swallow the rest. CRLF stays for `--record`.
    Ok(Vec::from_iter(text.split("\r\n").map(|it| it.replace('\r', "\n"))).join("\r\n"))
}

fn ir(bytes: &[u8]) -> LoadResult<String> {
    let (text, mut depth) = (text(bytes)?, 0);
    check_lines(&text, IR_LINES)?;
    for (number, line) in text.lines().enumerate() {
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        for byte in unquoted.take_while(|&it| it != b';') {
            depth += i32::from(b"([{<".contains(&byte)) - i32::from(b")]}>".contains(&byte));
            if depth > i32::from(MAX_NESTING) {
                return Err(Problem::invalid(format!(
                    "brackets on line {} nest past the limit of {MAX_NESTING}",
                    number + 1
                )));
            }
        }
    }
    Ok(text)
}

/// The text of a file of IR.
pub fn read_ir(path: &Path) -> Result<String, Error> {
    bytes(path).and_then(|bytes| ir(&bytes)).map_err(|problem| problem.in_file(path))
}

/// The text of any other file.
pub fn read_text(path: &Path) -> Result<String, Error> {
    bytes(path).and_then(|bytes| text(&bytes)).map_err(|problem| problem.in_file(path))
}

pub(crate) fn object(path: &Path, options: &Options) -> LoadResult<Object> {
    let bytes = bytes(path)?;
    match &path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()[..] {
        _ if bytes.starts_with(b"\x7fELF") => elf::object(&bytes, options),
        _ if bundle::is_bundle(&bytes) => bundle::object(&bytes, options),
        "bin" => raw(bytes, options),
        "ll" => llc::object(&ir(&bytes)?, options),
        "o" | "so" | "co" | "hsaco" | "elf" => Err(Problem::invalid("this is not an ELF file")),
        _ => assembly::source(&text(&bytes)?, path, 1, options),
    }
}

fn raw(bytes: Vec<u8>, options: &Options) -> LoadResult<Object> {
    let size = bytes.len();
    if !size.is_multiple_of(4) {
        return Err(Problem::invalid(format!(
            "the code is cut off: {size} bytes are not whole words"
        )));
    }
    let mut object = Object::new(object::generation(None, options)?);
    (object.image.bytes, object.code_size) = (bytes, size);
    object.image.code.push(0..size as u32);
    Ok(object)
}
