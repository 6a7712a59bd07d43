//! One wave: its registers, its lane masks and what each instruction does to them.
//!
//! A [`Program`] is machine code that is decoded once and shared by all threads; a
//! [`ProgramCache`] finds programs by address. A [`Wave`] is resumable data: it runs until it has a
//! reason to [`Stop`], with or without an [`Observer`]. A [`Linker`] takes it from one program to
//! the next.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod cache;
mod caveat;
mod checkpoint;
mod code;
mod context;
mod descriptor_cache;
mod effects;
mod exports;
mod garbage;
mod gds;
mod launch;
mod linker;
mod located;
mod mask;
mod memory;
mod memory_state;
mod merge;
mod observer;
mod operand;
mod parameters;
mod program;
mod run;
mod scratch;
mod semantics;
mod settings;
mod step;
mod stop;
mod strips;
mod wave;

pub use cache::ProgramCache;
pub use caveat::{Caveat, CaveatHit, Inexactness, Interpretation};
pub use checkpoint::Checkpoint;
pub use code::{Code, CodeAddress, LoadedFile, ProgramError, RETURN_ADDRESS};
pub use context::ExecContext;
pub use effects::{AccessKind, Effects, MemoryAccess, Movement, Space};
pub use exports::{Allocation, ExportedWords, Exports};
pub use gds::{GDS_WORDS, Gds};
pub use linker::Linker;
pub use located::Located;
pub use mask::LaneMask;
pub use memory::{SampleInputs, address_vgprs, derivative_inputs, sample_inputs};
pub use observer::Observer;
pub use parameters::Attribute;
pub use program::Program;
pub use quadwave_jit::Path;
pub use quadwave_simd::SimdLevel;
pub use scratch::{UNWRITTEN_SCRATCH, scratch_descriptor};
pub use semantics::{Support, support};
pub use settings::{JitPolicy, Settings};
pub use stop::{Barrier, Stop};
pub use wave::Wave;
