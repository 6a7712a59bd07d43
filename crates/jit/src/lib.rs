//! Compiles the steps of a hot program to the host's machine code. A step is one [`MicroOp`]; an
//! instruction may take several, such as one for each half of a wave64.
//!
//! Compiled code touches nothing but the register file. It hands any step that it cannot do, or
//! whose values need the full definition, back to the interpreter before that step has changed a
//! register. Only x86-64 with AVX2 has a compiler.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod conditions;
mod fast_path;
mod micro_op;
#[cfg(not(target_arch = "x86_64"))]
mod no_compiler;
mod path;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use conditions::{Conditions, Purpose};
pub use fast_path::fast_path;
pub use micro_op::{Jump, MicroOp, Shuffle};
#[cfg(not(target_arch = "x86_64"))]
pub use no_compiler::Compiled;
pub use path::Path;
#[cfg(target_arch = "x86_64")]
pub use x86::compiled::Compiled;
