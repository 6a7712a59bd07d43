//! Compares two listings of one shader with each other, without IR.

mod comparator;
mod inputs;
mod open;
mod results;
mod returned;
mod rules;
mod tolerance;

pub use self::inputs::verify_against;
