//! Vector compares.

use super::definition::{Definition, Value, define};
use crate::Mode;
use crate::float::order::is_in_class;
use crate::float::{Float, Half};
use crate::predicate::Predicate;

/// `name` has no `v_` prefix.
pub(super) fn find(name: &str) -> Option<Definition> {
    let suffix = name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_"))?;
    Some(match suffix {
        "class_f16" => define(|x: Half, classes: u16| is_in_class(x, classes.into())),
        "class_f32" => define(is_in_class::<f32>),
        "class_f64" => define(is_in_class::<f64>),
        _ => match Predicate::parse(suffix)? {
            (predicate, "f16") => floats::<Half>(predicate),
            (predicate, "f32") => floats::<f32>(predicate),
            (predicate, "f64") => floats::<f64>(predicate),
            (predicate, "i16") => integers::<i16>(predicate),
            (predicate, "u16") => integers::<u16>(predicate),
            (predicate, "i32") => integers::<i32>(predicate),
            (predicate, "u32") => integers::<u32>(predicate),
            (predicate, "i64") => integers::<i64>(predicate),
            (predicate, "u64") => integers::<u64>(predicate),
            _ => return None,
        },
    })
}

fn floats<F: Float + Value>(predicate: Predicate) -> Definition {
    define(move |mode: Mode, a: F, b: F| {
        predicate.holds(a.input(mode).wide(), b.input(mode).wide())
    })
}

fn integers<T: Value + Ord>(predicate: Predicate) -> Definition {
    define(move |a: T, b: T| predicate.holds(a, b))
}
