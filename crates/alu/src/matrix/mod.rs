//! Operations whose operands are wider than two registers.

mod element;
pub(crate) mod op;
mod product;
mod words;
