//! Compares observed results with one outcome that the IR allows.

pub(crate) mod comparison;
mod local;
mod results;
