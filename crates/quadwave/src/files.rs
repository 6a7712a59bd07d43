//! Telling files apart, and writing them safely.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use quadwave_report::files;

use crate::error::Error;

/// The extension by which a file is read, in lower case. The name `-` stands for standard input,
/// which is read once and has the extension that suits its contents.
///
/// ```
/// assert_eq!(quadwave::extension_of("SHADER.LL"), "ll");
/// ```
pub fn extension_of(path: impl AsRef<Path>) -> String {
    files::extension(path.as_ref())
}

/// Has `listener` called when an `llc` is first picked from several on `PATH`, with that one and the
/// others. A process has one listener, and later ones are ignored.
pub fn on_llc_choice(listener: fn(&Path, &[PathBuf])) {
    quadwave_loader::on_llc_choice(listener);
}

/// Whether a file's name is that of GLSL or SPIR-V.
pub fn is_source_shader(path: impl AsRef<Path>) -> bool {
    quadwave_source::is_source(path.as_ref())
}

/// Whether writing one path would replace what the other holds, or will hold. It sees through `..`,
/// symbolic links and hard links. Devices and pipes hold nothing.
///
/// ```
/// assert!(quadwave::is_same_file("shaders/demo.ron".as_ref(), "shaders/../shaders/demo.ron".as_ref()));
/// assert!(!quadwave::is_same_file("shaders/demo.ron".as_ref(), "shaders/new.ron".as_ref()));
/// ```
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    files::is_same_file(a, b)
}

/// Writes a file through a temporary one beside it, so that a run that fails or is killed leaves
/// the earlier file whole. On Linux, the temporary file has no name until it is complete.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("out.bin");
/// quadwave::write_atomically(&path, |out| out.write_all(b"old"))?;
/// let failed = quadwave::write_atomically(&path, |_| Err(std::io::Error::other("no")));
/// assert!(failed.is_err());
/// assert_eq!(std::fs::read(&path).unwrap(), b"old");
/// # Ok::<(), quadwave::Error>(())
/// ```
pub fn write_atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    files::write_atomically(path, contents).map_err(Error)
}
