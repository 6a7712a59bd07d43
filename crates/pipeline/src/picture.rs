//! A finished target, taken out of the address space.

use quadwave_device::{Format, Surface};
use quadwave_memory::AddressSpace;

use crate::job::targets::SurfaceView;
use crate::undefined::UndefinedChannels;

/// The pixels of a colour or depth target, top row first, with their samples resolved.
#[derive(Debug, PartialEq, Eq)]
pub struct Picture {
    size: (u32, u32),
    format: Format,
    words: Vec<u32>,
    /// Every sample of each pixel in turn, if there are several.
    samples: Vec<u8>,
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
        let (size, samples) = ((width, height), Vec::new());
        let mut picture = Self { size, format, words, samples, undefined };
        let stored = bytemuck::cast_slice::<_, u8>(&picture.words[..])
            .get(..picture.length() * surface.samples as usize)?;
        if surface.samples > 1 {
            picture.samples = stored.to_vec();
            picture.resolve();
        }
        Some(picture)
    }

    fn resolve(&mut self) {
        let (size, pixels) = (self.format.size(), self.samples() as usize * self.format.size());
        let resolved = bytemuck::cast_slice_mut::<_, u8>(&mut self.words[..]).chunks_mut(size);
        for (pixel, samples) in resolved.zip(self.samples.chunks(pixels)) {
            let texel = self.format.resolve(samples.chunks(size).map(texel_from));
            pixel.copy_from_slice(&texel.to_le_bytes()[..size]);
        }
    }

    /// How many samples each pixel has.
    pub fn samples(&self) -> u32 {
        (self.samples.len() / self.length()).max(1) as u32
    }

    /// A copy of the first layer of a view with any tiling, whose channels store these
    /// [components](crate::ColorTarget::components). It keeps only the resolved samples.
    /// `None` if it cannot be read.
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
        Some(Self { size: plane.size().into(), format, words, samples: Vec::new(), undefined })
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
        self.color_in(self.bytes(), self.index(x, y))
    }

    /// The same for one of the pixel's samples.
    pub fn sample(&self, x: u32, y: u32, sample: u32) -> [f32; 4] {
        assert!(sample < self.samples(), "the picture has no sample {sample}");
        let texels = if self.samples.is_empty() { self.bytes() } else { &self.samples };
        self.color_in(texels, self.index(x, y) * self.samples() as usize + sample as usize)
    }

    fn index(&self, x: u32, y: u32) -> usize {
        assert!(x < self.size.0, "column {x} is outside the picture");
        y as usize * self.size.0 as usize + x as usize
    }

    fn color_in(&self, texels: &[u8], index: usize) -> [f32; 4] {
        let size = self.format.size();
        self.format.decode_color(texel_from(&texels[index * size..][..size]))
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
        let (channels, mut color) = (format.decode_color(texel_from(texel)), [0.0, 0.0, 0.0, 1.0]);
        for (value, component) in channels.into_iter().zip(&components) {
            color[component % 4] = value;
        }
        color
    });
    (Format::RGBA32_FLOAT, colors.flat_map(f32::to_le_bytes).collect())
}

fn texel_from(bytes: &[u8]) -> u128 {
    let mut texel = [0; 16];
    texel[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(texel)
}
