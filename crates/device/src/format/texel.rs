//! Formats, and the conversions between a texel's stored bits and the values that shaders see.

use std::fmt;

use half::bf16;

use super::channel;
use super::parts::{DataFormat, NumFormat};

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

#[allow(missing_docs, reason = "each name is its value")]
impl Format {
    pub const RGBA8_UNORM: Self = Self::new(DataFormat::Rgba8, NumFormat::Unorm);
    pub const RGBA32_FLOAT: Self = Self::new(DataFormat::Rgba32, NumFormat::Float);
    pub const R32_FLOAT: Self = Self::new(DataFormat::R32, NumFormat::Float);
    pub const R32_UINT: Self = Self::new(DataFormat::R32, NumFormat::Uint);
    pub const R8_UINT: Self = Self::new(DataFormat::R8, NumFormat::Uint);
    pub const D16_UNORM: Self = Self::new(DataFormat::R16, NumFormat::Unorm);
    pub const D24_UNORM: Self = Self::new(DataFormat::R24G8, NumFormat::Unorm);
}

impl Format {
    /// Any combination. [`all`](Self::all) lists those that a scenario can use.
    pub const fn new(layout: DataFormat, numeric: NumFormat) -> Self {
        Self { layout, numeric }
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
    #[inline]
    pub fn decode(self, texel: u128) -> [u32; 4] {
        // Blits spend much of their time here, and mostly on these formats.
        let bytes = (texel as u32).to_le_bytes();
        match (self.layout, self.numeric) {
            (DataFormat::Rgba8, NumFormat::Unorm) => {
                bytes.map(|byte| (f32::from(byte) / 255.0).to_bits())
            }
            (DataFormat::Rgba8, NumFormat::Uint) => bytes.map(u32::from),
            (DataFormat::Rgba32, _) if self.stores_words() => bytemuck::cast(texel),
            (DataFormat::R32, _) if self.stores_words() => [texel as u32, 0, 0, self.one()],
            _ => self.decode_channels(texel),
        }
    }

    /// Whether a 32-bit channel holds a value as it is.
    #[inline]
    fn stores_words(self) -> bool {
        self.is_integer() || self.numeric == NumFormat::Float
    }

    fn decode_channels(self, texel: u128) -> [u32; 4] {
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
    #[inline]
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
    #[inline(always)]
    pub fn encode(self, values: [u32; 4]) -> u128 {
        let fraction = |index: usize| {
            let value = f32::from_bits(values[index]);
            let clamped = if value > 0.0 { value.min(1.0) } else { 0.0 };
            // Adding 2^52 rounds to a whole number, ties to even, and leaves it in the low bits.
            (f64::from(clamped) * 255.0 + (1u64 << 52) as f64).to_bits() as u8
        };
        match (self.layout, self.numeric) {
            (DataFormat::Rgba8, NumFormat::Unorm) => {
                u32::from_le_bytes([fraction(0), fraction(1), fraction(2), fraction(3)]).into()
            }
            (DataFormat::Rgba8, NumFormat::Uint) => {
                u32::from_le_bytes(values.map(|value| value.min(255) as u8)).into()
            }
            (DataFormat::Rgba32, _) if self.stores_words() => bytemuck::cast(values),
            (DataFormat::R32, _) if self.stores_words() => values[0].into(),
            _ => self.encode_channels(values),
        }
    }

    fn encode_channels(self, values: [u32; 4]) -> u128 {
        self.encode_with(values, channel::encode)
    }

    /// Like [`encode`](Self::encode), but floats of fewer than 32 bits are rounded towards zero.
    pub fn encode_truncated(self, values: [u32; 4]) -> u128 {
        self.encode_with(values, |numeric, width, value| {
            let nearest = channel::encode(numeric, width, value);
            let magnitude = |value: u32| f32::from_bits(value).abs();
            let rounded_up = numeric == NumFormat::Float
                && magnitude(channel::decode(numeric, width, nearest)) > magnitude(value);
            nearest - u32::from(rounded_up)
        })
    }

    /// One texel for the samples of a pixel: their mean, taken after sRGB is decoded, or the first if
    /// they are integers. There must be at least one.
    pub fn resolve(self, samples: impl Iterator<Item = u128> + Clone) -> u128 {
        let mut others = samples.clone();
        let first = others.next().expect("a pixel has a sample");
        if self.is_integer() || others.all(|sample| sample == first) {
            return first;
        }
        let (mut sums, mut count) = ([0.0; 4], 0.0);
        for color in samples.map(|sample| self.decode_color(sample)) {
            sums = std::array::from_fn(|channel| sums[channel] + f64::from(color[channel]));
            count += 1.0;
        }
        self.encode_color(sums.map(|sum| (sum / count) as f32))
    }

    /// Packs a texel with the caller's rounding: `convert` gives a channel's bits from its numeric
    /// format, width and value.
    #[inline]
    pub(super) fn encode_with(
        self,
        values: [u32; 4],
        convert: impl Fn(NumFormat, u32, u32) -> u32,
    ) -> u128 {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_the_general_conversions() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in Format::all() {
            for _ in 0..100 {
                let (texel, color) = (random.u128(..), [(); 4].map(|()| random.f32().to_bits()));
                assert_eq!(format.decode(texel), format.decode_channels(texel), "{format}");
                for values in [bytemuck::cast(texel), color, format.decode(texel)] {
                    assert_eq!(format.encode(values), format.encode_channels(values), "{format}");
                }
            }
        }
    }

    #[test]
    fn the_shortcut_for_bytes_rounds_ties_and_clamps_alike() {
        let format = Format::RGBA8_UNORM;
        let halfway = (0..256u16).map(|code| (f32::from(code) + 0.5) / 255.0);
        for value in halfway.chain([0.0, 1.0, f32::INFINITY, f32::NAN]) {
            let values = [value.next_down(), value, value.next_up(), -value].map(f32::to_bits);
            assert_eq!(format.encode(values), format.encode_channels(values), "{value}");
        }
    }
}
