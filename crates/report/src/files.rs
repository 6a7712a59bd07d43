//! Reading within a limit, and writing all or nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

pub use quadwave_loader::{extension, is_standard_input};
use tempfile::TempPath;

use crate::error::Error;
use crate::words;

/// The bytes of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("the file is past the limit of {}", words::mebibytes(limit)));
    let file = File::open(path)?;
    let stated = file.metadata()?.len();
    if stated > limit {
        return Err(too_large());
    }
    // A pipe reports no length, so the read is limited too.
    let mut bytes = Vec::with_capacity(stated as usize);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The message for a file that another file names but that cannot be read.
pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot read {}: {cause}", path.display())
}

/// The path of `to`, relative to the folder of the file `from`.
pub fn relative_to(from: &Path, to: &Path) -> PathBuf {
    let folder = std::path::absolute(from).and_then(|from| from.with_file_name("").canonicalize());
    let relative = folder
        .ok()
        .zip(to.canonicalize().ok())
        .and_then(|(folder, to)| pathdiff::diff_paths(to, folder));
    relative.unwrap_or_else(|| to.into())
}

/// Whether writing one path would replace what the other holds, or will hold. It sees through `..`,
/// symbolic links and hard links. Devices and pipes hold nothing.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let entry = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    match (a.exists(), b.exists()) {
        // Opening a pipe to compare it could block.
        (true, true) => {
            a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
        }
        (false, false) => entry(a).is_some_and(|a| Some(a) == entry(b)),
        _ => false,
    }
}

/// Writes a file through a temporary one beside it, so that a run that fails or is killed leaves
/// the earlier file whole. On Linux, the temporary file has no name until it is complete.
pub fn write_atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, contents).map_err(|error| Error::in_file(path, format!("cannot write: {error}")))
}

fn replace(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        contents(&mut out)?;
        out.flush()
    };
    let earlier = fs::metadata(path).ok();
    // Renaming over a device or a pipe would replace it with a plain file.
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    // Through a link, it is the link's target that changes.
    let path = if earlier.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let temporary = filled_file(path.parent().unwrap_or(&path), |file| {
        fill(file)?;
        earlier.map_or(Ok(()), |earlier| file.set_permissions(earlier.permissions()))
    })?;
    Ok(temporary.persist(path)?)
}

/// A hidden file in `folder`, after `fill` has written it.
fn filled_file(folder: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    names.prefix(".quadwave");
    // A file with no name goes away with the process, whichever signal ends it.
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if Path::new("/proc/self/fd").is_dir()
            && let Ok(file) = open(folder, flags, Mode::from_raw_mode(0o666)).map(File::from)
        {
            fill(&file)?;
            let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
            let link = |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            return Ok(names.make_in(folder, link)?.into_temp_path());
        }
    }
    let temporary = names.make_in(folder, |name| File::create_new(name))?;
    fill(temporary.as_file())?;
    Ok(temporary.into_temp_path())
}
