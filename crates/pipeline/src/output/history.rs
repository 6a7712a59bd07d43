//! Recording what each fragment does to one pixel.

use std::array::from_fn;

use quadwave_device::NumFormat;
use quadwave_wave::Wave;

use super::color::ColorWriter;
use super::export::Exported;
use super::merger::{Canvas, Merger, masked_out, shader_values};
use crate::outcome::{Fragment, TargetWrite};
use crate::quad::Quad;

impl Merger<'_> {
    /// Draws a numbered wave like [`merge`](Self::merge), and records each of its lanes that shades
    /// `pixel`.
    pub(crate) fn merge_and_record(
        &self,
        canvas: &mut Canvas,
        (number, wave): (u64, &Wave),
        quads: &[Quad],
        pixel: (u32, u32),
        fragments: &mut Vec<Fragment>,
    ) -> u64 {
        let (mut waiting, mut passed) = (u64::MAX, 0);
        for (index, &quad) in quads.iter().enumerate() {
            let Some(lane) = quad.lane_at(pixel).map(|lane| 4 * index + lane) else { continue };
            let mut fragment = self.describe((number, wave), quad, lane);
            // Fragments of other pixels cannot affect this one, so they can wait.
            passed |= self.merge(canvas, wave, quads, 1 << lane);
            waiting &= !(1 << lane);
            fragment.written = passed >> lane & 1 != 0;
            let targets = self.writers.iter().zip(&canvas.undefined);
            for (write, (writer, undefined)) in fragment.targets.iter_mut().zip(targets) {
                write.after = stored_color(writer, quad, pixel);
                write.undefined = undefined.at(pixel);
            }
            fragments.push(fragment);
        }
        passed | self.merge(canvas, wave, quads, waiting)
    }

    /// A fragment that is about to be drawn, as if it wrote nothing.
    fn describe(&self, (number, wave): (u64, &Wave), quad: Quad, lane: usize) -> Fragment {
        let has_lane = |mask: u64| mask >> lane & 1 != 0;
        let mut depth_export = Exported::EMPTY;
        self.unpack_depth(wave, &mut depth_export);
        let covered = quad.coverage >> (lane % 4) & 1 != 0;
        let (valid, masked_out) =
            (has_lane(self.valid_lanes(wave)), has_lane(masked_out(&depth_export)));
        let tests = self.late_tests.filter(|_| covered && valid && !masked_out);
        let exported = shader_values(&depth_export, lane / 4);
        let targets = self.writers.iter().map(|writer| {
            let mut sources = [Exported::EMPTY; 2];
            self.unpack_colors(writer, wave, &mut sources);
            let before = stored_color(writer, quad, quad.pixel(lane % 4));
            let channels = |source: usize| sources[source].lane(lane);
            TargetWrite {
                target: writer.number,
                sources: from_fn(|source| {
                    channels(source).map(|word| word.map(|word| as_number(writer, word)))
                }),
                before,
                after: before,
                undefined: 0,
            }
        });
        Fragment {
            primitive: quad.primitive,
            wave: number,
            lane,
            covered,
            valid,
            masked_out,
            depth: tests.and_then(|tests| tests.preview(quad, lane % 4, exported.as_ref())),
            written: false,
            targets: targets.collect(),
        }
    }
}

/// The colour of a pixel in the layer of `quad`. A helper's pixel outside the target reads as zero.
fn stored_color(writer: &ColorWriter, quad: Quad, (x, y): (u32, u32)) -> [f32; 4] {
    let plane = writer.plane(quad);
    let [width, height] = plane.size();
    let texel = if x < width && y < height { plane.load(plane.locate(x, y)) } else { 0 };
    writer.codec.decode(texel).map(|word| as_number(writer, word))
}

/// The number that a component's word stands for in a target.
fn as_number(writer: &ColorWriter, word: u32) -> f32 {
    match writer.codec.format.numeric {
        NumFormat::Uint => word as f32,
        NumFormat::Sint => word as i32 as f32,
        _ => f32::from_bits(word),
    }
}
