//! The operations that have a kernel.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x16, u64x8};

use crate::kernel::{Operands, Operation, Results, Shape, build};
use crate::{Kernel, Route, SimdLevel};

const fn integer(sources: usize) -> Shape {
    Shape {
        sources,
        wide_source: None,
        result_words: 1,
        writes_mask: false,
        takes_modifiers: false,
        float_sources: false,
        float_result: false,
    }
}

const fn float(sources: usize) -> Shape {
    Shape { takes_modifiers: true, float_sources: true, float_result: true, ..integer(sources) }
}

const SELECT: Shape = Shape { takes_modifiers: true, ..integer(2) };
const CARRY: Shape = Shape { writes_mask: true, ..integer(2) };
const COMPARE: Shape = Shape { result_words: 0, ..CARRY };
const FLOAT_COMPARE: Shape = Shape { takes_modifiers: true, float_sources: true, ..COMPARE };
const TO_FLOAT: Shape = Shape { float_result: true, ..integer(1) };
const FROM_FLOAT: Shape = Shape { float_result: false, ..float(1) };
const SHIFT_64: Shape = Shape { wide_source: Some(1), result_words: 2, ..integer(2) };
const MAD_64: Shape = Shape { sources: 3, wide_source: Some(2), result_words: 2, ..CARRY };

macro_rules! kernels {
    ($x:ident; $($names:pat, $shape:expr => $results:expr;)*) => {
        /// The kernel of an operation, if it has one. The instruction must have no modifier that
        /// `route` cannot express.
        pub fn bind(operation: &str, route: Route, level: SimdLevel) -> Option<Kernel> {
            match &*operation.replace("v_cmpx_", "v_cmp_") {
                $($names => {
                    struct This;
                    impl Operation for This {
                        const SHAPE: Shape = $shape;

                        #[inline(always)]
                        fn apply<S: Simd>($x: Operands<S>) -> Results<S> {
                            $results
                        }
                    }
                    build::<This>(route, level)
                })*
                _ => None,
            }
        }
    };
}

kernels! { x;
    "v_mov_b32", integer(1) => word(x.a);
    "v_cndmask_b32", SELECT => word(x.mask.select(x.b, x.a));

    "v_and_b32", integer(2) => word(x.a & x.b);
    "v_or_b32", integer(2) => word(x.a | x.b);
    "v_xor_b32", integer(2) => word(x.a ^ x.b);
    "v_and_or_b32", integer(3) => word((x.a & x.b) | x.c);
    "v_or3_b32", integer(3) => word(x.a | x.b | x.c);
    "v_xor3_b32", integer(3) => word(x.a ^ x.b ^ x.c);
    "v_bfi_b32", integer(3) => word((x.a & x.b) | (!x.a & x.c));
    "v_lshlrev_b32", integer(2) => word(x.b << (x.a & 31));
    "v_lshrrev_b32", integer(2) => word(x.b >> (x.a & 31));
    "v_ashrrev_i32", integer(2) => word(signed(x.b) >> signed(x.a & 31));
    "v_lshl_or_b32", integer(3) => word((x.a << (x.b & 31)) | x.c);
    "v_lshl_add_u32", integer(3) => word((x.a << (x.b & 31)) + x.c);
    "v_add_lshl_u32", integer(3) => word((x.a + x.b) << (x.c & 31));
    "v_bfe_u32", integer(3) => word((x.a >> (x.b & 31)) & !(splat(x.a, !0) << (x.c & 31)));
    "v_lshlrev_b64", SHIFT_64 => shift_left_64(x.b, x.high, x.a);

    "v_add_nc_u32", integer(2) => word(x.a + x.b);
    "v_sub_nc_u32", integer(2) => word(x.a - x.b);
    "v_subrev_nc_u32", integer(2) => word(x.b - x.a);
    "v_add3_u32", integer(3) => word(x.a + x.b + x.c);
    "v_xad_u32", integer(3) => word((x.a ^ x.b) + x.c);
    "v_mul_lo_u32", integer(2) => word(x.a * x.b);
    "v_mul_u32_u24", integer(2) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff));
    "v_mad_u32_u24", integer(3) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff) + x.c);
    "v_mul_hi_u32", integer(2) => word(multiply_wide(x.a, x.b)[1]);
    "v_mul_hi_i32", integer(2) => word(multiply_high_signed(x.a, x.b));
    "v_mad_u64_u32", MAD_64 => add_64(multiply_wide(x.a, x.b), [x.c, x.high]);
    "v_add_co_u32", CARRY => add(x.a, x.b, mask32x16::splat(x.a.simd, false));
    "v_add_co_ci_u32", CARRY => add(x.a, x.b, x.mask);
    "v_min_u32", integer(2) => word(x.a.min(x.b));
    "v_max_u32", integer(2) => word(x.a.max(x.b));
    "v_min_i32", integer(2) => word(signed(x.a).min(signed(x.b)));
    "v_max_i32", integer(2) => word(signed(x.a).max(signed(x.b)));

    "v_add_f32", float(2) => word(real(x.a) + real(x.b));
    "v_sub_f32", float(2) => word(real(x.a) - real(x.b));
    "v_subrev_f32", float(2) => word(real(x.b) - real(x.a));
    "v_mul_f32", float(2) => word(real(x.a) * real(x.b));
    "v_fma_f32" | "v_fmac_f32" | "v_fmaak_f32" | "v_fmamk_f32" | "v_interp_p10_f32"
        | "v_interp_p2_f32", float(3) => word(real(x.a).mul_add_precise(real(x.b), real(x.c)));
    "v_min_f32" | "v_min_num_f32", float(2) => lesser_or_greater(x.a, x.b, true);
    "v_max_f32" | "v_max_num_f32", float(2) => lesser_or_greater(x.a, x.b, false);
    "v_floor_f32", float(1) => word(real(x.a).floor());
    "v_cvt_f32_i32", TO_FLOAT => word(signed(x.a).to_float::<f32x16<S>>());
    "v_cvt_f32_u32", TO_FLOAT => word(x.a.to_float::<f32x16<S>>());
    "v_cvt_i32_f32", FROM_FLOAT => word(real(x.a).to_int_precise::<i32x16<S>>());
    "v_cvt_u32_f32", FROM_FLOAT => word(real(x.a).to_int_precise::<u32x16<S>>());

    "v_cmp_eq_u32" | "v_cmp_eq_i32", COMPARE => test(x.a.simd_eq(x.b));
    "v_cmp_ne_u32" | "v_cmp_ne_i32", COMPARE => test(!x.a.simd_eq(x.b));
    "v_cmp_lt_u32", COMPARE => test(x.a.simd_lt(x.b));
    "v_cmp_le_u32", COMPARE => test(x.a.simd_le(x.b));
    "v_cmp_gt_u32", COMPARE => test(x.a.simd_gt(x.b));
    "v_cmp_ge_u32", COMPARE => test(x.a.simd_ge(x.b));
    "v_cmp_lt_i32", COMPARE => test(signed(x.a).simd_lt(signed(x.b)));
    "v_cmp_le_i32", COMPARE => test(signed(x.a).simd_le(signed(x.b)));
    "v_cmp_gt_i32", COMPARE => test(signed(x.a).simd_gt(signed(x.b)));
    "v_cmp_ge_i32", COMPARE => test(signed(x.a).simd_ge(signed(x.b)));
    "v_cmp_eq_f32", FLOAT_COMPARE => test(real(x.a).simd_eq(real(x.b)));
    "v_cmp_lt_f32", FLOAT_COMPARE => test(real(x.a).simd_lt(real(x.b)));
    "v_cmp_le_f32", FLOAT_COMPARE => test(real(x.a).simd_le(real(x.b)));
    "v_cmp_gt_f32", FLOAT_COMPARE => test(real(x.a).simd_gt(real(x.b)));
    "v_cmp_ge_f32", FLOAT_COMPARE => test(real(x.a).simd_ge(real(x.b)));
    "v_cmp_neq_f32", FLOAT_COMPARE => test(!real(x.a).simd_eq(real(x.b)));
    "v_cmp_nlt_f32", FLOAT_COMPARE => test(!real(x.a).simd_lt(real(x.b)));
    "v_cmp_ngt_f32", FLOAT_COMPARE => test(!real(x.a).simd_gt(real(x.b)));
}

#[inline(always)]
fn signed<S: Simd>(bits: u32x16<S>) -> i32x16<S> {
    bits.bitcast()
}

#[inline(always)]
fn real<S: Simd>(bits: u32x16<S>) -> f32x16<S> {
    bits.bitcast()
}

#[inline(always)]
fn splat<S: Simd>(like: u32x16<S>, value: u32) -> u32x16<S> {
    u32x16::splat(like.simd, value)
}

#[inline(always)]
fn word<S: Simd>(value: impl Bytes<Bytes = fearless_simd::u8x64<S>>) -> Results<S> {
    let value = value.bitcast::<u32x16<S>>();
    let none = mask32x16::splat(value.simd, false);
    Results { words: [value; 2], mask: none, doubtful: none }
}

#[inline(always)]
fn test<S: Simd>(mask: mask32x16<S>) -> Results<S> {
    Results { mask, ..word(u32x16::splat(mask.token(), 0)) }
}

#[inline(always)]
fn add<S: Simd>(a: u32x16<S>, b: u32x16<S>, carry: mask32x16<S>) -> Results<S> {
    let partial = a + b;
    let sum = carry.select(partial + 1, partial);
    Results { mask: partial.simd_lt(a) | sum.simd_lt(partial), ..word(sum) }
}

#[inline(always)]
fn add_64<S: Simd>(a: [u32x16<S>; 2], b: [u32x16<S>; 2]) -> Results<S> {
    let low = a[0] + b[0];
    let high = add(a[1], b[1], low.simd_lt(a[0]));
    Results { words: [low, high.words[0]], ..high }
}

#[inline(always)]
fn multiply_wide<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> [u32x16<S>; 2] {
    let (first, second): (u64x8<S>, u64x8<S>) = a.widening_mul(b);
    let (low, high) = first.bitcast::<u32x16<S>>().deinterleave(second.bitcast::<u32x16<S>>());
    [low, high]
}

#[inline(always)]
fn multiply_high_signed<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> i32x16<S> {
    let (unsigned, a, b) = (signed(multiply_wide(a, b)[1]), signed(a), signed(b));
    unsigned - ((a >> 31) & b) - ((b >> 31) & a)
}

#[inline(always)]
fn shift_left_64<S: Simd>(low: u32x16<S>, high: u32x16<S>, count: u32x16<S>) -> Results<S> {
    let within = count & 31;
    // Two shifts, because one by 32 is out of range.
    let carried = (low >> 1) >> (within ^ 31);
    let (low, high) = (low << within, (high << within) | carried);
    let short = (count & 32).simd_eq(0);
    Results { words: [short.select(low, splat(low, 0)), short.select(high, low)], ..word(low) }
}

#[inline(always)]
fn lesser_or_greater<S: Simd>(a: u32x16<S>, b: u32x16<S>, lesser: bool) -> Results<S> {
    let (x, y) = (real(a), real(b));
    // Equal values differ at most in the sign of zero, and -0 counts as the lesser.
    let (first, tie) = if lesser { (x.simd_lt(y), a | b) } else { (x.simd_gt(y), a & b) };
    let chosen = x.simd_eq(y).select(tie, first.select(a, b));
    Results { doubtful: x.is_nan() | y.is_nan(), ..word(chosen) }
}
