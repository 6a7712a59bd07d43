//! Forming the quads of one band and dealing them out to waves.

use super::primitive::Shape;
use super::scan::Scan;
use super::scene::Scene;
use crate::job::draw::Packing;
use crate::job::raster::Raster;
use crate::job::samples::Multisample;
use crate::quad::{BAND_ROWS, Quad, set_bits};

/// Tests a quad before it is shaded, and uncovers the samples that fail.
pub(crate) type EarlyTest<'a> = &'a (dyn Fn(&mut Quad) + Sync);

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

    /// Appends the quads of one primitive that have a covered sample.
    fn rasterise(&mut self, primitive: u32) {
        let (shape, raster) = (&self.scene.primitive(primitive).shape, &self.scene.draw.raster);
        let (multisample, first) = (&raster.multisample, self.quads.len());
        let scan = Scan { outline: &shape.outline, top: self.top, primitive };
        match multisample.samples {
            1 => scan.centers(&mut self.quads),
            _ => scan.samples(multisample, &mut self.quads),
        }
        let has_masks = shape.stipple.is_some()
            || raster.clip_rects.is_some()
            || multisample.masks.iter().any(|mask| !mask & multisample.all() != 0);
        if has_masks || self.early_test.is_some() {
            let early_test = self.early_test;
            let is_rejected = |quad: &mut Quad| {
                if has_masks {
                    apply_masks(quad, shape, raster);
                }
                if let Some(test) = early_test {
                    test(quad);
                }
                quad.coverage == 0
            };
            self.quads.extract_if(first.., is_rejected).for_each(drop);
        }
        if multisample.shaded_samples > 1 {
            self.split_by_sample(first, multisample);
        }
    }

    /// Replaces each quad from `first` with one for each of its shaded samples.
    fn split_by_sample(&mut self, first: usize, multisample: &Multisample) {
        let shaded = multisample.shaded_samples;
        let first_share: u8 = (0..multisample.samples).step_by(shaded.into()).map(|n| 1 << n).sum();
        for whole in self.quads.split_off(first) {
            let shares = (0..shaded).map(|sample| whole.shading(first_share << sample));
            self.quads.extend(shares.filter(|quad| quad.coverage != 0));
        }
    }
}

/// Uncovers what the sample mask, the line stipple and the clip rectangles leave out.
fn apply_masks(quad: &mut Quad, shape: &Shape, raster: &Raster) {
    for (samples, mask) in quad.samples.iter_mut().zip(raster.multisample.masks) {
        *samples &= mask;
    }
    quad.uncover(!unmasked_lanes(*quad, shape, raster), u8::MAX);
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
