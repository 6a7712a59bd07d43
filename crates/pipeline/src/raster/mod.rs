//! From primitives to the quads of each pixel wave.
//!
//! The framebuffer is cut into bands of rows. Launch order goes through the bands from the top,
//! through a band's primitives in order, and through a primitive's quads column by column. No wave
//! spans two bands, so bands can be shaded and blended independently.

mod clip;
mod line;
mod outline;
pub(crate) mod pack;
pub(crate) mod primitive;
pub(crate) mod probe;
mod scan;
pub(crate) mod scene;
mod setup;
mod shapes;
mod viewport;
