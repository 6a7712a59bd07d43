//! Scalar compares.

use quadwave_isa::{Compare, CompareType, Predicate};

use super::binder::{ScalarBinder, ScalarInputs, condition};
use super::integer::{short, signed};
use crate::float::number::{Float, Half};
use crate::mode::Mode;
use crate::predicate::Outcomes;

pub(super) fn bind_compare<B: ScalarBinder>(compare: Compare, binder: B) -> Option<B::Bound> {
    use CompareType::*;
    let predicate = compare.predicate;
    let unsigned = |x: ScalarInputs| (x.a, x.b);
    match compare.operands {
        I32 if compare.has_immediate => integers(predicate, binder, |x| (signed(x.a), short(x.b))),
        I32 if matches!(predicate, Predicate::Eq | Predicate::Lg) => {
            integers(predicate, binder, unsigned)
        }
        I32 => integers(predicate, binder, |x| (signed(x.a), signed(x.b))),
        U32 | U64 => integers(predicate, binder, unsigned),
        F16 => floats(predicate, binder, |mode, bits| Half::with_bits(bits).input(mode).wide()),
        F32 => floats(predicate, binder, |mode, bits| f32::with_bits(bits).input(mode).wide()),
        // No chip has scalar compares of these types.
        I16 | U16 | I64 | F64 => None,
    }
}

/// Loops are full of integer compares, so each predicate gets a definition of its own.
fn integers<B: ScalarBinder, T: Ord>(
    predicate: Predicate,
    binder: B,
    sides: impl Fn(ScalarInputs) -> (T, T) + Copy + Send + Sync + 'static,
) -> Option<B::Bound> {
    use Predicate::*;
    let order = move |x| {
        let (left, right) = sides(x);
        left.cmp(&right)
    };
    Some(match predicate {
        Lt => binder.bind(move |x| condition(order(x).is_lt())),
        Eq => binder.bind(move |x| condition(order(x).is_eq())),
        Le => binder.bind(move |x| condition(order(x).is_le())),
        Gt => binder.bind(move |x| condition(order(x).is_gt())),
        Lg => binder.bind(move |x| condition(order(x).is_ne())),
        Ge => binder.bind(move |x| condition(order(x).is_ge())),
        Never | Ordered | Unordered | Nge | Nlg | Ngt | Nle | Neq | Nlt | Always | FloatClass => {
            return None;
        }
    })
}

fn floats<B: ScalarBinder>(
    predicate: Predicate,
    binder: B,
    number: fn(Mode, u64) -> f64,
) -> Option<B::Bound> {
    let outcomes = Outcomes::of(predicate)?;
    Some(binder.bind(move |x| condition(outcomes.holds(number(x.mode, x.a), number(x.mode, x.b)))))
}
