//! The samples that the lanes of a multisampled pixel wave stand for.

use quadwave_trace::Recording;
use serde::Serialize;

/// Masks of samples, with sample 0 in the lowest bit and an entry for each lane of a quad.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LaneSamples {
    /// How many samples a pixel has.
    pub(super) count: u8,
    /// Those of the lane's samples that were covered when the wave began.
    pub(super) covered: Vec<u8>,
    /// The samples that the lane stands for: all, unless the draw shades each by itself.
    pub(super) shaded: Vec<u8>,
}

impl LaneSamples {
    /// `None` unless the wave's pixels have several samples.
    pub(crate) fn of(recording: &Recording) -> Option<Self> {
        let count = Some(recording.quads.first()?.sample_count).filter(|&count| count > 1)?;
        let lanes = recording.quads.iter().flat_map(|quad| (0..4).map(move |lane| (quad, lane)));
        let (covered, shaded) =
            lanes.map(|(quad, lane)| (quad.lane_samples(lane), quad.shaded)).unzip();
        Some(Self { count, covered, shaded })
    }

    /// `x` if a lane's sample is covered, `-` if it is not, and a space if it is another lane's.
    pub(super) fn mark(&self, lane: usize, sample: u8) -> char {
        let has = |masks: &[u8]| masks.get(lane).is_some_and(|mask| mask >> sample & 1 != 0);
        match (has(&self.covered), has(&self.shaded)) {
            (true, _) => 'x',
            (false, true) => '-',
            (false, false) => ' ',
        }
    }
}
