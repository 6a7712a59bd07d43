//! Texture formats that are more than a packing of channels: compressed blocks, subsampled pairs and
//! clamped depth.

use half::f16;

use super::parts::{DataFormat, NumFormat};
use super::texel::Format;

/// How an image's memory yields texels of its [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the BC formats have their usual names")]
pub enum TexelEncoding {
    /// Each texel is stored as it is.
    Plain,
    /// 32_FLOAT_CLAMP: a plain float that stands in for fixed-point depth, so the reference of a
    /// comparison is clamped to the range from 0 to 1.
    ClampedDepth,
    /// Two texels share red and blue. The bytes are red, the first green, blue, the second green.
    GbGr,
    /// Two texels share red and blue. The bytes are the first green, red, the second green, blue.
    BgRg,
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6Unsigned,
    Bc6Signed,
    Bc7,
}

/// The stored bits of a block's texels in the image's [`Format`], row by row.
pub(crate) type DecodedBlock = [u64; 16];

impl TexelEncoding {
    /// The width and height in texels of the unit that is stored.
    #[inline]
    pub(crate) fn block_size(self) -> [u32; 2] {
        match self {
            Self::Plain | Self::ClampedDepth => [1, 1],
            Self::GbGr | Self::BgRg => [2, 1],
            _ => [4, 4],
        }
    }

    /// Whether several texels share one stored block.
    #[inline]
    pub fn has_blocks(self) -> bool {
        self.block_size() != [1, 1]
    }

    /// Whether the format's specification lets a decoder round its interpolated values freely.
    pub fn is_approximate(self) -> bool {
        matches!(self, Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc4 | Self::Bc5)
    }

    /// A format with the size of the stored unit, for an image of `texels`.
    pub(crate) fn stored_format(self, texels: Format) -> Format {
        match self {
            Self::Plain | Self::ClampedDepth => texels,
            Self::GbGr | Self::BgRg => Format::R32_UINT,
            Self::Bc1 | Self::Bc4 => Format::new(DataFormat::Rg32, NumFormat::Uint),
            _ => Format::new(DataFormat::Rgba32, NumFormat::Uint),
        }
    }

    /// Expands a stored block to texels of `format`.
    pub(crate) fn decode(self, format: Format, block: u128) -> DecodedBlock {
        let bytes = block.to_le_bytes();
        let is_snorm = format.numeric == NumFormat::Snorm;
        let colors = |decode: fn(&[u8], &mut [u8], usize)| {
            let mut texels = [0u32; 16];
            decode(&bytes, bytemuck::cast_slice_mut(&mut texels), 16);
            texels.map(u64::from)
        };
        let pair = |red: usize, blue: usize, greens: [usize; 2]| {
            let texel = |green: usize| [bytes[red], bytes[green], bytes[blue], 255];
            std::array::from_fn(|x| u32::from_le_bytes(texel(greens[x % 2])).into())
        };
        match self {
            Self::Plain | Self::ClampedDepth => unreachable!("plain texels are not in blocks"),
            Self::GbGr => pair(0, 2, [1, 3]),
            Self::BgRg => pair(1, 3, [0, 2]),
            Self::Bc1 => colors(bcdec_rs::bc1),
            Self::Bc2 => colors(bcdec_rs::bc2),
            Self::Bc3 => colors(bcdec_rs::bc3),
            Self::Bc7 => colors(bcdec_rs::bc7),
            Self::Bc4 => {
                let mut reds = [0.0; 16];
                bcdec_rs::bc4_float(&bytes, &mut reds, 4, is_snorm);
                reds.map(|red| format.encode_color([red, 0.0, 0.0, 1.0]) as u64)
            }
            Self::Bc5 => {
                let mut texels = [[0.0; 2]; 16];
                bcdec_rs::bc5_float(&bytes, texels.as_flattened_mut(), 8, is_snorm);
                texels.map(|[red, green]| format.encode_color([red, green, 0.0, 1.0]) as u64)
            }
            Self::Bc6Unsigned | Self::Bc6Signed => {
                let mut texels = [[0; 3]; 16];
                bcdec_rs::bc6h_half(&bytes, texels.as_flattened_mut(), 12, self == Self::Bc6Signed);
                texels.map(|[r, g, b]| bytemuck::cast([r, g, b, f16::ONE.to_bits()]))
            }
        }
    }
}
