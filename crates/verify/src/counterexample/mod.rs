//! Shrinks a failing input, and presents it so that a person can check it.

pub(crate) mod culprit;
pub(crate) mod describe;
pub(crate) mod explain;
mod origins;
pub(crate) mod policy_trace;
mod scenario;
mod shrink;
