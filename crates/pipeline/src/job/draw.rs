//! A draw: the state of each stage of the graphics pipeline, in pipeline order.

use super::geometry::Geometry;
use super::pixel::PixelShader;
use super::raster::{Raster, Viewport};
use super::targets::Targets;

/// The largest width and height that a draw can cover, in pixels.
pub const MAX_SIZE: u32 = 16384;

/// Primitives and the state that they are drawn with.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Where the primitives come from.
    pub geometry: Geometry,
    /// The framebuffer's width and height, each from 1 to [`MAX_SIZE`]. Pixels outside it, or
    /// outside any target, are not drawn.
    pub size: (u32, u32),
    /// Clipping, viewports, culling and coverage.
    pub raster: Raster,
    /// Without a pixel shader, covered pixels only take the depth and stencil tests.
    pub pixel: Option<PixelShader>,
    /// The surfaces that are tested and written.
    pub targets: Targets,
    /// Which quads share a pixel wave.
    pub packing: Packing,
}

impl Draw {
    /// A draw with one viewport that spans the framebuffer, no culling and no targets.
    pub fn new(size: (u32, u32), geometry: Geometry, pixel: PixelShader) -> Self {
        Self {
            geometry,
            size,
            raster: Raster::new(Viewport::spanning(size)),
            pixel: Some(pixel),
            targets: Targets::default(),
            packing: Packing::Dense,
        }
    }
}

/// Which quads share a wave. Hardware's choice is not documented, so a correct shader gives the
/// same picture under each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Packing {
    /// Waves are filled, whichever primitives the quads belong to.
    #[default]
    Dense,
    /// Each primitive begins a new wave.
    ByPrimitive,
    /// Each wave takes a pseudo-random number of quads, which this seed decides.
    Ragged(u64),
}
