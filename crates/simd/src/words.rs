//! The primitives that fast paths are made of. A condition is a word of all ones or all zeros.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u8x64, u32x16, u64x8};

/// A test for denormals in one multiplication and one unsigned compare. A float's *rank* is its bits
/// times -2, which drops the sign, leaves zero at 0, and gives denormals the highest ranks. The
/// maximum of several ranks so tests several floats at once.
pub mod denormal {
    /// What the bits are multiplied by.
    pub const FACTOR: u32 = 2u32.wrapping_neg();
    /// The least rank that needs the fallback. It is the rank of the smallest normal number,
    /// because the host rounds some results up to that number which the GPU flushes.
    pub const LEAST_RANK: u32 = f32::MIN_POSITIVE.to_bits().wrapping_mul(FACTOR);
}

/// A word in each of several lanes, with the usual operators.
#[derive(Clone, Copy)]
pub(crate) struct LaneWords<L>(pub L);

/// A word for each lane, or one constant for every lane.
pub(crate) trait Operand<L> {
    fn beside(self, like: L) -> L;
}

impl<L> Operand<L> for LaneWords<L> {
    #[inline(always)]
    fn beside(self, _: L) -> L {
        self.0
    }
}

impl<L: Lanes> Operand<L> for u32 {
    #[inline(always)]
    fn beside(self, like: L) -> L {
        L::constant(like, self)
    }
}

/// A value in a formula.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    /// The number of a source, and 0 for its low word or 1 for its high one.
    Source(usize, usize),
    /// The lane's bit of the mask that the instruction reads, as a condition.
    Mask,
    /// The same word in every lane.
    Constant(u32),
    /// A primitive, and the indices of the earlier terms that are its operands. One with fewer than
    /// three operands repeats the first.
    Apply(Primitive, [usize; 3]),
}

/// A term of the formula that is being recorded.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    terms: &'a RefCell<Vec<Term>>,
    pub(crate) number: usize,
}

impl<'a> Symbol<'a> {
    #[inline(never)]
    pub(crate) fn new(terms: &'a RefCell<Vec<Term>>, term: Term) -> Self {
        let number = terms.borrow().len();
        terms.borrow_mut().push(term);
        Self { terms, number }
    }

    fn constant(self, value: u32) -> Self {
        Self::new(self.terms, Term::Constant(value))
    }

    #[inline(never)]
    fn apply(self, primitive: Primitive, others: &[Self]) -> Self {
        let other = |index: usize| others.get(index).unwrap_or(&self).number;
        Self::new(self.terms, Term::Apply(primitive, [self.number, other(0), other(1)]))
    }
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident: $name:ident($a:ident $(, $other:ident)*) = $body:expr;)*) => {
        /// An operation on each lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the names say it")]
        pub enum Primitive {
            $($(#[$doc])* $variant,)*
        }

        /// The host's vectors, or symbols that record a formula.
        pub(crate) trait Lanes: Copy {
            fn constant(like: Self, value: u32) -> Self;
            $(fn $name($a: Self $(, $other: Self)*) -> Self;)*
        }

        impl<S: Simd> Lanes for u32x16<S> {
            #[inline(always)]
            fn constant(like: Self, value: u32) -> Self {
                Self::splat(like.simd, value)
            }

            $(#[inline(always)]
            fn $name($a: Self $(, $other: Self)*) -> Self {
                bits($body)
            })*
        }

        impl Lanes for Symbol<'_> {
            fn constant(like: Self, value: u32) -> Self {
                like.constant(value)
            }

            $(fn $name($a: Self $(, $other: Self)*) -> Self {
                $a.apply(Primitive::$variant, &[$($other),*])
            })*
        }

        impl<L: Lanes> LaneWords<L> {
            $(#[inline(always)]
            pub(crate) fn $name(self $(, $other: impl Operand<L>)*) -> Self {
                Self(L::$name(self.0 $(, $other.beside(self.0))*))
            })*
        }
    };
}

primitives! {
    And: and(a, b) = a & b;
    Or: or(a, b) = a | b;
    Xor: xor(a, b) = a ^ b;
    /// The count must be less than 32, as in the other shifts.
    ShiftLeft: shift_left(a, b) = a << b;
    ShiftRight: shift_right(a, b) = a >> b;
    ShiftSigned: shift_signed(a, b) = signed(a) >> signed(b);
    Plus: plus(a, b) = a + b;
    Minus: minus(a, b) = a - b;
    Times: times(a, b) = a * b;
    /// The upper half of the unsigned product.
    TimesHigh: times_high(a, b) = product_high(a, b);
    Least: least(a, b) = a.min(b);
    Greatest: greatest(a, b) = a.max(b);
    LeastSigned: least_signed(a, b) = signed(a).min(signed(b));
    GreatestSigned: greatest_signed(a, b) = signed(a).max(signed(b));
    Equals: equals(a, b) = condition(a.simd_eq(b));
    ExceedsSigned: exceeds_signed(a, b) = condition(signed(a).simd_gt(signed(b)));
    /// The second operand where the first holds, and else the third.
    Choose: choose(a, b, c) = holds(a).select(b, c);

    FloatPlus: float_plus(a, b) = real(a) + real(b);
    FloatMinus: float_minus(a, b) = real(a) - real(b);
    FloatTimes: float_times(a, b) = real(a) * real(b);
    FloatOver: float_over(a, b) = real(a) / real(b);
    Fused: fused(a, b, c) = real(a).mul_add_precise(real(b), real(c));
    SquareRoot: square_root(a) = real(a).sqrt();
    Floor: floor(a) = real(a).floor();
    Ceiling: ceiling(a) = real(a).ceil();
    Truncated: truncated(a) = real(a).trunc();
    Nearest: nearest(a) = real(a).round_ties_even();
    FloatEquals: float_equals(a, b) = condition(real(a).simd_eq(real(b)));
    FloatBelow: float_below(a, b) = condition(real(a).simd_lt(real(b)));
    FloatAtMost: float_at_most(a, b) = condition(real(a).simd_le(real(b)));
    /// Whether either operand is a NaN.
    Unordered: unordered(a, b) = condition(real(a).is_nan() | real(b).is_nan());
    /// From a signed integer.
    AsFloat: as_float(a) = signed(a).to_float::<f32x16<S>>();
    /// To a signed integer, by truncation. Beyond that range, the result depends on the host.
    AsInteger: as_integer(a) = real(a).to_int::<i32x16<S>>();
}

macro_rules! operators {
    ($($trait:ident $method:ident $name:ident),*) => {$(
        impl<L: Lanes, O: Operand<L>> $trait<O> for LaneWords<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: O) -> Self {
                self.$name(other)
            }
        }
    )*};
}

operators!(BitAnd bitand and, BitOr bitor or, BitXor bitxor xor, Shl shl shift_left, Shr shr shift_right);
operators!(Add add plus, Sub sub minus, Mul mul times);

impl<L: Lanes> Not for LaneWords<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

impl<L: Lanes> LaneWords<L> {
    #[inline(always)]
    pub(crate) fn splat(self, value: u32) -> Self {
        Self(L::constant(self.0, value))
    }

    #[inline(always)]
    pub(crate) fn exceeds(self, other: Self) -> Self {
        (self ^ (1 << 31)).exceeds_signed(other ^ (1 << 31))
    }

    #[inline(always)]
    pub(crate) fn denormal_rank(self) -> Self {
        self * denormal::FACTOR
    }

    #[inline(always)]
    pub(crate) fn ranks_as_denormal(self) -> Self {
        self.greatest(denormal::LEAST_RANK).equals(self)
    }
}

#[inline(always)]
pub(crate) fn condition<S: Simd>(mask: mask32x16<S>) -> u32x16<S> {
    let none = u32x16::splat(mask.token(), 0);
    mask.select(!none, none)
}

#[inline(always)]
pub(crate) fn holds<S: Simd>(condition: u32x16<S>) -> mask32x16<S> {
    signed(condition).simd_lt(0)
}

#[inline(always)]
fn bits<S: Simd>(value: impl Bytes<Bytes = u8x64<S>>) -> u32x16<S> {
    value.bitcast()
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
fn product_high<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let (first, second): (u64x8<S>, u64x8<S>) = a.widening_mul(b);
    bits(first).deinterleave(bits(second)).1
}
