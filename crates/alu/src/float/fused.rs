//! Multiply-add in integer arithmetic, for the roundings that the host cannot do.

use super::format::Unpacked;
use super::number::Float;
use crate::mode::{Mode, Rounding};

/// A term of a sum. Its top bit is bit 126, which leaves room for a carry.
#[derive(Clone, Copy)]
struct Term {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl Term {
    /// The exponent of a zero. It is below every other term's, so that aligning a zero never shifts anything else.
    const ZERO_EXPONENT: i32 = -100_000;

    fn new(negative: bool, significand: u128, exponent: i32) -> Self {
        let shift = significand.leading_zeros() - 1;
        let exponent = if significand == 0 { Self::ZERO_EXPONENT } else { exponent - shift as i32 };
        Self { negative, significand: significand << shift, exponent }
    }
}

/// Shifts right, and sets the lowest bit if anything was lost.
fn shift_sticky(value: u128, distance: u32) -> u128 {
    let kept = value.checked_shr(distance).unwrap_or(0);
    kept | u128::from(value != 0 && value.trailing_zeros() < distance)
}

/// The operands of `a * b + c` that a NaN result may come from. An invalid product, zero times
/// infinity, hides a NaN in `c` (rocjitsu, `f16_fma_nan_cases`).
#[inline]
pub(super) fn nan_candidates<F: Float>([a, b, c]: [F; 3], product: f64) -> [F; 3] {
    [a, b, if product.is_nan() { b } else { c }]
}

/// `(a * b + c) * 2^scale`, rounded once. The operands are not flushed.
pub(super) fn multiply_add<F: Float>(mode: Mode, operands: [F; 3], scale: i32) -> F {
    if !operands.iter().all(|operand| operand.is_finite()) {
        // Only the sign and kind of each operand matter, and a finite product must not overflow.
        let [a, b, c] = operands.map(|operand| match operand.is_finite() {
            true => operand.wide().clamp(-1.0, 1.0),
            false => operand.wide(),
        });
        return F::result(mode, a * b + c, nan_candidates(operands, a * b));
    }
    let [a, b, c] = operands.map(|operand| F::FORMAT.unpack(operand.bits()));
    let product = u128::from(a.significand) * u128::from(b.significand);
    let product = Term::new(a.negative != b.negative, product, a.exponent + b.exponent);
    let addend = Term::new(c.negative, c.significand.into(), c.exponent);
    let mut sum = add(product, addend, F::rounding(mode));
    sum.exponent += scale;
    F::pack(mode, sum)
}

fn add(a: Term, b: Term, rounding: Rounding) -> Unpacked {
    let a_is_larger = (a.exponent, a.significand) >= (b.exponent, b.significand);
    let (large, small) = if a_is_larger { (a, b) } else { (b, a) };
    let aligned = shift_sticky(small.significand, large.exponent.abs_diff(small.exponent));
    let cancels = large.negative != small.negative;
    let sum = if cancels { large.significand - aligned } else { large.significand + aligned };
    let excess = 64_u32.saturating_sub(sum.leading_zeros());
    Unpacked {
        negative: if cancels && sum == 0 { rounding == Rounding::Down } else { large.negative },
        significand: shift_sticky(sum, excess) as u64,
        exponent: large.exponent + excess as i32,
    }
}
