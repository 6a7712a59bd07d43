//! The pixel stage: launching a wave for each run of quads, and merging what it exports.

pub(crate) mod attributes;
mod front_face;
mod inputs;
pub(crate) mod stage;
