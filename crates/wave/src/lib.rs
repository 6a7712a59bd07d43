//! One wave: its registers, its lane masks and what each instruction does to them.
//!
//! A [`Program`] is machine code that is decoded once and shared by all threads. A [`Wave`] is
//! resumable data: it runs until it has a reason to [`Stop`], with or without an [`Observer`].
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod caveat;
mod checkpoint;
mod exports;
mod garbage;
mod mask;
mod memory;
mod observer;
mod parameters;
mod program;
mod run;
mod semantics;
mod step;
mod stop;
mod wave;

pub use caveat::{Caveat, Inexactness, Interpretation};
pub use checkpoint::Checkpoint;
pub use exports::{ExportedWords, Exports};
pub use mask::LaneMask;
pub use memory::{UNWRITTEN_SCRATCH, address_vgprs, derivative_inputs, scratch_descriptor};
pub use observer::{AccessKind, Effects, MemoryAccess, Movement, Observer, Space};
pub use parameters::Attribute;
pub use program::{Code, JitPolicy, Located, Program, ProgramError, RETURN_ADDRESS, Settings};
pub use quadwave_jit::Path;
pub use quadwave_simd::SimdLevel;
pub use run::ExecContext;
pub use semantics::{Support, support};
pub use stop::{Barrier, Stop};
pub use wave::Wave;
