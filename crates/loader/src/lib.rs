//! Shader files to code and its ABI.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod abi;
mod error;
mod shader;

use std::path::{Path, PathBuf};

use quadwave_isa::{Generation, WaveSize};

pub use abi::*;
pub use error::*;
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
}

/// Loads a shader from a file of any supported form.
pub fn load_file(_path: &Path, _options: &Options) -> Result<Shader, Error> {
    todo!()
}

/// Loads assembly that stands inside `file`, such as a scenario, from line `first_line` on.
pub fn load_text(
    _text: &str,
    _file: &Path,
    _first_line: u32,
    _options: &Options,
) -> Result<Shader, Error> {
    todo!()
}

/// The raw code of a file: the bytes of its code sections.
pub fn assemble_file(_path: &Path, _options: &Options) -> Result<Vec<u8>, Error> {
    todo!()
}

/// Every instruction in a file of any supported form, as `llvm-mc` spells it.
pub fn disassemble_file(_path: &Path, _options: &Options) -> Result<Vec<String>, Error> {
    todo!()
}
