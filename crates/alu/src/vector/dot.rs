//! Dot products within a lane.

use super::definition::{Definition, Value, define};
use super::integer::Narrow;
use crate::bits::field;
use crate::float::dot;
use crate::float::fp8::Float8;

pub(super) fn dot_float8(formats: [Float8; 2]) -> Definition {
    define(move |a, b, c| dot::dot4(formats, a, b, c))
}

pub(super) fn dot_pairs<In: Narrow + Value, Out: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: [In; 2], b: [In; 2], c: Out| {
        Out::fit(a[0].into() * b[0].into() + a[1].into() * b[1].into() + c.into(), clamp)
    })
}

/// Each source is cut into integers of `WIDTH` bits.
pub(super) fn dot_fields<Out: Narrow + Value, const WIDTH: u32>(
    signed: [bool; 2],
    clamp: bool,
) -> Definition {
    define(move |a: u32, b: u32, c: Out| {
        let product = |i| field(a, i, WIDTH, signed[0]) * field(b, i, WIDTH, signed[1]);
        Out::fit((0..32 / WIDTH).map(product).sum::<i64>() + c.into(), clamp)
    })
}
