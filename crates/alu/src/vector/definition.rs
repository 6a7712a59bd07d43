//! Turns a function of one lane into a loop over 32. Its parameter types say what it reads.

use std::fmt;
use std::sync::Arc;

use super::rows::{VectorInputs, VectorOutputs};
use crate::float::number::{Bfloat, Float, Half};
use crate::mode::Mode;

/// What the modifiers need to know of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperandKind {
    /// No register: the result of a compare, or a source that is not there.
    None,
    Bits16,
    Bits32,
    Bits64,
    F16,
    F32,
    F64,
    /// Two 16-bit values.
    Pair,
}

/// A value that lives in one or two registers.
pub(super) trait Value: Copy + 'static {
    const KIND: OperandKind;

    fn from_words(low: u32, high: u32) -> Self;

    fn to_bits(self) -> u64;
}

macro_rules! values {
    ($($type:ty, $kind:ident, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Value for $type {
            const KIND: OperandKind = OperandKind::$kind;

            #[inline(always)]
            fn from_words(low: u32, high: u32) -> Self {
                let $bits = u64::from(low) | u64::from(high) << 32;
                $from
            }

            #[inline(always)]
            fn to_bits(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

values! {
    u16, Bits16, |bits| bits as u16, |value| value.into();
    i16, Bits16, |bits| bits as i16, |value| value.cast_unsigned().into();
    u32, Bits32, |bits| bits as u32, |value| value.into();
    i32, Bits32, |bits| bits as i32, |value| value.cast_unsigned().into();
    u64, Bits64, |bits| bits, |value| value;
    i64, Bits64, |bits| bits as i64, |value| value as u64;
    Half, F16, |bits| Half::with_bits(bits), |value| value.bits();
    Bfloat, Bits16, |bits| Bfloat::with_bits(bits), |value| value.bits();
    f32, F32, |bits| f32::with_bits(bits), |value| value.bits();
    f64, F64, |bits| f64::with_bits(bits), |value| value.bits();
}

impl<T: Value> Value for [T; 2] {
    const KIND: OperandKind = OperandKind::Pair;

    #[inline(always)]
    fn from_words(low: u32, _: u32) -> Self {
        [T::from_words(low, 0), T::from_words(low >> 16, 0)]
    }

    #[inline(always)]
    fn to_bits(self) -> u64 {
        self[0].to_bits() | self[1].to_bits() << 16
    }
}

/// The lane's bit of the mask that the instruction reads.
#[derive(Clone, Copy)]
pub(super) struct Flag(pub(super) bool);

/// The lane's number in the wave.
#[derive(Clone, Copy)]
pub(super) struct LaneNumber(pub(super) u32);

/// The destination's value.
#[derive(Clone, Copy)]
pub(super) struct Old(pub(super) u32);

/// A parameter of a lane's function.
pub(super) trait Parameter {
    /// `None` unless it stands for the next source.
    const SOURCE: OperandKind = OperandKind::None;

    fn read(inputs: &VectorInputs, source: usize, lane: usize) -> Self;
}

impl<T: Value> Parameter for T {
    const SOURCE: OperandKind = T::KIND;

    #[inline(always)]
    fn read(inputs: &VectorInputs, source: usize, lane: usize) -> Self {
        let [low, high] = inputs.sources[source];
        T::from_words(low[lane], high[lane])
    }
}

impl Parameter for Mode {
    #[inline(always)]
    fn read(inputs: &VectorInputs, _: usize, _: usize) -> Self {
        inputs.mode
    }
}

impl Parameter for Flag {
    #[inline(always)]
    fn read(inputs: &VectorInputs, _: usize, lane: usize) -> Self {
        Self(inputs.mask & 1 << lane != 0)
    }
}

impl Parameter for LaneNumber {
    #[inline(always)]
    fn read(inputs: &VectorInputs, _: usize, lane: usize) -> Self {
        Self(inputs.first_lane + lane as u32)
    }
}

impl Parameter for Old {
    #[inline(always)]
    fn read(inputs: &VectorInputs, _: usize, lane: usize) -> Self {
        Self(inputs.old[lane])
    }
}

/// What a lane's function returns: a value, its bit of a lane mask, or both.
pub(super) trait Outcome {
    const RESULT: OperandKind;

    fn split(self) -> (u64, bool);
}

impl<T: Value> Outcome for T {
    const RESULT: OperandKind = T::KIND;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.to_bits(), false)
    }
}

impl<T: Value> Outcome for (T, bool) {
    const RESULT: OperandKind = T::KIND;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.to_bits(), self.1)
    }
}

impl Outcome for bool {
    const RESULT: OperandKind = OperandKind::None;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (0, self)
    }
}

/// A function of one lane. `Signature` only tells the implementations apart.
pub(super) trait LaneFunction<Signature>: Send + Sync + 'static {
    const PARAMETERS: &[OperandKind];
    const RESULT: OperandKind;

    fn call(&self, inputs: &VectorInputs, lane: usize) -> (u64, bool);
}

macro_rules! lane_functions {
    ($(($($parameter:ident),*))*) => {$(
        impl<F, R: Outcome, $($parameter: Parameter),*> LaneFunction<(R, $($parameter),*)> for F
        where
            F: Fn($($parameter),*) -> R + Send + Sync + 'static,
        {
            const PARAMETERS: &[OperandKind] = &[$($parameter::SOURCE),*];
            const RESULT: OperandKind = R::RESULT;

            #[inline(always)]
            fn call(&self, inputs: &VectorInputs, lane: usize) -> (u64, bool) {
                let mut sources = 0;
                self($({
                    sources += usize::from(!matches!($parameter::SOURCE, OperandKind::None));
                    $parameter::read(inputs, sources.wrapping_sub(1), lane)
                }),*)
                .split()
            }
        }
    )*};
}

lane_functions! { (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) }

type Rows = dyn Fn(&VectorInputs, &mut VectorOutputs) + Send + Sync;

/// An operation without its modifiers.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) sources: [OperandKind; 3],
    pub(super) result: OperandKind,
    pub(super) run: Arc<Rows>,
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fn({:?}) -> {:?}", self.sources, self.result)
    }
}

/// The operation that applies `function` to every lane.
pub(super) fn define<S, F: LaneFunction<S>>(function: F) -> Definition {
    let run = move |inputs: &VectorInputs, outputs: &mut VectorOutputs| {
        let mut mask = 0;
        for lane in 0..32 {
            let (bits, flag) = function.call(inputs, lane);
            if !matches!(F::RESULT, OperandKind::None) {
                outputs.value[0][lane] = bits as u32;
            }
            if matches!(F::RESULT, OperandKind::Bits64 | OperandKind::F64) {
                outputs.value[1][lane] = (bits >> 32) as u32;
            }
            mask |= u32::from(flag) << lane;
        }
        outputs.mask = mask;
    };
    Definition { sources: sources_among(F::PARAMETERS), result: F::RESULT, run: Arc::new(run) }
}

fn sources_among(parameters: &[OperandKind]) -> [OperandKind; 3] {
    let mut sources = parameters.iter().filter(|&&kind| kind != OperandKind::None);
    std::array::from_fn(|_| sources.next().copied().unwrap_or(OperandKind::None))
}
