//! Textual LLVM IR, and a reference for what it means on a wave.
//!
//! The reference shares no mask or arithmetic code with the executor that it judges.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod flow;
mod inputs;
mod modes;
mod module;
mod real;
mod reference;
mod scalar;
mod syntax;
mod types;

pub use inputs::{Demand, Inputs, Place};
pub use module::{Function, Module, Parameter, Unreadable};
pub use real::Real;
pub use reference::{Branches, Choices, Halt, Launch, Outcome, Reference, STEPS};
pub use scalar::{Doubt, Scalar};
pub use types::Type;
