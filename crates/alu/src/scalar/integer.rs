//! Scalar integer and bit operations.

use super::{ScalarBinder, ScalarInputs, ScalarResult, condition, value};
use crate::bits::{leading_signs, leading_zeros, ones, sign_extend, trailing_zeros};

const QUAD_LEADERS: u64 = 0x1111_1111_1111_1111;

/// Binds the arm for `$name`. In a `pairs` arm, `$width` is 32 for the first name and 64 for the
/// second.
macro_rules! operations {
    ($name:ident, $binder:ident, $x:ident, $width:ident;
     singles { $($single:pat => $result:expr,)* }
     pairs { $($narrow:literal, $wide:literal => $either:expr,)* }) => {
        Some(match $name {
            $($single => $binder.bind(|$x: ScalarInputs| $result),)*
            $($narrow => $binder.bind(|$x: ScalarInputs| { let $width = 32; $either }),
              $wide => $binder.bind(|$x: ScalarInputs| { let $width = 64; $either }),)*
            _ => return None,
        })
    };
}

/// `name` has no `s_` prefix.
pub(super) fn bind<B: ScalarBinder>(name: &str, binder: B) -> Option<B::Bound> {
    operations! { name, binder, x, width;
        singles {
            "add_u32" | "add_co_u32" => carrying(x.a + x.b),
            "addc_u32" | "add_co_ci_u32" => carrying(x.a + x.b + u64::from(x.scc)),
            "sub_u32" | "sub_co_u32" => carrying(x.a.wrapping_sub(x.b)),
            "subb_u32" | "sub_co_ci_u32" => carrying(x.a.wrapping_sub(x.b + u64::from(x.scc))),
            "add_i32" | "add_co_i32" => overflowing(signed(x.a) + signed(x.b)),
            "sub_i32" | "sub_co_i32" => overflowing(signed(x.a) - signed(x.b)),
            "addk_i32" | "addk_co_i32" => overflowing(signed(x.old) + short(x.a)),
            "lshl1_add_u32" => carrying((x.a << 1) + x.b),
            "lshl2_add_u32" => carrying((x.a << 2) + x.b),
            "lshl3_add_u32" => carrying((x.a << 3) + x.b),
            "lshl4_add_u32" => carrying((x.a << 4) + x.b),
            "add_nc_u64" => value(x.a.wrapping_add(x.b)),
            "sub_nc_u64" => value(x.a.wrapping_sub(x.b)),
            "mul_u64" => value(x.a.wrapping_mul(x.b)),
            "mul_i32" => value((x.a * x.b) as u32),
            "mulk_i32" => value((signed(x.old) * short(x.a)) as u32),
            "mul_hi_u32" => value((x.a * x.b) >> 32),
            "mul_hi_i32" => value(((signed(x.a) * signed(x.b)) >> 32) as u32),
            "abs_i32" => tested(signed(x.a).unsigned_abs(), 32),
            "absdiff_i32" => tested(signed(x.a.wrapping_sub(x.b)).unsigned_abs(), 32),
            "min_i32" => first_if(x, signed(x.a) < signed(x.b)),
            "max_i32" => first_if(x, signed(x.a) > signed(x.b)),
            "min_u32" => first_if(x, x.a < x.b),
            "max_u32" => first_if(x, x.a > x.b),

            "mov_b32" | "mov_b64" => value(x.a),
            "movk_i32" => value(short(x.a) as u32),
            "cselect_b32" | "cselect_b64" => value(if x.scc { x.a } else { x.b }),
            "cmov_b32" | "cmov_b64" => moved_if(x.scc, x.a),
            "cmovk_i32" => moved_if(x.scc, (short(x.a) as u32).into()),
            "sext_i32_i8" => value(sign_extend(x.a, 8) as u32),
            "sext_i32_i16" => value(short(x.a) as u32),
            "pack_ll_b32_b16" => packed(x.a, x.b),
            "pack_lh_b32_b16" => packed(x.a, x.b >> 16),
            "pack_hl_b32_b16" => packed(x.a >> 16, x.b),
            "pack_hh_b32_b16" => packed(x.a >> 16, x.b >> 16),

            "and_b32" | "and_b64" => tested(x.a & x.b, 64),
            "or_b32" | "or_b64" => tested(x.a | x.b, 64),
            "xor_b32" | "xor_b64" => tested(x.a ^ x.b, 64),
            "and_not1_b32" | "and_not1_b64" => tested(x.a & !x.b, 64),
            "wqm_b32" | "wqm_b64" => tested(live_quads(x.a) * 0xf, 64),
            "quadmask_b32" | "quadmask_b64" => tested(quad_mask(x.a), 64),
            "bitreplicate_b64_b32" => value((0..32).map(|i| (x.a >> i & 1) * (3 << (2 * i))).sum::<u64>()),
            "bcnt1_i32_b32" | "bcnt1_i32_b64" => tested(x.a.count_ones().into(), 32),
            "ctz_i32_b32" | "ctz_i32_b64" => value(trailing_zeros(x.a)),

            "cmp_eq_i32" | "cmp_eq_u32" | "cmp_eq_u64" | "cmpk_eq_u32" => condition(x.a == x.b),
            "cmp_lg_i32" | "cmp_lg_u32" | "cmp_lg_u64" | "cmpk_lg_u32" => condition(x.a != x.b),
            "cmp_lt_u32" | "cmpk_lt_u32" => condition(x.a < x.b),
            "cmp_le_u32" | "cmpk_le_u32" => condition(x.a <= x.b),
            "cmp_gt_u32" | "cmpk_gt_u32" => condition(x.a > x.b),
            "cmp_ge_u32" | "cmpk_ge_u32" => condition(x.a >= x.b),
            "cmp_lt_i32" => condition(signed(x.a) < signed(x.b)),
            "cmp_le_i32" => condition(signed(x.a) <= signed(x.b)),
            "cmp_gt_i32" => condition(signed(x.a) > signed(x.b)),
            "cmp_ge_i32" => condition(signed(x.a) >= signed(x.b)),
            "cmpk_eq_i32" => condition(signed(x.a) == short(x.b)),
            "cmpk_lg_i32" => condition(signed(x.a) != short(x.b)),
            "cmpk_lt_i32" => condition(signed(x.a) < short(x.b)),
            "cmpk_le_i32" => condition(signed(x.a) <= short(x.b)),
            "cmpk_gt_i32" => condition(signed(x.a) > short(x.b)),
            "cmpk_ge_i32" => condition(signed(x.a) >= short(x.b)),
        }
        pairs {
            "not_b32", "not_b64" => tested(!x.a, width),
            "nand_b32", "nand_b64" => tested(!(x.a & x.b), width),
            "nor_b32", "nor_b64" => tested(!(x.a | x.b), width),
            "xnor_b32", "xnor_b64" => tested(!(x.a ^ x.b), width),
            "or_not1_b32", "or_not1_b64" => tested(x.a | !x.b, width),
            "lshl_b32", "lshl_b64" => tested(x.a << position(x.b, width), width),
            "lshr_b32", "lshr_b64" => tested(x.a >> position(x.b, width), width),
            "ashr_i32", "ashr_i64" => tested(shift_signed(x, width), width),
            "bfm_b32", "bfm_b64" =>
                value(ones(position(x.a, width)) << position(x.b, width) & ones(width)),
            "bfe_u32", "bfe_u64" => tested(x.a >> position(x.b, width) & ones(field_width(x)), width),
            "bfe_i32", "bfe_i64" =>
                tested(sign_extend(shift_signed(x, width), field_width(x)) as u64, width),
            "brev_b32", "brev_b64" => value(x.a.reverse_bits() >> (64 - width)),
            "bcnt0_i32_b32", "bcnt0_i32_b64" => tested((width - x.a.count_ones()).into(), 32),
            "ff0_i32_b32", "ff0_i32_b64" => value(trailing_zeros(!x.a & ones(width))),
            "clz_i32_u32", "clz_i32_u64" => value(leading_zeros(x.a, width)),
            "cls_i32", "cls_i32_i64" => value(leading_signs(sign_extend(x.a, width), width)),
            "bitset0_b32", "bitset0_b64" => value(x.old & !(1 << position(x.a, width))),
            "bitset1_b32", "bitset1_b64" => value(x.old | 1 << position(x.a, width)),
            "bitcmp0_b32", "bitcmp0_b64" => condition(x.a >> position(x.b, width) & 1 == 0),
            "bitcmp1_b32", "bitcmp1_b64" => condition(x.a >> position(x.b, width) & 1 == 1),
        }
    }
}

#[inline]
fn signed(word: u64) -> i64 {
    sign_extend(word, 32)
}

#[inline]
fn short(immediate: u64) -> i64 {
    sign_extend(immediate, 16)
}

/// A bit's number, which wraps at the operand's width.
#[inline]
fn position(source: u64, width: u32) -> u32 {
    source as u32 % width
}

#[inline]
fn field_width(x: ScalarInputs) -> u32 {
    x.b as u32 >> 16 & 0x7f
}

#[inline]
fn shift_signed(x: ScalarInputs, width: u32) -> u64 {
    (sign_extend(x.a, width) >> position(x.b, width)) as u64
}

/// The low `width` bits. SCC tells whether any is set.
#[inline]
fn tested(result: u64, width: u32) -> ScalarResult {
    let result = result & ones(width);
    ScalarResult { value: Some(result), scc: Some(result != 0) }
}

#[inline]
fn carrying(exact: u64) -> ScalarResult {
    ScalarResult { scc: Some(exact >> 32 != 0), ..value(exact as u32) }
}

#[inline]
fn overflowing(exact: i64) -> ScalarResult {
    ScalarResult { scc: Some(i32::try_from(exact).is_err()), ..value(exact as u32) }
}

#[inline]
fn first_if(x: ScalarInputs, first: bool) -> ScalarResult {
    ScalarResult { value: Some(if first { x.a } else { x.b }), scc: Some(first) }
}

#[inline]
fn moved_if(moves: bool, source: u64) -> ScalarResult {
    ScalarResult { value: moves.then_some(source), scc: None }
}

#[inline]
fn packed(low: u64, high: u64) -> ScalarResult {
    value(low & 0xffff | (high & 0xffff) << 16)
}

/// The first bit of each quad that has any bit set.
#[inline]
fn live_quads(mask: u64) -> u64 {
    let pairs = mask | mask >> 1;
    (pairs | pairs >> 2) & QUAD_LEADERS
}

#[inline]
fn quad_mask(mask: u64) -> u64 {
    let live = live_quads(mask);
    (0..16).map(|quad| (live >> (4 * quad) & 1) << quad).sum()
}
