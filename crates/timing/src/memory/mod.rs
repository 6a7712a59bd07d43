//! The caches and DRAM, which all work-group processors share.

mod cache;
pub(crate) mod hierarchy;
pub(crate) mod link;
pub(crate) mod spans;
