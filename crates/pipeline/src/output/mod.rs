//! From a wave's exports to the targets: the depth and stencil tests, blending and formats.

mod blend;
pub(crate) mod clear;
mod color;
pub(crate) mod depth;
pub(crate) mod export;
mod history;
mod layers;
pub(crate) mod merger;
pub(crate) mod resolve;
mod sample_masks;
mod texel;
