//! One mapped run of bytes.

use std::fmt;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// What shaders may do to a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A write faults. Reads are faster.
    ReadOnly,
    /// Any thread may write.
    ReadWrite,
}

/// A named run of bytes at a fixed address.
#[derive(Clone)]
pub struct Region {
    name: String,
    address: u64,
    size: u64,
    words: Words,
}

enum Words {
    Plain(Vec<u32>),
    Shared(Vec<AtomicU32>),
}

impl Clone for Words {
    fn clone(&self) -> Self {
        match self {
            Self::Plain(words) => Self::Plain(words.clone()),
            Self::Shared(cells) => {
                Self::Shared(cells.iter().map(|cell| AtomicU32::new(cell.load(Relaxed))).collect())
            }
        }
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {} bytes at {:#x}", self.name, self.size, self.address)
    }
}

impl Region {
    pub(super) fn zeroed(name: &str, address: u64, size: u64, access: Access) -> Self {
        let words = vec![0; size.div_ceil(4) as usize];
        let words = match access {
            Access::ReadOnly => Words::Plain(words),
            // This reuses the allocation, whose pages stay untouched until a shader uses them.
            Access::ReadWrite => Words::Shared(words.into_iter().map(AtomicU32::new).collect()),
        };
        Self { name: name.to_owned(), address, size, words }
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

    /// Whether shaders may write it.
    #[inline]
    pub fn access(&self) -> Access {
        match self.words {
            Words::Plain(_) => Access::ReadOnly,
            Words::Shared(_) => Access::ReadWrite,
        }
    }

    /// A copy of the contents.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        self.for_each_chunk(|chunk| bytes.extend_from_slice(chunk));
        bytes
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

    pub(super) fn fill(&mut self, offset: usize, bytes: &[u8]) {
        match &mut self.words {
            Words::Plain(words) => {
                bytemuck::cast_slice_mut(words)[offset..][..bytes.len()].copy_from_slice(bytes);
            }
            Words::Shared(cells) if offset.is_multiple_of(4) => {
                let (words, tail) = bytes.as_chunks();
                for (cell, word) in cells[offset / 4..].iter_mut().zip(words) {
                    *cell.get_mut() = u32::from_le_bytes(*word);
                }
                self.write(offset + 4 * words.len(), tail);
            }
            Words::Shared(_) => self.write(offset, bytes),
        }
    }

    /// The word with this index, which must exist.
    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        match &self.words {
            Words::Plain(words) => words[index],
            Words::Shared(cells) => cells[index].load(Relaxed),
        }
    }

    /// Sets the word with this index, which must exist and be writable.
    #[inline]
    pub fn set_word(&self, index: usize, word: u32) {
        self.cells()[index].store(word, Relaxed);
    }

    /// Replaces each index with the word that it names. An index beyond the end gives zero.
    #[inline(always)]
    pub fn gather(&self, indices: &mut [u32]) {
        match &self.words {
            Words::Plain(words) => {
                for index in indices {
                    *index = words.get(*index as usize).copied().unwrap_or(0);
                }
            }
            Words::Shared(cells) => {
                for index in indices {
                    *index = cells.get(*index as usize).map_or(0, |cell| cell.load(Relaxed));
                }
            }
        }
    }

    pub(crate) fn read(&self, offset: usize, bytes: &mut [u8]) {
        for (byte, offset) in bytes.iter_mut().zip(offset..) {
            *byte = self.word(offset / 4).to_le_bytes()[offset % 4];
        }
    }

    /// Reads from a byte offset. The words must exist.
    #[inline(always)]
    pub fn read_words(&self, offset: usize, out: &mut [u32]) {
        if !offset.is_multiple_of(4) {
            return self.read(offset, bytemuck::cast_slice_mut(out));
        }
        match &self.words {
            Words::Plain(words) => out.copy_from_slice(&words[offset / 4..][..out.len()]),
            Words::Shared(cells) => {
                let cells = &cells[offset / 4..][..out.len()];
                for (word, cell) in out.iter_mut().zip(cells) {
                    *word = cell.load(Relaxed);
                }
            }
        }
    }

    /// The cells of a writable region. A read-only one has none.
    #[inline]
    fn cells(&self) -> &[AtomicU32] {
        match &self.words {
            Words::Plain(_) => &[],
            Words::Shared(cells) => cells,
        }
    }

    /// Other threads may be writing the other bytes of the same words.
    pub(super) fn write(&self, mut offset: usize, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (part, rest) = bytes.split_at(bytes.len().min(4 - offset % 4));
            self.update(offset / 4, |word| {
                let mut word = word.to_le_bytes();
                word[offset % 4..][..part.len()].copy_from_slice(part);
                u32::from_le_bytes(word)
            });
            offset += part.len();
            bytes = rest;
        }
    }

    /// Writes from a byte offset. The words must exist and be writable.
    #[inline(always)]
    pub fn write_words(&self, offset: usize, words: &[u32]) {
        if !offset.is_multiple_of(4) {
            return self.write(offset, bytemuck::cast_slice(words));
        }
        for (cell, &word) in self.cells()[offset / 4..][..words.len()].iter().zip(words) {
            cell.store(word, Relaxed);
        }
    }

    pub(super) fn update(&self, index: usize, update: impl Fn(u32) -> u32) -> u32 {
        self.cells()[index].update(Relaxed, Relaxed, update)
    }
}
