//! A wave's register file, and SIMD fast paths that work on it.
//!
//! A kernel defines nothing: it gives the same bits as `quadwave-alu`, or declines. This crate
//! depends on no other of the workspace, because it is compiled once for each SIMD level.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod kernel;
mod level;
mod operations;
mod registers;
mod shuffle;

pub use kernel::{Input, Kernel, Route, swap};
pub use level::SimdLevel;
pub use operations::bind;
pub use registers::{RegisterFile, Word, spare};
pub use shuffle::RowShuffle;
