//! The three steps that surround Newton-Raphson iteration in a correctly rounded division.
//!
//! The guides' pseudocode for the first two does not divide correctly: see `docs/errata.md`.

use super::format::{Format, Unpacked};
use super::fused::multiply_add;
use super::number::Float;
use super::{arithmetic, parts};
use crate::mode::Mode;

/// The power of two by which operands are moved away from the ends of the range.
fn step<F: Float>() -> i32 {
    if F::FORMAT == Format::DOUBLE { 128 } else { 64 }
}

/// Scales `x`, which is the denominator or the numerator, so that no step of the iteration
/// overflows or is denormal. The flag is set if only one of the two is scaled, so that the quotient
/// must be scaled back.
pub(crate) fn scale<F: Float>(mode: Mode, x: F, denominator: F, numerator: F) -> (F, bool) {
    let [x, denominator, numerator] = [x, denominator, numerator].map(|value| value.input(mode));
    let (below, above) = (denominator.exponent_field(), numerator.exponent_field());
    let (far, tiny) = if F::FORMAT == Format::DOUBLE { (768, 53) } else { (96, 24) };
    let reciprocal_is_tiny = below >= 2 * F::FORMAT.bias() - 1;
    let (denominator_steps, numerator_steps) = match above - below {
        gap if gap >= far => (1, 0),
        gap if gap <= -far && reciprocal_is_tiny => (-1, 0),
        gap if gap <= -far => (0, 1),
        _ if reciprocal_is_tiny => (-1, -1),
        _ if below == 0 || above <= tiny => (1, 1),
        _ => (0, 0),
    };
    let steps = if x.bits() == denominator.bits() { denominator_steps } else { numerator_steps };
    let scaled = match denominator.is_zero() || numerator.is_zero() {
        true => F::default_nan(),
        false => parts::ldexp(mode, x, steps * step::<F>()),
    };
    (scaled, denominator_steps != numerator_steps)
}

/// The last multiply-add. With `rescale` it undoes [`scale`], in the direction that the size of
/// the quotient `c` shows. The operands are never flushed, and a NaN is always made quiet.
pub(crate) fn fmas<F: Float>(mode: Mode, a: F, b: F, c: F, rescale: bool) -> F {
    let mode = mode.with_quiet_nans();
    if !rescale {
        return arithmetic::fma(mode.with_input_denormals(), a, b, c);
    }
    let direction = if c.exponent_field() > F::FORMAT.bias() { 1 } else { -1 };
    multiply_add(mode, [a, b, c], direction * step::<F>())
}

/// Gives the quotient its sign, or replaces it where the iteration could not find it.
pub(crate) fn fixup<F: Float>(mode: Mode, quotient: F, denominator: F, numerator: F) -> F {
    let (denominator, numerator) = (denominator.input(mode), numerator.input(mode));
    let negative = denominator.is_negative() != numerator.is_negative();
    let is_special = |x: F| x.is_zero() || !x.is_finite();
    let gap = numerator.exponent_field() - denominator.exponent_field();
    let vanishes = gap < -(F::FORMAT.bias() + F::FORMAT.fraction_bits as i32);
    if is_special(denominator) || is_special(numerator) {
        F::result(
            mode.with_quiet_nans(),
            numerator.wide() / denominator.wide(),
            [numerator, denominator],
        )
    } else if vanishes && F::FORMAT != Format::HALF {
        F::pack(mode, Unpacked { negative, significand: 1, exponent: gap })
    } else if quotient.is_finite() {
        F::signed(negative, quotient.magnitude())
    } else {
        F::overflowed(mode, negative)
    }
}
