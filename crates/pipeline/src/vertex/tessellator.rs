//! The tessellator: from a patch's factors to points and primitives in its domain.
//!
//! The subdivision is that of Vulkan's chapter "Tessellation". The order of the primitives, and
//! which diagonals join two rings, are left open there, and may differ from a card's.

use super::edge::{ONE, clamp_factor, divide};
use crate::job::tessellation::{Domain, Spacing, Tessellator, TessellatorOutput};

/// A patch's factors, in the order of its [`Domain`]. Those beyond are not used.
pub(super) type Factors = [f32; 6];

/// Coordinates u and v, in fixed point.
type Point = [u32; 2];

/// A tessellated patch. The default is that of a patch which is discarded.
#[derive(Debug, Default)]
pub(super) struct Pattern {
    points: Vec<Point>,
    /// The points of each primitive in turn.
    indices: Vec<usize>,
    corners: usize,
}

impl Pattern {
    pub(super) fn new(
        Tessellator { domain, spacing, output }: Tessellator,
        factors: Factors,
    ) -> Self {
        let outer_count = match domain {
            Domain::Isolines => 2,
            Domain::Triangles => 3,
            Domain::Quads => 4,
        };
        let mut pattern = Self::default();
        if !factors[..outer_count].iter().all(|&factor| factor > 0.0) {
            return pattern;
        }
        let clamped = factors.map(|factor| clamp_factor(factor, spacing));
        let (outer, inner) = clamped[..domain.factor_count()].split_at(outer_count);
        let is_whole = outer.iter().chain(inner).all(|&factor| factor == ONE);
        // If any edge is divided, there must be an inner ring to join it to.
        let least_inner = if spacing == Spacing::FractionalOdd { ONE + 1 } else { 2 * ONE };
        let inner = Vec::from_iter(inner.iter().map(|&f| divide(f.max(least_inner), spacing)));
        let outer = Vec::from_iter(outer.iter().map(|&factor| divide(factor, spacing)));
        match domain {
            Domain::Isolines => {
                let lines = divide(clamp_factor(factors[1], Spacing::Equal), Spacing::Equal);
                pattern.isolines(&outer[0], &lines);
            }
            Domain::Triangles => pattern.triangle(&outer, (!is_whole).then(|| &inner[0][..])),
            Domain::Quads => pattern.quad(&outer, (!is_whole).then_some([&inner[0], &inner[1]])),
        }
        match output {
            TessellatorOutput::Points => {
                (pattern.indices, pattern.corners) = ((0..pattern.points.len()).collect(), 1);
            }
            TessellatorOutput::CounterClockwise => {
                pattern.indices.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
            }
            TessellatorOutput::Lines | TessellatorOutput::Clockwise => {}
        }
        pattern
    }

    /// The coordinates of each primitive's vertices.
    pub(super) fn primitives(&self) -> impl Iterator<Item = impl Iterator<Item = [f32; 2]>> {
        let coordinates =
            |&index: &usize| self.points[index].map(|fixed| fixed as f32 / ONE as f32);
        self.indices.chunks(self.corners.max(1)).map(move |corners| corners.iter().map(coordinates))
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    fn isolines(&mut self, along: &[u32], across: &[u32]) {
        self.corners = 2;
        for &v in &across[..across.len() - 1] {
            let line = Vec::from_iter(along.iter().map(|&u| self.add([u, v])));
            self.indices.extend(line.windows(2).flatten());
        }
    }

    /// Adds a closed ring, and returns the points of each side, with both its ends. `point` gives
    /// the point at one of a side's places.
    fn ring(&mut self, sides: &[&[u32]], point: impl Fn(usize, u32) -> Point) -> Vec<Vec<usize>> {
        let first = self.points.len();
        let mut ring = Vec::new();
        for (side, places) in sides.iter().enumerate() {
            let start = self.points.len();
            self.points.extend(places[..places.len() - 1].iter().map(|&place| point(side, place)));
            let end = if side + 1 == sides.len() { first } else { self.points.len() };
            ring.push((start..self.points.len()).chain([end]).collect());
        }
        ring
    }

    /// Concentric triangles, each with two segments fewer on a side, down to a triangle or a point.
    fn triangle(&mut self, outer: &[Vec<u32>], inner: Option<&[u32]>) {
        self.corners = 3;
        // `inset` is the least barycentric coordinate on the ring.
        let on_ring = |inset: u32| {
            move |side: usize, place: u32| {
                let (forward, back) = (place - inset.div_ceil(2), ONE - place - inset.div_ceil(2));
                [[inset, back], [forward, inset], [back, ONE - back - inset]][side]
            }
        };
        let mut ring = self.ring(&[&outer[0], &outer[1], &outer[2]], on_ring(0));
        let mut places = inner.unwrap_or_default();
        while let [_, rest @ .., _] = places
            && !rest.is_empty()
        {
            let next = match rest {
                [_] => vec![vec![self.add([ONE / 3; 2])]; 3],
                _ => self.ring(&[rest; 3], on_ring((2 * rest[0] + 1) / 3)),
            };
            self.join(&ring, &next);
            (ring, places) = (next, rest);
        }
        if ring[0].len() == 2 {
            self.indices.extend(ring.iter().map(|side| side[0]));
        }
    }

    /// A grid, and a border that joins it to the outer edges.
    fn quad(&mut self, outer: &[Vec<u32>], inner: Option<[&Vec<u32>; 2]>) {
        self.corners = 3;
        let border = self.ring(&[&outer[0], &outer[1], &outer[2], &outer[3]], |side, place| {
            [[0, ONE - place], [place, 0], [ONE, place], [ONE - place, ONE]][side]
        });
        let Some([us, vs]) = inner.map(|both| both.map(|all| &all[1..all.len() - 1])) else {
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|side| border[side][0]));
            return;
        };
        let (first, columns, rows) = (self.points.len(), us.len(), vs.len());
        self.points.extend(vs.iter().flat_map(|&v| us.iter().map(move |&u| [u, v])));
        let at = |column: usize, row: usize| first + row * columns + column;
        let grid_sides: [Vec<usize>; 4] = [
            (0..rows).rev().map(|row| at(0, row)).collect(),
            (0..columns).map(|column| at(column, 0)).collect(),
            (0..rows).map(|row| at(columns - 1, row)).collect(),
            (0..columns).rev().map(|column| at(column, rows - 1)).collect(),
        ];
        self.join(&border, &grid_sides);
        for (row, column) in (1..rows).flat_map(|row| (1..columns).map(move |n| (row, n))) {
            let [a, b, c, d] = [
                at(column - 1, row - 1),
                at(column, row - 1),
                at(column, row),
                at(column - 1, row),
            ];
            // Each diagonal points to the middle of the patch.
            let rises = (2 * column <= columns) == (2 * row <= rows);
            self.indices.extend(if rises { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] });
        }
    }

    /// Fills the space between two rings. Each triangle has a segment of one, and a point of the other.
    fn join(&mut self, outer: &[Vec<usize>], inner: &[Vec<usize>]) {
        for (outer, inner) in outer.iter().zip(inner) {
            let (outer_segments, inner_segments) = (outer.len() - 1, inner.len() - 1);
            let (mut i, mut j) = (0, 0);
            while i < outer_segments || j < inner_segments {
                // The segment whose middle comes first is next. The inner side is inset by a segment.
                let order =
                    ((2 * i + 1) * (inner_segments + 2)).cmp(&((2 * j + 3) * outer_segments));
                let outer_is_first = order.is_lt() || order.is_eq() && 2 * i >= outer_segments;
                if j == inner_segments || i < outer_segments && outer_is_first {
                    self.indices.extend([outer[i], outer[i + 1], inner[j]]);
                    i += 1;
                } else {
                    self.indices.extend([outer[i], inner[j + 1], inner[j]]);
                    j += 1;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const SPACINGS: [Spacing; 3] =
        [Spacing::Equal, Spacing::FractionalOdd, Spacing::FractionalEven];

    fn pattern(
        domain: Domain,
        spacing: Spacing,
        output: TessellatorOutput,
        factors: Factors,
    ) -> Pattern {
        Pattern::new(Tessellator { domain, spacing, output }, factors)
    }

    /// Twice the area of each triangle, which is positive if it is clockwise with v down.
    fn areas(pattern: &Pattern) -> impl Iterator<Item = i64> {
        pattern.indices.chunks(3).map(|triangle| {
            let [a, b, c] = [0, 1, 2].map(|n| pattern.points[triangle[n]].map(i64::from));
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        })
    }

    /// Mixtures of small, fractional and large factors.
    fn mixtures() -> impl Iterator<Item = Factors> {
        const VALUES: [f32; 7] = [1.0, 1.5, 2.0, 3.0, 4.25, 11.0, 64.0];
        let mixture =
            |code: usize| std::array::from_fn(|n| VALUES[code / 7usize.pow(n as u32) % 7]);
        (0..7usize.pow(6)).step_by(211).map(mixture)
    }

    #[test]
    fn triangles_tile_the_domain_with_no_gap_overlap_or_crack() {
        for (domain, halves) in [(Domain::Triangles, 1), (Domain::Quads, 2)] {
            for (spacing, factors) in mixtures().flat_map(|factors| SPACINGS.map(|s| (s, factors)))
            {
                let tiled = pattern(domain, spacing, TessellatorOutput::Clockwise, factors);
                let case = format!("{domain:?} {spacing:?} {factors:?}");
                // A sliver between rings that nearly coincide may flip by a rounding.
                assert!(areas(&tiled).all(|area| area >= -i64::from(ONE)), "{case}");
                assert_eq!(areas(&tiled).sum::<i64>(), halves * i64::from(ONE).pow(2), "{case}");

                let sides = |t: &[usize]| [(t[0], t[1]), (t[1], t[2]), (t[2], t[0])];
                let edges: HashSet<_> = tiled.indices.chunks(3).flat_map(sides).collect();
                assert_eq!(edges.len(), tiled.indices.len(), "{case}");
                let unshared = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a))).count();
                let segments =
                    |&factor: &f32| divide(clamp_factor(factor, spacing), spacing).len() - 1;
                let outer = &factors[..2 + halves as usize];
                assert_eq!(unshared, outer.iter().map(segments).sum(), "{case}");
                assert_eq!(HashSet::<&usize>::from_iter(&tiled.indices).len(), tiled.points.len());
            }
        }
    }

    #[test]
    fn uniform_factors_give_the_known_counts() {
        let counts = |domain, output| {
            [1.0, 2.0, 3.0, 4.0, 64.0].map(|factor| {
                pattern(domain, Spacing::Equal, output, [factor; 6]).primitives().count()
            })
        };
        assert_eq!(counts(Domain::Triangles, TessellatorOutput::Clockwise), [1, 6, 13, 24, 6144]);
        assert_eq!(counts(Domain::Triangles, TessellatorOutput::Points), [3, 7, 12, 19, 3169]);
        assert_eq!(counts(Domain::Quads, TessellatorOutput::Clockwise), [2, 8, 18, 32, 8192]);
        assert_eq!(counts(Domain::Isolines, TessellatorOutput::Lines), [1, 4, 9, 16, 4096]);
    }

    #[test]
    fn each_outer_factor_divides_its_own_edge() {
        let factors = [2.0, 3.0, 4.0, 5.0, 1.0, 1.0];
        let on = |domain, is_on: fn(Point) -> bool| {
            let points = pattern(domain, Spacing::Equal, TessellatorOutput::Points, factors).points;
            points.into_iter().filter(|&point| is_on(point)).count() - 1
        };
        let edges: [fn(Point) -> bool; 5] = [
            |p| p[0] == 0,
            |p| p[1] == 0,
            |p| p[0] == ONE,
            |p| p[1] == ONE,
            |p| p[0] + p[1] == ONE,
        ];
        assert_eq!([0, 1, 2, 3].map(|edge| on(Domain::Quads, edges[edge])), [2, 3, 4, 5]);
        assert_eq!([0, 1, 4].map(|edge| on(Domain::Triangles, edges[edge])), [2, 3, 4]);
    }

    #[test]
    fn the_other_winding_reverses_every_triangle() {
        let output = TessellatorOutput::CounterClockwise;
        assert!(
            areas(&pattern(Domain::Quads, Spacing::Equal, output, [5.0; 6])).all(|area| area < 0)
        );
    }

    #[test]
    fn only_an_outer_factor_that_is_not_positive_discards_the_patch() {
        for bad in [0.0, -1.0, f32::NAN] {
            let count = |factors| {
                pattern(Domain::Triangles, Spacing::Equal, TessellatorOutput::Clockwise, factors)
                    .primitives()
                    .count()
            };
            assert_eq!(count([1.0, 1.0, bad, 1.0, 1.0, 1.0]), 0);
            assert_eq!(count([1.0, 1.0, 1.0, bad, bad, bad]), 1);
        }
    }
}
