//! A trial runs one input through the IR and through an implementation, and compares the results.

mod allowed;
pub(crate) mod code;
pub(crate) mod harness;
mod machine;
mod policy;
pub(crate) mod result;
