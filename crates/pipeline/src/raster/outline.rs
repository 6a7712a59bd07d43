//! Which pixels a convex polygon covers, in exact integer arithmetic.

use std::ops::Range;

use smallvec::SmallVec;

use super::viewport::{Snapped, ViewportTransform};
use crate::job::raster::Rect;
use crate::job::samples::SampleOffset;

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

    /// The rows in which it may cover a pixel's centre, or any sample if `is_multisampled`.
    pub(super) fn rows(&self, is_multisampled: bool) -> Range<u32> {
        let heights = || self.corners.iter().map(|&[_, y]| i64::from(y));
        let [lowest, highest] = if is_multisampled { [7, -8] } else { [0, 0] };
        self.first_row(heights().min().unwrap_or(0), self.within_pixel(lowest))
            ..self.first_row(heights().max().unwrap_or(0), self.within_pixel(highest))
    }

    /// The columns whose sample at `offset` is covered, in `ROWS` rows from `top`. An empty range
    /// may run backwards.
    ///
    /// An edge owns the samples on its upper end but not its lower, and a span owns those on its
    /// left end but not its right. That is the top-left rule.
    pub(super) fn spans<const ROWS: usize>(
        &self,
        top: u32,
        offset: SampleOffset,
    ) -> [Range<u32>; ROWS] {
        let (Rect { left, right, .. }, subpixels) = (self.scissor, i64::from(self.subpixels));
        let [sample_x, sample_y] = offset.map(|sixteenths| self.within_pixel(sixteenths));
        let mut spans = std::array::from_fn(|_| right..0);
        for (&from, &to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let (upper, lower) = if from[1] < to[1] { (from, to) } else { (to, from) };
            let ([x0, y0], [x1, y1]) = (upper.map(i64::from), lower.map(i64::from));
            let [first, end] = [y0, y1].map(|y| self.first_row(y, sample_y));
            for row in first.max(top)..end.min(top + ROWS as u32) {
                let y = i64::from(row) * subpixels + sample_y;
                // The edge crosses this row at `crossing / pixel` pixels.
                let (crossing, pixel) =
                    (x0 * (y1 - y0) + (x1 - x0) * (y - y0), (y1 - y0) * subpixels);
                let column = (crossing + pixel - sample_x * (y1 - y0) - 1) / pixel;
                let column = column.clamp(left.into(), right.into()) as u32;
                let span = &mut spans[(row - top) as usize];
                *span = span.start.min(column)..span.end.max(column);
            }
        }
        spans
    }

    /// How many subpixels from a pixel's top or left edge an offset from its centre lies.
    #[inline]
    fn within_pixel(&self, sixteenths: i8) -> i64 {
        i64::from(self.subpixels >> 4) * i64::from(8 + sixteenths)
    }

    /// The first row, within the scissor or just past it, whose sample is at or below `y`. The
    /// sample lies `sample_y` below the row's top. Both count subpixels.
    #[inline]
    fn first_row(&self, y: i64, sample_y: i64) -> u32 {
        let row = (y + i64::from(self.subpixels - 1) - sample_y) >> self.subpixels.trailing_zeros();
        row.clamp(self.scissor.top.into(), self.scissor.bottom.into()) as u32
    }
}
