//! Recording what each fragment does to one pixel.

use std::array::from_fn;

use quadwave_device::NumFormat;
use quadwave_wave::Wave;

use super::color::ColorWriter;
use super::export::Exported;
use super::merger::{Canvas, Merger};
use super::sample_masks::{SampleLanes, SampleMasks};
use crate::history::{Fragment, SampleFate, SampleOutcome, TargetWrite};
use crate::quad::Quad;

/// One lane of a finished wave.
#[derive(Clone, Copy)]
struct Lane<'a> {
    wave: &'a Wave,
    quad: Quad,
    /// Its number within the wave.
    number: usize,
}

impl Merger<'_> {
    /// Draws a numbered wave like [`merge`](Self::merge), and records each of its lanes that shades
    /// `pixel`.
    pub(crate) fn merge_and_record(
        &self,
        canvas: &mut Canvas,
        (wave_number, wave): (u64, &Wave),
        quads: &[Quad],
        pixel: (u32, u32),
        fragments: &mut Vec<Fragment>,
    ) -> SampleLanes {
        let (mut waiting, mut passed) = (u64::MAX, SampleLanes::default());
        for (index, &quad) in quads.iter().enumerate() {
            let Some(number) = quad.lane_at(pixel).map(|lane| 4 * index + lane) else { continue };
            let lane = Lane { wave, quad, number };
            let mut fragment = self.describe(wave_number, lane);
            // Fragments of other pixels cannot affect this one, so they can wait.
            let written = self.merge(canvas, wave, quads, 1 << number);
            waiting &= !(1 << number);
            passed.insert(written);
            self.complete(&mut fragment, lane, written, canvas);
            fragments.push(fragment);
        }
        passed.insert(self.merge(canvas, wave, quads, waiting));
        passed
    }

    /// A fragment that is about to be drawn, as if it wrote nothing.
    fn describe(&self, wave_number: u64, lane: Lane) -> Fragment {
        let Lane { wave, quad, number } = lane;
        let (multisample, mut room) = (&self.scene.draw.raster.multisample, [Exported::EMPTY; 2]);
        let masks = self.unpack_masks(wave, &mut room);
        let shaded = (0..multisample.stored_samples())
            .filter(|&sample| quad.shaded & multisample.feeding(sample.into()) != 0);
        let shaded = shaded.filter(|_| multisample.stored_samples() > 1);
        let samples = shaded.map(|sample| self.describe_sample(lane, sample, &masks)).collect();
        let own = match quad.lane_samples(number % 4) {
            0 => quad.shaded,
            covered => covered,
        };
        Fragment {
            primitive: quad.primitive,
            wave: wave_number,
            lane: number,
            sample_id: quad.sample_id(),
            covered: quad.lane_samples(number % 4) != 0,
            valid: self.valid_lanes(wave) >> number & 1 != 0,
            masked_out: own & masks.exported(number) & masks.of_alpha(number) == 0,
            written: false,
            targets: self.writers.iter().map(|writer| self.describe_write(writer, lane)).collect(),
            samples,
        }
    }

    fn describe_sample(&self, lane: Lane, sample: u8, masks: &SampleMasks) -> SampleOutcome {
        let Lane { wave, quad, number } = lane;
        let feeding = self.scene.draw.raster.multisample.feeding(sample.into());
        let fate = match quad.lane_samples(number % 4) & feeding {
            0 => SampleFate::Uncovered,
            _ if self.valid_lanes(wave) >> number & 1 == 0 => SampleFate::Killed,
            own if own & masks.exported(number) == 0 => SampleFate::MaskedOut,
            own if own & masks.exported(number) & masks.of_alpha(number) == 0 => {
                SampleFate::AlphaToCoverage
            }
            _ => SampleFate::FailedTests,
        };
        let unchanged = |writer| [self.stored_color(writer, lane, Some(sample)); 2];
        SampleOutcome { sample, fate, colors: self.writers.iter().map(unchanged).collect() }
    }

    fn describe_write(&self, writer: &ColorWriter, lane: Lane) -> TargetWrite {
        let mut sources = [Exported::EMPTY; 2];
        self.unpack_colors(writer, lane.wave, &mut sources);
        let before = self.stored_color(writer, lane, None);
        let channels = |source: usize| sources[source].lane(lane.number);
        TargetWrite {
            target: writer.number,
            sources: from_fn(|source| {
                channels(source).map(|word| word.map(|word| as_number(writer, word)))
            }),
            before,
            after: before,
            undefined: 0,
        }
    }

    /// Adds what drawing the fragment did. `written` has only its samples.
    fn complete(&self, fragment: &mut Fragment, lane: Lane, written: SampleLanes, canvas: &Canvas) {
        fragment.written = written.count() > 0;
        let targets = self.writers.iter().zip(&canvas.undefined);
        for (write, (writer, undefined)) in fragment.targets.iter_mut().zip(targets) {
            write.after = self.stored_color(writer, lane, None);
            write.undefined = undefined.at(lane.quad.pixel(lane.number % 4));
        }
        for outcome in &mut fragment.samples {
            if written.0[usize::from(outcome.sample)] != 0 {
                outcome.fate = SampleFate::Written;
            }
            for ([_, after], writer) in outcome.colors.iter_mut().zip(&self.writers) {
                *after = self.stored_color(writer, lane, Some(outcome.sample));
            }
        }
    }

    /// The colour of one sample of a lane's pixel, or of all of them resolved. A helper's pixel
    /// outside the target reads as zero.
    fn stored_color(&self, writer: &ColorWriter, lane: Lane, sample: Option<u8>) -> [f32; 4] {
        let layer = self.scene.primitive(lane.quad.primitive).layer;
        let plane = writer.layers.at(layer, sample.unwrap_or(0).into());
        let ([width, height], pixel @ (x, y)) = (plane.size(), lane.quad.pixel(lane.number % 4));
        let texel = match sample {
            _ if x >= width || y >= height => 0,
            Some(_) => plane.load(plane.locate(x, y)),
            None => writer.layers.resolve(layer, pixel),
        };
        writer.codec.decode(texel).map(|word| as_number(writer, word))
    }
}

/// The number that a component's word stands for in a target.
fn as_number(writer: &ColorWriter, word: u32) -> f32 {
    match writer.codec.format.numeric {
        NumFormat::Uint => word as f32,
        NumFormat::Sint => word as i32 as f32,
        _ => f32::from_bits(word),
    }
}
