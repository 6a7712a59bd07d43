//! The two 8-bit float formats of the Open Compute Project.

use super::format::Format;
use super::number::{Float, power_of_two};
use crate::mode::{Mode, Rounding};

/// An 8-bit format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Float8 {
    format: Format,
    /// The largest finite magnitude. The one after it is an infinity or a NaN.
    largest: u8,
    /// What every NaN is converted to.
    nan: u8,
}

/// E4M3, which has no infinity.
pub(crate) const FP8: Float8 =
    Float8 { format: Format { exponent_bits: 4, fraction_bits: 3 }, largest: 0x7e, nan: 0xff };

/// E5M2.
pub(crate) const BF8: Float8 =
    Float8 { format: Format { exponent_bits: 5, fraction_bits: 2 }, largest: 0x7b, nan: 0xfe };

impl Float8 {
    pub(crate) fn decode(self, byte: u8) -> f32 {
        let value = self.format.unpack(byte.into());
        let magnitude = match byte & 0x7f {
            bits if bits <= self.largest => value.significand as f64 * power_of_two(value.exponent),
            bits if u64::from(bits) == self.format.infinity() => f64::INFINITY,
            _ => return f32::default_nan(),
        };
        f32::signed(value.negative, (magnitude as f32).bits())
    }

    pub(crate) fn encode(self, mode: Mode, x: f32) -> u8 {
        self.encode_sum(mode, x, 0, Rounding::NearestEven)
    }

    /// Adds the top bits of `random` to those that a normal result drops, and truncates.
    pub(crate) fn encode_stochastic(self, mode: Mode, x: f32, random: u32) -> u8 {
        let dropped = Format::SINGLE.fraction_bits - self.format.fraction_bits;
        self.encode_sum(mode, x, random >> (32 - dropped), Rounding::Zero)
    }

    fn encode_sum(self, mode: Mode, x: f32, ulps: u32, rounding: Rounding) -> u8 {
        if x.is_nan() {
            return self.nan;
        }
        let mut value = Format::SINGLE.unpack(x.bits());
        value.significand += u64::from(ulps);
        let saturates = mode.has(Mode::FP16_OVERFLOW) && x.is_finite();
        let limit = self.largest + u8::from(!saturates);
        self.format.round(value, rounding).min(limit.into()) as u8 | u8::from(value.negative) << 7
    }
}
