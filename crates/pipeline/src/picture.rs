//! A finished target, taken out of the address space.

use quadwave_device::{Format, Surface};
use quadwave_memory::AddressSpace;

use crate::job::targets::SurfaceView;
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

    /// A copy of the first layer of a view with any tiling, whose channels store these
    /// [components](crate::ColorTarget::components). `None` if it cannot be read.
    pub fn copy(
        memory: &AddressSpace,
        view: &SurfaceView,
        components: [u8; 4],
        undefined: UndefinedChannels,
    ) -> Option<Self> {
        let plane = view.surface.plane(memory, view.level, view.first_layer).ok()?;
        let (format, mut bytes) = with_red_first(plane.format(), components, plane.to_bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Some(Self { size: plane.size().into(), format, words, undefined })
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

/// Texels whose channels are red, green, blue and alpha in that order, and their format. It is
/// 32-bit floats if the channels cannot just trade places.
fn with_red_first(format: Format, components: [u8; 4], mut texels: Vec<u8>) -> (Format, Vec<u8>) {
    let (size, widths) = (format.size(), format.layout.widths());
    let components = Vec::from_iter(components.into_iter().take(widths.len()).map(usize::from));
    if components.iter().copied().eq(0..widths.len()) {
        return (format, texels);
    }
    let channel = size / widths.len();
    if widths.iter().all(|&width| width as usize == 8 * channel)
        && (0..widths.len()).all(|component| components.contains(&component))
    {
        for texel in texels.chunks_mut(size) {
            let mut stored = [0; 16];
            stored[..size].copy_from_slice(texel);
            for (bytes, component) in stored.chunks(channel).zip(&components) {
                texel[component * channel..][..channel].copy_from_slice(bytes);
            }
        }
        return (format, texels);
    }
    let colors = texels.chunks(size).flat_map(|texel| {
        let (mut stored, mut color) = ([0; 16], [0.0, 0.0, 0.0, 1.0]);
        stored[..size].copy_from_slice(texel);
        let channels = format.decode_color(u128::from_le_bytes(stored));
        for (value, component) in channels.into_iter().zip(&components) {
            color[component % 4] = value;
        }
        color
    });
    (Format::RGBA32_FLOAT, colors.flat_map(f32::to_le_bytes).collect())
}
