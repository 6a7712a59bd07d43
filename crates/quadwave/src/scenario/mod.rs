//! The scenario file format.

pub(crate) mod model;
pub(crate) mod names;
pub(crate) mod outline;
pub(crate) mod syntax;
