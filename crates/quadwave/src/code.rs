//! Text to machine code and back.

use std::path::Path;

use crate::error::Error;
use crate::options::Options;

/// The raw code of a shader file.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let file = folder.path().join("end.s");
/// std::fs::write(&file, "s_endpgm").unwrap();
/// let options = quadwave::Options::default();
/// assert_eq!(quadwave::assemble(&file, &options)?, 0xbfb0_0000_u32.to_le_bytes());
/// # Ok::<(), quadwave::Error>(())
/// ```
pub fn assemble(file: impl AsRef<Path>, options: &Options) -> Result<Vec<u8>, Error> {
    quadwave_loader::assemble_file(file.as_ref(), &options.for_loader()?)
        .map_err(|error| Error(error.into()))
}

/// Every instruction of a shader file, as `llvm-mc` 22 spells it.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let file = folder.path().join("end.bin");
/// std::fs::write(&file, 0xbfb0_0000_u32.to_le_bytes())?;
/// assert_eq!(quadwave::disassemble(&file, &Default::default())?, ["s_endpgm"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn disassemble(file: impl AsRef<Path>, options: &Options) -> Result<Vec<String>, Error> {
    quadwave_loader::disassemble_file(file.as_ref(), &options.for_loader()?)
        .map_err(|error| Error(error.into()))
}
