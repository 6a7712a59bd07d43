//! LLVM's calling conventions: where a function finds its inputs and leaves its results.

pub(crate) mod convention;
pub(crate) mod launch;
pub(crate) mod layout;
