//! Float dot products. They round to nearest whatever MODE says.

use super::arithmetic::sum_to_odd;
use super::format::Format;
use super::fp8::Float8;
use super::number::{Bfloat, Float, Half};
use crate::mode::Mode;

/// Rounds to nearest, keeps denormals and quiets NaNs.
const SUM_MODE: u32 = 0xf0 | Mode::IEEE;

/// `start` plus the products, which must be exact, rounded to `F` at the end. Of `mode`, only
/// FP16_OVFL counts.
#[inline]
pub(crate) fn accumulate<F: Float>(
    mode: Mode,
    start: F,
    products: impl IntoIterator<Item = f64>,
) -> F {
    let mode = Mode(SUM_MODE | mode.0 & Mode::FP16_OVERFLOW);
    F::result(mode, products.into_iter().fold(start.wide(), sum_to_odd), [start])
}

/// Flushes a denormal unless it is an f16.
#[inline]
fn flushed<F: Float>(x: F) -> F {
    x.flushed_unless(F::FORMAT == Format::HALF)
}

#[inline]
fn dot2<In: Float, Out: Float>(mode: Mode, a: [In; 2], b: [In; 2], c: Out) -> Out {
    let products = [0, 1].map(|i| flushed(a[i]).wide() * flushed(b[i]).wide());
    flushed(accumulate(mode, flushed(c), products))
}

#[inline]
pub(crate) fn dot2_f16<Out: Float>(mode: Mode, a: [Half; 2], b: [Half; 2], c: Out) -> Out {
    dot2(mode, a, b, c)
}

#[inline]
pub(crate) fn dot2_bf16<Out: Float>(mode: Mode, a: [Bfloat; 2], b: [Bfloat; 2], c: Out) -> Out {
    dot2(mode, a, b, c)
}

pub(crate) fn dot4([left, right]: [Float8; 2], a: u32, b: u32, c: f32) -> f32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    accumulate(
        Mode::default(),
        c,
        pairs.map(|(a, b)| left.decode(a).wide() * right.decode(b).wide()),
    )
}
