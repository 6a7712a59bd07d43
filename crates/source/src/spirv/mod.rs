//! Reads what a SPIR-V module needs, and makes the edits that let it run.

pub(crate) mod dependence;
pub(crate) mod edit;
pub(crate) mod interface;
pub(crate) mod module;
pub(crate) mod types;
pub(crate) mod vertex;
