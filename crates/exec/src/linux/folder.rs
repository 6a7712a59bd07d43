//! The temporary folder with the preloaded library, and the stand-ins for `/dev` and `/sys`.

use std::os::fd::OwnedFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use quadwave_isa::DeviceInfo;
use quadwave_preload::protocol::{NODE, NODE_MAJOR, NODE_MINOR};
use rustix::fs::StatVfsMountFlags;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use tempfile::TempDir;

/// The name of the library's file.
pub(super) const LIBRARY_NAME: &str = "libquadwave-preload.so";
/// The most bytes in the path of the folder's parent. A socket's path may have only 107.
const MAX_PARENT_LENGTH: usize = 60;
/// AMD's PCI vendor ID.
const VENDOR: u16 = 0x1002;
/// The board's PCI address. Real cards seldom lie on so high a bus.
const PCI_SLOT: &str = "0000:fe:00.0";

/// Only its owner can enter the folder, so no other user reaches the GPU. Dropping removes it.
pub(super) struct Folder(TempDir);

impl Folder {
    /// Creates an empty folder in the first usual place that can hold it.
    pub(super) fn create() -> io::Result<Self> {
        let chosen = [Some(env::temp_dir()), env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from)];
        let parents =
            chosen.into_iter().flatten().chain(["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from));
        let mut builder = tempfile::Builder::new();
        builder.prefix("quadwave-").rand_bytes(12).permissions(fs::Permissions::from_mode(0o700));
        let mut usable =
            parents.filter_map(|parent| parent.canonicalize().ok()).filter(|parent| suits(parent));
        usable.find_map(|parent| builder.tempdir_in(parent).ok()).map(Self).ok_or_else(|| {
            io::Error::other(
                "no temporary folder can hold a library; set TMPDIR to a short path with no space or \
                 colon, on a file system that allows execution",
            )
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    /// The stand-in for an absolute path. Its parents are created.
    fn stand_in(&self, path: &str) -> io::Result<PathBuf> {
        let stand_in = self.path().join(path.trim_start_matches('/'));
        stand_in.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(stand_in)
    }

    /// Writes the library, and what libdrm reads to identify a PCI device.
    pub(super) fn populate(&self, library: &[u8], board: &DeviceInfo) -> io::Result<()> {
        fs::write(self.path().join(LIBRARY_NAME), library)?;
        let DeviceInfo { pci_id, pci_revision, .. } = *board;
        let node_name = NODE.trim_start_matches("/dev/dri/");
        let numbers = format!("{NODE_MAJOR}:{NODE_MINOR}");
        let identity = format!("{VENDOR:04X}:{pci_id:04X}");
        for (name, line) in [
            ("dev", numbers.clone()),
            (
                "uevent",
                format!(
                    "MAJOR={NODE_MAJOR}\nMINOR={NODE_MINOR}\nDEVNAME=dri/{node_name}\nDEVTYPE=drm_minor"
                ),
            ),
            (
                "device/uevent",
                format!(
                    "DRIVER=amdgpu\nPCI_CLASS=30000\nPCI_ID={identity}\nPCI_SUBSYS_ID={identity}\nPCI_SLOT_NAME={PCI_SLOT}"
                ),
            ),
            ("device/vendor", format!("{VENDOR:#06x}")),
            ("device/device", format!("{pci_id:#06x}")),
            ("device/subsystem_vendor", format!("{VENDOR:#06x}")),
            ("device/subsystem_device", format!("{pci_id:#06x}")),
            ("device/revision", format!("{pci_revision:#04x}")),
            (&format!("device/drm/{node_name}/dev"), numbers.clone()),
        ] {
            fs::write(self.stand_in(&format!("/sys/dev/char/{numbers}/{name}"))?, line + "\n")?;
        }
        symlink(
            "/sys/bus/pci",
            self.stand_in(&format!("/sys/dev/char/{numbers}/device/subsystem"))?,
        )?;
        symlink(
            format!("../../dev/char/{numbers}"),
            self.stand_in(&format!("/sys/class/drm/{node_name}"))?,
        )
    }

    /// Creates the render node, a socket that accepts one connection for each `open`.
    pub(super) fn listen(&self) -> io::Result<OwnedFd> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket =
            rustix::net::socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, flags, None)?;
        rustix::net::bind(&socket, &SocketAddrUnix::new(self.stand_in(NODE)?)?)?;
        rustix::net::listen(&socket, 128)?;
        Ok(socket)
    }
}

/// `LD_PRELOAD` has no quoting for its separators, and the dynamic linker expands `$`.
fn suits(parent: &Path) -> bool {
    let bytes = parent.as_os_str().as_encoded_bytes();
    bytes.len() <= MAX_PARENT_LENGTH
        && !bytes.iter().any(|byte| b" :$\n".contains(byte))
        && rustix::fs::statvfs(parent)
            .is_ok_and(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
}
