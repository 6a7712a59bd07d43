//! Surfaces: images in the address space, and where each of their texels lies. Texture descriptors
//! and render targets both describe one. `docs/surfaces.md` explains the layouts.

pub(crate) mod description;
mod equations;
pub(crate) mod layout;
pub(crate) mod plane;
mod sample_equations;
mod swizzle;
pub(crate) mod tiling;
