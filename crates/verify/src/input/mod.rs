//! Generates the inputs of a function, with the resources that they refer to.

pub(crate) mod bindings;
pub(crate) mod encode;
pub(crate) mod generator;
mod grid;
pub(crate) mod memory;
mod pointers;
pub(crate) mod poison;
pub(crate) mod runtime;
pub(crate) mod test_input;
mod values;
