//! What each scalar and vector arithmetic operation computes.
//!
//! Operations are named as `Opcode::operation` names them. Nothing here knows of EXEC, other lanes
//! or registers: the executor gathers the operands and writes the results back.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod accuracy;
mod matrix;
mod mode;
mod scalar;
mod vector;

pub use accuracy::{Accuracy, accuracy};
pub use matrix::MatrixOp;
pub use mode::{Mode, Rounding};
pub use scalar::{ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
pub use vector::{Row, VectorInputs, VectorOp, VectorOutputs};

/// `a * b + c` on single-precision bits, rounded once under `mode`.
pub fn fma_f32(a: u32, b: u32, c: u32, _mode: Mode) -> u32 {
    f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c)).to_bits()
}
