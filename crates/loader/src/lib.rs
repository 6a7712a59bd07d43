//! Shader files to code and its ABI.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod assembly;
mod assumptions;
mod bundle;
mod child;
mod elf;
mod entry;
mod error;
mod link;
mod listing;
mod llc;
mod metadata;
mod object;
mod read;
mod shader;
mod usage;

use std::path::{Path, PathBuf};

use quadwave_isa::{DecodeError, Generation, WaveSize, disassemble};

pub use abi::*;
pub use child::Cancel;
pub use error::*;
pub use listing::{Build, Listing};
pub use read::{MAX_NESTING, read_ir, read_text};
pub use shader::*;

/// What the caller knows better than the file: the command line first, then the scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The function to run. Needed only if the file has several.
    pub entry: Option<String>,
    /// The instruction set.
    pub generation: Option<Generation>,
    /// The wave size.
    pub wave_size: Option<WaveSize>,
    /// The compiler of `.ll` files, if not the newest on `PATH`.
    pub llc: Option<PathBuf>,
    /// Further flags for `llc`.
    pub llc_flags: Vec<String>,
    /// How long `llc` may take, if not a minute.
    pub llc_timeout: Option<std::time::Duration>,
    /// When to kill `llc`, and to start it no more.
    pub cancel: Cancel,
}

/// Where `llc` is, how it names its version, and the major number.
pub fn llc_version(options: &Options) -> Result<(PathBuf, String, u32), Error> {
    let identify =
        || llc::version(options).and_then(|(name, major)| Ok((llc::find(options)?, name, major)));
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
