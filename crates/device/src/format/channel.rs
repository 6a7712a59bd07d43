//! Conversions between one channel's stored bits and the value that shaders see.

use std::sync::LazyLock;

use half::f16;

use super::parts::NumFormat;

/// The value of a channel whose `width` stored bits are `field`.
pub(super) fn decode(numeric: NumFormat, width: u32, field: u32) -> u32 {
    let max = u32::MAX >> (32 - width);
    let signed = (field << (32 - width)) as i32 >> (32 - width);
    let value = match numeric {
        NumFormat::Uint => return field,
        NumFormat::Sint => return signed as u32,
        NumFormat::Float if width == 32 => return field,
        NumFormat::Float if width == 16 => f16::from_bits(field as u16).to_f32(),
        NumFormat::Float => f16::from_bits((field << (15 - width)) as u16).to_f32(),
        NumFormat::Unorm => field as f32 / max as f32,
        NumFormat::Snorm => (signed as f32 / (max >> 1) as f32).max(-1.0),
        NumFormat::Uscaled => field as f32,
        NumFormat::Sscaled => signed as f32,
        NumFormat::Srgb => SRGB.linear[usize::from(field as u8)],
    };
    value.to_bits()
}

/// The `width` stored bits nearest to a value, clamped to the channel's range.
#[inline]
pub(super) fn encode(numeric: NumFormat, width: u32, value: u32) -> u32 {
    let max = u32::MAX >> (32 - width);
    let float = f32::from_bits(value);
    let signed_max = (max >> 1) as i32;
    let signed = |value: i32| value.clamp(-signed_max - 1, signed_max) as u32 & max;
    // The products are exact in f64, and the casts turn a NaN into zero.
    let scaled = |low: f32, by: u32| round(f64::from(float.clamp(low, 1.0)) * f64::from(by));
    match numeric {
        NumFormat::Uint => value.min(max),
        NumFormat::Sint => signed(value as i32),
        NumFormat::Float if width == 32 => value,
        NumFormat::Float if width == 16 => f16::from_f32(float).to_bits().into(),
        NumFormat::Float => encode_unsigned_float(width - 5, float),
        NumFormat::Unorm => scaled(0.0, max) as u32,
        NumFormat::Snorm => signed(scaled(-1.0, max >> 1) as i32),
        NumFormat::Uscaled => (float as u32).min(max),
        NumFormat::Sscaled => signed(float as i32),
        NumFormat::Srgb => SRGB.thresholds.partition_point(|&t| t <= f64::from(float)) as u32,
    }
}

/// The nearest whole number, with ties to even, for a magnitude below 2^51. Without SSE4.1,
/// `round_ties_even` is a call into the C library.
#[inline(always)]
fn round(value: f64) -> f64 {
    const NO_FRACTION: f64 = (3u64 << 51) as f64;
    value + NO_FRACTION - NO_FRACTION
}

struct SrgbTables {
    /// The linear value of each code.
    linear: [f32; 256],
    /// The least linear value that rounds to each code from 1 on.
    thresholds: [f64; 255],
}

static SRGB: LazyLock<SrgbTables> = LazyLock::new(|| {
    let linear = |code: f64| {
        let x = code / 255.0;
        if x <= 0.04045 { x / 12.92 } else { libm::pow((x + 0.055) / 1.055, 2.4) }
    };
    SrgbTables {
        linear: std::array::from_fn(|code| linear(code as f64) as f32),
        thresholds: std::array::from_fn(|code| linear(code as f64 + 0.5)),
    }
});

/// Encodes a 10- or 11-bit float: five exponent bits above the mantissa, and no sign. A finite
/// value that is too large becomes the largest finite one.
fn encode_unsigned_float(mantissa_bits: u32, value: f32) -> u32 {
    let infinity = 31 << mantissa_bits;
    if value.is_nan() {
        infinity | 1 << (mantissa_bits - 1)
    } else if value == f32::INFINITY {
        infinity
    } else if value <= 0.0 {
        0
    } else {
        let exponent = libm::ilogbf(value).max(-14);
        let steps = libm::scalbnf(value, mantissa_bits as i32 - exponent).round_ties_even();
        ((((exponent + 14) as u32) << mantissa_bits) + steps as u32).min(infinity - 1)
    }
}

pub(super) fn decode_shared_exponent(texel: u32) -> [u32; 4] {
    let channel = |index: u32| {
        libm::scalbnf((texel >> (9 * index) & 511) as f32, (texel >> 27) as i32 - 24).to_bits()
    };
    [channel(0), channel(1), channel(2), 1f32.to_bits()]
}

pub(super) fn encode_shared_exponent(values: [u32; 4]) -> u32 {
    const LARGEST: f32 = 65408.0;
    let [r, g, b, _] =
        values.map(f32::from_bits).map(|v| if v > 0.0 { v.min(LARGEST) } else { 0.0 });
    let mantissa = |value: f32, exponent: i32| libm::scalbnf(value, 24 - exponent).round() as u32;
    let largest = r.max(g).max(b);
    let mut exponent = libm::ilogbf(largest).max(-16) + 16;
    if mantissa(largest, exponent) == 512 {
        exponent += 1;
    }
    let [r, g, b] = [r, g, b].map(|value| mantissa(value, exponent));
    r | g << 9 | b << 18 | (exponent as u32) << 27
}

/// Rounds towards zero, so a finite value stays finite. A signalling NaN is not made quiet.
pub(super) fn truncate_to_half(value: f32) -> u16 {
    if value.is_nan() {
        let bits = value.to_bits();
        return (bits >> 16 & 0x8000 | 0x7c00 | (bits >> 13 & 0x3ff).max(1)) as u16;
    }
    let nearest = f16::from_f32(value);
    nearest.to_bits() - u16::from(nearest.to_f32().abs() > value.abs())
}
