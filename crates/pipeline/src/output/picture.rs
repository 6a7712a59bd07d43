//! Colour and depth pictures, and the strips of them that one band owns.

use quadwave_device::Format;

use super::pages::Pages;
use crate::Error;
use crate::raster::BAND_ROWS;

/// The pixels of a colour target or of depth, top row first.
#[derive(Debug, PartialEq, Eq)]
pub struct Picture {
    size: (u32, u32),
    format: Format,
    bytes: Pages,
    /// For each band, the undefined channels of its pixels. Empty for a band that never had any.
    undefined: Vec<Vec<u8>>,
}

impl Picture {
    /// The pages stay untouched until each band clears its own, on its own thread.
    pub(crate) fn new(size: (u32, u32), format: Format) -> Result<Self, Error> {
        Ok(Self {
            size,
            format,
            bytes: Pages::new(size.0 as usize * size.1 as usize * format.size())?,
            undefined: vec![Vec::new(); size.1.div_ceil(BAND_ROWS) as usize],
        })
    }

    /// Width and height.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// How [`bytes`](Self::bytes) holds each pixel.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The rows as they are stored, with no padding.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The colour of a pixel inside the picture. sRGB is decoded, and integers become floats.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        assert!(x < self.size.0, "column {x} is outside the picture");
        let index = y as usize * self.size.0 as usize + x as usize;
        self.format.decode_color(load(&self.bytes, self.format.size(), index))
    }

    /// A bit for each channel of a pixel whose value rests on one that was never exported.
    pub fn undefined(&self, x: u32, y: u32) -> u8 {
        let index = (y % BAND_ROWS * self.size.0 + x) as usize;
        self.undefined[(y / BAND_ROWS) as usize].get(index).copied().unwrap_or(0)
    }

    /// Every pixel with an undefined channel, row by row.
    pub fn undefined_pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        let width = self.size.0;
        (0..).zip(&self.undefined).flat_map(move |(band, pixels)| {
            let marked = (0..).zip(pixels).filter(|&(_, &channels)| channels != 0);
            marked.map(move |(index, _)| (index % width, band * BAND_ROWS + index / width))
        })
    }

    pub(crate) fn strips(&mut self) -> impl Iterator<Item = Strip<'_>> + Send {
        let (width, format) = (self.size.0 as usize, self.format);
        let texel_size = format.size();
        let bands = self.bytes.chunks_mut(BAND_ROWS as usize * width * texel_size);
        bands.zip(&mut self.undefined).map(move |(bytes, undefined)| Strip {
            format,
            texel_size,
            width,
            bytes,
            undefined,
        })
    }
}

/// One band of a picture.
pub(crate) struct Strip<'a> {
    pub(super) format: Format,
    pub(super) width: usize,
    pub(super) bytes: &'a mut [u8],
    texel_size: usize,
    undefined: &'a mut Vec<u8>,
}

impl Strip<'_> {
    pub(super) fn clear(&mut self, color: [f32; 4]) {
        self.store(0, self.format.encode_color(color));
        let mut filled = self.texel_size;
        while filled < self.bytes.len() {
            let length = filled.min(self.bytes.len() - filled);
            self.bytes.copy_within(..length, filled);
            filled += length;
        }
    }

    /// Where a pixel of the picture lies in this strip.
    #[inline]
    pub(super) fn index(&self, (x, y): (u32, u32)) -> usize {
        (y % BAND_ROWS) as usize * self.width + x as usize
    }

    #[inline]
    pub(super) fn load(&self, index: usize) -> u128 {
        load(self.bytes, self.texel_size, index)
    }

    #[inline]
    pub(super) fn store(&mut self, index: usize, texel: u128) {
        let texel = texel.to_le_bytes();
        match self.texel_size {
            4 => self.bytes.as_chunks_mut::<4>().0[index].copy_from_slice(&texel[..4]),
            16 => self.bytes.as_chunks_mut().0[index] = texel,
            size => self.bytes[index * size..][..size].copy_from_slice(&texel[..size]),
        }
    }

    pub(super) fn has_undefined(&self) -> bool {
        !self.undefined.is_empty()
    }

    pub(super) fn undefined(&self, index: usize) -> u8 {
        self.undefined.get(index).copied().unwrap_or(0)
    }

    pub(super) fn set_undefined(&mut self, index: usize, channels: u8) {
        if channels != self.undefined(index) {
            self.undefined.resize(self.bytes.len() / self.texel_size, 0);
            self.undefined[index] = channels;
        }
    }
}

/// The common sizes are spelled out so that their copies compile to single moves.
#[inline]
fn load(bytes: &[u8], texel_size: usize, index: usize) -> u128 {
    match texel_size {
        4 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
        16 => u128::from_le_bytes(bytes.as_chunks().0[index]),
        size => {
            let mut texel = [0; 16];
            texel[..size].copy_from_slice(&bytes[index * size..][..size]);
            u128::from_le_bytes(texel)
        }
    }
}
