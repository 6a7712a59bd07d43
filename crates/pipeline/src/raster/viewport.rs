//! From clip space to the framebuffer's grid of subpixels.

use std::array::from_fn;

use super::clip::{ClipVolume, Point};
use crate::job::raster::{Raster, Rect, Viewport};

/// How far x/w and y/w may reach before a primitive is clipped.
const GUARD_BAND: f64 = 128.0;

/// How many subpixels from the origin a corner may lie, so that edge equations fit in 64 bits.
const REACH: f64 = (1 << 29) as f64;

/// A position on the framebuffer, in subpixels.
pub(super) type Snapped = [i32; 2];

/// A viewport, prepared for set-up.
pub(super) struct ViewportTransform {
    pub volume: ClipVolume,
    /// The pixels that may be drawn.
    pub scissor: Rect,
    pub depth_clamp: [f32; 2],
    /// Subpixels along one pixel.
    pub subpixels: f64,
    /// A pixel coordinate is `(normalised + bias) * scale`.
    scale: [f64; 2],
    bias: [f64; 2],
    depth_scale: f64,
    depth_offset: f64,
    guard_band: [f64; 2],
}

impl ViewportTransform {
    /// `None` if nothing can be seen through the viewport within `bounds`.
    pub(super) fn new(viewport: &Viewport, raster: &Raster, bounds: Rect) -> Option<Self> {
        let ([x, y, depth_scale], offset) =
            (viewport.scale.map(f64::from), viewport.offset.map(f64::from));
        let (scale, subpixels) = ([x, y], f64::from(1 << raster.subpixel_bits));
        let center_shift = if raster.integer_pixel_centers { 0.5 } else { 0.0 };
        let bias: [f64; 2] = from_fn(|axis| (offset[axis] + center_shift) / scale[axis]);
        // Without clipping, positions may be in pixels already, so only `REACH` limits them.
        let wanted = if raster.clip.disabled { f64::INFINITY } else { GUARD_BAND };
        let guard_band = from_fn(|axis| {
            wanted.min((REACH / subpixels - offset[axis].abs()) / scale[axis].abs())
        });
        let scissor = viewport.scissor.intersection(bounds);
        let is_usable = |axis: usize| bias[axis].is_finite() && guard_band[axis] > 0.0;
        (is_usable(0) && is_usable(1) && !scissor.is_empty()).then(|| Self {
            volume: ClipVolume::new(&raster.clip, guard_band),
            scissor,
            depth_clamp: viewport.depth_clamp,
            subpixels,
            scale,
            bias,
            depth_scale,
            depth_offset: offset[2],
            guard_band,
        })
    }

    /// The nearest subpixel to a point that lies in front of the eye and inside the guard band.
    pub(super) fn snap(&self, point: Point) -> Snapped {
        self.snap_pixels(from_fn(|axis| {
            let limit = self.guard_band[axis];
            self.to_window(axis, (point[axis] / point[3]).clamp(-limit, limit))
        }))
    }

    /// The nearest subpixel to a point in front of the eye, which may be outside the guard band.
    pub(super) fn snap_unclipped(&self, point: Point) -> Snapped {
        self.snap_pixels(from_fn(|axis| self.to_window(axis, point[axis] / point[3])))
    }

    /// The nearest subpixel to a position in pixels.
    pub(super) fn snap_pixels(&self, pixels: [f64; 2]) -> Snapped {
        pixels.map(|pixels| (pixels * self.subpixels).clamp(-REACH, REACH).round_ties_even() as i32)
    }

    pub(super) fn to_pixels(&self, snapped: Snapped) -> [f64; 2] {
        snapped.map(|subpixels| f64::from(subpixels) / self.subpixels)
    }

    fn to_window(&self, axis: usize, normalised: f64) -> f64 {
        (normalised + self.bias[axis]) * self.scale[axis]
    }

    /// A vertex's pixel position from `origin`, times w, and then w. It is snapped wherever an
    /// outline could hold it, so that attributes agree with coverage.
    pub(super) fn homogeneous(&self, vertex: Point, origin: [f64; 2]) -> [f64; 3] {
        let w = vertex[3];
        let [x, y] = if (0..2).all(|axis| vertex[axis].abs() < self.guard_band[axis] * w) {
            let pixels = self.to_pixels(self.snap(vertex));
            from_fn(|axis| (pixels[axis] - origin[axis]) * w)
        } else {
            from_fn(|axis| {
                (vertex[axis] + self.bias[axis] * w) * self.scale[axis] - origin[axis] * w
            })
        };
        [x, y, w]
    }

    /// A vertex's depth in the framebuffer, times w.
    pub(super) fn homogeneous_depth(&self, [_, _, z, w]: Point) -> f64 {
        // Adding an offset of zero would lose the sign of a depth of -0.
        let scaled = z * self.depth_scale;
        if self.depth_offset == 0.0 { scaled } else { scaled + w * self.depth_offset }
    }
}
