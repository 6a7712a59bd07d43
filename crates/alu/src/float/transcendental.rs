//! The functions that hardware approximates. These give the nearest value, whatever MODE's rounding.
//!
//! The series are summed in doubles to about 2^-42, with no branch or table, so that the compiler
//! can run several lanes at once.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::format::{Format, whole};
use super::number::Float;
use crate::mode::{Mode, Rounding};

#[inline]
fn nearest<F: Float>(mode: Mode, x: F, function: impl Fn(f64) -> f64) -> F {
    let mode = mode.with_rounding(Rounding::NearestEven);
    let value = function(x.input(mode).wide());
    // FP16_OVFL limits even the reciprocal and logarithm of zero (rocjitsu, `RcpZeroSaturate`).
    if F::FORMAT == Format::HALF && value.is_infinite() && x.is_finite() {
        return F::overflowed(mode, value < 0.0);
    }
    F::result(mode, value, [x])
}

/// In single precision, only the sine and cosine have denormals.
#[inline]
fn without_single_denormals<F: Float>(mode: Mode) -> Mode {
    if F::FORMAT == Format::SINGLE { mode.without_denormals() } else { mode }
}

#[inline]
pub(crate) fn rcp<F: Float>(mode: Mode, x: F) -> F {
    nearest(without_single_denormals::<F>(mode), x, |x| 1.0 / x)
}

#[inline]
pub(crate) fn sqrt<F: Float>(mode: Mode, x: F) -> F {
    nearest(without_single_denormals::<F>(mode), x, f64::sqrt)
}

#[inline]
pub(crate) fn rsq<F: Float>(mode: Mode, x: F) -> F {
    nearest(without_single_denormals::<F>(mode), x, |x| 1.0 / x.sqrt())
}

#[inline]
pub(crate) fn exp<F: Float>(mode: Mode, x: F) -> F {
    nearest(without_single_denormals::<F>(mode), x, exp2)
}

#[inline]
pub(crate) fn log<F: Float>(mode: Mode, x: F) -> F {
    nearest(without_single_denormals::<F>(mode), x, log2)
}

/// The sine of `x` turns.
#[inline]
pub(crate) fn sin<F: Float>(mode: Mode, x: F) -> F {
    nearest(mode, x, |x| {
        let turns = within_half_turn(x);
        quarter_sine(if turns.abs() > 0.25 { 0.5_f64.copysign(turns) - turns } else { turns })
    })
}

/// The cosine of `x` turns.
#[inline]
pub(crate) fn cos<F: Float>(mode: Mode, x: F) -> F {
    nearest(mode, x, |x| quarter_sine(0.25 - within_half_turn(x).abs()))
}

/// Reduces an angle exactly to at most half a turn. A zero keeps its sign, and every other whole number gives +0.
#[inline]
fn within_half_turn(turns: f64) -> f64 {
    turns - (whole(turns, Rounding::NearestEven) + 0.0)
}

/// Sums the terms in pairs, which halves the chain of dependent operations.
#[inline]
fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let (pairs, _) = coefficients.as_chunks::<2>();
    let terms = pairs.iter().rev().map(|[low, high]| low + high * x);
    terms.reduce(|sum, term| sum * (x * x) + term).unwrap_or(0.0)
}

/// `rate^k / k!` for the first values of k.
const fn exponential_series<const N: usize>(rate: f64) -> [f64; N] {
    let mut series = [1.0; N];
    let mut k = 1;
    while k < N {
        series[k] = series[k - 1] * rate / k as f64;
        k += 1;
    }
    series
}

/// The sine of at most a quarter of a turn.
#[inline]
fn quarter_sine(turns: f64) -> f64 {
    const SERIES: [f64; 10] = {
        let all = exponential_series::<20>(TAU);
        let mut odd = [0.0; 10];
        let mut k = 0;
        while k < odd.len() {
            odd[k] = all[2 * k + 1];
            k += 1;
        }
        odd
    };
    turns * polynomial(-turns * turns, &SERIES)
}

/// `2^x`, where that is within the range of a single.
#[inline]
fn exp2(x: f64) -> f64 {
    const SERIES: [f64; 12] = exponential_series(LN_2);
    // Adding this leaves the nearest whole number, with a double's bias, in the lowest bits.
    const BIASING: f64 = ((3_u64 << 51) + 1023) as f64;
    let bounded = x.clamp(-200.0, 200.0);
    let biased = bounded + BIASING;
    let power = f64::from_bits(biased.to_bits() << Format::DOUBLE.fraction_bits);
    let finite = power * polynomial(bounded - (biased - BIASING), &SERIES);
    if x == f64::INFINITY { x } else { finite }
}

/// The logarithm of a double that is not denormal.
#[inline]
fn log2(x: f64) -> f64 {
    /// The series of `atanh(s) / s` in `s^2`.
    const SERIES: [f64; 8] =
        [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0, 1.0 / 15.0];
    // Splits `x` into a power of two and a significand between sqrt(1/2) and sqrt(2).
    let offset = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits());
    let exponent = (offset >> 32) as i32 >> 20;
    let significand = f64::from_bits(x.to_bits().wrapping_sub(offset & 0xfff << 52));
    let s = (significand - 1.0) / (significand + 1.0);
    let finite = f64::from(exponent) + 2.0 * LOG2_E * s * polynomial(s * s, &SERIES);
    let special = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let positive = if x == f64::INFINITY { x } else { finite };
    if x > 0.0 { positive } else { special }
}
