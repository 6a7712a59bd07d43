//! Textual LLVM IR, a reference for what it means on a wave, and the mask policies of compilers.
//!
//! The reference shares no mask or arithmetic code with the executor that it judges.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod attributes;
mod draft;
mod flow;
mod graph;
mod inputs;
mod kinds;
mod modes;
mod module;
mod policy;
mod real;
mod reference;
mod scalar;
mod syntax;
mod types;
mod uniformity;

pub use attributes::Attributes;
pub use draft::{Edit, EditableFunction};
pub use inputs::{InputPath, InputUse, Inputs};
pub use module::{Function, Module, Parameter, ParseError};
pub use policy::{
    Assignment, ExecMode, ExecutedInstruction, GARBAGE, MaskPlan, Policy, PolicyRule, PolicyRun,
};
pub use real::FloatFormat;
pub use reference::{
    BranchStats, Choices, Halt, Launch, LocalMemory, LocalSpace, LocalStore, Outcome, Reference,
    RuntimeField, Workgroup,
};
pub use scalar::{LaneValue, Scalar, Tolerance};
pub use types::Type;
