//! Clipping a triangle to the depth range and the guard band.

/// A position in clip space.
pub(super) type Point = [f64; 4];

/// A triangle gains at most one corner for each of six planes.
pub(super) const MAX_CORNERS: usize = 9;

/// How far x/w and y/w may reach before they are clipped. Inside it, the scissor alone trims a
/// triangle, which leaves its edges where they are.
pub(super) const GUARD_BAND: f64 = 128.0;

/// The distance inside each plane. Between them they also demand that w is not negative.
const PLANES: [fn(Point) -> f64; 6] = [
    |[_, _, z, _]| z,
    |[_, _, z, w]| w - z,
    |[x, _, _, w]| GUARD_BAND * w + x,
    |[x, _, _, w]| GUARD_BAND * w - x,
    |[_, y, _, w]| GUARD_BAND * w + y,
    |[_, y, _, w]| GUARD_BAND * w - y,
];

/// A convex polygon, which may be empty.
#[derive(Default)]
pub(super) struct Polygon {
    corners: [Point; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    /// The part of a triangle that lies inside every plane.
    pub(super) fn clipped(triangle: [Point; 3]) -> Self {
        let mut polygon = Self::default();
        triangle.into_iter().for_each(|corner| polygon.push(corner));
        for distance in PLANES {
            if polygon.corners().iter().any(|&corner| distance(corner) < 0.0) {
                polygon = polygon.cut(distance);
            }
        }
        polygon
    }

    pub(super) fn corners(&self) -> &[Point] {
        &self.corners[..self.len]
    }

    fn cut(&self, distance: fn(Point) -> f64) -> Self {
        let mut kept = Self::default();
        for (index, &from) in self.corners().iter().enumerate() {
            let to = self.corners[(index + 1) % self.len];
            let from_inside = distance(from) >= 0.0;
            if from_inside {
                kept.push(from);
            }
            if from_inside != (distance(to) >= 0.0) {
                // Working from the inside out gives both triangles of an edge the same point.
                let (inside, outside) = if from_inside { (from, to) } else { (to, from) };
                let (near, far) = (distance(inside), -distance(outside));
                kept.push(std::array::from_fn(|axis| {
                    (inside[axis] * far + outside[axis] * near) / (near + far)
                }));
            }
        }
        kept
    }

    /// Rounding can make a polygon that lies along a plane cross it many times. The surplus
    /// corners are then on that plane, and dropping them changes nothing visible.
    fn push(&mut self, corner: Point) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            *slot = corner;
            self.len += 1;
        }
    }
}
