//! The local data share of one workgroup.

use quadwave_isa::Chip;

/// One workgroup's LDS. As on hardware, a read beyond its end gives zeros and a write is dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lds {
    words: Vec<u32>,
}

impl Lds {
    /// The most bytes that a workgroup can have.
    pub const MAX_SIZE: u32 = 65536;

    /// `size` zero bytes, rounded up to whole words and limited to [`MAX_SIZE`](Self::MAX_SIZE).
    pub fn new(size: u32) -> Self {
        Self { words: vec![0; size.min(Self::MAX_SIZE).div_ceil(4) as usize] }
    }

    /// What a workgroup gets when it asks for `size` bytes: whole granules of the chip's size.
    pub fn allocate(chip: &'static Chip, size: u32) -> Self {
        Self::new(size.min(Self::MAX_SIZE).next_multiple_of(chip.lds_granule))
    }

    /// Whether an access begins inside and ends outside. Generations differ on what it does.
    #[inline]
    pub fn straddles_end(&self, address: u64, size: usize) -> bool {
        let end = u64::from(self.size());
        address < end && address + size as u64 > end
    }

    /// The length in bytes.
    #[inline]
    pub fn size(&self) -> u32 {
        4 * self.words.len() as u32
    }

    /// The contents, as words.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The contents, for a launcher to set.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    /// Reads bytes at any alignment.
    #[inline]
    pub fn read(&self, address: u32, bytes: &mut [u8]) {
        let all: &[u8] = bytemuck::cast_slice(&self.words);
        let present = all.get(address as usize..).unwrap_or_default();
        let (inside, beyond) = bytes.split_at_mut(bytes.len().min(present.len()));
        inside.copy_from_slice(&present[..inside.len()]);
        beyond.fill(0);
    }

    /// Writes bytes at any alignment.
    #[inline]
    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        let all: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
        let present = all.get_mut(address as usize..).unwrap_or_default();
        let length = bytes.len().min(present.len());
        present[..length].copy_from_slice(&bytes[..length]);
    }
}
