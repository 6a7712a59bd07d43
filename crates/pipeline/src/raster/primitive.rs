//! A primitive after set-up: its outline, and the planes that barycentrics and depth come from.

use std::array::from_fn;

use super::outline::Outline;
use crate::job::samples::SampleOffset;
use crate::quad::Quad;

/// A linear function of a pixel position: the coefficients of x, y and 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gradient(pub(super) [f64; 3]);

/// A point in each of a quad's pixels, from a primitive's origin.
#[derive(Clone, Copy)]
pub(crate) struct QuadPosition {
    x: [f64; 4],
    y: [f64; 4],
}

impl Gradient {
    #[inline(always)]
    pub(crate) fn at(&self, QuadPosition { x, y }: QuadPosition) -> [f64; 4] {
        let [a, b, c] = self.0;
        from_fn(|lane| a * x[lane] + b * y[lane] + c)
    }
}

/// What varies across a primitive. I and J are the weights of vertices 1 and 2. Along a line J is
/// zero, and across a point they are its sprite coordinates.
pub(crate) struct Interpolants {
    /// The pixel position that the gradients count from. One on the outline keeps their terms small.
    pub(super) origin: [f64; 2],
    pub i_over_w: Gradient,
    pub j_over_w: Gradient,
    pub one_over_w: Gradient,
    pub depth: Gradient,
    /// The w of vertices 1 and 2, which turns I/W and J/W into linear barycentrics.
    pub vertex_w: [f64; 2],
}

impl QuadPosition {
    /// The points at these offsets from the centres.
    pub(crate) fn displaced(self, offsets: [SampleOffset; 4]) -> Self {
        let moved = |from: [f64; 4], axis: usize| {
            from_fn(|lane| from[lane] + f64::from(offsets[lane][axis]) / 16.0)
        };
        Self { x: moved(self.x, 0), y: moved(self.y, 1) }
    }
}

impl Interpolants {
    /// The centres of a quad's pixels.
    #[inline(always)]
    pub(crate) fn locate(&self, quad: Quad) -> QuadPosition {
        let left = f64::from(quad.x) - self.origin[0];
        let top = f64::from(quad.y) - self.origin[1];
        QuadPosition {
            x: [0.5, 1.5, 0.5, 1.5].map(|offset| left + offset),
            y: [0.5, 0.5, 1.5, 1.5].map(|offset| top + offset),
        }
    }
}

/// How far along its stipple pattern each pixel of a line lies.
pub(super) struct StippleCounter {
    /// In pixels from the pattern's start.
    pub distance: Gradient,
    /// How far the line advances the pattern, in pixels.
    pub length: f64,
}

/// The geometry of a point, line, triangle or rectangle on the framebuffer. Clipping trims only
/// the outline, so barycentrics refer to the vertices as they were given.
pub(crate) struct Shape {
    pub(super) outline: Outline,
    pub interpolants: Interpolants,
    pub(super) stipple: Option<Box<StippleCounter>>,
}

/// A visible primitive.
pub(crate) struct Primitive {
    pub shape: Shape,
    /// The mesh's rows for its vertices. A point or a line repeats its first.
    pub vertices: [u32; 3],
    /// The row that supplies flat attributes.
    pub provoking_vertex: u32,
    /// The row that supplies per-primitive attributes.
    pub own_row: u32,
    /// The least and greatest depth of its pixels.
    pub depth_clamp: [f32; 2],
    /// Counted from each target's first layer.
    pub layer: u16,
    pub front_facing: bool,
    /// It is drawn as a point, and so has sprite coordinates.
    pub is_point: bool,
}
