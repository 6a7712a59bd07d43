//! Images as shaders see them: loads, stores, queries and sampling.

mod anisotropy;
mod cube;
mod footprint;
mod lod;
mod reader;
pub(crate) mod request;
pub(crate) mod rows;
mod sample;
pub(crate) mod view;
