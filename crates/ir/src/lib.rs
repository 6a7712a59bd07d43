//! A parser for textual LLVM IR, a reference interpreter that says what the IR means on a wave, and
//! models of how compilers assign execution masks.
//!
//! The reference shares no mask or arithmetic code with the executor that it judges.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod assembly;
mod attributes;
mod bits;
mod block_order;
mod cfg;
mod classify;
mod draft;
mod float_format;
mod inputs;
mod module;
mod operations;
mod ordering;
mod outside;
mod policy;
mod reference;
mod requirements;
mod scalar;
mod syntax;
mod types;
mod uniformity;

pub use assembly::{Assembly, AssemblyOperand};
pub use attributes::Attributes;
pub use draft::{Edit, EditableFunction};
pub use float_format::FloatFormat;
pub use inputs::{InputPath, InputUse, Inputs, Pointee};
pub use module::{Function, Module, Parameter, ParseError};
pub use operations::Operation;
pub use ordering::{
    AccessMode, LaneAccess, OrderEvent, OrderLog, OrderedOp, Ordering, SharedAccess, SharedSpace,
    SyncScope,
};
pub use outside::{AssemblySite, Outside, OutsideCall};
pub use policy::{
    Assignment, ExecMode, ExecutedInstruction, GARBAGE, MaskPlan, Policy, PolicyRule, PolicyRun,
};
pub use reference::launch::{Choices, Launch, LocalMemory, RuntimeField, Workgroup};
pub use reference::meter::Meter;
pub use reference::outcome::{
    BranchStats, Halt, InexactStore, LdsVariable, LocalSpace, LocalStore, Outcome,
};
pub use reference::outcome::{Event, Hint, HintSource, Steering, UNMAPPED};
pub use reference::state::Reference;
pub use scalar::{LaneValue, Scalar, Tolerance};
pub use types::Type;
