//! A finished target, taken out of the address space.

use quadwave_device::{Format, Surface};
use quadwave_memory::AddressSpace;

use crate::undefined::UndefinedChannels;

/// The pixels of a colour or depth target, top row first.
#[derive(Debug, PartialEq, Eq)]
pub struct Picture {
    size: (u32, u32),
    format: Format,
    words: Vec<u32>,
    undefined: UndefinedChannels,
}

impl Picture {
    /// Unmaps the region that holds a [packed](Surface::packed) surface, and keeps its contents
    /// without a copy. `None` if no region of that size starts at the surface's address.
    pub fn take(
        memory: &mut AddressSpace,
        surface: &Surface,
        undefined: UndefinedChannels,
    ) -> Option<Self> {
        let ([width, height, _], format) = (surface.size, surface.format);
        let words = memory.take_words(surface.address)?;
        let picture = Self { size: (width, height), format, words, undefined };
        (picture.length() <= size_of_val(&picture.words[..])).then_some(picture)
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// How [`bytes`](Self::bytes) holds each pixel.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The rows as they are stored, with no padding.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length()]
    }

    /// The colour of a pixel inside the picture. sRGB is decoded, and integers become floats.
    pub fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        assert!(x < self.size.0, "column {x} is outside the picture");
        let index = y as usize * self.size.0 as usize + x as usize;
        let (size, mut texel) = (self.format.size(), [0; 16]);
        texel[..size].copy_from_slice(&self.bytes()[index * size..][..size]);
        self.format.decode_color(u128::from_le_bytes(texel))
    }

    /// A bit for each channel of a pixel whose value rests on one that was never exported.
    pub fn undefined(&self, x: u32, y: u32) -> u8 {
        self.undefined.at(x, y)
    }

    /// Every pixel with an undefined channel, row by row.
    pub fn undefined_pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        self.undefined.pixels()
    }

    fn length(&self) -> usize {
        self.size.0 as usize * self.size.1 as usize * self.format.size()
    }
}
