//! Which channels of a colour target rest on values that the shader never exported.

use crate::job::samples::MAX_SAMPLES;
use crate::quad::BAND_ROWS;

/// The undefined channels of a colour target's first layer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UndefinedChannels {
    bands: Vec<UndefinedBand>,
}

impl UndefinedChannels {
    pub(crate) fn new(width: u32, height: u32) -> Self {
        let band = UndefinedBand { width, masks: Vec::new() };
        Self { bands: vec![band; height.div_ceil(BAND_ROWS) as usize] }
    }

    /// A bit for each channel that is undefined in any sample of a pixel, red in bit 0.
    pub fn at(&self, x: u32, y: u32) -> u8 {
        self.bands.get((y / BAND_ROWS) as usize).map_or(0, |band| band.at((x, y)))
    }

    /// Every pixel with an undefined channel, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).step_by(BAND_ROWS as usize).zip(&self.bands).flat_map(|(top, band)| {
            let marked = (0..).zip(&band.masks).filter(|&(_, &mask)| mask != 0);
            marked.map(move |(index, _)| (index % band.width, top + index / band.width))
        })
    }

    pub(crate) fn bands_mut(&mut self) -> std::slice::IterMut<'_, UndefinedBand> {
        self.bands.iter_mut()
    }
}

/// The undefined channels of one band. Pixels are named by their place in the whole target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UndefinedBand {
    width: u32,
    /// For each pixel, four bits for each sample. Empty if the band has never had an undefined
    /// channel.
    masks: Vec<u32>,
}

impl UndefinedBand {
    pub(crate) fn is_empty(&self) -> bool {
        self.masks.is_empty()
    }

    /// The channels that are undefined in any sample.
    pub(crate) fn at(&self, pixel: (u32, u32)) -> u8 {
        (0..MAX_SAMPLES).fold(0, |channels, sample| channels | self.of_sample(pixel, sample))
    }

    pub(crate) fn of_sample(&self, pixel: (u32, u32), sample: usize) -> u8 {
        self.masks.get(self.index(pixel)).map_or(0, |masks| (masks >> (4 * sample)) as u8 & 0xf)
    }

    pub(crate) fn set(&mut self, pixel: (u32, u32), sample: usize, channels: u8) {
        let changed = channels ^ self.of_sample(pixel, sample);
        if changed != 0 {
            let index = self.index(pixel);
            self.masks.resize((BAND_ROWS * self.width) as usize, 0);
            self.masks[index] ^= u32::from(changed) << (4 * sample);
        }
    }

    fn index(&self, (x, y): (u32, u32)) -> usize {
        (y % BAND_ROWS * self.width + x) as usize
    }
}
