//! Vector operations on 32 lanes at a time.

mod compare;
mod definition;
mod dot;
mod float;
pub(crate) mod integer;
pub(crate) mod op;
mod output_modifier;
mod placement;
pub(crate) mod rows;
mod source;
mod table;
