//! Which pixels a convex polygon covers, in exact integer arithmetic.

use std::ops::Range;

use smallvec::SmallVec;

use super::viewport::{Snapped, ViewportTransform};
use crate::job::raster::Rect;

/// The corners of what a primitive covers, and the scissor that trims it.
pub(super) struct Outline {
    corners: SmallVec<[Snapped; 4]>,
    scissor: Rect,
    /// Subpixels along one pixel.
    subpixels: i32,
}

impl Outline {
    pub(super) fn new(
        corners: impl IntoIterator<Item = Snapped>,
        viewport: &ViewportTransform,
    ) -> Self {
        Self {
            corners: corners.into_iter().collect(),
            scissor: viewport.scissor,
            subpixels: viewport.subpixels as i32,
        }
    }

    /// The box between two opposite corners. With `owns_bottom` it has the pixel centres on its
    /// bottom edge, and not those on its top edge.
    pub(super) fn of_box(
        [[left, top], [right, bottom]]: [Snapped; 2],
        owns_bottom: bool,
        viewport: &ViewportTransform,
    ) -> Self {
        let [top, bottom] = [top, bottom].map(|y| y + i32::from(owns_bottom));
        Self::new([[left, top], [right, top], [right, bottom], [left, bottom]], viewport)
    }

    pub(super) fn corners(&self) -> &[Snapped] {
        &self.corners
    }

    /// The rows that it may cover.
    pub(super) fn rows(&self) -> Range<u32> {
        let heights = || self.corners.iter().map(|&[_, y]| i64::from(y));
        self.first_row(heights().min().unwrap_or(0))..self.first_row(heights().max().unwrap_or(0))
    }

    /// The covered columns of `ROWS` rows from `top`. An empty range may run backwards.
    ///
    /// An edge owns the centres on its upper end but not its lower, and a span owns those on its
    /// left end but not its right. That is the top-left rule.
    pub(super) fn spans<const ROWS: usize>(&self, top: u32) -> [Range<u32>; ROWS] {
        let (Rect { left, right, .. }, subpixels) = (self.scissor, i64::from(self.subpixels));
        let mut spans = std::array::from_fn(|_| right..0);
        for (&from, &to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let (upper, lower) = if from[1] < to[1] { (from, to) } else { (to, from) };
            let ([x0, y0], [x1, y1]) = (upper.map(i64::from), lower.map(i64::from));
            for row in self.first_row(y0).max(top)..self.first_row(y1).min(top + ROWS as u32) {
                let y = i64::from(row) * subpixels + subpixels / 2;
                // The edge crosses this row at `crossing / pixel` pixels.
                let (crossing, pixel) =
                    (x0 * (y1 - y0) + (x1 - x0) * (y - y0), (y1 - y0) * subpixels);
                let column = (crossing + pixel / 2 - 1) / pixel;
                let column = column.clamp(left.into(), right.into()) as u32;
                let span = &mut spans[(row - top) as usize];
                *span = span.start.min(column)..span.end.max(column);
            }
        }
        spans
    }

    /// The first row, within the scissor or just past it, whose centre is at or below `y` subpixels.
    #[inline]
    fn first_row(&self, y: i64) -> u32 {
        let row = (y + i64::from(self.subpixels / 2 - 1)) >> self.subpixels.trailing_zeros();
        row.clamp(self.scissor.top.into(), self.scissor.bottom.into()) as u32
    }
}
