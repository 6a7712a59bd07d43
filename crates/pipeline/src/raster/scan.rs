//! Scan conversion: the quads that one outline covers within one band, column by column.

use std::array::from_fn;
use std::ops::Range;

use super::outline::Outline;
use crate::job::samples::{MAX_SAMPLES, Multisample};
use crate::quad::{BAND_ROWS, Quad};

const ROWS: usize = BAND_ROWS as usize;

/// One primitive within one band.
pub(super) struct Scan<'a> {
    pub outline: &'a Outline,
    /// The band's first row.
    pub top: u32,
    pub primitive: u32,
}

impl Scan<'_> {
    /// Appends the quads that have a covered pixel centre.
    pub(super) fn centers(&self, quads: &mut Vec<Quad>) {
        let spans = self.outline.spans::<ROWS>(self.top, [0, 0]);
        let (touched, inner) = (hull(&spans), overlap(&spans));
        let (starts, ends) = (spans.clone().map(|span| span.start), spans.map(|span| span.end));
        // Bit 2r says whether row r covers a column, which leaves four bits for each quad.
        let column = |x: u32| -> u32 {
            (0..ROWS).map(|r| u32::from((starts[r] <= x) & (x < ends[r])) << (2 * r)).sum()
        };
        for x in (touched.start & !1..touched.end).step_by(2) {
            let quad = |row: u32, coverage: u32| self.quad(x, row, coverage as u8 & 0xf);
            if inner.start <= x && x + 1 < inner.end {
                quads.extend((0..BAND_ROWS / 2).map(|row| quad(row, 0xf)));
            } else {
                let coverage = column(x) | column(x + 1) << 1;
                let column = (0..BAND_ROWS / 2).map(|row| quad(row, coverage >> (4 * row)));
                quads.extend(column.filter(|quad| quad.coverage != 0));
            }
        }
    }

    /// Appends the quads that have a covered sample. Each stands for all the samples of its pixels.
    pub(super) fn samples(&self, multisample: &Multisample, quads: &mut Vec<Quad>) {
        let count = usize::from(multisample.samples);
        let spans = self.sample_spans(multisample);
        let every_span = spans[..count].as_flattened().as_flattened();
        let (touched, inner) = (hull(every_span), overlap(every_span));
        for x in (touched.start & !1..touched.end).step_by(2) {
            let is_inner = inner.start <= x && x + 1 < inner.end;
            for row in 0..BAND_ROWS / 2 {
                let covered = |lane: usize| -> u8 {
                    let column = x + lane as u32 % 2;
                    let holds = |n: usize| spans[n][lane][row as usize].contains(&column);
                    (0..count).map(|sample| u8::from(holds(sample)) << sample).sum()
                };
                let samples = if is_inner { [multisample.all(); 4] } else { from_fn(covered) };
                if samples != [0; 4] {
                    let (quad, sample_count) = (self.quad(x, row, 0), multisample.samples);
                    let quad = Quad { samples, rasterized: samples, sample_count, ..quad };
                    quads.push(quad.shading(multisample.all()));
                }
            }
        }
    }

    /// The covered columns for each sample, lane and row of quads.
    fn sample_spans(
        &self,
        multisample: &Multisample,
    ) -> [[[Range<u32>; ROWS / 2]; 4]; MAX_SAMPLES] {
        from_fn(|sample| {
            if sample >= multisample.samples.into() {
                return Default::default();
            }
            let offsets = multisample.positions.map(|offsets| offsets[sample]);
            let first = self.outline.spans::<ROWS>(self.top, offsets[0]);
            from_fn(|lane| {
                let is_same = offsets[lane] == offsets[0];
                let own = (!is_same).then(|| self.outline.spans::<ROWS>(self.top, offsets[lane]));
                from_fn(|row| own.as_ref().unwrap_or(&first)[2 * row + lane / 2].clone())
            })
        })
    }

    /// The quad at column `x` in the band's row of quads with this index.
    #[inline(always)]
    fn quad(&self, x: u32, row: u32, coverage: u8) -> Quad {
        Quad::new(x as u16, (self.top + 2 * row) as u16, coverage, self.primitive)
    }
}

/// The columns from the first that any span holds to the last.
fn hull(spans: &[Range<u32>]) -> Range<u32> {
    let filled = spans.iter().filter(|span| !span.is_empty()).cloned();
    filled.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

/// The columns that every span holds.
fn overlap(spans: &[Range<u32>]) -> Range<u32> {
    spans.iter().fold(0..u32::MAX, |a, b| a.start.max(b.start)..a.end.min(b.end))
}
