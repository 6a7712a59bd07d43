//! The operations that have a fast path.

use crate::Signature;
use crate::operation::{Binder, Operands, Operation, Results};
use crate::words::{LaneWords, Lanes};

const fn integer(sources: usize) -> Signature {
    Signature {
        sources,
        wide_source: None,
        result_words: 1,
        writes_mask: false,
        takes_modifiers: false,
        float_sources: false,
        float_result: false,
    }
}

const fn float(sources: usize) -> Signature {
    Signature { takes_modifiers: true, float_sources: true, float_result: true, ..integer(sources) }
}

const SELECT: Signature = Signature { takes_modifiers: true, ..integer(2) };
const SWAP: Signature = Signature { result_words: 2, ..integer(2) };
const CARRY: Signature = Signature { writes_mask: true, ..integer(2) };
const COMPARE: Signature = Signature { result_words: 0, ..CARRY };
const FLOAT_COMPARE: Signature =
    Signature { takes_modifiers: true, float_sources: true, ..COMPARE };
const TO_FLOAT: Signature = Signature { float_result: true, ..integer(1) };
const FROM_FLOAT: Signature = Signature { float_result: false, ..float(1) };
const TO_HALVES: Signature = Signature { sources: 2, ..FROM_FLOAT };
const SHIFT_64: Signature = Signature { wide_source: Some(1), result_words: 2, ..integer(2) };
const MAD_64: Signature = Signature { sources: 3, wide_source: Some(2), result_words: 2, ..CARRY };

const ONE: u32 = 1f32.to_bits();

macro_rules! fast_paths {
    ($x:ident; $($names:pat, $signature:expr => $results:expr;)*) => {
        pub(crate) fn find<B: Binder>(operation: &str, binder: B) -> Option<B::Bound> {
            match &*operation.replace("v_cmpx_", "v_cmp_") {
                $($names => {
                    struct This;
                    impl Operation for This {
                        const SIGNATURE: Signature = $signature;

                        #[inline(always)]
                        fn apply<L: Lanes>($x: Operands<L>) -> Results<L> {
                            $results
                        }
                    }
                    binder.bind::<This>()
                })*
                _ => None,
            }
        }
    };
}

fast_paths! { x;
    "v_mov_b32", integer(1) => word(x.a);
    "v_swap_b32", SWAP => pair([x.b, x.a]);
    "v_cndmask_b32", SELECT => word(x.mask.choose(x.b, x.a));

    "v_not_b32", integer(1) => word(!x.a);
    "v_and_b32", integer(2) => word(x.a & x.b);
    "v_or_b32", integer(2) => word(x.a | x.b);
    "v_xor_b32", integer(2) => word(x.a ^ x.b);
    "v_and_or_b32", integer(3) => word((x.a & x.b) | x.c);
    "v_or3_b32", integer(3) => word(x.a | x.b | x.c);
    "v_xor3_b32", integer(3) => word(x.a ^ x.b ^ x.c);
    "v_bfi_b32", integer(3) => word((x.a & x.b) | (!x.a & x.c));
    "v_lshlrev_b32", integer(2) => word(x.b << (x.a & 31));
    "v_lshrrev_b32", integer(2) => word(x.b >> (x.a & 31));
    "v_ashrrev_i32", integer(2) => word(x.b.shift_signed(x.a & 31));
    "v_lshl_or_b32", integer(3) => word((x.a << (x.b & 31)) | x.c);
    "v_lshl_add_u32", integer(3) => word((x.a << (x.b & 31)) + x.c);
    "v_add_lshl_u32", integer(3) => word((x.a + x.b) << (x.c & 31));
    "v_bfe_u32", integer(3) => word((x.a >> (x.b & 31)) & !(x.a.splat(!0) << (x.c & 31)));
    "v_bfe_i32", integer(3) => {
        let unused = (x.c.splat(0) - x.c) & 31;
        word((x.a.shift_signed(x.b & 31) << unused).shift_signed(unused) & !unused.equals(0))
    };
    "v_alignbit_b32", integer(3) => word(shift_right_64(x.b, x.a, x.c & 31)[0]);
    "v_lshlrev_b64", SHIFT_64 => pair(shift_left_64(x.b, x.high, x.a));
    "v_lshrrev_b64", SHIFT_64 => pair(shift_right_64(x.b, x.high, x.a));

    "v_add_nc_u32", integer(2) => word(x.a + x.b);
    "v_sub_nc_u32", integer(2) => word(x.a - x.b);
    "v_subrev_nc_u32", integer(2) => word(x.b - x.a);
    "v_add3_u32", integer(3) => word(x.a + x.b + x.c);
    "v_xad_u32", integer(3) => word((x.a ^ x.b) + x.c);
    "v_mul_lo_u32", integer(2) => word(x.a * x.b);
    "v_mul_u32_u24", integer(2) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff));
    "v_mad_u32_u24", integer(3) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff) + x.c);
    "v_mul_i32_i24", integer(2) => word(signed_24(x.a) * signed_24(x.b));
    "v_mad_i32_i24", integer(3) => word(signed_24(x.a) * signed_24(x.b) + x.c);
    "v_mul_hi_u32", integer(2) => word(x.a.times_high(x.b));
    "v_mul_hi_i32", integer(2) =>
        word(x.a.times_high(x.b) - (x.a.shift_signed(31) & x.b) - (x.b.shift_signed(31) & x.a));
    "v_mad_u64_u32" | "v_mad_co_u64_u32", MAD_64 =>
        add_64([x.a * x.b, x.a.times_high(x.b)], [x.c, x.high]);
    "v_add_co_u32", CARRY => Results { mask: x.a.exceeds(x.a + x.b), ..word(x.a + x.b) };
    "v_add_co_ci_u32", CARRY => add(x.a, x.b, x.mask);
    "v_sub_co_u32", CARRY => Results { mask: x.b.exceeds(x.a), ..word(x.a - x.b) };
    "v_sub_co_ci_u32", CARRY => {
        let sum = add(x.a, !x.b, !x.mask);
        Results { mask: !sum.mask, ..sum }
    };
    "v_min_u32", integer(2) => word(x.a.least(x.b));
    "v_max_u32", integer(2) => word(x.a.greatest(x.b));
    "v_min_i32", integer(2) => word(x.a.least_signed(x.b));
    "v_max_i32", integer(2) => word(x.a.greatest_signed(x.b));
    "v_med3_i32", integer(3) =>
        word(x.a.least_signed(x.b).greatest_signed(x.a.greatest_signed(x.b).least_signed(x.c)));

    "v_add_f32", float(2) => word(x.a.float_plus(x.b));
    "v_sub_f32", float(2) => word(x.a.float_minus(x.b));
    "v_subrev_f32", float(2) => word(x.b.float_minus(x.a));
    "v_mul_f32", float(2) => word(x.a.float_times(x.b));
    "v_fma_f32" | "v_fmac_f32" | "v_fmaak_f32" | "v_fmamk_f32" | "v_interp_p10_f32"
        | "v_interp_p2_f32", float(3) => word(x.a.fused(x.b, x.c));
    "v_mad_f32" | "v_mac_f32" | "v_madak_f32" | "v_madmk_f32", float(3) => {
        let product = x.a.float_times(x.b);
        always_flushed(product.float_plus(x.c), [x.a, x.b, x.c, product])
    };
    "v_rcp_f32" | "v_rcp_iflag_f32", float(1) =>
        always_flushed(x.a.splat(ONE).float_over(x.a), [x.a]);
    "v_sqrt_f32", float(1) => always_flushed(x.a.square_root(), [x.a]);
    "v_min_f32" | "v_min_num_f32", float(2) => choice(lesser(x.a, x.b), x.a.unordered(x.b));
    "v_max_f32" | "v_max_num_f32", float(2) => choice(greater(x.a, x.b), x.a.unordered(x.b));
    "v_min3_f32" | "v_min3_num_f32", float(3) => choice(lesser(lesser(x.a, x.b), x.c), any_nan(&x));
    "v_max3_f32" | "v_max3_num_f32", float(3) => choice(greater(greater(x.a, x.b), x.c), any_nan(&x));
    "v_med3_f32" | "v_med3_num_f32", float(3) =>
        choice(greater(lesser(x.a, x.b), lesser(greater(x.a, x.b), x.c)), any_nan(&x));
    "v_floor_f32", float(1) => word(x.a.floor());
    "v_ceil_f32", float(1) => word(x.a.ceiling());
    "v_trunc_f32", float(1) => word(x.a.truncated());
    "v_rndne_f32", float(1) => word(x.a.nearest());
    "v_fract_f32", float(1) => {
        let fraction = x.a.float_minus(x.a.floor());
        Results { needs_fallback: fraction.unordered(fraction), ..word(fraction.least(ONE - 1)) }
    };
    "v_cvt_f32_i32", TO_FLOAT => word(x.a.as_float());
    // Both parts are exact, so the sum rounds once.
    "v_cvt_f32_u32", TO_FLOAT =>
        word((x.a >> 16).as_float().float_times(65536f32.to_bits()).float_plus((x.a & 0xffff).as_float()));
    "v_cvt_f32_ubyte0", TO_FLOAT => word((x.a & 0xff).as_float());
    "v_cvt_f32_ubyte1", TO_FLOAT => word(((x.a >> 8) & 0xff).as_float());
    "v_cvt_f32_ubyte2", TO_FLOAT => word(((x.a >> 16) & 0xff).as_float());
    "v_cvt_f32_ubyte3", TO_FLOAT => word((x.a >> 24).as_float());
    "v_cvt_pk_rtz_f16_f32", TO_HALVES => {
        let (low, high) = (truncated_half(x.a), truncated_half(x.b));
        Results { needs_fallback: low.needs_fallback | high.needs_fallback, ..word(low.words[0] | (high.words[0] << 16)) }
    };
    "v_cvt_i32_f32", FROM_FLOAT => within_range(x.a, x.a.as_integer());
    "v_cvt_u32_f32", FROM_FLOAT => within_range(x.a, x.a.as_integer().greatest_signed(0));

    "v_cmp_eq_u32" | "v_cmp_eq_i32", COMPARE => test(x.a.equals(x.b));
    "v_cmp_ne_u32" | "v_cmp_ne_i32", COMPARE => test(!x.a.equals(x.b));
    "v_cmp_lt_u32", COMPARE => test(x.b.exceeds(x.a));
    "v_cmp_le_u32", COMPARE => test(x.a.least(x.b).equals(x.a));
    "v_cmp_gt_u32", COMPARE => test(x.a.exceeds(x.b));
    "v_cmp_ge_u32", COMPARE => test(x.a.least(x.b).equals(x.b));
    "v_cmp_lt_i32", COMPARE => test(x.b.exceeds_signed(x.a));
    "v_cmp_le_i32", COMPARE => test(!x.a.exceeds_signed(x.b));
    "v_cmp_gt_i32", COMPARE => test(x.a.exceeds_signed(x.b));
    "v_cmp_ge_i32", COMPARE => test(!x.b.exceeds_signed(x.a));
    "v_cmp_eq_f32", FLOAT_COMPARE => test(x.a.float_equals(x.b));
    "v_cmp_lt_f32", FLOAT_COMPARE => test(x.a.float_below(x.b));
    "v_cmp_le_f32", FLOAT_COMPARE => test(x.a.float_at_most(x.b));
    "v_cmp_gt_f32", FLOAT_COMPARE => test(x.b.float_below(x.a));
    "v_cmp_ge_f32", FLOAT_COMPARE => test(x.b.float_at_most(x.a));
    "v_cmp_neq_f32", FLOAT_COMPARE => test(!x.a.float_equals(x.b));
    "v_cmp_nlt_f32", FLOAT_COMPARE => test(!x.a.float_below(x.b));
    "v_cmp_nle_f32", FLOAT_COMPARE => test(!x.a.float_at_most(x.b));
    "v_cmp_ngt_f32", FLOAT_COMPARE => test(!x.b.float_below(x.a));
    "v_cmp_nge_f32", FLOAT_COMPARE => test(!x.b.float_at_most(x.a));
}

#[inline(always)]
fn pair<L: Lanes>(words: [LaneWords<L>; 2]) -> Results<L> {
    let none = words[0].splat(0);
    Results { words, mask: none, needs_fallback: none }
}

#[inline(always)]
fn word<L: Lanes>(value: LaneWords<L>) -> Results<L> {
    pair([value; 2])
}

#[inline(always)]
fn test<L: Lanes>(mask: LaneWords<L>) -> Results<L> {
    Results { mask, ..word(mask) }
}

#[inline(always)]
fn add<L: Lanes>(a: LaneWords<L>, b: LaneWords<L>, carry: LaneWords<L>) -> Results<L> {
    let partial = a + b;
    Results { mask: a.exceeds(partial) | (carry & partial.equals(!0)), ..word(partial - carry) }
}

#[inline(always)]
fn add_64<L: Lanes>(a: [LaneWords<L>; 2], b: [LaneWords<L>; 2]) -> Results<L> {
    let low = a[0] + b[0];
    let high = add(a[1], b[1], a[0].exceeds(low));
    Results { words: [low, high.words[0]], ..high }
}

#[inline(always)]
fn shift_left_64<L: Lanes>(
    low: LaneWords<L>,
    high: LaneWords<L>,
    count: LaneWords<L>,
) -> [LaneWords<L>; 2] {
    let (within, short) = (count & 31, (count & 32).equals(0));
    // Two shifts, because one by 32 is out of range.
    let (low, high) = (low << within, (high << within) | ((low >> 1) >> (within ^ 31)));
    [short & low, short.choose(high, low)]
}

#[inline(always)]
fn shift_right_64<L: Lanes>(
    low: LaneWords<L>,
    high: LaneWords<L>,
    count: LaneWords<L>,
) -> [LaneWords<L>; 2] {
    let (within, short) = (count & 31, (count & 32).equals(0));
    let (low, high) = ((low >> within) | ((high << 1) << (within ^ 31)), high >> within);
    [short.choose(low, high), short & high]
}

#[inline(always)]
fn signed_24<L: Lanes>(value: LaneWords<L>) -> LaneWords<L> {
    (value << 8).shift_signed(8)
}

/// Equal floats differ at most in the sign of zero, and -0 is the lesser.
#[inline(always)]
fn lesser<L: Lanes>(a: LaneWords<L>, b: LaneWords<L>) -> LaneWords<L> {
    a.float_equals(b).choose(a | b, a.float_below(b).choose(a, b))
}

#[inline(always)]
fn greater<L: Lanes>(a: LaneWords<L>, b: LaneWords<L>) -> LaneWords<L> {
    a.float_equals(b).choose(a & b, b.float_below(a).choose(a, b))
}

#[inline(always)]
fn any_nan<L: Lanes>(x: &Operands<L>) -> LaneWords<L> {
    x.a.unordered(x.b) | x.c.unordered(x.c)
}

#[inline(always)]
fn choice<L: Lanes>(chosen: LaneWords<L>, needs_fallback: LaneWords<L>) -> Results<L> {
    Results { needs_fallback, ..word(chosen) }
}

/// It leaves infinities, NaNs and results that are denormal to the definition.
#[inline(always)]
fn truncated_half<L: Lanes>(float: LaneWords<L>) -> Results<L> {
    const REBIAS: u32 = (127 - 15) << 10;
    let rebiased = ((float & 0x7fff_ffff) >> 13) - REBIAS;
    let is_normal = rebiased.exceeds_signed(0x3ff);
    let vanishes = float.splat((-9i32 << 10) as u32).exceeds_signed(rebiased);
    let needs_fallback =
        !(is_normal | vanishes) | rebiased.exceeds_signed((0xff << 10) - REBIAS - 1);
    let magnitude = rebiased.least_signed(0x7bff) & is_normal;
    Results { needs_fallback, ..word(magnitude | ((float >> 16) & 0x8000)) }
}

/// The result of an operation that has no denormals, whatever MODE says.
#[inline(always)]
fn always_flushed<L: Lanes, const N: usize>(
    result: LaneWords<L>,
    others: [LaneWords<L>; N],
) -> Results<L> {
    let mut rank = result.denormal_rank();
    for other in others {
        rank = rank.greatest(other.denormal_rank());
    }
    Results { needs_fallback: rank.ranks_as_denormal(), ..word(result) }
}

#[inline(always)]
fn within_range<L: Lanes>(float: LaneWords<L>, integer: LaneWords<L>) -> Results<L> {
    let largest = (i32::MAX as f32).to_bits() - 1;
    Results { needs_fallback: (float & 0x7fff_ffff).exceeds_signed(largest), ..word(integer) }
}
