//! Storage that several threads, regions or processes may write at once.
//!
//! This is the crate's only `unsafe` code. [`Cells`] caches a pointer into storage that it keeps
//! alive, so that a lane's access costs one bounds check and no indirection. While the storage is
//! shared, every access is a relaxed atomic.
//!
//! Shaders store 1, 2, 4 and 8 bytes to the same memory. Rust's memory model does not define a race
//! between atomics of different sizes on the same bytes. Only a shader with a data race of its own
//! causes one, every supported CPU defines it, and the bytes are only ever treated as integers.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use memmap2::{MmapOptions, MmapRaw};

/// The size of the GPU's smallest page.
pub const PAGE_BYTES: usize = 4096;
pub(crate) const PAGE_WORDS: usize = PAGE_BYTES / 4;

/// The words of one page.
pub type Page = [u32; PAGE_WORDS];

/// Reference-counted storage that regions view. Cloning shares it.
#[derive(Clone)]
pub struct Pages(pub(crate) Cells);

impl Pages {
    /// `size` zero bytes, rounded up to whole words. The host commits each page on its first write.
    pub fn zeroed(size: u64) -> Self {
        Self(Cells::zeroed(size.div_ceil(4) as usize))
    }

    /// The same as [`zeroed`](Self::zeroed), for a size that may exceed the host's memory because
    /// few of its pages are used.
    pub(crate) fn unreserved(size: u64) -> Self {
        let len = size.div_ceil(4) as usize;
        let mapping = MmapOptions::new().len(4 * len).no_reserve_swap().map_anon();
        let mapped = mapping.ok().and_then(|mapping| Cells::mapped(mapping.into(), Box::new(())));
        mapped.map_or_else(|| Self::zeroed(size), Self)
    }

    /// A shared mapping of `size` bytes of `file`, from a page-aligned `offset`. The file must not
    /// shrink while it is mapped. `owner` is dropped after the last view of the pages.
    pub fn of_file(
        file: &File,
        offset: u64,
        size: u64,
        owner: impl Send + Sync + 'static,
    ) -> io::Result<Self> {
        let invalid = || io::Error::from(io::ErrorKind::InvalidInput);
        let file_size = file.metadata()?.len();
        if !offset.is_multiple_of(8) || offset.checked_add(size).is_none_or(|end| end > file_size) {
            return Err(invalid());
        }
        let length = usize::try_from(size).map_err(|_| invalid())?;
        let mapping = MmapOptions::new().offset(offset).len(length).map_raw(file)?;
        Cells::mapped(mapping, Box::new(owner)).map(Self).ok_or_else(invalid)
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        4 * self.0.len as u64
    }

    /// The words, for the host's own reads and writes.
    pub fn words(&self) -> &[AtomicU32] {
        self.0.words()
    }

    /// A copy of the page with this index. Words beyond the end are zero.
    pub fn page(&self, index: usize) -> Page {
        let mut page = [0; PAGE_WORDS];
        let cells = self.words().get(index * PAGE_WORDS..).unwrap_or_default();
        for (word, cell) in page.iter_mut().zip(cells) {
            *word = cell.load(Relaxed);
        }
        page
    }

    /// The same for all clones, and different for any other storage that is alive.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0.storage).addr()
    }
}

enum Storage {
    /// While any [`Cells`] points into the vector, its elements are reached only by that pointer.
    Heap(Vec<u32>),
    Mapped {
        mapping: MmapRaw,
        _owner: Box<dyn Send + Sync>,
    },
}

/// A run of words inside one [`Storage`].
#[derive(Clone)]
pub(crate) struct Cells {
    /// Aligned, and valid for `len` initialised words for as long as `storage` lives.
    start: NonNull<u32>,
    len: usize,
    storage: Arc<Storage>,
}

// SAFETY: the storage is `Send + Sync`, and shared access through the pointer is atomic.
unsafe impl Send for Cells {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cells {}

impl Cells {
    /// `len` zero words. The first is aligned to 8 bytes.
    pub(crate) fn zeroed(len: usize) -> Self {
        let mut words = vec![0; len + 1];
        let start = NonNull::new(words.as_mut_ptr()).expect("a vector's pointer is not null");
        let skipped = start.addr().get() % 8 / 4;
        let all = Self { start, len: len + 1, storage: Arc::new(Storage::Heap(words)) };
        all.slice(skipped..skipped + len)
    }

    fn mapped(mapping: MmapRaw, owner: Box<dyn Send + Sync>) -> Option<Self> {
        let (start, len) = (NonNull::new(mapping.as_mut_ptr().cast())?, mapping.len() / 4);
        Some(Self { start, len, storage: Arc::new(Storage::Mapped { mapping, _owner: owner }) })
    }

    /// All the words of the storage, and the byte offset of this view among them.
    pub(crate) fn whole(&self) -> (Pages, usize) {
        let (first, len) = match &*self.storage {
            // As `zeroed` aligns it.
            Storage::Heap(words) => (words.as_ptr().addr().next_multiple_of(8), words.len() - 1),
            Storage::Mapped { mapping, .. } => (mapping.as_ptr().addr(), mapping.len() / 4),
        };
        let offset = self.start.addr().get() - first;
        // SAFETY: every view is a slice of these words, so the pointer stays within the storage.
        let start = unsafe { self.start.byte_sub(offset) };
        (Pages(Self { start, len, storage: Arc::clone(&self.storage) }), offset)
    }

    /// A view of some of the words, by index.
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the offset is at most `len`, so the pointer stays within the storage.
        let start = unsafe { self.start.add(range.start) };
        Self { start, len: range.len(), storage: Arc::clone(&self.storage) }
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[AtomicU32] {
        // SAFETY: `start` is valid for `len` words, and `AtomicU32` has the layout of `u32`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), self.len) }
    }

    #[inline(always)]
    pub(crate) fn halves(&self) -> &[AtomicU16] {
        // SAFETY: the same bytes as `words`, at a smaller alignment.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), 2 * self.len) }
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[AtomicU8] {
        // SAFETY: the same bytes as `words`, at a smaller alignment.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), 4 * self.len) }
    }

    /// The words at these indices as 64-bit cells, between the words that alignment leaves over.
    #[inline]
    pub(crate) fn pairs(&self, range: Range<usize>) -> (&[AtomicU32], &[AtomicU64], &[AtomicU32]) {
        // SAFETY: both types are plain integers in an `UnsafeCell`.
        unsafe { self.words()[range].align_to() }
    }

    /// Asks the host for huge pages. It may decline, and the contents never change.
    pub(crate) fn prefer_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        {
            const HUGE_PAGE: usize = 2 << 20;
            let bytes = self.bytes();
            let skipped = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
            let Some(aligned) = bytes.get(skipped..) else { return };
            let (start, length) = (aligned.as_ptr().cast_mut().cast(), aligned.len());
            let advice = rustix::mm::Advice::LinuxHugepage;
            // SAFETY: the range lies in the storage, and this advice only affects paging.
            let _ = unsafe { rustix::mm::madvise(start, length - length % HUGE_PAGE, advice) };
        }
    }

    /// Plain access, if no other view or process can reach the storage.
    pub(crate) fn exclusive(&mut self) -> Option<&mut [u32]> {
        matches!(Arc::get_mut(&mut self.storage), Some(Storage::Heap(_))).then(|| {
            // SAFETY: this is the only view of a private allocation, and it is borrowed mutably.
            unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
        })
    }

    /// The words as a vector that reuses their allocation, if this is its only view.
    pub(crate) fn try_into_vec(mut self) -> Result<Vec<u32>, Self> {
        let Some(Storage::Heap(words)) = Arc::get_mut(&mut self.storage) else { return Err(self) };
        let mut words = std::mem::take(words);
        let first = (self.start.addr().get() - words.as_ptr().addr()) / 4;
        words.truncate(first + self.len);
        words.drain(..first);
        Ok(words)
    }
}

/// `len` zero words that can be shared without a copy. The host commits each page on its first
/// write, which collecting an iterator would do for all of them.
pub(crate) fn zeroed_slice(len: usize) -> Arc<[u32]> {
    // SAFETY: all zeros is a valid `u32`.
    unsafe { Arc::new_zeroed_slice(len).assume_init() }
}
