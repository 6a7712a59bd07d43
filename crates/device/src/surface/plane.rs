//! Fast access to one 2D slice of a surface, for render targets.

use std::ops::Range;

use quadwave_memory::{AddressSpace, Fault, Region};

use super::description::Surface;
use super::layout::{LevelLayout, SurfaceLayout};
use crate::error::{ImageError, require};
use crate::format::texel::Format;

/// One layer or slice of one level of a surface, found in memory once.
///
/// Loads and stores reach the first sample of each texel; [`sample`](Self::sample) gives the others.
///
/// It takes no lock. Several threads may use it at once, provided that each writes its own texels.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'m> {
    region: &'m Region,
    /// Its offsets count from the start of `region`.
    layout: LevelLayout,
    slice: u32,
    size: [u32; 2],
    format: Format,
    /// The size of one sample.
    texel_bytes: usize,
    samples: u32,
}

/// Where a texel of a [`Plane`] lies.
#[derive(Clone, Copy, Debug)]
pub struct TexelOffset(usize);

impl Surface {
    /// One layer or slice of a level, for reading.
    pub fn plane<'m>(
        &self,
        memory: &'m AddressSpace,
        level: u32,
        slice: u32,
    ) -> Result<Plane<'m>, ImageError> {
        self.find_plane(level, slice, |address, bytes| memory.readable(address, bytes))
    }

    /// One layer or slice of a level, for reading and writing.
    pub fn plane_mut<'m>(
        &self,
        memory: &'m AddressSpace,
        level: u32,
        slice: u32,
    ) -> Result<Plane<'m>, ImageError> {
        self.find_plane(level, slice, |address, bytes| memory.writable(address, bytes))
    }

    /// `find` gives the region that holds a range of addresses, and the range's offset in it.
    fn find_plane<'m>(
        &self,
        level: u32,
        slice: u32,
        find: impl FnOnce(u64, usize) -> Result<(&'m Region, usize), Fault>,
    ) -> Result<Plane<'m>, ImageError> {
        let SurfaceLayout { base, levels, .. } = SurfaceLayout::new(self)?;
        let [width, height, slices] = self.level_size(level);
        require(&[
            (level < self.levels, "the level must be one of the surface's levels"),
            (slice < slices, "the slice must be one of the surface's slices"),
        ])?;
        let mut layout = levels[level as usize];
        let (region, offset) = find(base, layout.end_of([width - 1, height - 1, slice]) as usize)?;
        layout.start += offset as u64;
        let (format, texel_bytes, samples) = (self.format, self.format.size(), self.samples);
        Ok(Plane { region, layout, slice, size: [width, height], format, texel_bytes, samples })
    }
}

impl Plane<'_> {
    /// The width and height in texels.
    #[inline]
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The texels' format.
    #[inline]
    pub fn format(&self) -> Format {
        self.format
    }

    /// How many samples each texel has.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// One of the samples, as a plane that has no others.
    pub fn sample(&self, sample: u32) -> Self {
        assert!(sample < self.samples, "the plane has no sample {sample}");
        Self { layout: self.layout.of_sample(sample, self.texel_bytes), samples: 1, ..*self }
    }

    /// The [resolved](Format::resolve) samples of a texel inside the plane.
    pub fn resolve(&self, x: u32, y: u32) -> u128 {
        let samples = (0..self.samples).map(|sample| self.sample(sample));
        self.format.resolve(samples.map(|plane| plane.load(plane.locate(x, y))))
    }

    /// Whether a row is one run of memory, with no tiling and no other samples in it.
    fn has_dense_rows(&self) -> bool {
        !self.layout.is_tiled() && self.layout.strides[0] == self.texel_bytes as u64
    }

    /// Finds a texel, which must lie inside the plane to be loaded or stored.
    #[inline(always)]
    pub fn locate(&self, x: u32, y: u32) -> TexelOffset {
        TexelOffset(self.layout.offset([x, y, self.slice]) as usize)
    }

    /// Finds the texels of the quad whose top left one is given, in the order of its lanes. Only
    /// those inside the plane may be loaded or stored.
    #[inline(always)]
    pub fn locate_quad(&self, x: u32, y: u32) -> [TexelOffset; 4] {
        let corner = self.locate(x, y);
        if self.layout.is_tiled() {
            return [
                corner,
                self.locate(x + 1, y),
                self.locate(x, y + 1),
                self.locate(x + 1, y + 1),
            ];
        }
        let (right, down) = (self.layout.strides[0] as usize, self.layout.strides[1] as usize);
        [0, right, down, down + right].map(|step| TexelOffset(corner.0 + step))
    }

    /// A texel's stored bits.
    #[inline]
    pub fn load(&self, at: TexelOffset) -> u128 {
        read_texel(self.region, at.0, self.texel_bytes)
    }

    /// Sets a texel's stored bits.
    #[inline]
    pub fn store(&self, at: TexelOffset, texel: u128) {
        let words: [u32; 4] = bytemuck::cast(texel);
        match self.texel_bytes {
            4 => self.store_words(at, [words[0]]),
            8 => self.store_words(at, [words[0], words[1]]),
            16 => self.store_words(at, words),
            bytes => self.region.write(at.0, &texel.to_le_bytes()[..bytes]),
        }
    }

    /// Loads a texel of exactly `N` words.
    #[inline(always)]
    pub fn load_words<const N: usize>(&self, at: TexelOffset) -> [u32; N] {
        let mut words = [0; N];
        self.region.read_words(at.0 & !3, &mut words);
        words
    }

    /// Stores a texel of exactly `N` words.
    #[inline(always)]
    pub fn store_words<const N: usize>(&self, at: TexelOffset, words: [u32; N]) {
        self.region.write_words(at.0 & !3, &words);
    }

    /// Sets every texel of these rows. Rows beyond the plane are left out.
    pub fn fill_rows(&self, rows: Range<u32>, texel: u128) {
        let [width, height] = self.size;
        let words: [u32; 4] = bytemuck::cast(texel);
        let texel_words = &words[..self.texel_bytes / 4];
        for y in rows.start..rows.end.min(height) {
            if !self.has_dense_rows() || texel_words.is_empty() {
                (0..width).for_each(|x| self.store(self.locate(x, y), texel));
            } else {
                let count = width as usize * texel_words.len();
                self.region.fill_words(self.locate(0, y).0, count, texel_words);
            }
        }
    }

    /// A copy of the texels with no tiling or padding, top row first. Samples are resolved.
    pub fn to_bytes(&self) -> Vec<u8> {
        let [width, height] = self.size;
        let row_bytes = width as usize * self.texel_bytes;
        let mut bytes = vec![0; row_bytes * height as usize];
        for (y, row) in (0..).zip(bytes.chunks_mut(row_bytes)) {
            if self.has_dense_rows() {
                self.region.read(self.locate(0, y).0, row);
                continue;
            }
            for (x, texel) in (0..).zip(row.chunks_mut(self.texel_bytes)) {
                texel.copy_from_slice(&self.resolve(x, y).to_le_bytes()[..self.texel_bytes]);
            }
        }
        bytes
    }
}

/// Reads a texel of `bytes` bytes. Texels are aligned to their size or to a word, so a small one
/// lies within one word.
#[inline(always)]
pub(crate) fn read_texel(region: &Region, offset: usize, bytes: usize) -> u128 {
    let word = |index: usize| u128::from(region.word(offset / 4 + index));
    match bytes {
        1..=4 => word(0) >> (offset % 4 * 8) & ((1 << (8 * bytes)) - 1),
        _ => (0..bytes / 4).rev().fold(0, |texel, index| texel << 32 | word(index)),
    }
}
