//! Which pixels a polygon covers, in exact integer arithmetic.

use std::ops::Range;

use super::clip::MAX_CORNERS;

/// Corners are snapped to this fraction of a pixel.
pub(super) const SUBPIXELS: i64 = 256;

/// A clipped triangle's corners, in subpixels.
pub(super) struct Outline {
    corners: [[i32; 2]; MAX_CORNERS],
    len: u8,
}

impl Outline {
    pub(super) fn new(snapped: impl Iterator<Item = [i32; 2]>) -> Self {
        let mut outline = Self { corners: [[0; 2]; MAX_CORNERS], len: 0 };
        for (slot, corner) in outline.corners.iter_mut().zip(snapped) {
            *slot = corner;
            outline.len += 1;
        }
        outline
    }

    pub(super) fn corners(&self) -> &[[i32; 2]] {
        &self.corners[..self.len.into()]
    }

    /// The rows of the picture that it may cover.
    pub(super) fn rows(&self, height: u32) -> Range<u32> {
        let rows = || self.corners().iter().map(|&[_, y]| first_centre(y.into(), 1, height));
        rows().min().unwrap_or(0)..rows().max().unwrap_or(0)
    }

    /// The covered columns of `ROWS` rows from `top`. An empty range may run backwards.
    ///
    /// An edge owns the centres on its upper end but not its lower, and a span owns those on its
    /// left end but not its right. That is the top-left rule.
    pub(super) fn spans<const ROWS: usize>(
        &self,
        top: u32,
        (width, height): (u32, u32),
    ) -> [Range<u32>; ROWS] {
        let mut spans = std::array::from_fn(|_| width..0);
        let corners = self.corners();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (upper, lower) = if from[1] < to[1] { (from, to) } else { (to, from) };
            let ([x0, y0], [x1, y1]) = (upper.map(i64::from), lower.map(i64::from));
            let first = first_centre(y0, 1, height).max(top);
            let end = first_centre(y1, 1, height).min(top + ROWS as u32);
            for row in first..end {
                let y = i64::from(row) * SUBPIXELS + SUBPIXELS / 2;
                let column = first_centre(x0 * (y1 - y0) + (x1 - x0) * (y - y0), y1 - y0, width);
                let span = &mut spans[(row - top) as usize];
                *span = span.start.min(column)..span.end.max(column);
            }
        }
        spans
    }
}

/// The first pixel, from 0 to `limit`, whose centre is at or past `numerator / denominator`
/// subpixels.
#[inline]
fn first_centre(numerator: i64, denominator: i64, limit: u32) -> u32 {
    let pixel = denominator * SUBPIXELS;
    ((numerator + pixel / 2 - 1) / pixel).clamp(0, limit.into()) as u32
}
