//! Writing a wave's colours to one target.

use std::array::from_fn;

use quadwave_device::{Format, NumFormat};

use super::blend::{Channels, Operands};
use super::export::Exported;
use super::picture::Strip;
use super::{Blend, nibble};
use crate::raster::Quad;
use crate::{ColorTarget, Draw};

/// Four words for each pixel of a quad: floats, or integers for an integer target.
type QuadValues = [[u32; 4]; 4];

/// A colour target's state, worked out once for a draw.
pub(super) struct ColorWriter {
    pub number: usize,
    pub state: ColorTarget,
    pub dual_source: bool,
    constants: [f32; 4],
    /// What a fixed-point target limits sources and factors to.
    range: Option<(f32, f32)>,
    /// What each channel of the result depends on.
    reads: [Channels; 4],
    /// The channels that the format has.
    stored: u8,
}

impl ColorWriter {
    pub(super) fn new(draw: &Draw, number: usize, state: ColorTarget) -> Self {
        let replaced = |channel: usize| Channels { sources: [1 << channel, 0], destination: 0 };
        Self {
            number,
            state,
            dual_source: state.blend.as_ref().is_some_and(Blend::is_dual_source),
            constants: draw.blend_constants,
            range: match state.format.numeric {
                NumFormat::Unorm | NumFormat::Srgb => Some((0.0, 1.0)),
                NumFormat::Snorm => Some((-1.0, 1.0)),
                _ => None,
            },
            reads: from_fn(|channel| state.blend.map_or(replaced(channel), |it| it.reads(channel))),
            stored: (1 << state.format.channels()) - 1,
        }
    }

    /// Writes the `passed` lanes of a wave's quads, in order.
    pub(super) fn write(
        &self,
        strip: &mut Strip,
        quads: &[Quad],
        passed: u64,
        sources: &[Exported; 2],
    ) {
        let complete = |source: &Exported| source.lanes.iter().all(|lanes| passed & !lanes == 0);
        let defined = complete(&sources[0])
            && (!self.dual_source || complete(&sources[1]))
            && !strip.has_undefined();
        let whole = defined && self.state.write_mask.is_none_or(|mask| self.stored & !mask == 0);
        if whole && self.state.format == Format::RGBA32_FLOAT {
            return self.write_floats(strip, quads, passed, sources);
        }
        for (index, &quad) in quads.iter().enumerate() {
            let lanes = nibble(passed, index);
            if lanes == 0 {
                continue;
            }
            let place: [usize; 4] = from_fn(|lane| strip.index(quad.pixel(lane)));
            let is_written = |lane: usize| lanes >> lane & 1 != 0;
            let values = self.result(sources, index, || {
                let stored = |lane: usize| strip.format.decode(strip.load(place[lane]));
                from_fn(|lane| if is_written(lane) { stored(lane) } else { [0; 4] })
            });
            for lane in (0..4).filter(|&lane| is_written(lane)) {
                if whole {
                    strip.store(place[lane], strip.format.encode(values[lane]));
                } else {
                    let exported = sources.each_ref().map(|it| it.channels(4 * index + lane));
                    self.write_channels(strip, place[lane], values[lane], exported);
                }
            }
        }
    }

    /// The common case, in which a pixel is its four words and needs no conversion.
    fn write_floats(&self, strip: &mut Strip, quads: &[Quad], passed: u64, from: &[Exported; 2]) {
        for (index, &quad) in quads.iter().enumerate() {
            let (lanes, corner) = (nibble(passed, index), strip.index(quad.pixel(0)));
            let place = [corner, corner + 1, corner + strip.width, corner + strip.width + 1];
            let pixels = strip.bytes.as_chunks_mut::<16>().0;
            let values = self.result(from, index, || {
                place.map(|place| pixels.get(place).map_or([0; 4], |&it| bytemuck::cast(it)))
            });
            for lane in 0..4 {
                if lanes >> lane & 1 != 0 {
                    pixels[place[lane]] = bytemuck::cast(values[lane]);
                }
            }
        }
    }

    #[inline(always)]
    fn result(
        &self,
        sources: &[Exported; 2],
        quad: usize,
        destination: impl FnOnce() -> QuadValues,
    ) -> QuadValues {
        let Some(blend) = &self.state.blend else { return sources[0].quad(quad) };
        let mut operands = Operands {
            sources: bytemuck::cast([sources[0].quad(quad), sources[1].quad(quad)]),
            destination: bytemuck::cast(destination()),
            constants: self.constants,
        };
        if let Some((low, high)) = self.range {
            let sources = operands.sources.as_flattened_mut().as_flattened_mut();
            for value in sources.iter_mut().chain(&mut operands.constants) {
                *value = if value.is_nan() { 0.0 } else { value.clamp(low, high) };
            }
        }
        bytemuck::cast(blend.apply(&operands, self.range))
    }

    /// Writes one pixel under the write mask, and keeps track of what is undefined.
    fn write_channels(&self, strip: &mut Strip, place: usize, new: [u32; 4], exported: [u8; 2]) {
        let written = self.state.write_mask.unwrap_or(exported[0]) & self.stored;
        let before = strip.undefined(place);
        let missing = Channels { sources: exported.map(|it| !it), destination: before };
        let tainted: u8 = (0..4).map(|c| u8::from(self.reads[c].overlaps(missing)) << c).sum();
        strip.set_undefined(place, before & !written | tainted & written);

        let old = strip.format.decode(strip.load(place));
        let values = from_fn(|c| if written >> c & 1 != 0 { new[c] } else { old[c] });
        strip.store(place, strip.format.encode(values));
    }
}
