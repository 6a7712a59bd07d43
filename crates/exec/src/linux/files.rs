//! The GPU files that the programs hold. Each is a socket, as `preload`'s protocol describes.

use std::collections::HashMap;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quadwave_amdgpu::{Gpu, GpuFile};
use quadwave_preload::protocol::{FILE_NAME_PREFIX, NODE_NAME_PREFIX};
use rustix::event::epoll;
use rustix::io::{Errno, Result};
use rustix::net::{AddressFamily, SendFlags, SocketAddrUnix, SocketFlags, SocketType};

/// A file that some process has open.
pub(super) struct OpenFile {
    pub file: GpuFile,
    /// Our end, on which calls arrive.
    pub socket: OwnedFd,
}

/// Open files by their key, which is the inode number of the programs' end.
pub(super) struct Files {
    open: Mutex<HashMap<u64, Arc<OpenFile>>>,
    /// Reports a file's key when a call arrives on it, or when its last descriptor is closed.
    pub events: OwnedFd,
}

impl Files {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { open: Mutex::default(), events: epoll::create(epoll::CreateFlags::CLOEXEC)? })
    }

    fn open(&self) -> MutexGuard<'_, HashMap<u64, Arc<OpenFile>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the descriptor that a program will hold for `file`.
    pub(super) fn create(&self, gpu: &Gpu, file: GpuFile) -> Result<OwnedFd> {
        let (socket, theirs) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let key = rustix::fs::fstat(&theirs)?.st_ino;
        // The name only marks the socket for the library. Nobody can connect to it.
        let prefix = if file.is_node() { NODE_NAME_PREFIX } else { FILE_NAME_PREFIX };
        rustix::net::bind(
            &theirs,
            &SocketAddrUnix::new_abstract_name(format!("{prefix}{key}").as_bytes())?,
        )?;

        let entry = Arc::new(OpenFile { file, socket });
        let mut open = self.open();
        epoll::add(
            &self.events,
            &entry.socket,
            epoll::EventData::new_u64(key),
            epoll::EventFlags::IN,
        )?;
        open.insert(key, Arc::clone(&entry));
        drop(open);
        let weak = Arc::downgrade(&entry);
        gpu.when_readable(&entry.file, move || {
            // Nobody reads this byte, so `poll` sees it from now on. Failure means the file is closed.
            let flags = SendFlags::NOSIGNAL | SendFlags::DONTWAIT;
            let _ = weak.upgrade().map(|entry| rustix::net::send(&entry.socket, &[0], flags));
        });
        Ok(theirs)
    }

    pub(super) fn get(&self, key: u64) -> Option<Arc<OpenFile>> {
        self.open().get(&key).cloned()
    }

    /// The GPU file behind a descriptor that a program sent.
    pub(super) fn identify(&self, descriptor: impl AsFd) -> Result<GpuFile> {
        let status = rustix::fs::fstat(descriptor)?;
        let is_socket = rustix::fs::FileType::from_raw_mode(status.st_mode).is_socket();
        Ok(self.get(status.st_ino).filter(|_| is_socket).ok_or(Errno::INVAL)?.file.clone())
    }

    pub(super) fn close(&self, key: u64) {
        let entry = self.open().remove(&key);
        // A call in progress may keep the socket open for a while.
        let _ = entry.map(|entry| epoll::delete(&self.events, &entry.socket));
    }
}
