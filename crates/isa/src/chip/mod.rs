//! The chips that are modelled, each as a row of features and sizes.

pub(crate) mod features;
pub(crate) mod generation;
pub(crate) mod memory_model;
pub(crate) mod rows;
