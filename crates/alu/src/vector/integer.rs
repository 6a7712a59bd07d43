//! The parts that vector integer operations are made of.

use super::definition::{Definition, Value, define};
use crate::bits::field;

/// An integer narrow enough that sums and products of a few fit an `i64`.
pub(crate) trait Narrow: Into<i64> + Ord + Copy {
    const RANGE: (i64, i64);

    fn wrap(exact: i64) -> Self;

    /// Saturates with the `clamp` modifier, and wraps without.
    #[inline]
    fn fit(exact: i64, clamp: bool) -> Self {
        Self::wrap(if clamp { exact.clamp(Self::RANGE.0, Self::RANGE.1) } else { exact })
    }
}

macro_rules! narrow {
    ($($type:ty),*) => {$(
        impl Narrow for $type {
            const RANGE: (i64, i64) = (<$type>::MIN as i64, <$type>::MAX as i64);

            #[inline]
            fn wrap(exact: i64) -> Self {
                exact as Self
            }
        }
    )*};
}

narrow!(u16, i16, u32, i32);

pub(super) fn add<T: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: T, b: T| T::fit(a.into() + b.into(), clamp))
}

pub(super) fn subtract<T: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: T, b: T| T::fit(a.into() - b.into(), clamp))
}

pub(super) fn subtract_reversed<T: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: T, b: T| T::fit(b.into() - a.into(), clamp))
}

pub(super) fn multiply_add<In: Narrow + Value, Out: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: In, b: In, c: Out| Out::fit(a.into() * b.into() + c.into(), clamp))
}

/// `v_qsad_pk_u16_u8`: four sums of differences, each of a window that starts one byte later.
pub(super) fn quad_differences(masked: bool, clamp: bool) -> Definition {
    define(move |a: u64, b: u32, c: u64| {
        (0..4).fold(0, |result, i| {
            let differences = byte_differences((a >> (8 * i)) as u32, b, masked);
            let total = i64::from(differences) + i64::from((c >> (16 * i)) as u16);
            result | u64::from(u16::fit(total, clamp)) << (16 * i)
        })
    })
}

#[inline]
pub(super) fn min3<T: Ord>(a: T, b: T, c: T) -> T {
    a.min(b).min(c)
}

#[inline]
pub(super) fn max3<T: Ord>(a: T, b: T, c: T) -> T {
    a.max(b).max(c)
}

#[inline]
pub(super) fn med3<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

/// The sum and its carry.
#[inline]
pub(super) fn add_with_carry(a: u32, b: u32, carry: bool, clamp: bool) -> (u32, bool) {
    let exact = i64::from(a) + i64::from(b) + i64::from(carry);
    (u32::fit(exact, clamp), exact >> 32 != 0)
}

/// The difference and its borrow.
#[inline]
pub(super) fn subtract_with_borrow(a: u32, b: u32, borrow: bool, clamp: bool) -> (u32, bool) {
    let exact = i64::from(a) - i64::from(b) - i64::from(borrow);
    (u32::fit(exact, clamp), exact >> 32 != 0)
}

#[inline]
pub(super) fn add_differences(differences: u32, addend: u32, clamp: bool) -> u32 {
    u32::fit(i64::from(differences) + i64::from(addend), clamp)
}

#[inline]
pub(super) fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline]
pub(super) fn product_24(a: u32, b: u32, signed: bool) -> i64 {
    field(a, 0, 24, signed) * field(b, 0, 24, signed)
}

/// One byte of `v_perm_b32`: a byte of the sources, the sign of a half, or a constant.
#[inline]
pub(super) fn select_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of absolute differences. With `masked`, zeros in `reference` do not count.
#[inline]
pub(crate) fn byte_differences(bytes: u32, reference: u32, masked: bool) -> u32 {
    let pairs = bytes.to_le_bytes().into_iter().zip(reference.to_le_bytes());
    pairs.map(|(a, b)| if masked && b == 0 { 0 } else { u32::from(a.abs_diff(b)) }).sum()
}
