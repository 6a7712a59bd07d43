//! A wave's register file, and SIMD fast paths that work on it.
//!
//! A fast path defines nothing: it gives the same bits as `quadwave-alu`, or declines. Each is
//! written once, and becomes both a [`Kernel`] and a [`Formula`] for the compiler. This crate
//! depends on no other of the workspace, because it is slow to rebuild: each kernel is compiled
//! once for each SIMD level.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod formula;
mod kernel;
mod level;
mod operation;
mod registers;
mod shuffle;
mod table;
mod words;

pub use formula::Formula;
pub use kernel::Kernel;
pub use level::SimdLevel;
pub use operation::{Input, OperandMap, Signature};
pub use registers::{Pair, RegisterFile, Sink, Word, spare};
pub use shuffle::RowShuffle;
pub use table::FastPath;
pub use words::{Primitive, Term, denormal};
