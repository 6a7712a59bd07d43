//! Images: loads, stores, queries and sampling, one lane at a time.

mod cube;
mod footprint;
mod lod;
mod rows;
mod sample;

use quadwave_isa::Generation;

pub use lod::{Gradients, Lod};
pub use rows::{LaneRow, RowLod};
pub use sample::SampleRequest;

use crate::{
    Conversion, DescriptorError, Fault, ImageDescriptor, ImageKind, Memory, Region, Sampler,
};

/// Where a load, store or atomic goes. Parts that the image does not have are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TexelAddress {
    /// x, y, and then z or the layer. A cube's layer is its face plus six times the cube.
    pub coordinates: [u32; 3],
    /// The mip level.
    pub level: u32,
    /// The sample of a multisample texel.
    pub sample: u32,
}

/// A descriptor, ready for use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    descriptor: ImageDescriptor,
    texel_bytes: usize,
    bytes: usize,
    /// The byte offset of each stored level. An image too large for these cannot be mapped.
    level_offsets: [u32; 32],
}

impl Image {
    /// The image that a descriptor's words describe. An unbound one is `None`; see
    /// [`ImageDescriptor::unbound_values`].
    pub fn decode(
        generation: Generation,
        words: &[u32; 8],
    ) -> Result<Option<Self>, DescriptorError> {
        ImageDescriptor::decode(generation, words)?.map(Self::new).transpose()
    }

    /// The image that a descriptor describes.
    pub fn new(descriptor: ImageDescriptor) -> Result<Self, DescriptorError> {
        descriptor.validate()?;
        let mut level_offsets = [0u32; 32];
        for level in 1..descriptor.levels as usize {
            let bytes = descriptor.level_bytes(level as u32 - 1) as u32;
            level_offsets[level] = level_offsets[level - 1].wrapping_add(bytes);
        }
        let bytes = descriptor.bytes().min(1 << 62) as usize;
        Ok(Self { descriptor, texel_bytes: descriptor.format.size(), bytes, level_offsets })
    }

    /// Its descriptor.
    pub fn descriptor(&self) -> &ImageDescriptor {
        &self.descriptor
    }

    /// How many levels shaders see.
    fn levels(&self) -> u32 {
        self.descriptor.levels - self.descriptor.base_level
    }

    /// The size of a level as shaders see it.
    #[inline]
    fn size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.descriptor.level_size(self.descriptor.base_level + level);
        [width, height, depth - self.descriptor.base_layer.min(depth - 1)]
    }

    /// The byte offset of a texel that exists.
    #[inline]
    fn offset(&self, level: u32, [x, y, z]: [u32; 3], sample: u32) -> usize {
        let ImageDescriptor { base_level, base_layer, samples, .. } = self.descriptor;
        let [width, height, _] = self.size(level).map(|size| size as usize);
        let texel = ((z + base_layer) as usize * height + y as usize) * width + x as usize;
        let start = self.level_offsets[(base_level + level) as usize] as usize;
        start + (texel * samples as usize + sample as usize) * self.texel_bytes
    }

    /// The address of a texel, or `None` if it is out of range. Atomics act there.
    pub fn texel_address(&self, at: TexelAddress) -> Option<u64> {
        let kind = self.descriptor.kind;
        let [x, y, z] = at.coordinates;
        let has_z = kind.axes() > 2 || kind.is_layered();
        let coordinates = [x, if kind.axes() > 1 { y } else { 0 }, if has_z { z } else { 0 }];
        let sample = if kind.is_multisampled() { at.sample } else { 0 };
        let inside = at.level < self.levels()
            && sample < self.descriptor.samples
            && coordinates.iter().zip(self.size(at.level)).all(|(&at, size)| at < size);
        inside.then(|| self.descriptor.address + self.offset(at.level, coordinates, sample) as u64)
    }

    /// A texel's stored bits, or `None` if it is out of range.
    pub fn load_packed(&self, memory: &Memory, at: TexelAddress) -> Result<Option<u128>, Fault> {
        let Some(address) = self.texel_address(at) else { return Ok(None) };
        let (region, offset) = memory.readable(address, self.texel_bytes)?;
        Ok(Some(self.read(region, offset)))
    }

    /// A texel's values. Out of range they are zero, but for channels selected as one.
    pub fn load(&self, memory: &Memory, at: TexelAddress) -> Result<[u32; 4], Fault> {
        let ImageDescriptor { format, selects, .. } = self.descriptor;
        let values = self.load_packed(memory, at)?.map_or([0; 4], |texel| format.load(texel));
        Ok(selects.load(values, format.one()))
    }

    /// Sets a texel's stored bits, unless it is out of range.
    pub fn store_packed(
        &self,
        memory: &Memory,
        at: TexelAddress,
        texel: u128,
    ) -> Result<(), Fault> {
        self.texel_address(at).map_or(Ok(()), |address| {
            memory.write(address, &texel.to_le_bytes()[..self.texel_bytes])
        })
    }

    /// How a store converts its channels.
    pub fn conversion(&self, generation: Generation) -> Conversion {
        Conversion { generation, format: self.descriptor.format, selects: self.descriptor.selects }
    }

    /// log2 of the greatest anisotropy with which `sampler` filters this image.
    fn anisotropy(&self, sampler: &Sampler) -> u32 {
        if sampler.aniso_override && self.levels() == 1 { 0 } else { sampler.anisotropy }
    }

    /// What `image_get_resinfo` returns: a level's size, then the number of levels.
    pub fn resource_info(&self, level: u32) -> [u32; 4] {
        let levels = self.levels();
        let [width, height, depth] = if level < levels { self.size(level) } else { [0; 3] };
        match self.descriptor.kind {
            ImageKind::D1 => [width, 0, 0, levels],
            ImageKind::D1Array => [width, depth, 0, levels],
            ImageKind::D2 | ImageKind::D2Msaa => [width, height, 0, levels],
            _ => [width, height, depth, levels],
        }
    }

    /// The region that holds every texel, and the offset of the first.
    #[inline]
    fn storage<'m>(&self, memory: &'m Memory) -> Result<(&'m Region, usize), Fault> {
        memory.readable(self.descriptor.address, self.bytes)
    }

    /// Texels are aligned to their size or to a word, so a small one lies within one word.
    #[inline]
    fn read(&self, region: &Region, offset: usize) -> u128 {
        let word = |index: usize| u128::from(region.word(offset / 4 + index));
        match self.texel_bytes {
            size @ 1..=4 => word(0) >> (offset % 4 * 8) & ((1 << (8 * size)) - 1),
            size => (0..size / 4).rev().fold(0, |texel, index| texel << 32 | word(index)),
        }
    }
}
