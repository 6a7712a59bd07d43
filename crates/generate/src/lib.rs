//! Generates well-defined programs in LLVM IR, at random.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod builder;
mod compute;
mod dialect;
mod pixel;
mod program;

pub use builder::ShaderIr;
pub use dialect::Dialect;
pub use pixel::{Shader, shaders};
pub use program::{ProgramId, ProgramKind};
