//! Notes which pages of one storage are accessed, and keeps what writes replace.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use crate::pages::{Cells, PAGE_BYTES, PAGE_WORDS, Page, Pages};

/// Pages whose states are allocated together, when the first of them is accessed.
const TABLE_PAGES: usize = 256;

/// The accesses to one storage, through any of its views.
pub(crate) struct PageLog {
    pub pages: Pages,
    tables: Box<[OnceLock<Box<[PageState]>>]>,
}

#[derive(Default)]
struct PageState {
    is_accessed: AtomicBool,
    writes: OnceLock<Box<Writes>>,
}

struct Writes {
    /// The page before its first write. `None` if it was all zero.
    original: Option<Box<Page>>,
    /// A bit for each word that was written.
    words: [AtomicU32; PAGE_WORDS / 32],
}

/// A page that was read or written while it was tracked.
pub struct AccessedPage<'a> {
    /// Its index in its storage.
    pub index: usize,
    pages: &'a Pages,
    writes: Option<&'a Writes>,
}

impl AccessedPage<'_> {
    /// The page's words before the tracked accesses, and after them if any was a write. A word that
    /// something else has changed meanwhile, such as the CPU, has its new value in both.
    pub fn before_and_after(&self) -> (Page, Option<Page>) {
        let now = self.pages.page(self.index);
        let Some(Writes { original, words }) = self.writes else { return (now, None) };
        let before =
            std::array::from_fn(|word| match words[word / 32].load(Relaxed) >> (word % 32) & 1 {
                0 => now[word],
                _ => original.as_ref().map_or(0, |page| page[word]),
            });
        (before, Some(now))
    }
}

impl PageLog {
    pub(crate) fn new(pages: Pages) -> Self {
        let tables = (pages.size() as usize).div_ceil(PAGE_BYTES * TABLE_PAGES);
        Self { pages, tables: (0..tables).map(|_| OnceLock::new()).collect() }
    }

    /// In ascending order.
    pub(crate) fn accessed(&self) -> impl Iterator<Item = AccessedPage<'_>> {
        let tables = (0..).step_by(TABLE_PAGES).zip(&self.tables);
        let states =
            tables.filter_map(|(first, table)| Some((first..).zip(table.get()?))).flatten();
        states.filter(|(_, state)| state.is_accessed.load(Relaxed)).map(|(index, state)| {
            AccessedPage { index, pages: &self.pages, writes: state.writes.get().map(Box::as_ref) }
        })
    }

    fn access(&self, page: usize) -> &PageState {
        let table = self.tables[page / TABLE_PAGES]
            .get_or_init(|| (0..TABLE_PAGES).map(|_| PageState::default()).collect());
        let state = &table[page % TABLE_PAGES];
        set(&state.is_accessed);
        state
    }

    /// Call it before the words change. Other writers of the page wait for its copy.
    fn note_write(&self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let page = start / PAGE_WORDS;
            let writes = self.access(page).writes.get_or_init(|| self.keep(page));
            let count = (end - start).min(32 - start % 32);
            let (cell, bits) =
                (&writes.words[start % PAGE_WORDS / 32], u32::MAX >> (32 - count) << (start % 32));
            if cell.load(Relaxed) & bits != bits {
                cell.fetch_or(bits, Relaxed);
            }
            start += count;
        }
    }

    #[cold]
    fn keep(&self, page: usize) -> Box<Writes> {
        let words = self.pages.page(page);
        let original = (words != [0; PAGE_WORDS]).then(|| Box::new(words));
        Box::new(Writes { original, words: Default::default() })
    }
}

/// Sets a flag without taking its cache line from other threads if it is set already.
fn set(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

/// One region's words, whose accesses are noted in their storage's log.
pub(crate) struct LoggedCells {
    pub cells: Cells,
    pub log: Arc<PageLog>,
    /// The byte offset of `cells` in the storage.
    pub offset: usize,
    /// An address has been looked up in the region, or a fault has named it.
    pub is_used: AtomicBool,
}

impl LoggedCells {
    #[inline(never)]
    pub(crate) fn note_use(&self) {
        set(&self.is_used);
    }

    /// The cells, for reading `size` bytes at `offset`.
    #[inline(never)]
    pub(crate) fn to_read(&self, offset: usize, size: usize) -> &Cells {
        if size > 0 {
            let start = self.offset + offset;
            for page in start / PAGE_BYTES..=(start + size - 1) / PAGE_BYTES {
                self.log.access(page);
            }
        }
        &self.cells
    }

    /// The cells, for reading the words with these indices. Some may be beyond the end.
    #[inline(never)]
    pub(crate) fn to_gather(&self, indices: &[u32]) -> &Cells {
        let mut last = usize::MAX;
        for &index in indices.iter().filter(|&&index| (index as usize) < self.cells.words().len()) {
            let page = (self.offset + 4 * index as usize) / PAGE_BYTES;
            if std::mem::replace(&mut last, page) != page {
                self.log.access(page);
            }
        }
        &self.cells
    }

    /// The cells, for writing `size` bytes at `offset`.
    #[inline(never)]
    pub(crate) fn to_write(&self, offset: usize, size: usize) -> &Cells {
        if size > 0 {
            let start = self.offset + offset;
            self.log.note_write(start / 4..(start + size).div_ceil(4));
        }
        &self.cells
    }
}
