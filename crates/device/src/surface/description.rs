//! The description of a surface, as a descriptor or a render target's registers give it.

use super::tiling::Tiling;
use crate::error::{DescriptorError, refuse, require};
use crate::format::texel::Format;

/// The most texels along an axis. No descriptor or register can state more.
const MAX_EXTENT: u32 = 1 << 16;

/// An image in the address space, with all its levels and layers.
///
/// The "texels" of a block-compressed image's surface are its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surface {
    /// The address of the whole mip chain. That of a tiled surface is aligned to a block, and its
    /// low bits hold the pipe-bank XOR instead.
    pub address: u64,
    /// The texels' format.
    pub format: Format,
    /// Level 0's width and height, and its depth or the number of layers.
    pub size: [u32; 3],
    /// `size[2]` is a depth, which halves with each level.
    pub is_3d: bool,
    /// How many levels are stored: MAX_MIP + 1.
    pub levels: u32,
    /// Samples per texel. A linear surface has one.
    pub samples: u32,
    /// Texels from one row to the next, if a linear surface of one level has its own pitch.
    pub pitch: Option<u32>,
    /// The order of the texels in memory.
    pub tiling: Tiling,
}

impl Surface {
    /// A packed 2D surface of one level and one layer.
    pub fn packed(address: u64, format: Format, width: u32, height: u32) -> Self {
        Self {
            address,
            format,
            size: [width, height, 1],
            is_3d: false,
            levels: 1,
            samples: 1,
            pitch: None,
            tiling: Tiling::Packed,
        }
    }

    /// A level's width and height, and its depth or the number of layers.
    #[inline]
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|size| size.unbounded_shr(level).max(1));
        [width, height, if self.is_3d { depth } else { self.size[2] }]
    }

    /// Checks that the fields agree with each other, and bounds them so that offsets fit 64 bits.
    pub(super) fn validate(&self) -> Result<(), DescriptorError> {
        let is_packed = self.tiling == Tiling::Packed;
        let is_linear = matches!(self.tiling, Tiling::Hardware { swizzle_mode: 0, .. });
        let is_bounded = self.size.iter().chain(&self.pitch).all(|&size| size <= MAX_EXTENT);
        require(&[
            (!self.size.contains(&0), "a surface cannot be empty"),
            (is_bounded, "a surface has at most 65,536 texels along each axis"),
            ((1..=32).contains(&self.levels), "a surface has from 1 to 32 levels"),
            (matches!(self.samples, 1 | 2 | 4 | 8 | 16), "a surface has 1, 2, 4, 8 or 16 samples"),
            (
                self.samples == 1 || self.levels == 1 && !self.is_3d,
                "a multisampled surface is 2D and has one level",
            ),
            (
                self.address.is_multiple_of(if is_packed { 4 } else { 256 }),
                "a surface's address must be a multiple of 256, or of 4 if it is packed",
            ),
            (
                self.pitch.is_none_or(|pitch| pitch >= self.size[0]),
                "a surface's pitch cannot be less than its width",
            ),
        ])?;
        refuse(&[
            (is_linear && self.samples > 1, "linear multisampled surfaces"),
            (!is_packed && self.samples > 8, "tiled surfaces with 16 samples"),
            (
                self.pitch.is_some() && !(is_linear && self.levels == 1),
                "pitches on surfaces that are tiled or have several levels",
            ),
        ])
    }
}
