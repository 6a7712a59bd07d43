//! From triangles to the quads of each wave.
//!
//! The picture is cut into bands of [`BAND_ROWS`] rows. Launch order goes through the bands from
//! the top, through a band's primitives in list order, and through a primitive's quads column by
//! column. No wave spans two bands, so bands can be shaded and blended independently.

mod clip;
mod outline;
mod pack;
mod primitive;

use std::sync::OnceLock;

use rayon::prelude::*;

pub(crate) use self::pack::Packer;
pub(crate) use self::primitive::{Primitive, QuadPosition};
use crate::{Draw, Packing};

/// The height of a band. A full wave64 is then a block of 8 by 8 pixels.
pub(crate) const BAND_ROWS: u32 = 8;

/// Four lanes of a pixel wave: top left, top right, bottom left, bottom right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quad {
    /// The column of its top left pixel, which is even.
    pub x: u16,
    /// The row of that pixel, also even.
    pub y: u16,
    /// A bit for each pixel that the primitive covers. The others are helpers.
    pub coverage: u8,
    /// The triangle's place in the list.
    pub primitive: u32,
}

impl Quad {
    /// The pixel of one of its lanes, from 0 to 3. A helper's may lie outside the picture.
    pub fn pixel(self, lane: usize) -> (u32, u32) {
        (u32::from(self.x) + (lane as u32 & 1), u32::from(self.y) + (lane as u32 >> 1))
    }

    /// Which of its lanes shades a pixel.
    pub(crate) fn lane_at(self, (x, y): (u32, u32)) -> Option<usize> {
        (x & !1 == self.x.into() && y & !1 == self.y.into())
            .then_some((x & 1 | (y & 1) << 1) as usize)
    }
}

/// A draw's triangles, set up and sorted into bands.
pub(crate) struct Scene {
    size: (u32, u32),
    packing: Packing,
    quads_per_wave: usize,
    /// `None` for a triangle that was clipped away or has no area.
    primitives: Vec<Option<Primitive>>,
    /// The primitives that reach into each band.
    bins: Vec<Vec<u32>>,
    first_waves: OnceLock<Vec<u64>>,
}

impl Scene {
    pub(crate) fn new(draw: &Draw, lanes: usize) -> Self {
        let primitives: Vec<_> = draw
            .vertices
            .par_chunks_exact(3)
            .with_min_len(1024)
            .map(|corners| Primitive::new([0, 1, 2].map(|n| corners[n].position), draw.size))
            .collect();
        let mut bins = vec![Vec::new(); draw.size.1.div_ceil(BAND_ROWS) as usize];
        for (number, primitive) in (0..).zip(&primitives) {
            let rows = primitive.as_ref().map_or(0..0, |it| it.outline.rows(draw.size.1));
            if !rows.is_empty() {
                for band in rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS) {
                    bins[band as usize].push(number);
                }
            }
        }
        Self {
            size: draw.size,
            packing: draw.packing,
            quads_per_wave: lanes / 4,
            primitives,
            bins,
            first_waves: OnceLock::new(),
        }
    }

    pub(crate) fn bands(&self) -> usize {
        self.bins.len()
    }

    /// The primitive that a quad names.
    pub(crate) fn primitive(&self, number: u32) -> &Primitive {
        self.primitives[number as usize].as_ref().expect("only visible primitives are binned")
    }

    /// The number of a band's first wave. The first call rasterises the whole draw, so plain runs
    /// do without wave numbers.
    pub(crate) fn first_wave(&self, band: usize) -> u64 {
        let count_all = || {
            let mut waves = 0;
            let count_band = |band| {
                let first = waves;
                let mut packer = Packer::new(self, band);
                while packer.next_wave().is_some() {
                    waves += 1;
                }
                first
            };
            (0..self.bands()).map(count_band).collect()
        };
        self.first_waves.get_or_init(count_all)[band]
    }
}
