//! Compute grids.

mod grid;
mod registers;
pub(crate) mod workgroups;
