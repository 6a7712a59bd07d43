//! The entry points that take a file or text, and give a shader, its bytes or its disassembly.

use std::path::{Path, PathBuf};

use quadwave_isa::{DecodeError, disassemble};

use crate::error::{Error, Problem};
use crate::options::Options;
use crate::shader::Shader;
use crate::{assembly, entry, llc, read};

/// The path of `llc`, the line in which it states its version, and the major version number.
pub fn llc_version(options: &Options) -> Result<(PathBuf, String, u32), Error> {
    let identify = || {
        llc::version(options)
            .and_then(|(name, major)| Ok((llc::tools::find(options)?, name, major)))
    };
    identify().map_err(|problem| problem.in_file(options.llc.as_deref().unwrap_or("llc".as_ref())))
}

/// Loads a shader from a file of any supported form.
pub fn load_file(path: &Path, options: &Options) -> Result<Shader, Error> {
    let load = || entry::shader(&read::object(path, options)?, path, options);
    load().map_err(|problem| problem.in_file(path))
}

/// Loads assembly that stands inside `file`, such as a scenario, from line `first_line` on.
pub fn load_text(
    text: &str,
    file: &Path,
    first_line: u32,
    options: &Options,
) -> Result<Shader, Error> {
    let load = || entry::shader(&assembly::source(text, file, first_line, options)?, file, options);
    load().map_err(|problem| problem.in_file(file))
}

/// The raw code of a file: the bytes of its code sections.
pub fn assemble_file(path: &Path, options: &Options) -> Result<Vec<u8>, Error> {
    let object = read::object(path, options).map_err(|problem| problem.in_file(path))?;
    Ok(object.image.bytes[..object.code_size].to_vec())
}

/// Every instruction in a file of any supported form, as `llvm-mc` spells it. Words after the end
/// of a program that are no instruction are data, and print as `.long`.
pub fn disassemble_file(path: &Path, options: &Options) -> Result<Vec<String>, Error> {
    let object = read::object(path, options).map_err(|problem| problem.in_file(path))?;
    let mut lines = Vec::new();
    for range in object.image.code() {
        let stated = entry::stated_wave_size(&object, range.start);
        let target = object.target(options.wave_size.or(stated));
        let (mut offset, mut is_past_end) = (range.start as usize, false);
        while offset < range.end as usize {
            let bytes = &object.image.bytes[offset..range.end as usize];
            let (text, size) = match (disassemble(bytes, target), bytes.first_chunk()) {
                (Ok(instruction), _) => instruction,
                (Err(DecodeError::Invalid), Some(&word)) if is_past_end => {
                    (format!(".long {:#010x}", u32::from_le_bytes(word)), 4)
                }
                (Err(error), _) => {
                    let cause = format!("at byte {offset:#x}, read as {target}: {error}");
                    return Err(Problem::invalid(cause).in_file(path));
                }
            };
            is_past_end |= text == "s_code_end" || text == "s_endpgm";
            lines.push(text);
            offset += size;
        }
    }
    Ok(lines)
}
