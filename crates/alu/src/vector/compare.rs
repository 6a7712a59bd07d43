//! Vector compares.

use quadwave_isa::{Compare, CompareType};

use super::definition::{Definition, Value, define};
use crate::float::number::{Float, Half};
use crate::float::order::is_in_class;
use crate::mode::Mode;
use crate::predicate::Outcomes;

pub(super) fn compare(compare: Compare) -> Option<Definition> {
    use CompareType::*;
    let Some(outcomes) = Outcomes::of(compare.predicate) else {
        return match compare.operands {
            F16 => Some(define(|x: Half, classes: u16| is_in_class(x, classes.into()))),
            F32 => Some(define(is_in_class::<f32>)),
            F64 => Some(define(is_in_class::<f64>)),
            I16 | U16 | I32 | U32 | I64 | U64 => None,
        };
    };
    Some(match compare.operands {
        F16 => floats::<Half>(outcomes),
        F32 => floats::<f32>(outcomes),
        F64 => floats::<f64>(outcomes),
        I16 => integers::<i16>(outcomes),
        U16 => integers::<u16>(outcomes),
        I32 => integers::<i32>(outcomes),
        U32 => integers::<u32>(outcomes),
        I64 => integers::<i64>(outcomes),
        U64 => integers::<u64>(outcomes),
    })
}

fn floats<F: Float + Value>(outcomes: Outcomes) -> Definition {
    define(move |mode: Mode, a: F, b: F| outcomes.holds(a.input(mode).wide(), b.input(mode).wide()))
}

fn integers<T: Value + Ord>(outcomes: Outcomes) -> Definition {
    define(move |a: T, b: T| outcomes.holds(a, b))
}
