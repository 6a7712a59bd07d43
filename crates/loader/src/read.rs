//! Reads a file, and hands it to the reader of its format.

use std::path::Path;

use crate::error::{Cause, Error, LoadResult, Problem};
use crate::limits::{IR_LINES, MAX_NESTING, check_lines};
use crate::llc::bitcode;
use crate::object::Object;
use crate::options::Options;
use crate::text::{bytes, text};
use crate::{assembly, bundle, elf, file_kind, llc, object, stdin};

fn ir(bytes: &[u8], options: &Options) -> LoadResult<String> {
    let text = match bitcode::is_bitcode(bytes) {
        true => text(&bitcode::disassemble(bytes, options)?)?,
        false => text(bytes)?,
    };
    let mut depth = 0;
    check_lines(&text, IR_LINES)?;
    for (number, line) in text.lines().enumerate() {
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        for byte in unquoted.take_while(|&byte| byte != b';') {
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

/// The text of a file of IR or bitcode.
pub fn read_ir(path: &Path, options: &Options) -> Result<String, Error> {
    bytes(path).and_then(|bytes| ir(&bytes, options)).map_err(|problem| problem.in_file(path))
}

pub(crate) fn object(path: &Path, options: &Options) -> LoadResult<Object> {
    let bytes = bytes(path)?;
    let is_elf = bytes.starts_with(b"\x7fELF");
    match &file_kind::extension(path)[..] {
        _ if is_elf && elf::is_for_host(&bytes) => {
            let embedded = elf::hip_fatbin(&bytes).filter(|section| bundle::is_bundle(section));
            let missing = || Problem::invalid("this ELF file is not for an AMD GPU");
            bundle::object(embedded.ok_or_else(missing)?, options)
        }
        _ if is_elf => elf::object(&bytes, options),
        _ if bundle::is_bundle(&bytes) => bundle::object(&bytes, options),
        "bin" => raw(bytes, options),
        "ll" | "bc" => llc::object(&ir(&bytes, options)?, options),
        "o" | "so" | "co" | "hsaco" | "elf" => Err(Problem::invalid("this is not an ELF file")),
        "" if stdin::is_standard_input(path) => {
            assembly::source(&text(&bytes)?, path, 1, options).map_err(of_unknown_kind)
        }
        _ => assembly::source(&text(&bytes)?, path, 1, options),
    }
}

fn of_unknown_kind(mut problem: Problem) -> Problem {
    if let Cause::Invalid(cause) = &mut problem.cause {
        *cause += "; the kind of standard input is unclear, so it was read as a listing. Save it as \
                   a .s, .ll, .frag, .comp or .ron file";
    }
    problem
}

fn raw(bytes: Vec<u8>, options: &Options) -> LoadResult<Object> {
    let size = bytes.len();
    if !size.is_multiple_of(4) {
        return Err(Problem::invalid(format!(
            "the code is cut off: {size} bytes are not whole words"
        )));
    }
    let mut object = Object::new(object::choose_chip(None, options)?);
    (object.image.bytes, object.code_size) = (bytes, size);
    object.image.code.push(0..size as u32);
    Ok(object)
}
