//! A trial runs one input through the IR and through an implementation, and compares the results.

mod allowed;
pub(crate) mod code;
pub(crate) mod harness;
mod machine;
pub(crate) mod paging;
mod policy;
pub(crate) mod result;
