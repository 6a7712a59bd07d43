//! Forming the quads of one band and dealing them out to waves.

use std::ops::Range;

use super::primitive::Shape;
use super::scene::Scene;
use crate::job::draw::Packing;
use crate::job::raster::Raster;
use crate::quad::{BAND_ROWS, Quad, set_bits};

/// Tests a quad before it is shaded, and returns the lanes that stay covered.
pub(crate) type EarlyTest<'a> = &'a (dyn Fn(Quad) -> u8 + Sync);

/// The waves of one band, in launch order.
#[derive(Clone)]
pub(crate) struct Packer<'a> {
    scene: &'a Scene<'a>,
    early_test: Option<EarlyTest<'a>>,
    quads_per_wave: usize,
    /// The band's first row.
    top: u32,
    /// The primitives that are not rasterised yet.
    primitives: std::slice::Iter<'a, u32>,
    /// Quads that are rasterised, of which `taken` have gone to waves.
    quads: Vec<Quad>,
    taken: usize,
    /// The state that decides the sizes of ragged waves.
    random: u64,
}

impl<'a> Packer<'a> {
    pub(crate) fn new(
        scene: &'a Scene,
        band: usize,
        lanes: usize,
        early_test: Option<EarlyTest<'a>>,
    ) -> Self {
        Self {
            scene,
            early_test,
            quads_per_wave: lanes / 4,
            top: band as u32 * BAND_ROWS,
            primitives: scene.bin(band).iter(),
            quads: Vec::new(),
            taken: 0,
            random: band as u64,
        }
    }

    pub(crate) fn next_wave(&mut self) -> Option<&[Quad]> {
        let (capacity, packing) = (self.quads_per_wave, self.scene.draw.packing);
        let size = match packing {
            Packing::Dense | Packing::ByPrimitive => capacity,
            Packing::Ragged(seed) => {
                self.random =
                    (self.random ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
                1 + (self.random >> 8) as usize % capacity
            }
        };
        while self.quads.len() - self.taken < size
            && let Some(&primitive) = self.primitives.next()
        {
            self.quads.drain(..std::mem::take(&mut self.taken));
            self.rasterise(primitive);
        }
        let mut wave = &self.quads[self.taken..self.quads.len().min(self.taken + size)];
        if packing == Packing::ByPrimitive {
            wave = wave.chunk_by(|a, b| a.primitive == b.primitive).next()?;
        }
        self.taken += wave.len();
        Some(wave).filter(|quads| !quads.is_empty())
    }

    /// How many waves are still to come.
    ///
    /// An early test writes its targets and so can run only once. With one, the rest of the band is
    /// therefore rasterised now, and kept.
    pub(crate) fn count_waves(&mut self) -> u64 {
        if self.early_test.is_some() {
            while let Some(&primitive) = self.primitives.next() {
                self.rasterise(primitive);
            }
        }
        let mut copy = self.clone();
        std::iter::from_fn(|| copy.next_wave().map(|_| 1)).sum()
    }

    /// Appends the quads of one primitive that have a covered pixel.
    fn rasterise(&mut self, primitive: u32) {
        let (shape, raster) = (&self.scene.primitive(primitive).shape, &self.scene.draw.raster);
        let first = self.quads.len();
        self.scan(shape, primitive);
        if shape.stipple.is_none() && raster.clip_rects.is_none() && self.early_test.is_none() {
            return;
        }
        let early_test = self.early_test;
        let is_rejected = |quad: &mut Quad| {
            quad.coverage = unmasked_lanes(*quad, shape, raster);
            quad.coverage = early_test.map_or(quad.coverage, |test| test(*quad));
            quad.coverage == 0
        };
        self.quads.extract_if(first.., is_rejected).for_each(drop);
    }

    /// Appends the quads that an outline touches, column by column.
    fn scan(&mut self, shape: &Shape, primitive: u32) {
        let spans = shape.outline.spans::<{ BAND_ROWS as usize }>(self.top);
        let touched = hull(spans.iter().filter(|span| !span.is_empty()));
        let (starts, ends) = (spans.clone().map(|span| span.start), spans.map(|span| span.end));
        let inner = starts.into_iter().fold(0, u32::max)..ends.into_iter().fold(u32::MAX, u32::min);
        // Bit 2r says whether row r covers a column, which leaves four bits for each quad.
        let column = |x: u32| -> u32 {
            (0..starts.len()).map(|r| u32::from((starts[r] <= x) & (x < ends[r])) << (2 * r)).sum()
        };
        for x in (touched.start & !1..touched.end).step_by(2) {
            let quad = |row: u32, coverage: u32| Quad {
                x: x as u16,
                y: (self.top + 2 * row) as u16,
                coverage: coverage as u8 & 0xf,
                primitive,
            };
            if inner.start <= x && x + 1 < inner.end {
                self.quads.extend((0..BAND_ROWS / 2).map(|row| quad(row, 0xf)));
            } else {
                let coverage = column(x) | column(x + 1) << 1;
                let quads = (0..BAND_ROWS / 2).map(|row| quad(row, coverage >> (4 * row)));
                self.quads.extend(quads.filter(|quad| quad.coverage != 0));
            }
        }
    }
}

/// The covered lanes of a quad that the line stipple and the clip rectangles leave.
fn unmasked_lanes(quad: Quad, shape: &Shape, raster: &Raster) -> u8 {
    let mut lanes = quad.coverage;
    if let Some((counter, stipple)) = shape.stipple.as_ref().zip(raster.lines.stipple) {
        let distances = counter.distance.at(shape.interpolants.locate(quad));
        for lane in set_bits(lanes) {
            let bit = distances[lane] as u64 / u64::from(stipple.repeat) % 16;
            lanes &= !(u8::from(stipple.pattern >> bit & 1 == 0) << lane);
        }
    }
    if let Some(clip) = &raster.clip_rects {
        for lane in set_bits(lanes) {
            let is_inside = |n: usize| u32::from(clip.rects[n].contains(quad.pixel(lane)));
            let case: u32 = (0..4).map(|n| is_inside(n) << n).sum();
            lanes &= !(u8::from(clip.rule >> case & 1 == 0) << lane);
        }
    }
    lanes
}

fn hull<'a>(spans: impl Iterator<Item = &'a Range<u32>>) -> Range<u32> {
    spans.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}
