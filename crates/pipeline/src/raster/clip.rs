//! Clipping points, lines and triangles, in clip space.

use std::array::from_fn;

use smallvec::SmallVec;

use crate::job::raster::Clip;

/// A position in clip space.
pub(super) type Point = [f64; 4];

/// A convex polygon, which may be empty.
pub(super) type Polygon<const N: usize = 4> = SmallVec<[[f64; N]; 9]>;

/// The most user planes and clip distances together.
const USER_PLANES: usize = 14;

/// A vertex's position, and then its distance inside each user plane.
pub(super) type ClipVertex = [f64; 4 + USER_PLANES];

/// A triangle gains at most one corner for each plane: four of the guard band, near, far, and the
/// user's.
const fn most_corners(coordinates: usize) -> usize {
    3 + 6 + (coordinates - 4)
}

/// The planes that do not depend on a shader's outputs. Each is given by the vector whose dot
/// product with a position is the distance inside it.
pub(super) struct ClipVolume {
    depth: SmallVec<[Point; 2]>,
    /// Between them, these also demand that w is not negative.
    guard_band: [Point; 4],
}

impl ClipVolume {
    /// `guard_band` is how far x/w and y/w may reach. Inside it the scissor alone trims a
    /// primitive, which leaves its edges where they are.
    pub(super) fn new(clip: &Clip, [x, y]: [f64; 2]) -> Self {
        let near = (!clip.near_disabled).then_some([0., 0., 1., f64::from(clip.near_is_minus_w)]);
        let far = (!clip.far_disabled).then_some([0., 0., -1., 1.]);
        Self {
            depth: near.into_iter().chain(far).filter(|_| !clip.disabled).collect(),
            guard_band: [[1., 0., 0., x], [-1., 0., 0., x], [0., 1., 0., y], [0., -1., 0., y]],
        }
    }

    /// Whether a point primitive is drawn. Its x and y are left to the scissor.
    pub(super) fn holds_point(&self, vertex: &ClipVertex) -> bool {
        let position = position_of(vertex);
        position[3] > 0.0
            && self.depth.iter().all(|&plane| dot(plane, position) >= 0.0)
            && vertex[4..].iter().all(|&distance| distance >= 0.0)
    }

    /// The part of a line that lies inside every plane.
    pub(super) fn clip_line(&self, ends: [ClipVertex; 2]) -> Option<[Point; 2]> {
        let cut = |[from, to]: [ClipVertex; 2], distance: &dyn Fn(&ClipVertex) -> f64| match (
            distance(&from) >= 0.0,
            distance(&to) >= 0.0,
        ) {
            (true, true) => Some([from, to]),
            (true, false) => Some([from, crossing(&from, &to, distance)]),
            (false, true) => Some([crossing(&to, &from, distance), to]),
            (false, false) => None,
        };
        let ends = (4..4 + USER_PLANES).try_fold(ends, |ends, n| cut(ends, &|vertex| vertex[n]))?;
        let ends = self
            .planes()
            .try_fold(ends, |ends, plane| cut(ends, &|vertex| dot(plane, position_of(vertex))))?;
        Some(ends.each_ref().map(position_of))
    }

    /// The part of a triangle that lies inside every plane.
    pub(super) fn clip_triangle(&self, corners: &[ClipVertex; 3]) -> Polygon {
        if corners.iter().all(|corner| corner[4..].iter().all(|&distance| distance >= 0.0)) {
            return self.clip_polygon(corners.iter().map(position_of).collect());
        }
        let mut polygon = Polygon::from_slice(corners);
        for n in 4..4 + USER_PLANES {
            cut_polygon(&mut polygon, |corner| corner[n]);
        }
        self.clip_polygon(polygon).iter().map(position_of).collect()
    }

    fn clip_polygon<const N: usize>(&self, mut polygon: Polygon<N>) -> Polygon<N> {
        for plane in self.planes() {
            cut_polygon(&mut polygon, |corner| dot(plane, position_of(corner)));
        }
        polygon
    }

    fn planes(&self) -> impl Iterator<Item = Point> {
        self.depth.iter().chain(&self.guard_band).copied()
    }
}

/// Joins a position to its distances. `shader_distances` gives those that the vertex shader exports.
pub(super) fn clip_vertex(
    position: Point,
    clip: &Clip,
    shader_distances: impl Iterator<Item = f32>,
) -> ClipVertex {
    let mut vertex = [0.0; 4 + USER_PLANES];
    vertex[..4].copy_from_slice(&position);
    if !clip.disabled {
        let of_planes = clip.user_planes.iter().map(|plane| dot(plane.map(f64::from), position));
        // An infinite distance would make a crossing NaN.
        let exported = shader_distances.map(|distance| distance.clamp(f32::MIN, f32::MAX).into());
        for (slot, distance) in vertex[4..].iter_mut().zip(of_planes.chain(exported)) {
            *slot = distance;
        }
    }
    vertex
}

pub(super) fn position_of<const N: usize>(vertex: &[f64; N]) -> Point {
    from_fn(|axis| vertex[axis])
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

/// Keeps the part of a polygon where `distance` is not negative.
fn cut_polygon<const N: usize>(polygon: &mut Polygon<N>, distance: impl Fn(&[f64; N]) -> f64) {
    if polygon.iter().all(|corner| distance(corner) >= 0.0) {
        return;
    }
    let mut kept = Polygon::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        match (distance(from) >= 0.0, distance(to) >= 0.0) {
            (true, true) => kept.push(*from),
            (true, false) => kept.extend([*from, crossing(from, to, &distance)]),
            (false, true) => kept.push(crossing(to, from, &distance)),
            (false, false) => {}
        }
    }
    // Rounding can make a polygon that lies along a plane cross it many times. The surplus corners
    // are then on that plane, and dropping them changes nothing visible.
    kept.truncate(most_corners(N));
    *polygon = kept;
}

/// Where an edge crosses a plane. Working from the inside out gives both triangles of the edge the
/// same point.
fn crossing<const N: usize>(
    inside: &[f64; N],
    outside: &[f64; N],
    distance: impl Fn(&[f64; N]) -> f64,
) -> [f64; N] {
    let (near, far) = (distance(inside), -distance(outside));
    from_fn(|n| (inside[n] * far + outside[n] * near) / (near + far))
}
