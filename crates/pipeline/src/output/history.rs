//! What happened to one pixel.

use std::array::from_fn;

use quadwave_device::NumFormat;
use quadwave_wave::Wave;

use super::export::{self, DEPTH_EXPORT, Exported};
use super::picture::Strip;
use super::{Canvas, Merger, masked_out};
use crate::raster::Quad;

/// One lane that shaded a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct Fragment {
    /// The triangle's place in the list.
    pub primitive: u32,
    /// The wave's number.
    pub wave: u64,
    /// The lane of that wave.
    pub lane: usize,
    /// The primitive covers the pixel. If not, the lane was a helper.
    pub covered: bool,
    /// The lane's bit in the valid mask.
    pub valid: bool,
    /// The shader exported a sample mask that leaves the pixel out.
    pub masked_out: bool,
    /// The depth test, if there is one and the fragment reached it.
    pub depth: Option<DepthOutcome>,
    /// Whether the fragment reached the colour targets.
    pub written: bool,
    /// Every colour target of the draw.
    pub targets: Vec<TargetWrite>,
}

/// One depth test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOutcome {
    /// The fragment's depth.
    pub value: f32,
    /// The depth that it was compared with.
    pub stored: f32,
    /// Whether the comparison held.
    pub passed: bool,
}

/// A fragment's effect on one colour target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetWrite {
    /// The target's number.
    pub target: usize,
    /// The exported channels of the colour, and of the second source if the blend reads one.
    pub sources: [[Option<f32>; 4]; 2],
    /// The pixel as the fragment found it.
    pub before: [f32; 4],
    /// The pixel as the fragment left it.
    pub after: [f32; 4],
    /// A bit for each channel of `after` that is undefined.
    pub undefined: u8,
}

impl Merger<'_> {
    /// Draws a wave like [`merge`](Self::merge), and records each of its lanes that shades `pixel`.
    pub(crate) fn merge_and_record(
        &self,
        canvas: &mut Canvas,
        (number, wave): (u64, &Wave),
        quads: &[Quad],
        pixel: (u32, u32),
        history: &mut Vec<Fragment>,
    ) {
        let mut waiting = u64::MAX;
        for (index, quad) in quads.iter().enumerate() {
            let Some(lane) = quad.lane_at(pixel).map(|lane| 4 * index + lane) else { continue };
            let mut fragment = self.describe(canvas, (number, wave), *quad, lane);
            // Fragments of other pixels cannot affect this one, so they can wait.
            self.merge(canvas, wave, quads, 1 << lane);
            waiting &= !(1 << lane);
            for (write, strip) in fragment.targets.iter_mut().zip(&canvas.colors) {
                write.after = color_at(strip, pixel);
                write.undefined = strip.undefined(strip.index(pixel));
            }
            history.push(fragment);
        }
        self.merge(canvas, wave, quads, waiting);
    }

    /// A fragment that is about to be drawn.
    fn describe(
        &self,
        canvas: &Canvas,
        (number, wave): (u64, &Wave),
        quad: Quad,
        lane: usize,
    ) -> Fragment {
        let has = |mask: u64| mask >> lane & 1 != 0;
        let pixel = quad.pixel(lane % 4);
        let mut depth_export = Exported::EMPTY;
        depth_export.unpack(wave, self.generation, DEPTH_EXPORT, self.draw.depth_export);
        let masked_out = has(masked_out(&depth_export));
        let kept = has(export::kept_lanes(wave)) && !masked_out;
        let tested = self.draw.depth.zip(canvas.depth.as_ref()).filter(|_| kept);
        let depth = tested.map(|(test, strip)| {
            let value = self.depths(&depth_export, lane / 4, quad)[lane % 4];
            let stored = color_at(strip, pixel)[0];
            DepthOutcome { value, stored, passed: test.compare.passes(value, stored) }
        });
        let targets = self.writers.iter().zip(&canvas.colors).map(|(writer, strip)| {
            let mut sources = [Exported::EMPTY; 2];
            self.unpack(writer, wave, &mut sources);
            let number = |word: u32| match strip.format.numeric {
                NumFormat::Uint => word as f32,
                NumFormat::Sint => word as i32 as f32,
                _ => f32::from_bits(word),
            };
            let before = color_at(strip, pixel);
            TargetWrite {
                target: writer.number,
                sources: from_fn(|source| sources[source].lane(lane).map(|it| it.map(number))),
                before,
                after: before,
                undefined: 0,
            }
        });
        Fragment {
            primitive: quad.primitive,
            wave: number,
            lane,
            covered: quad.coverage >> (lane % 4) & 1 != 0,
            valid: has(export::valid_lanes(wave)),
            masked_out,
            depth,
            written: kept && depth.is_none_or(|test| test.passed),
            targets: targets.collect(),
        }
    }
}

fn color_at(strip: &Strip, pixel: (u32, u32)) -> [f32; 4] {
    strip.format.decode_color(strip.load(strip.index(pixel)))
}
