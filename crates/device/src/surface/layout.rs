//! Where a surface's levels, slices and texels lie.
//!
//! The hardware's rules are those of AMD's addrlib. Slices are outermost, and each holds a whole
//! mip chain with the smallest level first.

use std::array::from_fn;

use super::description::Surface;
use super::swizzle::{SAMPLE_AXIS, SwizzlePattern};
use super::tiling::{AddrConfig, ModeInfo, Tiling};
use crate::error::{DescriptorError, require};

/// log2 of the bytes in a micro block: the smallest block, and the unit of the mip tail.
const MICRO_BLOCK_BITS: u32 = 8;

/// The layout of every level of a surface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SurfaceLayout {
    /// The address from which offsets count, with no pipe-bank XOR.
    pub base: u64,
    /// Bytes from `base` to the end of the last texel, or of the last block if the surface is tiled.
    pub bytes: u64,
    pub levels: Vec<LevelLayout>,
}

/// The layout of one level. In a tiled surface, rows and slices are those of whole blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LevelLayout {
    /// The byte offset of the first texel or block.
    pub start: u64,
    /// Bytes from one texel or block to the next along x, y and z.
    pub strides: [u64; 3],
    swizzle: Option<LevelSwizzle>,
}

/// How a tiled level places texels within its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LevelSwizzle {
    pattern: &'static SwizzlePattern,
    /// log2 of a block's texels along each axis.
    block_shape: [u32; 3],
    /// A block's size in bytes, less one.
    block_mask: u32,
    /// XORed into every offset within a block: the pipe-bank XOR.
    xor: u32,
    /// Where the level begins within the mip tail, in texels. Zero outside the tail.
    origin: [u32; 2],
}

impl Surface {
    /// How many bytes the surface spans, from its address with any pipe-bank XOR removed.
    pub fn bytes(&self) -> Result<u64, DescriptorError> {
        Ok(SurfaceLayout::new(self)?.bytes)
    }

    /// The address of the texel at x, y and slice of a level, or `None` if there is no such texel.
    pub fn texel_address(&self, level: u32, at: [u32; 3]) -> Result<Option<u64>, DescriptorError> {
        let layout = SurfaceLayout::new(self)?;
        let is_inside = at.iter().zip(self.level_size(level)).all(|(&at, size)| at < size);
        let level = layout.levels.get(level as usize).filter(|_| is_inside);
        Ok(level.map(|level| layout.base.wrapping_add(level.offset(at))))
    }
}

impl SurfaceLayout {
    pub(crate) fn new(surface: &Surface) -> Result<Self, DescriptorError> {
        surface.validate()?;
        match surface.tiling {
            Tiling::Packed => Ok(Self::packed(surface)),
            Tiling::Hardware { config, swizzle_mode: 0 } => Ok(Self::linear(surface, config)),
            Tiling::Hardware { config, swizzle_mode } => Self::tiled(surface, config, swizzle_mode),
        }
    }

    fn packed(surface: &Surface) -> Self {
        let texel = surface.format.size() as u64 * u64::from(surface.samples);
        let mut bytes = 0;
        let levels = (0..surface.levels).map(|level| {
            let [width, height, depth] = surface.level_size(level).map(u64::from);
            let (start, slice) = (bytes, texel * width * height);
            bytes += slice * depth;
            LevelLayout { start, strides: [texel, texel * width, slice], swizzle: None }
        });
        Self { base: surface.address, levels: levels.collect(), bytes }
    }

    fn linear(surface: &Surface, config: AddrConfig) -> Self {
        let texel = surface.format.size() as u64;
        let mut levels = Vec::new();
        let mut chain_bytes = 0;
        for level in (0..surface.levels).rev() {
            let [width, height] = allocated_size(surface, level);
            let row = (texel * u64::from(surface.pitch.unwrap_or(width)))
                .next_multiple_of(config.row_alignment());
            levels.push(LevelLayout {
                start: chain_bytes,
                strides: [texel, row, 0],
                swizzle: None,
            });
            // gfx12 allots 256-byte rows too, though it places them 128 bytes apart.
            chain_bytes += row.next_multiple_of(256) * u64::from(height);
        }
        levels.reverse();
        levels.iter_mut().for_each(|level| level.strides[2] = chain_bytes);
        let bytes = levels[0].offset(surface.size.map(|size| size - 1)) + texel;
        Self { base: surface.address, bytes, levels }
    }

    fn tiled(surface: &Surface, config: AddrConfig, mode: u8) -> Result<Self, DescriptorError> {
        let bytes = surface.format.size();
        let shape = match surface.samples {
            1 if surface.is_3d => "3D",
            1 => "2D",
            _ => "multisampled",
        };
        let unknown = || DescriptorError::SwizzleMode { mode, shape, bytes };
        let info = config.mode_info(mode, surface.is_3d).filter(|_| bytes.is_power_of_two());
        let (texel_bits, sample_bits) = (bytes.ilog2(), surface.samples.ilog2());
        let blocks = Blocks { info: info.ok_or_else(unknown)?, texel_bits, sample_bits };
        let pattern = match sample_bits {
            0 => SwizzlePattern::find(config, mode, blocks.info.is_thick, texel_bits),
            _ => SwizzlePattern::find_multisampled(config, mode, sample_bits, texel_bits),
        };
        let pattern = pattern.ok_or_else(unknown)?;

        let block_bytes = 1u64 << blocks.info.block_bits;
        let xor = surface.address % block_bytes;
        require(&[(
            blocks.info.has_pipe_bank_xor || xor == 0,
            "a surface whose swizzle mode has no pipe-bank XOR must be aligned to its block",
        )])?;
        let block_shape = blocks.shape(blocks.info.block_bits);
        let level_at = |start, row, origin| LevelLayout {
            start,
            strides: [block_bytes, row, 0],
            swizzle: Some(LevelSwizzle {
                pattern,
                block_shape,
                block_mask: block_bytes as u32 - 1,
                xor: xor as u32,
                origin,
            }),
        };

        let first_in_tail = blocks.first_level_in_tail(surface);
        let mut chain_bytes = if first_in_tail < surface.levels { block_bytes } else { 0 };
        let mut levels = Vec::new();
        for level in (0..surface.levels).rev() {
            if let Some(index) = level.checked_sub(first_in_tail) {
                levels.push(level_at(0, block_bytes, blocks.origin_in_tail(index)));
                continue;
            }
            let size = allocated_size(surface, level);
            let [columns, rows] = from_fn(|i| u64::from(size[i].div_ceil(1 << block_shape[i])));
            levels.push(level_at(chain_bytes, columns * block_bytes, [0; 2]));
            chain_bytes += columns * rows * block_bytes;
        }
        levels.reverse();
        levels.iter_mut().for_each(|level| level.strides[2] = chain_bytes);
        let bytes = chain_bytes * u64::from(surface.size[2].div_ceil(1 << block_shape[2]));
        Ok(Self { base: surface.address - xor, bytes, levels })
    }
}

/// The width and height for which the hardware allots a level's memory. They round up, where the
/// size that shaders see rounds down.
fn allocated_size(surface: &Surface, level: u32) -> [u32; 2] {
    from_fn(|axis| surface.size[axis].div_ceil(1 << level))
}

impl LevelLayout {
    /// The byte offset of a texel from the surface's base.
    #[inline(always)]
    pub(crate) fn offset(&self, [x, y, z]: [u32; 3]) -> u64 {
        let linear = |[x, y, z]: [u32; 3]| {
            let [along_x, along_y, along_z] = self.strides;
            self.start + u64::from(x) * along_x + u64::from(y) * along_y + u64::from(z) * along_z
        };
        let Some(swizzle) = &self.swizzle else { return linear([x, y, z]) };
        let LevelSwizzle { pattern, block_shape: shape, origin, .. } = *swizzle;
        let within = pattern.contribution(0, x + origin[0])
            ^ pattern.contribution(1, y + origin[1])
            ^ pattern.contribution(2, z)
            ^ swizzle.xor;
        linear([x >> shape[0], y >> shape[1], z >> shape[2]])
            + u64::from(within & swizzle.block_mask)
    }

    /// The layout of one sample of each texel, in place of the first. A sample has `bytes` bytes.
    pub(crate) fn of_sample(mut self, sample: u32, bytes: usize) -> Self {
        match &mut self.swizzle {
            Some(swizzle) => swizzle.xor ^= swizzle.pattern.contribution(SAMPLE_AXIS, sample),
            None => self.start += u64::from(sample) * bytes as u64,
        }
        self
    }

    /// Whether the texels of a row are not consecutive in memory.
    #[inline(always)]
    pub(crate) fn is_tiled(&self) -> bool {
        self.swizzle.is_some()
    }

    /// The offset just past the texel or block that holds this texel.
    pub(super) fn end_of(&self, at: [u32; 3]) -> u64 {
        let block_mask = self.swizzle.map_or(0, |swizzle| swizzle.block_mask);
        (self.offset(at) & !u64::from(block_mask)) + self.strides[0]
    }
}

/// The geometry of a swizzle mode's blocks for one texel size.
struct Blocks {
    info: ModeInfo,
    /// log2 of a texel's size in bytes.
    texel_bits: u32,
    /// log2 of the number of samples.
    sample_bits: u32,
}

impl Blocks {
    /// log2 of the texels along each axis of a block of `1 << bits` bytes.
    fn shape(&self, bits: u32) -> [u32; 3] {
        if self.info.is_thick {
            // Bits are dealt to x, z and y in turn, and a larger texel takes them back in turn.
            let dealt = |bits: u32| [bits.div_ceil(3), bits / 3, (bits + 1) / 3];
            from_fn(|axis| dealt(bits)[axis] - dealt(self.texel_bits)[axis])
        } else {
            let texels = bits - self.texel_bits - self.sample_bits;
            let (long, short) = (texels.div_ceil(2), texels / 2);
            let is_tall = self.info.is_tall_with_odd_samples && self.sample_bits % 2 == 1;
            if is_tall { [short, long, 0] } else { [long, short, 0] }
        }
    }

    /// How many levels the mip tail can hold.
    fn tail_capacity(&self) -> u32 {
        let block_bits = self.info.block_bits;
        let depth_bits = if self.info.is_thick { (block_bits - MICRO_BLOCK_BITS) / 3 } else { 0 };
        match block_bits - depth_bits {
            MICRO_BLOCK_BITS => 0,
            11 => 5,
            bits => bits - 4,
        }
    }

    /// The first of the levels that share one block, the mip tail. It is `surface.levels` if none do.
    fn first_level_in_tail(&self, surface: &Surface) -> u32 {
        if surface.levels == 1 {
            return 1;
        }
        let texel_bits = if self.info.is_depth { self.texel_bits.max(2) } else { self.texel_bits };
        let [width, height, _] = Self { texel_bits, ..*self }.shape(self.info.block_bits);
        // The tail's largest level fills half of the block.
        let halves_height = self.info.is_thick && self.info.block_bits.is_multiple_of(3);
        let limit = if halves_height { [width, height - 1] } else { [width - 1, height] };
        let fits = |&level: &u32| {
            allocated_size(surface, level).iter().zip(limit).all(|(&size, bits)| size <= 1 << bits)
        };
        let earliest = surface.levels.saturating_sub(self.tail_capacity());
        (earliest..surface.levels).find(fits).unwrap_or(surface.levels)
    }

    /// Where the tail's level number `index`, counted from its largest, begins, in texels.
    fn origin_in_tail(&self, index: u32) -> [u32; 2] {
        // The seven smallest slots have one micro block each, and the others double in size. A
        // slot's position in micro blocks interleaves the bits of y and x.
        let slot = self.tail_capacity() - 1 - index;
        let position = if slot < 7 { slot } else { 1 << (slot - 4) };
        let even_bits = |bits: u32| (0..6).map(|i| (bits >> (2 * i) & 1) << i).sum::<u32>();
        let [width, height, _] = self.shape(MICRO_BLOCK_BITS);
        [even_bits(position >> 1) << width, even_bits(position) << height]
    }
}
