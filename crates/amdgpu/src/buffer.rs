//! Buffer objects, and the shared file that holds them.

use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use quadwave_memory::Pages;
use rustix::fs::{FallocateFlags, MemfdFlags, SealFlags};
use rustix::io::{Errno, Result};

use crate::fence::Fence;
use crate::notifier::lock;
use crate::uapi::{self, GemCreate, Metadata};

/// The size in bytes of VRAM, and also of GTT. The host commits only the pages that are touched.
pub(crate) const HEAP_SIZE: u64 = 4 << 30;
/// The unit in bytes of buffers' sizes and of GPU mappings.
pub(crate) const PAGE_SIZE: u64 = 4096;
/// The largest page size of a supported host, to which offsets in the file are aligned.
const HOST_PAGE_SIZE: u64 = 64 << 10;

/// All of the GPU's memory: one sparse file that the programs map too.
///
/// Offsets are never reused, so a program's stale mapping cannot reach a newer buffer.
pub(crate) struct VideoMemory {
    pub file: File,
    /// The file's length in bytes.
    end: Mutex<u64>,
    /// The bytes in use, for each [`Heap`].
    usage: [AtomicU64; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Heap {
    Vram,
    Gtt,
}

impl VideoMemory {
    pub(crate) fn new() -> io::Result<Arc<Self>> {
        let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
        let file = rustix::fs::memfd_create("quadwave GPU memory", flags)?;
        // A program that truncated the file would kill the simulator with SIGBUS.
        rustix::fs::fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        Ok(Arc::new(Self { file: file.into(), end: Mutex::new(0), usage: Default::default() }))
    }

    pub(crate) fn usage(&self, heap: Heap) -> u64 {
        self.usage[heap as usize].load(Relaxed)
    }

    /// A zeroed buffer.
    pub(crate) fn allocate(self: &Arc<Self>, request: GemCreate) -> Result<Buffer> {
        if request.size > HEAP_SIZE {
            return Err(Errno::NOMEM);
        }
        let size = request.size.next_multiple_of(PAGE_SIZE);
        let heap = if request.domains & uapi::DOMAIN_VRAM != 0 { Heap::Vram } else { Heap::Gtt };
        let mut end = lock(&self.end);
        // The kernel moves buffers between the heaps, so only their sum is a limit.
        if self.usage(Heap::Vram) + self.usage(Heap::Gtt) + size > 2 * HEAP_SIZE {
            return Err(Errno::NOMEM);
        }
        let (offset, new_end) = (*end, *end + size.next_multiple_of(HOST_PAGE_SIZE));
        self.file.set_len(new_end).map_err(|_| Errno::NOMEM)?;
        *end = new_end;
        self.usage[heap as usize].fetch_add(size, Relaxed);
        let allocation = Allocation { memory: Arc::clone(self), heap, offset, size };
        let pages =
            Pages::of_file(&self.file, offset, size, allocation).map_err(|_| Errno::NOMEM)?;
        Ok(Buffer { request, offset, pages, host: None, state: Mutex::default() })
    }
}

/// Frees part of the file once no handle, mapping or submission uses it.
struct Allocation {
    memory: Arc<VideoMemory>,
    heap: Heap,
    offset: u64,
    size: u64,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Self { ref memory, heap, offset, size } = *self;
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        // If this fails, the pages are freed with the file instead.
        let _ = rustix::fs::fallocate(
            &memory.file,
            flags,
            offset,
            size.next_multiple_of(HOST_PAGE_SIZE),
        );
        memory.usage[heap as usize].fetch_sub(size, Relaxed);
    }
}

/// A GEM buffer object.
pub(crate) struct Buffer {
    pub request: GemCreate,
    /// Where the buffer lies in [`VideoMemory::file`]. It also identifies the buffer.
    pub offset: u64,
    pub pages: Pages,
    /// The program's own memory, if the buffer imports it.
    pub host: Option<HostMemory>,
    pub state: Mutex<BufferState>,
}

/// Memory of the program that a buffer mirrors.
pub(crate) struct HostMemory {
    pub address: u64,
    pub is_read_only: bool,
    /// Held by the submission that is using the mirror.
    pub in_use: Mutex<()>,
}

#[derive(Default)]
pub(crate) struct BufferState {
    /// The tiling and the driver's own description, for a process that imports the buffer.
    pub metadata: Metadata,
    /// Signalled when the submissions that listed the buffer have finished.
    pub pending_work: Fence,
    /// The number of the client whose submission listed the buffer last. That client orders its own
    /// work, so only others wait for `pending_work`. With `None`, every client waits.
    pub last_client: Option<u64>,
}

impl Buffer {
    pub(crate) fn has_flag(&self, flag: u64) -> bool {
        self.request.flags & flag != 0
    }

    /// Whether the CPU may map `length` bytes from `start` bytes into the buffer.
    pub(crate) fn is_mappable(&self, start: u64, length: u64) -> bool {
        let size = self.pages.size().next_multiple_of(HOST_PAGE_SIZE);
        !self.has_flag(uapi::CREATE_NO_CPU_ACCESS) && start <= size && length <= size - start
    }

    /// What fault messages call the buffer.
    pub(crate) fn name(&self, handle: u32) -> String {
        let heap = if self.request.domains & uapi::DOMAIN_VRAM != 0 { "VRAM" } else { "GTT" };
        format!("{heap} buffer {handle}")
    }
}
