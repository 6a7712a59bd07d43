//! Float formats. Arithmetic is done in double precision and rounded here.

use crate::bits::ones;

/// A float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as LLVM names them")]
pub enum FloatFormat {
    Half,
    Bfloat,
    Float,
    Double,
}

impl FloatFormat {
    /// The format's width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::Bfloat => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    /// The width of the fraction field.
    pub fn fraction_bits(self) -> i32 {
        [10, 7, 23, 52][self as usize]
    }

    /// The bias of the exponent field.
    pub fn bias(self) -> i32 {
        [15, 127, 127, 1023][self as usize]
    }

    pub(crate) fn least_normal(self) -> f64 {
        power_of_two(1 - self.bias())
    }

    pub(crate) fn is_denormal(self, value: f64) -> bool {
        value != 0.0 && value.abs() < self.least_normal()
    }

    pub(crate) fn is_quiet_nan(self, bits: u128) -> bool {
        self.class(bits) == 1
    }

    /// The unit in the last place at `value`.
    pub(crate) fn ulp(self, value: f64) -> f64 {
        let exponent =
            ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(1 - self.bias(), self.bias());
        power_of_two(exponent) * power_of_two(-self.fraction_bits())
    }

    /// The bit of `llvm.is.fpclass`'s mask for the float with these bits.
    pub(crate) fn class(self, bits: u128) -> u32 {
        let value = self.value(bits);
        let positive = match value.abs() {
            _ if value.is_nan() => return (bits >> (self.fraction_bits() - 1) & 1) as u32,
            0.0 => 6,
            f64::INFINITY => 9,
            magnitude if magnitude < self.least_normal() => 7,
            _ => 8,
        };
        if value.is_sign_negative() { 11 - positive } else { positive }
    }

    /// Decodes `bits`.
    pub fn value(self, bits: u128) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits as u64),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Bfloat => f32::from_bits((bits as u32) << 16).into(),
            Self::Half => {
                let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
                let magnitude = match exponent {
                    0 => fraction * power_of_two(-24),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (fraction + 1024.0) * power_of_two(exponent - 25),
                };
                if bits >> 15 & 1 == 0 { magnitude } else { -magnitude }
            }
        }
    }

    /// Encodes `value`, rounding to nearest even.
    pub fn encode(self, value: f64) -> u128 {
        self.rounded(value, f64::round_ties_even)
    }

    /// Converts the bits of a double to this format. A NaN keeps its payload, as in an IR constant.
    pub(crate) fn narrowed(self, bits: u64) -> u128 {
        let (value, fraction) = (f64::from_bits(bits), self.fraction_bits() as u32);
        let payload = u128::from(bits >> (52 - fraction)) & ones(fraction);
        match value.is_nan() && payload != 0 {
            true => self.encode(value) & !ones(fraction) | payload,
            false => self.encode(value),
        }
    }

    /// Encodes `value`. `round` rounds its magnitude, measured in ULPs, to an integer.
    pub(crate) fn rounded(self, value: f64, round: fn(f64) -> f64) -> u128 {
        if self == Self::Double {
            return value.to_bits().into();
        }
        let (fraction, sign) =
            (self.fraction_bits(), u128::from(value.is_sign_negative()) << (self.bits() - 1));
        let infinity = (2 * self.bias() as u128 + 1) << fraction;
        if !value.is_finite() {
            return sign | infinity | u128::from(value.is_nan()) << (fraction - 1);
        }
        let ulp = self.ulp(value);
        let binades = ((ulp / self.ulp(0.0)).to_bits() >> 52) as u128 - 1023;
        sign | (binades << fraction).saturating_add(round(value.abs() / ulp) as u128).min(infinity)
    }
}

/// `exponent` must lie in the range of normal doubles.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::FloatFormat;

    #[test]
    fn rounding_agrees_with_the_host() {
        let scrambled = (0..200_000u64).map(|index| {
            f64::from_bits(index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 4 | 0x3 << 60)
        });
        for value in
            scrambled.chain([0.0, 1e-45, 7e-46, 3.402_823_6e38, 1e300, 1.0 + 2f64.powi(-24)])
        {
            assert_eq!(
                FloatFormat::Float.encode(-value),
                (-value as f32).to_bits().into(),
                "{value}"
            );
        }
    }

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=0xffff).filter(|bits| bits & 0x7fff <= 0x7c00) {
            assert_eq!(FloatFormat::Half.encode(FloatFormat::Half.value(bits)), bits);
        }
    }
}
