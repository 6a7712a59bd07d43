//! Well-defined pixel shaders in LLVM IR, as a `proptest` strategy.
//!
//! A [`Shader`] is structured code over a few variables, so any part can be cut and the rest stays
//! valid. Values that the rules of helper lanes may leave undefined reach only outputs, and never
//! a branch or an address.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod builder;
mod flow;
mod lanes;
mod lower;
mod memory;
mod shader;
mod weights;

pub use builder::ShaderIr;
pub use lower::Dialect;
pub use shader::{Shader, shaders};
