//! Forming the quads of one band and dealing them out to waves.

use std::ops::Range;

use super::{BAND_ROWS, Quad, Scene};
use crate::Packing;

/// The waves of one band, in launch order.
pub(crate) struct Packer<'a> {
    scene: &'a Scene,
    top: u32,
    primitives: std::slice::Iter<'a, u32>,
    /// Quads that are rasterised, of which `taken` have gone to waves.
    quads: Vec<Quad>,
    taken: usize,
    /// Decides the sizes of ragged waves.
    random: u64,
}

impl<'a> Packer<'a> {
    pub(crate) fn new(scene: &'a Scene, band: usize) -> Self {
        Self {
            scene,
            top: band as u32 * BAND_ROWS,
            primitives: scene.bins[band].iter(),
            quads: Vec::new(),
            taken: 0,
            random: band as u64,
        }
    }

    pub(crate) fn next_wave(&mut self) -> Option<&[Quad]> {
        let capacity = self.scene.quads_per_wave;
        let (most, least) = match self.scene.packing {
            Packing::Dense => (capacity, capacity),
            Packing::ByPrimitive => (capacity, 1),
            Packing::Ragged(seed) => {
                self.random =
                    (self.random ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
                let size = 1 + (self.random >> 8) as usize % capacity;
                (size, size)
            }
        };
        while self.quads.len() - self.taken < least
            && let Some(&primitive) = self.primitives.next()
        {
            self.quads.drain(..std::mem::take(&mut self.taken));
            self.rasterise(primitive);
        }
        let wave = self.taken..self.quads.len().min(self.taken + most);
        self.taken = wave.end;
        Some(&self.quads[wave]).filter(|quads| !quads.is_empty())
    }

    fn rasterise(&mut self, primitive: u32) {
        let outline = &self.scene.primitive(primitive).outline;
        let spans = outline.spans::<{ BAND_ROWS as usize }>(self.top, self.scene.size);
        let touched = hull(spans.iter().filter(|span| !span.is_empty()));
        let (starts, ends) = (spans.clone().map(|it| it.start), spans.map(|it| it.end));
        let inner = starts.into_iter().fold(0, u32::max)..ends.into_iter().fold(u32::MAX, u32::min);
        // Bit 2r says whether row r covers a column, which leaves a nibble for each quad.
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

fn hull<'a>(spans: impl Iterator<Item = &'a Range<u32>>) -> Range<u32> {
    spans.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}
