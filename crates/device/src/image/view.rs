//! The levels and layers of a surface that a descriptor shows: loads, stores and size queries.

use quadwave_isa::Chip;
use quadwave_isa::ImageKind;
use quadwave_memory::{AddressSpace, Fault, Region};

use super::request::TexelAddress;
use crate::descriptor::image::ImageDescriptor;
use crate::descriptor::sampler::{Filter, Sampler};
use crate::error::DescriptorError;
use crate::format::conversion::Conversion;
use crate::format::dst_sel::DstSel;
use crate::surface::layout::{LevelLayout, SurfaceLayout};
use crate::surface::plane::read_texel;
use crate::surface::tiling::Tiling;
use crate::texture_state::TextureState;

/// An image descriptor with its surface's layout worked out.
///
/// Its methods count levels and layers as shaders do, from the descriptor's base level and layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) descriptor: ImageDescriptor,
    pub(super) layout: SurfaceLayout,
    /// The size of a texel, or of a block if the format has blocks.
    pub(super) stored_bytes: usize,
    /// The stored layer or slice that shaders see as 0.
    first_slice: u32,
    /// For each level that shaders see, the size within which loads and stores act.
    bounds: Vec<[u32; 3]>,
}

impl Image {
    /// The packed image that a descriptor's words describe. An unbound one is `None`; see
    /// [`ImageDescriptor::unbound_values`].
    pub fn decode(chip: &'static Chip, words: &[u32; 8]) -> Result<Option<Self>, DescriptorError> {
        Self::decode_with(chip, TextureState::default(), words)
    }

    /// Like [`decode`](Self::decode), with the layout that a launch's state selects.
    pub fn decode_with(
        chip: &'static Chip,
        state: TextureState,
        words: &[u32; 8],
    ) -> Result<Option<Self>, DescriptorError> {
        ImageDescriptor::decode(chip, state.addr_config, words)?.map(Self::new).transpose()
    }

    /// The image that a descriptor describes.
    pub fn new(descriptor: ImageDescriptor) -> Result<Self, DescriptorError> {
        descriptor.validate()?;
        let surface = descriptor.surface();
        let mut image = Self {
            descriptor,
            layout: SurfaceLayout::new(&surface)?,
            stored_bytes: surface.format.size(),
            first_slice: if descriptor.is_whole_volume() { 0 } else { descriptor.base_layer },
            bounds: Vec::new(),
        };
        image.bounds = (0..image.levels()).map(|level| image.level_bounds(level)).collect();
        Ok(image)
    }

    /// The descriptor that it was made from.
    pub fn descriptor(&self) -> &ImageDescriptor {
        &self.descriptor
    }

    /// How many bytes one access touches: a texel's, or a block's if the format has blocks.
    pub fn access_bytes(&self) -> usize {
        self.stored_bytes
    }

    /// How many levels shaders see.
    pub(super) fn levels(&self) -> u32 {
        self.descriptor.levels - self.descriptor.base_level
    }

    /// A level's width and height, and its depth or the number of layers.
    #[inline]
    pub(super) fn size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.descriptor.level_size(self.descriptor.base_level + level);
        [width, height, depth - self.first_slice]
    }

    /// NO_EDGE_CLAMP admits the last column and row of an odd level, where an uncompressed view of a
    /// compressed image has its partial blocks.
    fn level_bounds(&self, level: u32) -> [u32; 3] {
        let mut bounds = self.size(level);
        if self.descriptor.no_edge_clamp {
            for (bound, size) in bounds[..2].iter_mut().zip(self.descriptor.size) {
                *bound = size.div_ceil(1 << (self.descriptor.base_level + level));
            }
        }
        bounds
    }

    #[inline]
    pub(super) fn level_layout(&self, level: u32) -> &LevelLayout {
        &self.layout.levels[(self.descriptor.base_level + level) as usize]
    }

    /// The byte offset of a texel that exists, or of its block.
    #[inline]
    pub(super) fn offset(&self, level: u32, [x, y, z]: [u32; 3]) -> u64 {
        let [across, down] = self.descriptor.encoding.block_size().map(u32::trailing_zeros);
        self.level_layout(level).offset([x >> across, y >> down, z + self.first_slice])
    }

    /// The address of a texel or its block, or `None` if it is out of range.
    #[inline]
    pub fn texel_address(&self, at: TexelAddress) -> Option<u64> {
        let (kind, &[width, height, depth]) =
            (self.descriptor.kind, self.bounds.get(at.level as usize)?);
        let [x, y, z] = at.coordinates;
        let y = if kind.axes() > 1 { y } else { 0 };
        let z = if kind.axes() > 2 || kind.is_layered() { z } else { 0 };
        let sample = if kind.is_multisampled() { at.sample } else { 0 };
        if x >= width || y >= height || z >= depth || sample >= self.descriptor.samples {
            return None;
        }
        if sample == 0 {
            return Some(self.layout.base + self.offset(at.level, [x, y, z]));
        }
        let layout = self.level_layout(at.level).of_sample(sample, self.stored_bytes);
        Some(self.layout.base + layout.offset([x, y, z + self.first_slice]))
    }

    /// A texel's bits in the descriptor's format, from the bits that lie at its address.
    #[inline]
    pub fn unpack(&self, at: TexelAddress, stored: u128) -> u128 {
        let ImageDescriptor { encoding, format, kind, .. } = self.descriptor;
        if !encoding.has_blocks() {
            return stored;
        }
        let [x, y, _] = at.coordinates;
        let index = self.index_in_block([x, if kind.axes() > 1 { y } else { 0 }, 0]);
        encoding.decode(format, stored)[index].into()
    }

    /// A texel's bits in the descriptor's format, or `None` if it is out of range.
    pub fn load_packed(
        &self,
        memory: &AddressSpace,
        at: TexelAddress,
    ) -> Result<Option<u128>, Fault> {
        let Some(address) = self.texel_address(at) else { return Ok(None) };
        Ok(Some(self.unpack(at, self.read(memory, address)?)))
    }

    /// Which of its block's texels lies at these coordinates.
    pub(super) fn index_in_block(&self, [x, y, _]: [u32; 3]) -> usize {
        let [width, height] = self.descriptor.encoding.block_size();
        (y % height * width + x % width) as usize
    }

    /// Reads the texel or block at an address.
    pub(super) fn read(&self, memory: &AddressSpace, address: u64) -> Result<u128, Fault> {
        let (region, offset) = memory.readable(address, self.stored_bytes)?;
        Ok(read_texel(region, offset, self.stored_bytes))
    }

    /// A texel's values.
    pub fn load(&self, memory: &AddressSpace, at: TexelAddress) -> Result<[u32; 4], Fault> {
        Ok(self.values(self.load_packed(memory, at)?))
    }

    /// What a load returns for a texel's bits. `None` is a texel that is out of range, whose values
    /// are zero except in channels whose DST_SEL is 1.
    #[inline]
    pub fn values(&self, texel: Option<u128>) -> [u32; 4] {
        let ImageDescriptor { format, selects, .. } = self.descriptor;
        let values = texel.map_or([0; 4], |texel| format.load(texel));
        if selects == DstSel::IDENTITY { values } else { selects.load(values, format.one()) }
    }

    /// Sets a texel's stored bits, unless it is out of range. The format must not have blocks.
    pub fn store_packed(
        &self,
        memory: &AddressSpace,
        at: TexelAddress,
        texel: u128,
    ) -> Result<(), Fault> {
        self.texel_address(at).map_or(Ok(()), |address| {
            memory.write(address, &texel.to_le_bytes()[..self.stored_bytes])
        })
    }

    /// How a store converts its channels.
    pub fn conversion(&self, chip: &'static Chip) -> Conversion {
        Conversion { chip, format: self.descriptor.format, selects: self.descriptor.selects }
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

    /// log2 of the greatest anisotropy with which `sampler` filters this image.
    pub(super) fn anisotropy(&self, sampler: &Sampler) -> u32 {
        if sampler.aniso_override && self.levels() == 1 { 0 } else { sampler.anisotropy }
    }

    /// Whether `sampler` filters this image in a way whose arithmetic AMD does not document:
    /// anisotropically, or between levels with PERF_MIP.
    pub fn has_undocumented_filter(&self, sampler: &Sampler) -> bool {
        let blends_levels = sampler.mip_filter == Some(Filter::Linear) && self.levels() > 1;
        self.anisotropy(sampler) > 0 || sampler.perf_mip > 0 && blends_levels
    }

    /// Whether it has a scenario's layout, and not a driver's.
    pub(super) fn is_packed(&self) -> bool {
        self.descriptor.tiling == Tiling::Packed
    }

    /// Whether a driver has bound memory to the image in several pieces, or to only some of it.
    pub fn is_sparse(&self, memory: &AddressSpace) -> bool {
        !self.is_packed() && !self.storage(memory).is_ok_and(|(region, _)| !region.is_sparse())
    }

    /// The one region that holds every texel, and the offset of the surface's base in it.
    #[inline]
    pub(super) fn storage<'m>(
        &self,
        memory: &'m AddressSpace,
    ) -> Result<(&'m Region, usize), Fault> {
        memory.readable(self.layout.base, self.layout.bytes as usize)
    }
}
