//! What each scalar and vector arithmetic operation computes.
//!
//! `scalar/table.rs` and `vector/table.rs` have an arm for each `Op`. Nothing here knows of EXEC,
//! other lanes or registers: the executor gathers the operands and writes the results back.
//!
//! Results are the same on every host: only its correctly rounded operations are used, never its
//! NaNs, and its float mode is left alone.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod accuracy;
mod bits;
mod float;
mod matrix;
mod mode;
mod predicate;
mod scalar;
mod vector;

pub use accuracy::{Accuracy, accuracy};
pub use matrix::op::MatrixOp;
pub use mode::{Mode, Rounding};
pub use scalar::binder::{ScalarBinder, ScalarInputs, ScalarResult};
pub use scalar::table::bind_scalar;
pub use vector::op::VectorOp;
pub use vector::rows::{Row, VectorInputs, VectorOutputs};

/// `a * b + c` on single-precision bits, rounded once under `mode`. A NaN is made quiet.
#[inline]
pub fn fma_f32(a: u32, b: u32, c: u32, mode: Mode) -> u32 {
    let [a, b, c] = [a, b, c].map(f32::from_bits);
    float::arithmetic::fma(mode.with_quiet_nans(), a, b, c).to_bits()
}
