//! The two parts of a format, which gfx9's descriptors call DATA_FORMAT and NUM_FORMAT.

/// The widths of a texel's channels in bits. A name lists them from bit 0 upwards, which is the
/// reverse of AMD's order: `Rgb10A2` is AMD's 2_10_10_10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each name lists its channels")]
pub enum DataFormat {
    R8,
    Rg8,
    Rgba8,
    R16,
    Rg16,
    Rgba16,
    R32,
    Rg32,
    Rgb32,
    Rgba32,
    Rg11B10,
    R10Gb11,
    Rgb10A2,
    R2Gba10,
    R5G6B5,
    Rgb5A1,
    R1Gba5,
    Rgba4,
    /// Three 9-bit mantissas and their shared exponent.
    Rgb9E5,
    /// 24-bit depth below eight bits that the hardware leaves unused.
    R24G8,
    /// 24-bit depth in the upper bits.
    R8G24,
}

/// What a channel's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumFormat {
    /// 0 to 1.
    Unorm,
    /// -1 to 1.
    Snorm,
    /// An unsigned integer that shaders see as a float.
    Uscaled,
    /// A signed integer that shaders see as a float.
    Sscaled,
    /// An unsigned integer.
    Uint,
    /// A signed integer.
    Sint,
    /// A float. Those narrower than 16 bits have no sign.
    Float,
    /// 0 to 1, with the sRGB curve on all but alpha.
    Srgb,
}

impl DataFormat {
    /// The width of each channel in bits.
    pub const fn widths(self) -> &'static [u32] {
        match self {
            Self::R8 => &[8],
            Self::Rg8 => &[8; 2],
            Self::Rgba8 => &[8; 4],
            Self::R16 => &[16],
            Self::Rg16 => &[16; 2],
            Self::Rgba16 => &[16; 4],
            Self::R32 => &[32],
            Self::Rg32 => &[32; 2],
            Self::Rgb32 => &[32; 3],
            Self::Rgba32 => &[32; 4],
            Self::Rg11B10 => &[11, 11, 10],
            Self::R10Gb11 => &[10, 11, 11],
            Self::Rgb10A2 => &[10, 10, 10, 2],
            Self::R2Gba10 => &[2, 10, 10, 10],
            Self::R5G6B5 => &[5, 6, 5],
            Self::Rgb5A1 => &[5, 5, 5, 1],
            Self::R1Gba5 => &[1, 5, 5, 5],
            Self::Rgba4 => &[4; 4],
            Self::Rgb9E5 => &[9; 3],
            Self::R24G8 => &[24, 8],
            Self::R8G24 => &[8, 24],
        }
    }
}
