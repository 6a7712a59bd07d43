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
pub use draft::{Draft, Edit};
pub use inputs::{Demand, Inputs, Place};
pub use module::{Function, Module, Parameter, Unreadable};
pub use policy::{Assignment, Executed, GARBAGE, Masked, Mode, Plan, Policy, Rule};
pub use real::Real;
pub use reference::{
    Branches, Choices, Field, Halt, Launch, LocalMemory, Outcome, Reference, Stored, StoredIn,
    Workgroup,
};
pub use scalar::{Datum, Doubt, Scalar};
pub use types::Type;
