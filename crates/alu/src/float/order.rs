//! Minima, maxima, clamping and classes. Here -0 is below +0.

use super::number::Float;
use crate::mode::Mode;

/// A way to choose one of two floats.
pub(crate) trait Choice {
    /// The result when at least one operand is a NaN.
    fn with_nan<F: Float>(mode: Mode, a: F, b: F) -> F;
}

/// Before gfx12: a number wins over a NaN, unless that signals and MODE asks for IEEE's rules.
/// Of two NaNs, RDNA3's pseudocode takes the first, and Vega's and RDNA2's the second.
pub(crate) struct ByMode<const TAKES_FIRST_NAN: bool>;

/// IEEE 754's `minimumNumber`: a number wins over any NaN.
pub(crate) struct Number;

/// IEEE 754's `minimum`: the first NaN wins. RDNA4's pseudocode prefers one that signals, but gfx1201
/// does not (rocjitsu, `minmax.h`).
pub(crate) struct Propagating;

impl<const TAKES_FIRST_NAN: bool> Choice for ByMode<TAKES_FIRST_NAN> {
    #[inline]
    fn with_nan<F: Float>(mode: Mode, a: F, b: F) -> F {
        if mode.has(Mode::IEEE) && a.is_signalling() {
            a.quieted()
        } else if mode.has(Mode::IEEE) && b.is_signalling() {
            b.quieted()
        } else if b.is_nan() && (TAKES_FIRST_NAN || !a.is_nan()) {
            a
        } else {
            b
        }
    }
}

impl Choice for Number {
    #[inline]
    fn with_nan<F: Float>(_: Mode, a: F, b: F) -> F {
        match (a.is_nan(), b.is_nan()) {
            (true, true) => a.quieted(),
            (true, false) => b,
            (false, _) => a,
        }
    }
}

impl Choice for Propagating {
    #[inline]
    fn with_nan<F: Float>(_: Mode, a: F, b: F) -> F {
        if a.is_nan() { a.quieted() } else { b.quieted() }
    }
}

#[inline]
fn is_below<F: Float>(a: F, b: F) -> bool {
    let rank = |x: F| if x.is_negative() { !(x.magnitude() as i64) } else { x.magnitude() as i64 };
    rank(a) < rank(b)
}

/// The lower or the higher operand. Operands are flushed as MODE says, and the result never is.
#[inline]
fn choose<F: Float, C: Choice>(mode: Mode, a: F, b: F, lower: bool) -> F {
    let (a, b) = (a.input(mode), b.input(mode));
    if a.is_nan() || b.is_nan() {
        C::with_nan(mode, a, b)
    } else if is_below(a, b) == lower {
        a
    } else {
        b
    }
}

#[inline]
pub(crate) fn min<F: Float, C: Choice>(mode: Mode, a: F, b: F) -> F {
    choose::<F, C>(mode, a, b, true)
}

#[inline]
pub(crate) fn max<F: Float, C: Choice>(mode: Mode, a: F, b: F) -> F {
    choose::<F, C>(mode, a, b, false)
}

#[inline]
pub(crate) fn min3<F: Float, C: Choice>(mode: Mode, a: F, b: F, c: F) -> F {
    min::<F, C>(mode, min::<F, C>(mode, a, b), c)
}

#[inline]
pub(crate) fn max3<F: Float, C: Choice>(mode: Mode, a: F, b: F, c: F) -> F {
    max::<F, C>(mode, max::<F, C>(mode, a, b), c)
}

#[inline]
pub(crate) fn minmax<F: Float, C: Choice>(mode: Mode, a: F, b: F, c: F) -> F {
    max::<F, C>(mode, min::<F, C>(mode, a, b), c)
}

#[inline]
pub(crate) fn maxmin<F: Float, C: Choice>(mode: Mode, a: F, b: F, c: F) -> F {
    min::<F, C>(mode, max::<F, C>(mode, a, b), c)
}

#[inline]
pub(crate) fn med3<F: Float, C: Choice>(mode: Mode, a: F, b: F, c: F) -> F {
    if a.is_nan() || b.is_nan() || c.is_nan() {
        return min3::<F, C>(mode, a, b, c);
    }
    max::<F, C>(mode, min::<F, C>(mode, a, b), maxmin::<F, C>(mode, a, b, c))
}

/// The `clamp` modifier: the nearest value from +0 to 1.
#[inline]
pub(crate) fn saturate<F: Float>(mode: Mode, x: F) -> F {
    if x.is_nan() && !mode.has(Mode::DX10_CLAMP) {
        x
    } else if x.is_nan() || x.is_negative() {
        F::with_bits(0)
    } else {
        F::with_bits(x.bits().min(F::FORMAT.one()))
    }
}

/// Whether `classes` has the bit for the class of `x`: signalling NaN, quiet NaN, then each kind of
/// number from -infinity to +infinity. Denormals are never flushed.
#[inline]
pub(crate) fn is_in_class<F: Float>(x: F, classes: u32) -> bool {
    let steps_from_zero =
        u32::from(!x.is_zero()) + u32::from(x.exponent_field() != 0) + u32::from(!x.is_finite());
    let class = match (x.is_nan(), x.is_negative()) {
        (true, _) => u32::from(!x.is_signalling()),
        (false, true) => 5 - steps_from_zero,
        (false, false) => 6 + steps_from_zero,
    };
    classes >> class & 1 != 0
}
