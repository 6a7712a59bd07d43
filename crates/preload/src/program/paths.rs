//! Which paths belong to a GPU, and where their stand-ins lie.

use super::libc::{Errno, library_path};
use crate::protocol::NODE;

/// Folders that are replaced, with everything in them.
const FOLDERS: [&str; 2] = ["/dev/dri", "/sys/class/drm"];

/// The beginnings of other paths that are replaced. The stand-in has no `kfd`, `dxg` or `nvidia`
/// file, which hides real GPUs from the drivers that do not use DRM.
const PREFIXES: [&str; 4] = ["/sys/dev/char/226:", "/dev/kfd", "/dev/dxg", "/dev/nvidia"];

/// Room for a stand-in's path and its final zero. Hooks run on the program's stacks, which may be
/// small, so this is less than `PATH_MAX`.
pub(super) type PathBuffer = [u8; 512];

pub(super) fn is_replaced(path: &[u8]) -> bool {
    let is_within =
        |folder: &&str| matches!(path.strip_prefix(folder.as_bytes()), Some([] | [b'/', ..]));
    FOLDERS.iter().any(is_within)
        || PREFIXES.iter().any(|prefix| path.starts_with(prefix.as_bytes()))
}

pub(super) fn is_node(path: &[u8]) -> bool {
    path.starts_with(b"/dev/dri/") && components(path).eq(components(NODE.as_bytes()))
}

fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !matches!(*name, b"" | b"."))
}

/// The folder of the stand-ins, which is the one that holds this library.
pub(super) fn root() -> &'static [u8] {
    let library = library_path();
    &library[..library.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
}

/// The path of the stand-in for `path`, with a final zero.
pub(super) fn stand_in<'a>(path: &[u8], buffer: &'a mut PathBuffer) -> Result<&'a [u8], Errno> {
    let root = root();
    let joined = buffer.get_mut(..=root.len() + path.len()).ok_or(Errno::NAMETOOLONG)?;
    for (slot, &byte) in joined.iter_mut().zip(root.iter().chain(path).chain(&[0])) {
        *slot = byte;
    }
    Ok(joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_of_gpus_are_replaced() {
        for path in ["/dev/dri", "/dev/dri/card1", "/sys/dev/char/226:0/device", "/dev/nvidiactl"] {
            assert!(is_replaced(path.as_bytes()), "{path}");
        }
        for path in ["/dev/driver", "dev/dri", "/sys/dev/char/2260:1", "/sys/class/drm_dp_aux_dev"]
        {
            assert!(!is_replaced(path.as_bytes()), "{path}");
        }
        assert!(is_node(b"/dev/dri//./renderD128") && !is_node(b"/dev/dri/renderD129"));
    }
}
