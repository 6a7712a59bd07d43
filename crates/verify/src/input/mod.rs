//! Generates the inputs of a function, with the resources that they refer to.

pub(crate) mod bindings;
pub(crate) mod encode;
pub(crate) mod generator;
pub(crate) mod memory;
pub(crate) mod poison;
pub(crate) mod runtime;
pub(crate) mod test_input;
