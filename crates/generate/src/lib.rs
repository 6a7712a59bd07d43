//! Generates well-defined pixel shaders in LLVM IR, as a `proptest` strategy.
//!
//! A [`Shader`] is structured code over a few variables, so any statement can be removed and the
//! rest stays valid. Values that the rules for helper lanes may leave undefined flow only into
//! outputs, never into a branch condition or an address.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod builder;
mod flow;
mod lanes;
mod lower;
mod memory;
mod strategy;
mod tree;
mod weights;

pub use builder::ShaderIr;
pub use lower::Dialect;
pub use strategy::shaders;
pub use tree::Shader;
