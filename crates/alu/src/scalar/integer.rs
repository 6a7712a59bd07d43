//! The parts that scalar integer operations are made of.

use super::binder::{ScalarInputs, ScalarResult, value};
use crate::bits::{ones, sign_extend};

/// The lowest bit of each quad of a lane mask.
const QUAD_LEADERS: u64 = 0x1111_1111_1111_1111;

/// The low 32 bits as a signed number.
#[inline]
pub(super) fn signed(word: u64) -> i64 {
    sign_extend(word, 32)
}

/// SOPK's 16-bit immediate as a signed number.
#[inline]
pub(super) fn short(immediate: u64) -> i64 {
    sign_extend(immediate, 16)
}

/// A bit's number, which wraps at the operand's width.
#[inline]
pub(super) fn position(source: u64, width: u32) -> u32 {
    source as u32 % width
}

/// The width of `s_bfe`'s field: bits 22:16 of the second source.
#[inline]
pub(super) fn field_width(x: ScalarInputs) -> u32 {
    x.b as u32 >> 16 & 0x7f
}

#[inline]
pub(super) fn shift_signed(x: ScalarInputs, width: u32) -> u64 {
    (sign_extend(x.a, width) >> position(x.b, width)) as u64
}

/// The low `width` bits. SCC tells whether any is set.
#[inline]
pub(super) fn tested(result: u64, width: u32) -> ScalarResult {
    let result = result & ones(width);
    ScalarResult { value: Some(result), scc: Some(result != 0) }
}

/// The low 32 bits of an exact result. SCC is the carry or the borrow.
#[inline]
pub(super) fn carrying(exact: u64) -> ScalarResult {
    ScalarResult { scc: Some(exact >> 32 != 0), ..value(exact as u32) }
}

/// The low 32 bits of an exact result. SCC tells whether it overflows an `i32`.
#[inline]
pub(super) fn overflowing(exact: i64) -> ScalarResult {
    ScalarResult { scc: Some(i32::try_from(exact).is_err()), ..value(exact as u32) }
}

/// The first source if `first` holds, and else the second. SCC becomes `first`.
#[inline]
pub(super) fn first_if(x: ScalarInputs, first: bool) -> ScalarResult {
    ScalarResult { value: Some(if first { x.a } else { x.b }), scc: Some(first) }
}

#[inline]
pub(super) fn moved_if(moves: bool, source: u64) -> ScalarResult {
    ScalarResult { value: moves.then_some(source), scc: None }
}

#[inline]
pub(super) fn packed(low: u64, high: u64) -> ScalarResult {
    value(low & 0xffff | (high & 0xffff) << 16)
}

/// The first bit of each quad that has any bit set.
#[inline]
pub(super) fn live_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    (pairs | pairs >> 2) & QUAD_LEADERS
}

/// One bit for each quad, which is set if any bit of the quad is.
#[inline]
pub(super) fn quad_mask(mask: u64) -> u64 {
    let live = live_quads(mask);
    (0..16).map(|quad| (live >> (4 * quad) & 1) << quad).sum()
}
