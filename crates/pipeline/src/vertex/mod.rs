//! The stages before the rasteriser: from indices, through hull groups, the tessellator and NGG
//! groups or the legacy stages, to shaded primitives.

mod assembly;
mod batch;
mod edge;
mod exports;
mod groups;
mod hull;
mod input;
mod legacy;
mod ngg;
mod registers;
pub(crate) mod stage;
mod streamout;
mod tessellator;
mod validate;
