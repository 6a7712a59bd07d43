//! The samples that a shader's exports leave out: by a mask, or by alpha to coverage.

use super::export::Exported;
use crate::job::draw::Draw;
use crate::job::samples::MAX_SAMPLES;
use crate::quad::Quad;

/// The channel of the `mrtz` export that holds the sample mask.
pub(super) const SAMPLE_MASK: usize = 2;

/// The channel that holds alpha, in a colour and in `mrtz`.
const ALPHA: usize = 3;

/// For each sample of the targets, some lanes of a wave.
#[derive(Clone, Copy, Default)]
pub(crate) struct SampleLanes(pub(super) [u64; MAX_SAMPLES]);

impl SampleLanes {
    /// How many samples that makes.
    pub(crate) fn count(&self) -> u64 {
        self.0.iter().map(|lanes| u64::from(lanes.count_ones())).sum()
    }

    pub(super) fn insert(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(lanes, other)| *lanes |= other);
    }
}

/// The exports of one wave that decide coverage.
pub(super) struct SampleMasks<'a> {
    pub draw: &'a Draw,
    pub depth_export: &'a Exported,
    /// It is read only for alpha to coverage.
    pub first_color: &'a Exported,
}

impl SampleMasks<'_> {
    /// The samples that a lane's exported mask keeps.
    pub(super) fn exported(&self, lane: usize) -> u8 {
        self.depth_export.channel(SAMPLE_MASK, lane).map_or(u8::MAX, |mask| mask as u8)
    }

    /// The samples that a lane's alpha keeps: the lowest-numbered, in proportion to it.
    pub(super) fn of_alpha(&self, lane: usize) -> u8 {
        let Some(state) = self.draw.targets.alpha_to_coverage else { return u8::MAX };
        let alpha = self.depth_export.channel(ALPHA, lane).filter(|_| state.reads_depth_export);
        let Some(alpha) = alpha.or(self.first_color.channel(ALPHA, lane)) else { return u8::MAX };
        let samples = f32::from(self.draw.raster.multisample.samples);
        let offset = f32::from(state.offsets[lane % 4]) / 8.0;
        // The cast makes a NaN keep nothing.
        let kept = (f32::from_bits(alpha).clamp(0.0, 1.0) * samples + offset) as u32;
        !u8::MAX.unbounded_shl(kept)
    }

    /// The covered samples of `lanes` that both masks keep.
    #[inline]
    pub(super) fn apply(&self, quads: &[Quad], lanes: u64) -> SampleLanes {
        let (multisample, mut kept) = (&self.draw.raster.multisample, SampleLanes::default());
        let has_masks = self.depth_export.lanes[SAMPLE_MASK] != 0
            || self.draw.targets.alpha_to_coverage.is_some();
        if multisample.stored_samples() == 1 && !has_masks {
            kept.0[0] = lanes;
            return kept;
        }
        for lane in (0..4 * quads.len()).filter(|lane| lanes >> lane & 1 != 0) {
            let mut samples = quads[lane / 4].lane_samples(lane % 4);
            if has_masks {
                samples &= self.exported(lane) & self.of_alpha(lane);
            }
            for (sample, kept) in
                kept.0[..multisample.stored_samples().into()].iter_mut().enumerate()
            {
                *kept |= u64::from(samples & multisample.feeding(sample) != 0) << lane;
            }
        }
        kept
    }
}
