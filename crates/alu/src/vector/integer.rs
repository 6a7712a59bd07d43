//! Vector integer and bit operations.

use super::definition::{Definition, Flag, LaneNumber, Value, define};
use crate::bits::{field, leading_signs, leading_zeros, ones, sign_extend, trailing_zeros};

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

/// `name` has no `v_` prefix.
pub(super) fn find(name: &str, clamp: bool) -> Option<Definition> {
    bitwise(name).or_else(|| arithmetic(name, clamp)).or_else(|| bytes(name, clamp)).or_else(|| {
        match name.rsplit_once('_')? {
            (stem, "u16") => of_type::<u16>(stem, clamp),
            (stem, "i16") => of_type::<i16>(stem, clamp),
            (stem, "u32") => of_type::<u32>(stem, clamp),
            (stem, "i32") => of_type::<i32>(stem, clamp),
            _ => None,
        }
    })
}

fn of_type<T: Narrow + Value>(stem: &str, clamp: bool) -> Option<Definition> {
    Some(match stem {
        "add" | "add_nc" => define(move |a: T, b: T| T::fit(a.into() + b.into(), clamp)),
        "sub" | "sub_nc" => define(move |a: T, b: T| T::fit(a.into() - b.into(), clamp)),
        "subrev" | "subrev_nc" => define(move |a: T, b: T| T::fit(b.into() - a.into(), clamp)),
        "min" => define(T::min),
        "max" => define(T::max),
        "min3" => define(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => define(|a: T, b: T, c: T| a.max(b).max(c)),
        "med3" => define(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        "minmax" => define(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => define(|a: T, b: T, c: T| a.max(b).min(c)),
        _ => return None,
    })
}

fn bitwise(name: &str) -> Option<Definition> {
    Some(match name {
        "mov_b32" => define(|a: u32| a),
        "mov_b16" => define(|a: u16| a),
        "cndmask_b32" => define(|a: u32, b: u32, Flag(second)| if second { b } else { a }),
        "cndmask_b16" => define(|a: u16, b: u16, Flag(second)| if second { b } else { a }),
        "not_b32" => define(|a: u32| !a),
        "not_b16" => define(|a: u16| !a),
        "and_b32" => define(|a: u32, b: u32| a & b),
        "and_b16" => define(|a: u16, b: u16| a & b),
        "or_b32" => define(|a: u32, b: u32| a | b),
        "or_b16" => define(|a: u16, b: u16| a | b),
        "xor_b32" => define(|a: u32, b: u32| a ^ b),
        "xor_b16" => define(|a: u16, b: u16| a ^ b),
        "xnor_b32" => define(|a: u32, b: u32| !(a ^ b)),
        "or3_b32" => define(|a: u32, b: u32, c: u32| a | b | c),
        "xor3_b32" => define(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "and_or_b32" => define(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => define(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        "lshlrev_b16" => define(|a: u16, b: u16| b.wrapping_shl(a.into())),
        "lshrrev_b16" => define(|a: u16, b: u16| b.wrapping_shr(a.into())),
        "ashrrev_i16" => define(|a: u16, b: i16| b.wrapping_shr(a.into())),
        "lshlrev_b32" => define(|a: u32, b: u32| b.wrapping_shl(a)),
        "lshrrev_b32" => define(|a: u32, b: u32| b.wrapping_shr(a)),
        "ashrrev_i32" => define(|a: u32, b: i32| b.wrapping_shr(a)),
        "lshlrev_b64" => define(|a: u32, b: u64| b.wrapping_shl(a)),
        "lshrrev_b64" => define(|a: u32, b: u64| b.wrapping_shr(a)),
        "ashrrev_i64" => define(|a: u32, b: i64| b.wrapping_shr(a)),
        "alignbit_b32" => define(|a: u32, b: u32, c: u32| (joined(a, b) >> (c % 32)) as u32),
        "alignbyte_b32" => define(|a: u32, b: u32, c: u32| (joined(a, b) >> (c % 4 * 8)) as u32),
        "bfi_b32" => define(|a: u32, b: u32, c: u32| a & b | !a & c),
        "bfm_b32" => define(|a: u32, b: u32| (ones(a % 32) as u32).wrapping_shl(b)),
        "bfe_u32" => define(|a: u32, b: u32, c: u32| a.wrapping_shr(b) & ones(c % 32) as u32),
        "bfe_i32" => {
            define(|a: i32, b: u32, c: u32| sign_extend(a.wrapping_shr(b) as u64, c % 32) as i32)
        }
        "bfrev_b32" => define(u32::reverse_bits),
        "bcnt_u32_b32" => define(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        "ctz_i32_b32" => define(|a: u32| trailing_zeros(a.into())),
        "clz_i32_u32" => define(|a: u32| leading_zeros(a.into(), 32)),
        "cls_i32" => define(|a: i32| leading_signs(a.into(), 32)),
        "mbcnt_lo_u32_b32" => define(|a: u32, b: u32, LaneNumber(lane)| {
            (a & ones(lane) as u32).count_ones().wrapping_add(b)
        }),
        "mbcnt_hi_u32_b32" => define(|a: u32, b: u32, LaneNumber(lane)| {
            (a & (ones(lane) >> 32) as u32).count_ones().wrapping_add(b)
        }),
        "cvt_i32_i16" => define(|a: i16| i32::from(a)),
        "cvt_u32_u16" => define(|a: u16| u32::from(a)),
        "cvt_pk_i16_i32" => define(|a: i32, b: i32| [a, b].map(|x| i16::fit(x.into(), true))),
        "cvt_pk_u16_u32" => define(|a: u32, b: u32| [a, b].map(|x| u16::fit(x.into(), true))),
        "sat_pk_u8_i16" => {
            define(|a: [i16; 2]| u16::from_le_bytes(a.map(|x| x.clamp(0, 255) as u8)))
        }
        _ => return None,
    })
}

fn arithmetic(name: &str, clamp: bool) -> Option<Definition> {
    let carrying = move |exact: i64| (u32::fit(exact, clamp), exact >> 32 != 0);
    let add =
        move |a: u32, b: u32, Flag(carry)| carrying(i64::from(a) + i64::from(b) + i64::from(carry));
    let sub = move |a: u32, b: u32, Flag(borrow)| {
        carrying(i64::from(a) - i64::from(b) - i64::from(borrow))
    };
    Some(match name {
        "add_co_u32" => define(move |a, b| add(a, b, Flag(false))),
        "sub_co_u32" => define(move |a, b| sub(a, b, Flag(false))),
        "subrev_co_u32" => define(move |a, b| sub(b, a, Flag(false))),
        "add_co_ci_u32" => define(add),
        "sub_co_ci_u32" => define(sub),
        "subrev_co_ci_u32" => define(move |a, b, borrow| sub(b, a, borrow)),
        "add3_u32" => define(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => define(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "lshl_add_u32" => define(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        "add_lshl_u32" => define(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        "mul_lo_u16" => define(u16::wrapping_mul),
        "mul_lo_u32" => define(u32::wrapping_mul),
        "mul_hi_u32" => define(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "mul_hi_i32" => define(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_u32_u24" => define(move |a, b| u32::fit(product_24(a, b, false), clamp)),
        "mul_i32_i24" => define(move |a, b| i32::fit(product_24(a, b, true), clamp)),
        "mul_hi_u32_u24" => define(|a, b| (product_24(a, b, false) >> 32) as u32),
        "mul_hi_i32_i24" => define(|a, b| (product_24(a, b, true) >> 32) as i32),
        "mad_u32_u24" => {
            define(move |a, b, c: u32| u32::fit(product_24(a, b, false) + i64::from(c), clamp))
        }
        "mad_i32_i24" => {
            define(move |a, b, c: i32| i32::fit(product_24(a, b, true) + i64::from(c), clamp))
        }
        "mad_u16" | "mad_legacy_u16" => multiply_add::<u16, u16>(clamp),
        "mad_i16" | "mad_legacy_i16" => multiply_add::<i16, i16>(clamp),
        "mad_u32_u16" => multiply_add::<u16, u32>(clamp),
        "mad_i32_i16" => multiply_add::<i16, i32>(clamp),
        "mad_u64_u32" | "mad_co_u64_u32" => define(move |a: u32, b: u32, c: u64| {
            let (sum, carry) = (u64::from(a) * u64::from(b)).overflowing_add(c);
            (if clamp && carry { u64::MAX } else { sum }, carry)
        }),
        "mad_i64_i32" | "mad_co_i64_i32" => define(move |a: i32, b: i32, c: i64| {
            let product = i64::from(a) * i64::from(b);
            let saturated = product.saturating_add(c);
            // The flag is bit 64 of the exact sum, which is its sign.
            (if clamp { saturated } else { product.wrapping_add(c) }, saturated < 0)
        }),
        _ => return None,
    })
}

fn multiply_add<In: Narrow + Value, Out: Narrow + Value>(clamp: bool) -> Definition {
    define(move |a: In, b: In, c: Out| Out::fit(a.into() * b.into() + c.into(), clamp))
}

fn bytes(name: &str, clamp: bool) -> Option<Definition> {
    let sum =
        move |differences: u32, c: u32| u32::fit(i64::from(differences) + i64::from(c), clamp);
    Some(match name {
        "perm_b32" => define(|a: u32, b: u32, selectors: u32| {
            u32::from_le_bytes(selectors.to_le_bytes().map(|at| select_byte(joined(a, b), at)))
        }),
        "lerp_u8" => define(|a: u32, b: u32, c: u32| {
            let [a, b, c] = [a, b, c].map(|word| word.to_le_bytes().map(u32::from));
            u32::from_le_bytes(std::array::from_fn(|i| ((a[i] + b[i] + c[i] % 2) / 2) as u8))
        }),
        "sad_u8" => define(move |a, b, c| sum(byte_differences(a, b, false), c)),
        "msad_u8" => define(move |a, b, c| sum(byte_differences(a, b, true), c)),
        "sad_hi_u8" => define(move |a, b, c| sum(byte_differences(a, b, false) << 16, c)),
        "sad_u32" => define(move |a: u32, b: u32, c| sum(a.abs_diff(b), c)),
        "sad_u16" => define(move |a: u32, b: u32, c| {
            let difference = |half| field(a, half, 16, false).abs_diff(field(b, half, 16, false));
            sum((difference(0) + difference(1)) as u32, c)
        }),
        "qsad_pk_u16_u8" | "mqsad_pk_u16_u8" => {
            let masked = name.starts_with('m');
            define(move |a: u64, b: u32, c: u64| {
                (0..4).fold(0, |result, i| {
                    let differences = byte_differences((a >> (8 * i)) as u32, b, masked);
                    let total = i64::from(differences) + i64::from((c >> (16 * i)) as u16);
                    result | u64::from(u16::fit(total, clamp)) << (16 * i)
                })
            })
        }
        _ => return None,
    })
}

#[inline]
fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline]
fn product_24(a: u32, b: u32, signed: bool) -> i64 {
    field(a, 0, 24, signed) * field(b, 0, 24, signed)
}

#[inline]
fn select_byte(bytes: u64, selector: u8) -> u8 {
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
