//! Binary float layouts, and rounding into them with integer arithmetic.

use crate::mode::Rounding;

/// The layout of a float with a sign, a biased exponent and denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub(crate) exponent_bits: u32,
    pub(crate) fraction_bits: u32,
}

/// The finite number `significand * 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unpacked {
    pub(crate) negative: bool,
    pub(crate) significand: u64,
    pub(crate) exponent: i32,
}

impl Format {
    pub(crate) const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub(crate) const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub(crate) const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub(crate) const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7 };

    #[inline]
    pub(crate) const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    #[inline]
    pub(crate) const fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    #[inline]
    pub(crate) const fn infinity(self) -> u64 {
        self.sign() - self.smallest_normal()
    }

    /// The bit that makes a NaN quiet.
    #[inline]
    pub(crate) const fn quiet(self) -> u64 {
        self.smallest_normal() >> 1
    }

    #[inline]
    pub(crate) const fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    #[inline]
    pub(crate) const fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    /// The biased exponent.
    #[inline]
    pub(crate) fn exponent_field(self, bits: u64) -> i32 {
        ((bits & self.infinity()) >> self.fraction_bits) as i32
    }

    #[inline]
    pub(crate) fn unpack(self, bits: u64) -> Unpacked {
        let field = self.exponent_field(bits);
        let hidden = u64::from(field != 0) << self.fraction_bits;
        Unpacked {
            negative: bits & self.sign() != 0,
            significand: bits & (self.smallest_normal() - 1) | hidden,
            exponent: field.max(1) - self.bias() - self.fraction_bits as i32,
        }
    }

    /// The bits of the rounded magnitude. They are [`Self::infinity`] or more if it overflows.
    #[inline]
    pub(crate) fn round(self, value: Unpacked, rounding: Rounding) -> u64 {
        const HALFWAY: u64 = 1 << 63;
        if value.significand == 0 {
            return 0;
        }
        let zeros = value.significand.leading_zeros();
        let field = value.exponent + 63 - zeros as i32 + self.bias();
        let field = field.min(1 << self.exponent_bits);
        let dropped = 63 - self.fraction_bits as i32 + (1 - field).max(0);
        // If more than 65 bits are dropped, the remainder is non-zero and under half an ULP, as at 65.
        let split = u128::from(value.significand << zeros) << 64 >> dropped.min(65);
        let (kept, rest) = ((split >> 64) as u64, split as u64);
        let increment = match rounding {
            Rounding::NearestEven => rest > HALFWAY || (rest == HALFWAY && kept & 1 == 1),
            _ => rest != 0 && leads_away_from_zero(rounding, value.negative),
        };
        // The exponent field is one too low here, because the hidden bit of `kept` adds one to it.
        ((field.max(1) as u64 - 1) << self.fraction_bits) + kept + u64::from(increment)
    }
}

/// Whether a magnitude just under the next representable one is rounded up to it.
#[inline]
pub(crate) fn leads_away_from_zero(rounding: Rounding, negative: bool) -> bool {
    match rounding {
        Rounding::NearestEven => true,
        Rounding::Up => !negative,
        Rounding::Down => negative,
        Rounding::Zero => false,
    }
}

/// The whole number that `x` rounds to, with the sign of `x`.
#[inline]
pub(super) fn whole(x: f64, rounding: Rounding) -> f64 {
    // Doubles from 2^52 up are whole, so adding 2^52 rounds. `f64::floor` may be a library call.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let size = x.abs();
    let nearest = if size < WHOLE { (size + WHOLE) - WHOLE } else { size }.copysign(x);
    let step = match rounding {
        Rounding::Up if nearest < x => 1.0,
        Rounding::Down if nearest > x => -1.0,
        Rounding::Zero if nearest.abs() > size => -1.0_f64.copysign(x),
        _ => 0.0,
    };
    (nearest + step).copysign(x)
}
