//! Scalar operations that depend on nothing but their operands, SCC and MODE.

pub(crate) mod binder;
mod compare;
mod float;
mod integer;
pub(crate) mod table;
