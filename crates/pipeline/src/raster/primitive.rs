//! Triangle set-up: the outline, and the planes that barycentrics and depth come from.

use std::array::from_fn;

use super::Quad;
use super::clip::{GUARD_BAND, Point, Polygon};
use super::outline::{Outline, SUBPIXELS};

/// A visible triangle. Clipping trims its outline only, so it stays one primitive whose
/// barycentrics refer to the three vertices as they were given.
pub(crate) struct Primitive {
    pub(super) outline: Outline,
    pub(crate) front_facing: bool,
    /// The pixel position that the planes count from. One on the outline keeps their terms small.
    origin: [f64; 2],
    pub(crate) i_over_w: Plane,
    pub(crate) j_over_w: Plane,
    pub(crate) one_over_w: Plane,
    pub(crate) depth: Plane,
    /// The w of vertices 1 and 2, which turns I/W and J/W into linear barycentrics.
    pub(crate) vertex_w: [f64; 2],
}

/// The coefficients of x, y and 1.
#[derive(Clone, Copy)]
pub(crate) struct Plane([f64; 3]);

/// The centres of a quad's pixels, from a primitive's origin.
#[derive(Clone, Copy)]
pub(crate) struct QuadPosition {
    x: [f64; 4],
    y: [f64; 4],
}

impl Plane {
    #[inline(always)]
    pub(crate) fn at(&self, QuadPosition { x, y }: QuadPosition) -> [f64; 4] {
        let [a, b, c] = self.0;
        from_fn(|lane| a * x[lane] + b * y[lane] + c)
    }
}

impl Primitive {
    pub(super) fn new(positions: [[f32; 4]; 3], size: (u32, u32)) -> Option<Self> {
        let viewport = Viewport([size.0, size.1].map(|length| f64::from(length) / 2.0));
        let vertices = positions.map(|position| position.map(f64::from));
        let polygon = Polygon::clipped(vertices);
        // After clipping, only the eye itself has no w, and a triangle through it is edge-on.
        if polygon.corners().iter().any(|&[.., w]| w <= 0.0) {
            return None;
        }
        let outline = Outline::new(polygon.corners().iter().map(|&it| viewport.snap(it)));
        let origin = outline.corners().first()?.map(to_pixels);

        // The rows of this matrix's inverse are each vertex's weight over w, as planes. That
        // needs no division by a vertex's w, so it holds for vertices behind the eye too.
        let [v0, v1, v2] = vertices.map(|vertex| viewport.homogeneous(vertex, origin));
        let adjugate = [cross(v1, v2), cross(v2, v0), cross(v0, v1)];
        let determinant: f64 = (0..3).map(|axis| adjugate[0][axis] * v0[axis]).sum();
        if determinant == 0.0 {
            return None;
        }
        let through = |values: [f64; 3]| {
            Plane(from_fn(|term| {
                (0..3).map(|vertex| adjugate[vertex][term] * values[vertex]).sum::<f64>()
                    / determinant
            }))
        };
        Some(Self {
            outline,
            front_facing: determinant < 0.0,
            origin,
            i_over_w: through([0.0, 1.0, 0.0]),
            j_over_w: through([0.0, 0.0, 1.0]),
            one_over_w: through([1.0; 3]),
            depth: through(vertices.map(|[_, _, z, _]| z)),
            vertex_w: [vertices[1][3], vertices[2][3]],
        })
    }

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

/// Half of the picture's width and height.
struct Viewport([f64; 2]);

impl Viewport {
    /// The nearest subpixel to a point in front of the eye.
    fn snap(&self, point: Point) -> [i32; 2] {
        from_fn(|axis| {
            let normalized = (point[axis] / point[3]).clamp(-GUARD_BAND, GUARD_BAND);
            ((normalized + 1.0) * self.0[axis] * SUBPIXELS as f64).round_ties_even() as i32
        })
    }

    /// A vertex's pixel position from `origin`, times w, and w. It is snapped where the outline
    /// could hold it, so that attributes agree with coverage.
    fn homogeneous(&self, vertex: Point, origin: [f64; 2]) -> [f64; 3] {
        let [x, y, _, w] = vertex;
        let [x, y] = if x.abs().max(y.abs()) < GUARD_BAND * w {
            let snapped = self.snap(vertex);
            from_fn(|axis| (to_pixels(snapped[axis]) - origin[axis]) * w)
        } else {
            from_fn(|axis| (vertex[axis] + w) * self.0[axis] - origin[axis] * w)
        };
        [x, y, w]
    }
}

fn to_pixels(subpixels: i32) -> f64 {
    f64::from(subpixels) / SUBPIXELS as f64
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
