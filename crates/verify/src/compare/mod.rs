//! Compares observed results with one outcome that the IR allows.

pub(crate) mod comparison;
pub(crate) mod events;
mod lds_variables;
mod local;
mod results;
