//! The outlines and interpolants of lines, by the rules of Vulkan's section "Line Segments".

use std::array::from_fn;

use super::clip::{ClipVertex, position_of};
use super::outline::Outline;
use super::primitive::{Gradient, Interpolants, Shape, StippleCounter};
use super::shapes::Basis;
use super::viewport::{Snapped, ViewportTransform};
use crate::job::raster::{LineState, Raster};

/// A position or a direction in pixels.
type Vector = [f64; 2];

/// The area that a line sweeps.
struct Stroke {
    ends: [Vector; 2],
    /// The unit vector along which the line has its width. Attributes do not vary along it.
    across: Vector,
    /// The factor on the line's width along that vector.
    widening: f64,
    /// The unit vector along which a stipple pattern advances.
    along: Vector,
    /// How far the pattern advances, in pixels.
    length: f64,
    /// Subpixels to move the outline by, so that the top-left rule decides ties as lines need.
    nudge: Snapped,
}

/// The line between two vertices, after clipping. `None` if nothing is left of it.
pub(super) fn line(
    vertices: [ClipVertex; 2],
    raster: &Raster,
    viewport: &ViewportTransform,
) -> Option<Shape> {
    let clipped = viewport.volume.clip_line(vertices)?;
    if clipped.iter().any(|&[.., w]| w <= 0.0) {
        return None;
    }
    let ends = clipped.map(|end| viewport.to_pixels(viewport.snap(end)));
    if ends[0] == ends[1] {
        return None;
    }
    let stroke = match raster.lines.perpendicular_ends {
        true => Stroke::rectangle(ends, raster.bottom_edge_rule),
        false => Stroke::parallelogram(ends, &raster.lines, raster.bottom_edge_rule),
    };

    let [from, to] = stroke.ends;
    let half_width = f64::from(raster.lines.width) / 2.0 * stroke.widening;
    let corners = [(from, -1.0), (to, -1.0), (to, 1.0), (from, 1.0)].map(|(end, side)| {
        let corner = from_fn(|axis| end[axis] + side * half_width * stroke.across[axis]);
        let snapped = viewport.snap_pixels(corner);
        from_fn(|axis| snapped[axis] + stroke.nudge[axis])
    });

    // The third vertex of the basis lies at infinity across the line, and adds nothing to any value.
    let [v0, v1] = vertices.each_ref().map(position_of);
    let [h0, h1] = [v0, v1].map(|vertex| viewport.homogeneous(vertex, from));
    let basis = Basis::new([h0, h1, [stroke.across[0], stroke.across[1], 0.0]])?;
    let [z0, z1] = [v0, v1].map(|vertex| viewport.homogeneous_depth(vertex));
    let interpolants = Interpolants {
        origin: from,
        i_over_w: basis.through([0.0, 1.0, 0.0]),
        j_over_w: Gradient::default(),
        one_over_w: basis.through([1.0, 1.0, 0.0]),
        depth: basis.through([z0, z1, 0.0]),
        vertex_w: [v1[3], v0[3]],
    };
    let stipple = raster.lines.stipple.map(|_| {
        let distance = Gradient([stroke.along[0], stroke.along[1], 0.0]);
        Box::new(StippleCounter { distance, length: stroke.length })
    });
    Some(Shape { outline: Outline::new(corners, viewport), interpolants, stipple })
}

impl Stroke {
    fn rectangle(ends @ [from, to]: [Vector; 2], owns_bottom: bool) -> Self {
        let [x, y] = [to[0] - from[0], to[1] - from[1]];
        let length = (x * x + y * y).sqrt();
        let along = [x / length, y / length];
        let (across, nudge) = ([-along[1], along[0]], [0, owns_bottom.into()]);
        Self { ends, across, widening: 1.0, along, length, nudge }
    }

    /// Covers a pixel's width of each column (or row) from the start's up to the end's.
    fn parallelogram([from, to]: [Vector; 2], state: &LineState, owns_bottom: bool) -> Self {
        let delta = [to[0] - from[0], to[1] - from[1]];
        let major = usize::from(delta[1].abs() > delta[0].abs());
        let (sign, slope) = (delta[major].signum(), delta[1 - major] / delta[major]);
        let advance = |end: Vector, pixels: f64| -> Vector {
            from_fn(|axis| end[axis] + pixels * delta[axis] / delta[major])
        };
        // A pixel is drawn if the line leaves its diamond, so an end inside one acts as its centre.
        let settle = |end: Vector| {
            let to_center = end.map(|pixels| pixels.floor() + 0.5 - pixels);
            let is_in_diamond = to_center[0].abs() + to_center[1].abs() < 0.5;
            if state.diamond_exit && is_in_diamond { advance(end, to_center[major]) } else { end }
        };
        let (from, to) = (settle(from), settle(to));
        let to = if state.last_pixel { advance(to, sign) } else { to };

        let unit = |axis: usize, length: f64| from_fn(|n| if n == axis { length } else { 0.0 });
        let first_pixel = |end: Vector| (sign * end[major] - 0.5).ceil();
        // The start owns a pixel centre that it lies on and the end does not, whichever way it runs.
        let mut nudge = [0, i32::from(owns_bottom)];
        nudge[major] = i32::from(sign < 0.0);
        Self {
            ends: [from, to],
            across: unit(1 - major, 1.0),
            widening: if state.expands_width { (1.0 + slope * slope).sqrt() } else { 1.0 },
            along: unit(major, sign),
            length: first_pixel(to) - first_pixel(from),
            nudge,
        }
    }
}
