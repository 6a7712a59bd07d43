//! D16: the conversions of instructions whose data are 16-bit halves of VGPRs.

use half::f16;

use super::channel::{decode, encode, truncate_to_half};
use super::parts::{DataFormat, NumFormat};
use super::texel::Format;

/// A value of `format` as a 16-bit load returns it. Integers saturate. 32-bit floats are truncated,
/// and other formats round to nearest even.
pub fn to_half(format: Format, value: u32) -> u16 {
    if format.is_integer() {
        return encode(format.numeric, 16, value) as u16;
    }
    let float = f32::from_bits(value);
    match format.layout {
        DataFormat::R32 | DataFormat::Rg32 | DataFormat::Rgb32 | DataFormat::Rgba32
            if !float.is_nan() =>
        {
            truncate_to_half(float)
        }
        _ => f16::from_f32(float).to_bits(),
    }
}

/// The value that a 16-bit store to `format` supplies.
pub fn from_half(format: Format, half: u16) -> u32 {
    decode(if format.is_integer() { format.numeric } else { NumFormat::Float }, 16, half.into())
}
