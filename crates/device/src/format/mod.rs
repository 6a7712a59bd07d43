//! Texel formats: how channels are packed, and what their bits mean.

mod channel;
mod code;
mod conversion;

use std::fmt;

use half::bf16;

pub use channel::{from_half, to_half};
pub use conversion::{Conversion, StoredTexel};

/// The widths of a texel's channels, red first from bit 0.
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

/// An uncompressed format of a buffer element, texel or colour target.
///
/// Shaders see four 32-bit *values* per texel: integers for `Uint` and `Sint`, otherwise floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The channels' widths.
    pub layout: DataFormat,
    /// The channels' meaning.
    pub numeric: NumFormat,
}

impl DataFormat {
    /// The width of each channel.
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
        }
    }
}

#[allow(missing_docs, reason = "each name is its value")]
impl Format {
    pub const RGBA8_UNORM: Self = Self::new(DataFormat::Rgba8, NumFormat::Unorm);
    pub const RGBA32_FLOAT: Self = Self::new(DataFormat::Rgba32, NumFormat::Float);
    pub const R32_FLOAT: Self = Self::new(DataFormat::R32, NumFormat::Float);
    pub const R32_UINT: Self = Self::new(DataFormat::R32, NumFormat::Uint);
}

impl Format {
    /// A format. Descriptors can name only those of [`all`](Self::all).
    pub const fn new(layout: DataFormat, numeric: NumFormat) -> Self {
        Self { layout, numeric }
    }

    /// The format that prints as `name`, such as `Rgba8Unorm` or `Rg11B10Float`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|format| format.to_string() == name)
    }

    /// Bytes per texel.
    pub fn size(self) -> usize {
        self.layout.widths().iter().sum::<u32>().div_ceil(8) as usize
    }

    /// How many channels are stored.
    pub fn channels(self) -> usize {
        self.layout.widths().len()
    }

    /// Whether shaders see integers.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric, NumFormat::Uint | NumFormat::Sint)
    }

    /// The value 1 as shaders see it.
    pub fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1f32.to_bits() }
    }

    fn numeric_of(self, channel: usize) -> NumFormat {
        if channel == 3 && self.numeric == NumFormat::Srgb {
            NumFormat::Unorm
        } else {
            self.numeric
        }
    }

    /// The stored bits of each channel. Absent channels are zero.
    pub fn split(self, texel: u128) -> [u32; 4] {
        let mut rest = texel;
        let mut fields = [0; 4];
        for (field, &width) in fields.iter_mut().zip(self.layout.widths()) {
            *field = rest as u32 & (u32::MAX >> (32 - width));
            rest >>= width;
        }
        fields
    }

    /// The values of a texel whose bytes are the low ones of `texel`. Absent colours are 0, and an
    /// absent alpha is 1.
    pub fn decode(self, texel: u128) -> [u32; 4] {
        if self.layout == DataFormat::Rgb9E5 {
            return channel::decode_shared_exponent(texel as u32);
        }
        let fields = self.split(texel);
        let mut values = [0, 0, 0, self.one()];
        for (index, &width) in self.layout.widths().iter().enumerate() {
            values[index] = channel::decode(self.numeric_of(index), width, fields[index]);
        }
        values
    }

    /// Like [`decode`](Self::decode), as the texture unit does it: sRGB colours keep only bf16's
    /// precision. AMD's rocjitsu emulator reports that for gfx11 and gfx12, and AnyPS5 for gfx1035.
    pub fn load(self, texel: u128) -> [u32; 4] {
        let mut values = self.decode(texel);
        if self.numeric == NumFormat::Srgb {
            for color in &mut values[..3] {
                *color = bf16::from_f32(f32::from_bits(*color)).to_f32().to_bits();
            }
        }
        values
    }

    /// The texel nearest to these values, clamped to the format's range.
    pub fn encode(self, values: [u32; 4]) -> u128 {
        self.encode_with(values, channel::encode)
    }

    /// `convert` gives a channel's bits from its numeric format, width and value.
    #[inline]
    fn encode_with(self, values: [u32; 4], convert: impl Fn(NumFormat, u32, u32) -> u32) -> u128 {
        if self.layout == DataFormat::Rgb9E5 {
            return channel::encode_shared_exponent(values).into();
        }
        self.layout.widths().iter().enumerate().rev().fold(0, |texel, (index, &width)| {
            texel << width | u128::from(convert(self.numeric_of(index), width, values[index]))
        })
    }

    /// Like [`decode`](Self::decode), with integers converted to floats.
    pub fn decode_color(self, texel: u128) -> [f32; 4] {
        self.decode(texel).map(|value| match self.numeric {
            NumFormat::Uint => value as f32,
            NumFormat::Sint => value as i32 as f32,
            _ => f32::from_bits(value),
        })
    }

    /// Like [`encode`](Self::encode), with floats converted for integer formats.
    pub fn encode_color(self, color: [f32; 4]) -> u128 {
        self.encode(color.map(|value| match self.numeric {
            NumFormat::Uint => value as u32,
            NumFormat::Sint => value as i32 as u32,
            _ => value.to_bits(),
        }))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}{:?}", self.layout, self.numeric)
    }
}
