//! The outlines and interpolants of triangles, rectangles and points.

use std::array::from_fn;

use super::clip::{ClipVertex, Point, position_of};
use super::outline::Outline;
use super::primitive::{Gradient, Interpolants, Shape};
use super::viewport::ViewportTransform;

/// Solves for the gradients that take given values at three homogeneous pixel positions.
///
/// The rows of the positions' inverse matrix are each vertex's weight over w. That needs no
/// division by a vertex's w, so it holds for vertices behind the eye too.
pub(super) struct Basis {
    adjugate: [[f64; 3]; 3],
    determinant: f64,
}

impl Basis {
    /// `None` if the positions lie on one line.
    pub(super) fn new([v0, v1, v2]: [[f64; 3]; 3]) -> Option<Self> {
        let adjugate = [cross(v1, v2), cross(v2, v0), cross(v0, v1)];
        let determinant: f64 = (0..3).map(|axis| adjugate[0][axis] * v0[axis]).sum();
        (determinant != 0.0).then_some(Self { adjugate, determinant })
    }

    /// The gradient of a value over w, from the value at each position.
    pub(super) fn through(&self, values: [f64; 3]) -> Gradient {
        Gradient(from_fn(|term| {
            let weighted = (0..3).map(|vertex| self.adjugate[vertex][term] * values[vertex]);
            weighted.sum::<f64>() / self.determinant
        }))
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The plane of a triangle.
pub(super) struct TrianglePlane {
    pub interpolants: Interpolants,
    /// On the screen, with y down.
    pub is_clockwise: bool,
}

impl TrianglePlane {
    /// `None` if the triangle has no area.
    pub(super) fn new(
        vertices: [Point; 3],
        origin: [f64; 2],
        viewport: &ViewportTransform,
    ) -> Option<Self> {
        let basis = Basis::new(vertices.map(|vertex| viewport.homogeneous(vertex, origin)))?;
        let interpolants = Interpolants {
            origin,
            i_over_w: basis.through([0.0, 1.0, 0.0]),
            j_over_w: basis.through([0.0, 0.0, 1.0]),
            one_over_w: basis.through([1.0; 3]),
            depth: basis.through(vertices.map(|vertex| viewport.homogeneous_depth(vertex))),
            vertex_w: [vertices[1][3], vertices[2][3]],
        };
        Some(Self { interpolants, is_clockwise: basis.determinant > 0.0 })
    }
}

/// What a triangle covers after clipping. `None` if that is nothing.
pub(super) fn triangle_outline(
    corners: &[ClipVertex; 3],
    viewport: &ViewportTransform,
) -> Option<Outline> {
    let polygon = viewport.volume.clip_triangle(corners);
    // After clipping, only the eye itself has no w, and a triangle through it is edge-on.
    let is_visible = !polygon.is_empty() && polygon.iter().all(|&[.., w]| w > 0.0);
    is_visible.then(|| Outline::new(polygon.iter().map(|&corner| viewport.snap(corner)), viewport))
}

/// The axis-aligned box around three corners. Only the scissor trims it.
pub(super) fn rectangle(
    corners: &[ClipVertex; 3],
    owns_bottom: bool,
    viewport: &ViewportTransform,
) -> Option<Shape> {
    let vertices = corners.each_ref().map(position_of);
    if vertices.iter().any(|&[.., w]| w <= 0.0) {
        return None;
    }
    let [a, b, c] = vertices.map(|vertex| viewport.snap(vertex));
    let least = from_fn(|axis| a[axis].min(b[axis]).min(c[axis]));
    let greatest = from_fn(|axis| a[axis].max(b[axis]).max(c[axis]));
    let plane = TrianglePlane::new(vertices, viewport.to_pixels(least), viewport)?;
    let outline = Outline::of_box([least, greatest], owns_bottom, viewport);
    Some(Shape { outline, interpolants: plane.interpolants, stipple: None })
}

/// A box of `size` pixels around a vertex.
pub(super) fn point(
    vertex: &ClipVertex,
    size: [f64; 2],
    owns_bottom: bool,
    viewport: &ViewportTransform,
) -> Option<Shape> {
    if !(viewport.volume.holds_point(vertex) && size[0] > 0.0 && size[1] > 0.0) {
        return None;
    }
    let position @ [.., w] = position_of(vertex);
    let center = viewport.to_pixels(viewport.snap_unclipped(position));
    let corner = |side: f64| from_fn(|axis| center[axis] + side * size[axis] / 2.0);
    let corners = [-1.0, 1.0].map(|side| viewport.snap_pixels(corner(side)));
    let interpolants = Interpolants {
        origin: corner(-1.0),
        i_over_w: Gradient([1.0 / (size[0] * w), 0.0, 0.0]),
        j_over_w: Gradient([0.0, 1.0 / (size[1] * w), 0.0]),
        one_over_w: Gradient([0.0, 0.0, 1.0 / w]),
        depth: Gradient([0.0, 0.0, viewport.homogeneous_depth(position) / w]),
        vertex_w: [w; 2],
    };
    Some(Shape {
        outline: Outline::of_box(corners, owns_bottom, viewport),
        interpolants,
        stipple: None,
    })
}
