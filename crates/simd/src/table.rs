//! The formula of each fast path. `quadwave_jit::fast_path` says which operations use it.

use crate::operation::{Binder, Operands, Operation, Results, Signature};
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
    ($x:ident; $($variant:ident, $signature:expr => $results:expr;)*) => {
        /// A computation that has a fast path. Several operations may share one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs, reason = "named after a vector operation that computes it")]
        pub enum FastPath {
            $($variant,)*
        }

        impl FastPath {
            pub(crate) fn bind<B: Binder>(self, binder: B) -> Option<B::Bound> {
                match self {
                    $(Self::$variant => {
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
                }
            }
        }
    };
}

fast_paths! { x;
    MovB32, integer(1) => word(x.a);
    SwapB32, SWAP => pair([x.b, x.a]);
    CndmaskB32, SELECT => word(x.mask.choose(x.b, x.a));

    NotB32, integer(1) => word(!x.a);
    AndB32, integer(2) => word(x.a & x.b);
    OrB32, integer(2) => word(x.a | x.b);
    XorB32, integer(2) => word(x.a ^ x.b);
    AndOrB32, integer(3) => word((x.a & x.b) | x.c);
    Or3B32, integer(3) => word(x.a | x.b | x.c);
    Xor3B32, integer(3) => word(x.a ^ x.b ^ x.c);
    BfiB32, integer(3) => word((x.a & x.b) | (!x.a & x.c));
    LshlrevB32, integer(2) => word(x.b << (x.a & 31));
    LshrrevB32, integer(2) => word(x.b >> (x.a & 31));
    AshrrevI32, integer(2) => word(x.b.shift_signed(x.a & 31));
    LshlOrB32, integer(3) => word((x.a << (x.b & 31)) | x.c);
    LshlAddU32, integer(3) => word((x.a << (x.b & 31)) + x.c);
    AddLshlU32, integer(3) => word((x.a + x.b) << (x.c & 31));
    BfeU32, integer(3) => word((x.a >> (x.b & 31)) & !(x.a.splat(!0) << (x.c & 31)));
    BfeI32, integer(3) => {
        let unused = (x.c.splat(0) - x.c) & 31;
        word((x.a.shift_signed(x.b & 31) << unused).shift_signed(unused) & !unused.equals(0))
    };
    AlignbitB32, integer(3) => word(shift_right_64(x.b, x.a, x.c & 31)[0]);
    LshlrevB64, SHIFT_64 => pair(shift_left_64(x.b, x.high, x.a));
    LshrrevB64, SHIFT_64 => pair(shift_right_64(x.b, x.high, x.a));

    AddNcU32, integer(2) => word(x.a + x.b);
    SubNcU32, integer(2) => word(x.a - x.b);
    SubrevNcU32, integer(2) => word(x.b - x.a);
    Add3U32, integer(3) => word(x.a + x.b + x.c);
    XadU32, integer(3) => word((x.a ^ x.b) + x.c);
    MulLoU32, integer(2) => word(x.a * x.b);
    MulU32U24, integer(2) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff));
    MadU32U24, integer(3) => word((x.a & 0xff_ffff) * (x.b & 0xff_ffff) + x.c);
    MulI32I24, integer(2) => word(signed_24(x.a) * signed_24(x.b));
    MadI32I24, integer(3) => word(signed_24(x.a) * signed_24(x.b) + x.c);
    MulHiU32, integer(2) => word(x.a.times_high(x.b));
    MulHiI32, integer(2) =>
        word(x.a.times_high(x.b) - (x.a.shift_signed(31) & x.b) - (x.b.shift_signed(31) & x.a));
    MadU64U32, MAD_64 =>
        add_64([x.a * x.b, x.a.times_high(x.b)], [x.c, x.high]);
    AddCoU32, CARRY => Results { mask: x.a.exceeds(x.a + x.b), ..word(x.a + x.b) };
    AddCoCiU32, CARRY => add(x.a, x.b, x.mask);
    SubCoU32, CARRY => Results { mask: x.b.exceeds(x.a), ..word(x.a - x.b) };
    SubCoCiU32, CARRY => {
        let sum = add(x.a, !x.b, !x.mask);
        Results { mask: !sum.mask, ..sum }
    };
    MinU32, integer(2) => word(x.a.least(x.b));
    MaxU32, integer(2) => word(x.a.greatest(x.b));
    MinI32, integer(2) => word(x.a.least_signed(x.b));
    MaxI32, integer(2) => word(x.a.greatest_signed(x.b));
    Med3I32, integer(3) =>
        word(x.a.least_signed(x.b).greatest_signed(x.a.greatest_signed(x.b).least_signed(x.c)));

    AddF32, float(2) => word(x.a.float_plus(x.b));
    SubF32, float(2) => word(x.a.float_minus(x.b));
    SubrevF32, float(2) => word(x.b.float_minus(x.a));
    MulF32, float(2) => word(x.a.float_times(x.b));
    FmaF32, float(3) => word(x.a.fused(x.b, x.c));
    MadF32, float(3) => {
        let product = x.a.float_times(x.b);
        always_flushed(product.float_plus(x.c), [x.a, x.b, x.c, product])
    };
    RcpF32, float(1) =>
        always_flushed(x.a.splat(ONE).float_over(x.a), [x.a]);
    SqrtF32, float(1) => always_flushed(x.a.square_root(), [x.a]);
    MinF32, float(2) => choice(lesser(x.a, x.b), x.a.unordered(x.b));
    MaxF32, float(2) => choice(greater(x.a, x.b), x.a.unordered(x.b));
    Min3F32, float(3) => choice(lesser(lesser(x.a, x.b), x.c), any_nan(&x));
    Max3F32, float(3) => choice(greater(greater(x.a, x.b), x.c), any_nan(&x));
    Med3F32, float(3) =>
        choice(greater(lesser(x.a, x.b), lesser(greater(x.a, x.b), x.c)), any_nan(&x));
    FloorF32, float(1) => word(x.a.floor());
    CeilF32, float(1) => word(x.a.ceiling());
    TruncF32, float(1) => word(x.a.truncated());
    RndneF32, float(1) => word(x.a.nearest());
    FractF32, float(1) => {
        let fraction = x.a.float_minus(x.a.floor());
        Results { needs_fallback: fraction.unordered(fraction), ..word(fraction.least(ONE - 1)) }
    };
    CvtF32I32, TO_FLOAT => word(x.a.as_float());
    // Both parts are exact, so the sum rounds once.
    CvtF32U32, TO_FLOAT =>
        word((x.a >> 16).as_float().float_times(65536f32.to_bits()).float_plus((x.a & 0xffff).as_float()));
    CvtF32Ubyte0, TO_FLOAT => word((x.a & 0xff).as_float());
    CvtF32Ubyte1, TO_FLOAT => word(((x.a >> 8) & 0xff).as_float());
    CvtF32Ubyte2, TO_FLOAT => word(((x.a >> 16) & 0xff).as_float());
    CvtF32Ubyte3, TO_FLOAT => word((x.a >> 24).as_float());
    CvtPkRtzF16F32, TO_HALVES => {
        let (low, high) = (truncated_half(x.a), truncated_half(x.b));
        Results { needs_fallback: low.needs_fallback | high.needs_fallback, ..word(low.words[0] | (high.words[0] << 16)) }
    };
    CvtI32F32, FROM_FLOAT => within_range(x.a, x.a.as_integer());
    CvtU32F32, FROM_FLOAT => within_range(x.a, x.a.as_integer().greatest_signed(0));

    CmpEqU32, COMPARE => test(x.a.equals(x.b));
    CmpNeU32, COMPARE => test(!x.a.equals(x.b));
    CmpLtU32, COMPARE => test(x.b.exceeds(x.a));
    CmpLeU32, COMPARE => test(x.a.least(x.b).equals(x.a));
    CmpGtU32, COMPARE => test(x.a.exceeds(x.b));
    CmpGeU32, COMPARE => test(x.a.least(x.b).equals(x.b));
    CmpLtI32, COMPARE => test(x.b.exceeds_signed(x.a));
    CmpLeI32, COMPARE => test(!x.a.exceeds_signed(x.b));
    CmpGtI32, COMPARE => test(x.a.exceeds_signed(x.b));
    CmpGeI32, COMPARE => test(!x.b.exceeds_signed(x.a));
    CmpEqF32, FLOAT_COMPARE => test(x.a.float_equals(x.b));
    CmpLtF32, FLOAT_COMPARE => test(x.a.float_below(x.b));
    CmpLeF32, FLOAT_COMPARE => test(x.a.float_at_most(x.b));
    CmpGtF32, FLOAT_COMPARE => test(x.b.float_below(x.a));
    CmpGeF32, FLOAT_COMPARE => test(x.b.float_at_most(x.a));
    CmpNeqF32, FLOAT_COMPARE => test(!x.a.float_equals(x.b));
    CmpNltF32, FLOAT_COMPARE => test(!x.a.float_below(x.b));
    CmpNleF32, FLOAT_COMPARE => test(!x.a.float_at_most(x.b));
    CmpNgtF32, FLOAT_COMPARE => test(!x.b.float_below(x.a));
    CmpNgeF32, FLOAT_COMPARE => test(!x.b.float_at_most(x.a));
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

/// `carry` is a condition, so subtracting it adds one.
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

/// Converts an f32 to an f16, towards zero. Infinities, NaNs and denormal results need the fallback.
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

/// The result of an operation that flushes denormals whatever MODE says. A denormal in `result` or
/// `others` needs the fallback.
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

/// The conversion `integer` of `float`, which needs the fallback if it does not fit an `i32`.
#[inline(always)]
fn within_range<L: Lanes>(float: LaneWords<L>, integer: LaneWords<L>) -> Results<L> {
    let largest = (i32::MAX as f32).to_bits() - 1;
    Results { needs_fallback: (float & 0x7fff_ffff).exceeds_signed(largest), ..word(integer) }
}
