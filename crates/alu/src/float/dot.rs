//! Float dot products. They round to nearest whatever MODE says.

use super::arithmetic::sum_to_odd;
use super::format::Format;
use super::fp8::Float8;
use super::{Bfloat, Float, Half};
use crate::Mode;

/// Rounds to nearest and keeps denormals.
const DENORMALS: Mode = Mode(0xf0);

/// `start` plus the products, which must be exact, rounded to `F` at the end.
#[inline]
pub(crate) fn accumulate<F: Float>(start: F, products: impl IntoIterator<Item = f64>) -> F {
    F::result(DENORMALS, products.into_iter().fold(start.wide(), sum_to_odd), [start])
}

/// Only halves keep their denormals.
#[inline]
fn flushed<F: Float>(x: F) -> F {
    x.flushed_unless(F::FORMAT == Format::HALF)
}

#[inline]
fn dot2<In: Float, Out: Float>(a: [In; 2], b: [In; 2], c: Out) -> Out {
    let products = [0, 1].map(|i| flushed(a[i]).wide() * flushed(b[i]).wide());
    flushed(accumulate(flushed(c), products))
}

#[inline]
pub(crate) fn dot2_f16<Out: Float>(a: [Half; 2], b: [Half; 2], c: Out) -> Out {
    dot2(a, b, c)
}

#[inline]
pub(crate) fn dot2_bf16<Out: Float>(a: [Bfloat; 2], b: [Bfloat; 2], c: Out) -> Out {
    dot2(a, b, c)
}

pub(crate) fn dot4([left, right]: [Float8; 2], a: u32, b: u32, c: f32) -> f32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    accumulate(c, pairs.map(|(a, b)| left.decode(a).wide() * right.decode(b).wide()))
}
