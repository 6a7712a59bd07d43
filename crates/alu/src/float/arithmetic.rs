//! Sums and products.
//!
//! Rounding to nearest goes through the host's doubles. A sum or product of two narrower floats
//! may be rounded to a double first, because a double has more than twice their precision.

use super::convert;
use super::format::Format;
use super::fused::{multiply_add, nan_candidates};
use super::number::{Float, Half};
use crate::mode::{Mode, Rounding};

#[inline]
pub(crate) fn add<F: Float>(mode: Mode, a: F, b: F) -> F {
    let (a, b) = (a.input(mode), b.input(mode));
    match F::rounding(mode) {
        Rounding::NearestEven => F::result(mode, a.wide() + b.wide(), [a, b]),
        _ => multiply_add(mode, [a, F::with_bits(F::FORMAT.one()), b], 0),
    }
}

#[inline]
pub(crate) fn sub<F: Float>(mode: Mode, a: F, b: F) -> F {
    add(mode, a, b.negated())
}

#[inline]
pub(crate) fn subrev<F: Float>(mode: Mode, a: F, b: F) -> F {
    sub(mode, b, a)
}

#[inline]
pub(crate) fn mul<F: Float>(mode: Mode, a: F, b: F) -> F {
    let (a, b) = (a.input(mode), b.input(mode));
    if host_rounds_products::<F>(mode) {
        F::result(mode, a.wide() * b.wide(), [a, b])
    } else {
        multiply_add(mode, [a, b, F::signed(a.is_negative() != b.is_negative(), 0)], 0)
    }
}

/// The host rounds only to nearest, and rounds a tiny double as a denormal before it can be flushed.
#[inline]
fn host_rounds_products<F: Float>(mode: Mode) -> bool {
    F::rounding(mode) == Rounding::NearestEven
        && (F::FORMAT != Format::DOUBLE || F::keeps_output_denormals(mode))
}

#[inline]
pub(crate) fn fma<F: Float>(mode: Mode, a: F, b: F, c: F) -> F {
    let operands = [a.input(mode), b.input(mode), c.input(mode)];
    if !host_rounds_products::<F>(mode) {
        return multiply_add(mode, operands, 0);
    }
    let (a, b, c) = (operands[0].wide(), operands[1].wide(), operands[2].wide());
    let sum = if F::FORMAT == Format::DOUBLE { libm::fma(a, b, c) } else { sum_to_odd(a * b, c) };
    F::result(mode, sum, nan_candidates(operands, a * b))
}

/// `a * b + c` on singles, rounded once to a half (rocjitsu, `fma_mix_half_cases`).
#[inline]
pub(crate) fn fma_to_half(mode: Mode, a: f32, b: f32, c: f32) -> Half {
    let (product, addend) = (a.input(mode).wide() * b.input(mode).wide(), c.input(mode).wide());
    // Negating twice gives an exact zero the sign that rounding down asks for.
    let sum = match Half::rounding(mode) {
        Rounding::Down => -sum_to_odd(-product, -addend),
        _ => sum_to_odd(product, addend),
    };
    if sum.is_nan() {
        return convert::float(mode, f32::nan_from(mode, nan_candidates([a, b, c], product)));
    }
    Half::result(mode, sum, [])
}

/// `a + b`, with its lowest bit set if it is inexact, so that rounding it to a narrower format
/// gives what rounding the exact sum would.
#[inline]
pub(super) fn sum_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    let inexact = u64::from(error.abs() > 0.0);
    let overshot = inexact & (error.to_bits() ^ sum.to_bits()) >> 63;
    f64::from_bits((sum.to_bits() - overshot) | inexact)
}

/// gfx9's multiply-add rounds twice and has no denormals.
#[inline]
pub(crate) fn mad<F: Float>(mode: Mode, a: F, b: F, c: F) -> F {
    let mode = mode.without_denormals();
    add(mode, mul(mode, a, b), c)
}

/// Direct3D 9's rule: zero times anything is +0.
#[inline]
fn zero_wins(mode: Mode, a: f32, b: f32) -> (f32, f32) {
    if a.input(mode).is_zero() || b.input(mode).is_zero() { (0.0, 0.0) } else { (a, b) }
}

#[inline]
pub(crate) fn mul_dx9(mode: Mode, a: f32, b: f32) -> f32 {
    let (a, b) = zero_wins(mode, a, b);
    mul(mode, a, b)
}

#[inline]
pub(crate) fn fma_dx9(mode: Mode, a: f32, b: f32, c: f32) -> f32 {
    let mode = mode.without_denormals();
    let (a, b) = zero_wins(mode, a, b);
    fma(mode, a, b, c)
}

#[inline]
pub(crate) fn mad_dx9(mode: Mode, a: f32, b: f32, c: f32) -> f32 {
    let (a, b) = zero_wins(mode.without_denormals(), a, b);
    mad(mode, a, b, c)
}

/// The product in Direct3D's `lit`, whose exponential is zero where the surface is unlit.
pub(crate) fn mul_lit(mode: Mode, a: f32, b: f32, c: f32) -> f32 {
    if b > f32::MIN && c.input(mode) > 0.0 { mul_dx9(mode, a, b) } else { f32::MIN }
}

/// The first step of interpolating a half-precision attribute.
#[inline]
pub(crate) fn interpolate_first(mode: Mode, p10: Half, i: f32, p0: Half) -> f32 {
    fma(mode, convert::float(mode, p10), i, convert::float(mode, p0))
}

/// The second step of interpolating a half-precision attribute.
#[inline]
pub(crate) fn interpolate_second(mode: Mode, p20: Half, j: f32, partial: f32) -> Half {
    fma_to_half(mode, convert::float(mode, p20), j, partial)
}
