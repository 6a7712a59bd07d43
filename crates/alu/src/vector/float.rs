//! The parts that vector float operations are made of.

use quadwave_isa::{Chip, Interpolation, MinMaxNans};

use super::definition::{Definition, Value, define};
use crate::float::arithmetic;
use crate::float::fp8::Float8;
use crate::float::number::Float;
use crate::float::order::{self, ByMode, Choice, Number};
use crate::mode::{Mode, Rounding};

/// Which of its sources an operation selects.
#[derive(Clone, Copy)]
pub(super) enum Extreme {
    Min,
    Max,
    Min3,
    Max3,
    Med3,
    MinMax,
    MaxMin,
}

/// A minimum, maximum or median that treats NaNs as the chip does.
pub(super) fn select_on<F: Float + Value>(chip: &Chip, extreme: Extreme) -> Definition {
    match chip.min_max_nans {
        MinMaxNans::ByMode => select::<F, ByMode<false>>(extreme),
        MinMaxNans::ByModeFirstNan => select::<F, ByMode<true>>(extreme),
        MinMaxNans::NumberWins => select::<F, Number>(extreme),
    }
}

/// A minimum, maximum or median that treats NaNs as `C` does.
pub(super) fn select<F: Float + Value, C: Choice + 'static>(extreme: Extreme) -> Definition {
    // Those with three sources are rare and share one loop, which keeps the build short.
    let of_three: fn(Mode, F, F, F) -> F = match extreme {
        Extreme::Min => return define(order::min::<F, C>),
        Extreme::Max => return define(order::max::<F, C>),
        Extreme::Min3 => order::min3::<F, C>,
        Extreme::Max3 => order::max3::<F, C>,
        Extreme::Med3 => order::med3::<F, C>,
        Extreme::MinMax => order::minmax::<F, C>,
        Extreme::MaxMin => order::maxmin::<F, C>,
    };
    define(of_three)
}

/// The arithmetic of an interpolation step, once its attribute terms are in the sources.
pub(super) fn interpolation(step: Interpolation) -> Option<Definition> {
    use Interpolation::*;
    use arithmetic::{interpolate_first, interpolate_second};
    let toward_zero = |mode: Mode| mode.with_rounding(Rounding::Zero);
    Some(match step {
        Move => define(|term: f32| term),
        P10 | P2 => define(arithmetic::fma::<f32>),
        P10F16F32 { truncates: false } => define(interpolate_first),
        P2F16F32 { truncates: false } => define(interpolate_second),
        P10F16F32 { truncates: true } => {
            define(move |mode, a, b, c| interpolate_first(toward_zero(mode), a, b, c))
        }
        P2F16F32 { truncates: true } => {
            define(move |mode, a, b, c| interpolate_second(toward_zero(mode), a, b, c))
        }
        // The executor runs these as the VINTERP steps above.
        P1 | P1llF16 | P1lvF16 | P2F16 | P2LegacyF16 => return None,
    })
}

pub(super) fn byte_to_float(index: u32) -> Definition {
    define(move |x: u32| f32::from((x >> (8 * index)) as u8))
}

/// The 8-bit floats of these four conversions are in the lowest bits of their operand.
pub(super) fn decode_float8(format: Float8) -> Definition {
    define(move |x: u32| format.decode(x as u8))
}

pub(super) fn decode_float8_pair(format: Float8) -> Definition {
    define(move |x: u16| {
        let [low, high] = x.to_le_bytes().map(|byte| format.decode(byte).bits());
        low | high << 32
    })
}

pub(super) fn encode_float8_pair(format: Float8) -> Definition {
    define(move |mode, a: f32, b: f32| u16::from_le_bytes([a, b].map(|x| format.encode(mode, x))))
}

pub(super) fn encode_float8_stochastic(format: Float8) -> Definition {
    define(move |mode, x, random| u32::from(format.encode_stochastic(mode, x, random)))
}
