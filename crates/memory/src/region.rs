//! One mapped run of bytes.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::layout::Extent;
use crate::page_log::{LoggedCells, PageLog};
use crate::pages::{Cells, Pages, zeroed_slice};

/// What shaders may do to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A write faults. Reads of a private region are faster.
    ReadOnly,
    /// Any thread may write.
    ReadWrite,
}

/// A named run of bytes at a fixed address.
///
/// Offsets are in bytes and indices in words, from the region's start. One that is out of range
/// panics, so take them from [`AddressSpace::readable`](crate::AddressSpace::readable) or
/// [`writable`](crate::AddressSpace::writable).
pub struct Region {
    address: u64,
    size: u64,
    backing: Backing,
    access: Access,
    /// Whether a clone copies the cells. Otherwise they belong to the caller's `Pages`.
    is_private: bool,
    name: Arc<str>,
}

#[derive(Clone)]
enum Backing {
    /// No shader can write these words. Reading 32 lanes from a plain slice takes 5 ns, against
    /// 13 ns from relaxed atomics.
    Plain(Arc<[u32]>),
    /// The host address equals the GPU address modulo 8, so that 64-bit atomics are aligned.
    Atomic(Cells),
    /// Reads give zero, and writes are dropped.
    Sparse,
    /// As `Atomic`, and each access is logged.
    Logged(Arc<LoggedCells>),
}

impl Clone for Region {
    fn clone(&self) -> Self {
        if self.is_private && self.access == Access::ReadWrite {
            let mut copy = Self::zeroed(self.extent(), self.access);
            let mut offset = 0;
            self.for_each_chunk(|chunk| {
                copy.fill(offset, chunk);
                offset += chunk.len();
            });
            return copy;
        }
        Self { backing: self.backing.clone(), name: Arc::clone(&self.name), ..*self }
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {} bytes at {:#x}", self.name, self.size, self.address)
    }
}

impl Region {
    fn new(extent: Extent<'_>, backing: Backing, access: Access) -> Self {
        let Extent { name, start, size } = extent;
        Self { address: start, size, backing, access, is_private: false, name: name.into() }
    }

    pub(crate) fn zeroed(extent: Extent<'_>, access: Access) -> Self {
        let len = extent.size.div_ceil(4) as usize;
        let backing = match access {
            Access::ReadOnly => Backing::Plain(zeroed_slice(len)),
            Access::ReadWrite => {
                let padding = (extent.start % 8 / 4) as usize;
                Backing::Atomic(Cells::zeroed(padding + len).slice(padding..padding + len))
            }
        };
        Self { is_private: true, ..Self::new(extent, backing, access) }
    }

    pub(crate) fn view(extent: Extent<'_>, cells: Cells, access: Access) -> Self {
        Self::new(extent, Backing::Atomic(cells), access)
    }

    pub(crate) fn sparse(extent: Extent<'_>) -> Self {
        Self::new(extent, Backing::Sparse, Access::ReadWrite)
    }

    /// The part at these byte offsets, the first of which is a multiple of four.
    pub(crate) fn part(&self, offsets: Range<u64>) -> Self {
        let indices = (offsets.start / 4) as usize..offsets.end.div_ceil(4) as usize;
        let backing = match &self.backing {
            Backing::Plain(words) => Backing::Plain(words[indices].into()),
            Backing::Atomic(cells) => Backing::Atomic(cells.slice(indices)),
            Backing::Sparse => Backing::Sparse,
            Backing::Logged(_) => unreachable!("a tracked address space is never changed"),
        };
        let (address, size) = (self.address + offsets.start, offsets.end - offsets.start);
        Self { address, size, backing, name: Arc::clone(&self.name), ..*self }
    }

    /// A region that shows the same bytes, and notes accesses in the log of their storage.
    pub(crate) fn logged(&self, log_of: impl FnOnce(Pages) -> Arc<PageLog>) -> Self {
        let cells = match &self.backing {
            Backing::Atomic(cells) => cells.clone(),
            Backing::Logged(logged) => logged.cells.clone(),
            Backing::Sparse => return self.clone(),
            // Nothing can write these words, so a copy of them stays right.
            Backing::Plain(words) => {
                let mut copy = Self::zeroed(self.extent(), Access::ReadWrite);
                copy.fill(0, &bytemuck::cast_slice(words)[..self.size as usize]);
                return Self { access: self.access, ..copy.logged(log_of) };
            }
        };
        let (pages, offset) = cells.whole();
        let logged = LoggedCells { cells, log: log_of(pages), offset, is_used: false.into() };
        let backing = Backing::Logged(Arc::new(logged));
        Self { backing, is_private: false, name: Arc::clone(&self.name), ..*self }
    }

    #[inline(always)]
    pub(crate) fn logged_cells(&self) -> Option<&LoggedCells> {
        if let Backing::Logged(logged) = &self.backing { Some(logged) } else { None }
    }

    /// The whole storage that the region shows a part of. A sparse or private read-only region has none.
    pub fn storage(&self) -> Option<Pages> {
        match &self.backing {
            Backing::Atomic(cells) => Some(cells.whole().0),
            Backing::Logged(logged) => Some(logged.log.pages.clone()),
            Backing::Plain(_) | Backing::Sparse => None,
        }
    }

    pub(crate) fn extent(&self) -> Extent<'_> {
        Extent { name: &self.name, start: self.address, size: self.size }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The 48 significant bits of the first byte's address.
    #[inline]
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The length in bytes.
    #[inline]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether shaders may write the region.
    #[inline]
    pub fn access(&self) -> Access {
        self.access
    }

    /// Whether the region has no storage, so that reads give zero and writes are dropped.
    #[inline]
    pub fn is_sparse(&self) -> bool {
        matches!(self.backing, Backing::Sparse)
    }

    /// A copy of the contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        self.for_each_chunk(|chunk| bytes.extend_from_slice(chunk));
        bytes
    }

    pub(crate) fn into_words(self) -> Vec<u32> {
        match self.backing {
            Backing::Plain(words) => words.to_vec(),
            Backing::Atomic(cells) => cells.try_into_vec().unwrap_or_else(|shared| {
                shared.words().iter().map(|cell| cell.load(Relaxed)).collect()
            }),
            Backing::Sparse => vec![0; self.size.div_ceil(4) as usize],
            Backing::Logged(_) => unreachable!("a tracked address space is never changed"),
        }
    }

    /// Visits the contents in order, without holding a second copy of them.
    pub fn for_each_chunk(&self, mut visit: impl FnMut(&[u8])) {
        let mut words = [0; 2048];
        let size = self.size as usize;
        for offset in (0..size).step_by(size_of_val(&words)) {
            let length = (size - offset).min(size_of_val(&words));
            self.read_words(offset, &mut words[..length.div_ceil(4)]);
            visit(&bytemuck::cast_slice(&words)[..length]);
        }
    }

    /// Sets bytes from the host, whatever the access. Read-only words that a snapshot or a clone
    /// shares are copied first.
    pub(crate) fn fill(&mut self, offset: usize, bytes: &[u8]) {
        let words = match &mut self.backing {
            Backing::Plain(words) => Arc::make_mut(words),
            Backing::Atomic(cells) => match cells.exclusive() {
                Some(words) => words,
                None => return store_bytes(cells, offset, bytes),
            },
            Backing::Sparse => return,
            Backing::Logged(logged) => {
                return store_bytes(logged.to_write(offset, bytes.len()), offset, bytes);
            }
        };
        bytemuck::cast_slice_mut(words)[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The word with this index.
    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        match &self.backing {
            Backing::Plain(words) => words[index],
            Backing::Atomic(cells) => cells.words()[index].load(Relaxed),
            Backing::Sparse => 0,
            Backing::Logged(logged) => logged.to_read(4 * index, 4).words()[index].load(Relaxed),
        }
    }

    /// Replaces each index with the word that it names. An index beyond the end gives zero.
    #[inline(always)]
    pub fn gather(&self, indices: &mut [u32]) {
        let cells = match &self.backing {
            Backing::Plain(words) => {
                let words = &**words;
                for index in indices {
                    *index = words.get(*index as usize).copied().unwrap_or(0);
                }
                return;
            }
            Backing::Atomic(cells) => cells.words(),
            Backing::Sparse => return indices.fill(0),
            Backing::Logged(logged) => logged.to_gather(indices).words(),
        };
        for index in indices {
            *index = cells.get(*index as usize).map_or(0, |cell| cell.load(Relaxed));
        }
    }

    /// Reads bytes at any alignment.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        match &self.backing {
            Backing::Plain(words) => {
                bytes.copy_from_slice(&bytemuck::cast_slice(words)[offset..][..bytes.len()]);
            }
            Backing::Atomic(cells) => load_bytes(cells, offset, bytes),
            Backing::Sparse => bytes.fill(0),
            Backing::Logged(logged) => {
                load_bytes(logged.to_read(offset, bytes.len()), offset, bytes)
            }
        }
    }

    /// Reads consecutive words from a byte offset of any alignment.
    #[inline(always)]
    pub fn read_words(&self, offset: usize, out: &mut [u32]) {
        if !offset.is_multiple_of(4) {
            return self.read(offset, bytemuck::cast_slice_mut(out));
        }
        let cells = match &self.backing {
            Backing::Plain(words) => return out.copy_from_slice(&words[offset / 4..][..out.len()]),
            Backing::Atomic(cells) => cells,
            Backing::Sparse => return out.fill(0),
            Backing::Logged(logged) => logged.to_read(offset, size_of_val(out)),
        };
        let cells = &cells.words()[offset / 4..][..out.len()];
        for (word, cell) in out.iter_mut().zip(cells) {
            *word = cell.load(Relaxed);
        }
    }

    /// Where a store of `size` bytes goes, or nothing if it is dropped. The region must be writable.
    #[inline(always)]
    fn store_target(&self, offset: usize, size: usize) -> Option<&Cells> {
        assert!(self.access == Access::ReadWrite, "a store to a read-only region");
        match &self.backing {
            Backing::Atomic(cells) => Some(cells),
            Backing::Plain(_) | Backing::Sparse => None,
            Backing::Logged(logged) => Some(logged.to_write(offset, size)),
        }
    }

    /// Sets the word with this index in a writable region.
    #[inline]
    pub fn set_word(&self, index: usize, word: u32) {
        if let Some(cells) = self.store_target(4 * index, 4) {
            cells.words()[index].store(word, Relaxed);
        }
    }

    /// Writes bytes at any alignment to a writable region. Other threads may be writing the other
    /// bytes of the same words.
    #[inline]
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        if let Some(cells) = self.store_target(offset, bytes.len()) {
            store_bytes(cells, offset, bytes);
        }
    }

    /// Writes consecutive words to a writable region, from a byte offset of any alignment.
    #[inline(always)]
    pub fn write_words(&self, offset: usize, words: &[u32]) {
        let Some(cells) = self.store_target(offset, size_of_val(words)) else { return };
        if !offset.is_multiple_of(4) {
            return store_bytes(cells, offset, bytemuck::cast_slice(words));
        }
        for (cell, &word) in cells.words()[offset / 4..][..words.len()].iter().zip(words) {
            cell.store(word, Relaxed);
        }
    }

    /// Writes `count` words that repeat `pattern` to a writable region, from an aligned offset.
    pub fn fill_words(&self, offset: usize, count: usize, pattern: &[u32]) {
        assert!(offset.is_multiple_of(4) && !pattern.is_empty());
        let Some(cells) = self.store_target(offset, 4 * count) else { return };
        let (head, pairs, tail) = cells.pairs(offset / 4..offset / 4 + count);
        let word = |index: usize| pattern[index % pattern.len()];
        let pair = |index: usize| {
            let first = head.len() + 2 * index;
            u64::from(word(first)) | u64::from(word(first + 1)) << 32
        };
        for (cell, index) in head.iter().zip(0..).chain(tail.iter().zip(count - tail.len()..)) {
            cell.store(word(index), Relaxed);
        }
        // Texels of up to 16 bytes repeat every two pairs, which keeps the values in registers.
        let mut done = 0;
        if 4_usize.is_multiple_of(pattern.len()) {
            let (even, odd) = (pair(0), pair(1));
            for [first, second] in pairs.as_chunks().0 {
                first.store(even, Relaxed);
                second.store(odd, Relaxed);
            }
            done = pairs.len() & !1;
        }
        for (cell, index) in pairs[done..].iter().zip(done..) {
            cell.store(pair(index), Relaxed);
        }
    }

    /// Asks the host to back the region with huge pages. Call it before writing all of a large
    /// region, such as a render target: faults on small pages cost an eighth of a frame.
    pub fn prefer_huge_pages(&self) {
        if let Backing::Atomic(cells) = &self.backing {
            cells.prefer_huge_pages();
        }
    }

    /// Atomically replaces the word with this index in a writable region, and returns its old value.
    /// `update` may run repeatedly.
    #[inline]
    pub fn update(&self, index: usize, update: impl Fn(u32) -> u32) -> u32 {
        self.store_target(4 * index, 4)
            .map_or(0, |cells| cells.words()[index].update(Relaxed, Relaxed, update))
    }

    pub(crate) fn update64(&self, index: usize, update: impl Fn(u64) -> u64) -> u64 {
        let Some(cells) = self.store_target(4 * index, 8) else { return 0 };
        let (_, pairs, _) = cells.pairs(index..index + 2);
        pairs[0].update(Relaxed, Relaxed, update)
    }
}

/// Loads each word once, so that a value within one word is never torn.
fn load_bytes(cells: &Cells, offset: usize, bytes: &mut [u8]) {
    let load = |index: usize| cells.words()[index].load(Relaxed).to_le_bytes();
    let (head, rest) = bytes.split_at_mut(bytes.len().min(offset.wrapping_neg() % 4));
    if !head.is_empty() {
        head.copy_from_slice(&load(offset / 4)[offset % 4..][..head.len()]);
    }
    let first = offset.div_ceil(4);
    let (words, tail) = rest.as_chunks_mut();
    for (word, index) in words.iter_mut().zip(first..) {
        *word = load(index);
    }
    if !tail.is_empty() {
        tail.copy_from_slice(&load(first + words.len())[..tail.len()]);
    }
}

/// Uses the widest aligned stores, so that an aligned half or word is never torn.
fn store_bytes(cells: &Cells, mut offset: usize, mut bytes: &[u8]) {
    while let Some(&byte) = bytes.first() {
        let stored = if let (0, (words @ [_, ..], _)) = (offset % 4, bytes.as_chunks()) {
            for (cell, &word) in cells.words()[offset / 4..][..words.len()].iter().zip(words) {
                cell.store(u32::from_le_bytes(word), Relaxed);
            }
            4 * words.len()
        } else if let (0, Some(&half)) = (offset % 2, bytes.first_chunk()) {
            cells.halves()[offset / 2].store(u16::from_le_bytes(half), Relaxed);
            2
        } else {
            cells.bytes()[offset].store(byte, Relaxed);
            1
        };
        offset += stored;
        bytes = &bytes[stored..];
    }
}
