//! The parts that scalar float operations are made of. An f16 result clears the upper half.

use super::binder::{ScalarBinder, ScalarInputs, value};
use crate::float::number::Float;
use crate::float::{arithmetic, convert};
use crate::mode::Mode;

/// Float operations are rare, so they share one bound definition that calls through a pointer.
pub(super) fn bind_float<B: ScalarBinder>(binder: B, bits: fn(ScalarInputs) -> u64) -> B::Bound {
    binder.bind(move |x| value(bits(ScalarInputs { mode: x.mode.with_quiet_nans(), ..x })))
}

pub(super) fn unary<In: Float, Out: Float>(x: ScalarInputs, function: fn(Mode, In) -> Out) -> u64 {
    function(x.mode, In::with_bits(x.a)).bits()
}

pub(super) fn binary<F: Float>(x: ScalarInputs, function: fn(Mode, F, F) -> F) -> u64 {
    function(x.mode, F::with_bits(x.a), F::with_bits(x.b)).bits()
}

pub(super) fn multiply_add<F: Float>(x: ScalarInputs, addend: u64) -> u64 {
    let [a, b, c] = [x.a, x.b, addend].map(F::with_bits);
    arithmetic::fma(x.mode, a, b, c).bits()
}

pub(super) fn pack_toward_zero(x: ScalarInputs) -> u64 {
    let [low, high] = convert::pack_toward_zero(x.mode, f32::with_bits(x.a), f32::with_bits(x.b));
    low.bits() | high.bits() << 16
}
