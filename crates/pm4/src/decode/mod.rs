//! Turns registers into the pipeline's jobs. Each file decodes one block of the hardware.

mod color;
mod depth;
pub(crate) mod dispatch;
pub(crate) mod draw;
pub(crate) mod geometry;
mod legacy;
mod pixel;
mod raster;
mod samples;
mod shader;
mod tessellation;
mod viewport;
