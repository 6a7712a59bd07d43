//! Whole and fractional parts, exponents and significands.

use super::arithmetic;
use super::format::{Format, Unpacked, whole};
use super::number::Float;
use crate::mode::{Mode, Rounding};

#[inline]
fn to_whole<F: Float>(mode: Mode, x: F, rounding: Rounding) -> F {
    let exact = mode.with_rounding(Rounding::NearestEven);
    F::result(exact, whole(x.input(mode).wide(), rounding), [x])
}

#[inline]
pub(crate) fn trunc<F: Float>(mode: Mode, x: F) -> F {
    to_whole(mode, x, Rounding::Zero)
}

#[inline]
pub(crate) fn ceil<F: Float>(mode: Mode, x: F) -> F {
    to_whole(mode, x, Rounding::Up)
}

#[inline]
pub(crate) fn floor<F: Float>(mode: Mode, x: F) -> F {
    to_whole(mode, x, Rounding::Down)
}

#[inline]
pub(crate) fn rndne<F: Float>(mode: Mode, x: F) -> F {
    to_whole(mode, x, Rounding::NearestEven)
}

/// `x - floor(x)`, kept below one. A whole number gives +0 in every rounding mode (rocjitsu,
/// `fract.h`).
#[inline]
pub(crate) fn fract<F: Float>(mode: Mode, x: F) -> F {
    let fraction = arithmetic::sub(mode, x, floor(mode, x));
    match fraction.is_nan() {
        true => fraction,
        false => F::with_bits(fraction.magnitude().min(F::FORMAT.one() - 1)),
    }
}

#[inline]
pub(crate) fn ldexp<F: Float>(mode: Mode, x: F, exponent: i32) -> F {
    // An exponent of this size takes any double to zero or infinity, so larger ones are clamped.
    const REACH: i32 = 4096;
    if !x.is_finite() {
        return x.propagated(mode);
    }
    let mut value = F::FORMAT.unpack(x.input(mode).bits());
    value.exponent += exponent.clamp(-REACH, REACH);
    F::pack(mode, value)
}

/// The exponent that C's `frexp` gives.
#[inline]
pub(crate) fn frexp_exponent<F: Float>(mode: Mode, x: F) -> i32 {
    let value = F::FORMAT.unpack(x.input(mode).bits());
    match value.significand.checked_ilog2() {
        Some(top) if x.is_finite() => value.exponent + top as i32 + 1,
        _ => 0,
    }
}

/// The significand that C's `frexp` gives.
#[inline]
pub(crate) fn frexp_significand<F: Float>(mode: Mode, x: F) -> F {
    ldexp(mode, x, -frexp_exponent(mode, x))
}

/// The 1184 bits of 2/π that the hardware holds. The guides say 1201, but the rest read as zero
/// (rocjitsu, `trig_preop.h`).
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_0000_0000,
];

/// 53 bits of 2/π, at their own weight, for reducing the angle `x`. Segment 0 begins at the first
/// bit whose product with `x` is not a whole number of turns.
pub(crate) fn trig_preop(mode: Mode, x: f64, segment: u32) -> f64 {
    let field = x.exponent_field();
    let skipped = (segment & 31) as i32 * 53 + (field - 1077).max(0);
    let word = |index| u128::from(TWO_OVER_PI.get(index).copied().unwrap_or(0));
    let first = skipped as usize / 64;
    let window = (word(first) << 64 | word(first + 1)) << (skipped % 64);
    // The largest angles get a scaled segment, which would otherwise be denormal.
    let scale = if field >= 1968 { 128 } else { 0 };
    let precision = Format::DOUBLE.fraction_bits as i32 + 1;
    let segment = Unpacked {
        negative: false,
        significand: (window >> (128 - precision)) as u64,
        exponent: scale - precision - skipped,
    };
    f64::pack(mode.with_rounding(Rounding::Zero), segment)
}
