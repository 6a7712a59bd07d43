//! Writing a wave's colours to one target.

use std::array::from_fn;
use std::ops::Range;

use quadwave_device::{NumFormat, Plane, TexelOffset};
use quadwave_memory::AddressSpace;

use super::blend::{Channels, ColorRows, Operands};
use super::export::Exported;
use super::layers::Layers;
use super::texel::TexelCodec;
use crate::error::Error;
use crate::job::blend::Blend;
use crate::job::targets::ColorTarget;
use crate::quad::{Quad, quad_lanes, set_bits};
use crate::raster::scene::Scene;
use crate::undefined::UndefinedBand;

/// Four words for each lane of a wave, channel by channel: floats, or integers for an integer target.
type WordRows = [[u32; 64]; 4];

/// Room for one thread to unpack and blend a wave's colours in.
pub(super) struct Workspace {
    pub sources: [Exported; 2],
    destination: WordRows,
    blended: ColorRows,
}

impl Workspace {
    pub(super) const EMPTY: Self =
        Self { sources: [Exported::EMPTY; 2], destination: [[0; 64]; 4], blended: [[0.0; 64]; 4] };
}

/// One sample of the pixels that are written, in some consecutive quads of a wave.
struct Pixels<'a> {
    /// All of the wave's quads.
    quads: &'a [Quad],
    indices: Range<usize>,
    sample: usize,
    /// The wave's lanes in which that sample passed every test.
    passed: u64,
}

impl Pixels<'_> {
    /// The quads from `first` up to the next that shares a pixel with one of them.
    fn without_overlap(&self, first: usize) -> Self {
        let quads = self.quads;
        let overlaps_earlier = |&index: &usize| {
            let Quad { x, y, coverage, primitive, .. } = quads[index];
            let mut others =
                quads[first..index].iter().take_while(|quad| quad.primitive != primitive);
            others.any(|quad| (quad.x, quad.y) == (x, y) && quad.coverage & coverage != 0)
        };
        let end = (first + 1..quads.len()).find(overlaps_earlier).unwrap_or(quads.len());
        Self { indices: first..end, ..*self }
    }
}

/// A colour target, prepared for one scene.
pub(super) struct ColorWriter<'a> {
    pub number: usize,
    pub target: ColorTarget,
    pub codec: TexelCodec,
    pub is_dual_source: bool,
    scene: &'a Scene<'a>,
    pub layers: Layers<'a>,
    /// The range that a fixed-point target limits blend sources and factors to.
    range: Option<(f32, f32)>,
    /// The operands that each component of the result depends on.
    reads: [Channels; 4],
    /// The components that are written when the shader exports all of them.
    written: u8,
    /// The components of each source that those depend on.
    needed: [u8; 2],
}

impl<'a> ColorWriter<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        number: usize,
        mut target: ColorTarget,
        memory: &'a AddressSpace,
    ) -> Result<Self, Error> {
        let format = target.view.surface.format;
        if matches!(format.numeric, NumFormat::Float | NumFormat::Srgb) {
            target.logic_op = None;
        }
        target.blend = target.blend.filter(|_| target.logic_op.is_none());
        let codec = TexelCodec::new(format, target.components, target.truncates);
        let written = target.write_mask.unwrap_or(0xf) & codec.stored;
        let reads: [_; 4] = from_fn(|component| match (target.blend, target.logic_op) {
            (Some(blend), _) => blend.reads(component),
            (None, logic_op) => Channels {
                sources: [1 << component, 0],
                destination: u8::from(logic_op.is_some()) << component,
            },
        });
        // Without a write mask, a component is written only if it is exported.
        let gates = [if target.write_mask.is_none() { written } else { 0 }, 0];
        let needed = from_fn(|source| {
            set_bits(written).fold(gates[source], |mask, n| mask | reads[n].sources[source])
        });
        Ok(Self {
            number,
            target,
            codec,
            is_dual_source: target.blend.is_some_and(|blend| blend.is_dual_source()),
            scene,
            layers: Layers::bind(&target.view, scene.last_layer.into(), memory)?,
            range: match format.numeric {
                NumFormat::Unorm | NumFormat::Srgb => Some((0.0, 1.0)),
                NumFormat::Snorm => Some((-1.0, 1.0)),
                _ => None,
            },
            reads,
            written,
            needed,
        })
    }

    /// One sample of the layer that a quad is drawn to.
    #[inline(always)]
    fn plane(&self, quad: Quad, sample: usize) -> &Plane<'a> {
        match self.layers.all() {
            [only] => only,
            _ => self.layers.at(self.scene.primitive(quad.primitive).layer, sample),
        }
    }

    /// Writes a wave's quads, in order, from the workspace's sources. `passed` has the lanes that
    /// write each sample.
    pub(super) fn write(
        &self,
        undefined: &mut UndefinedBand,
        quads: &[Quad],
        passed: &[u64],
        workspace: &mut Workspace,
    ) {
        for (sample, &passed) in passed.iter().enumerate().filter(|&(_, &lanes)| lanes != 0) {
            let pixels = Pixels { quads, indices: 0..quads.len(), sample, passed };
            let sources = &workspace.sources;
            match &self.target.blend {
                None => self.store(&pixels, &sources[0].rows, sources, undefined),
                Some(blend) => self.blend(blend, &pixels, undefined, workspace),
            }
        }
    }

    fn blend(
        &self,
        blend: &Blend,
        all: &Pixels,
        undefined: &mut UndefinedBand,
        workspace: &mut Workspace,
    ) {
        let (Workspace { sources, destination, blended }, quads) = (workspace, all.quads);
        let mut constants = self.scene.draw.targets.blend_constants;
        if let Some((low, high)) = self.range {
            let used = &mut sources[..1 + usize::from(self.is_dual_source)];
            let rows = used.iter_mut().flat_map(|source| &mut source.rows);
            let rows = rows.map(|row| bytemuck::cast_slice_mut(&mut row[..4 * quads.len()]));
            for row in rows.chain([&mut constants[..]]) {
                for value in row {
                    *value = if value.is_nan() { 0.0 } else { value.clamp(low, high) };
                }
            }
        }
        // A pixel that two primitives of the wave cover must be stored before it is loaded again.
        let mut first = 0;
        while first < quads.len() {
            let pixels = all.without_overlap(first);
            first = pixels.indices.end;
            self.load(&pixels, destination);
            let operands = Operands {
                sources: sources.each_ref().map(|source| bytemuck::cast_ref(&source.rows)),
                destination: bytemuck::cast_ref(destination),
                constants,
                lanes: 4 * pixels.indices.start..4 * pixels.indices.end,
                clamp: self.range,
            };
            blend.apply(&operands, blended);
            self.store(&pixels, bytemuck::cast_ref(blended), sources, undefined);
        }
    }

    /// Reads the colours that the pixels have, as blending sees them.
    fn load(&self, pixels: &Pixels, colors: &mut WordRows) {
        let mut set = |lane: usize, words: [u32; 4]| {
            colors.iter_mut().zip(words).for_each(|(row, word)| row[lane % 64] = word);
        };
        if self.codec.is_plain() {
            self.for_each(pixels, |lane, plane, offset| set(lane, plane.load_words(offset)));
        } else {
            let decode = |plane: &Plane, offset| self.codec.decode(plane.load(offset));
            self.for_each(pixels, |lane, plane, offset| set(lane, decode(plane, offset)));
        }
        if self.target.opaque_destination {
            colors[3].fill(1f32.to_bits());
        }
    }

    /// Writes `colors` to the pixels. `sources` says which channels each lane exported.
    fn store(
        &self,
        pixels: &Pixels,
        colors: &WordRows,
        sources: &[Exported; 2],
        undefined: &mut UndefinedBand,
    ) {
        let color = |lane: usize| {
            let lane = lane % 64;
            [colors[0][lane], colors[1][lane], colors[2][lane], colors[3][lane]]
        };
        let is_complete = |source: usize| {
            set_bits(self.needed[source]).all(|n| pixels.passed & !sources[source].lanes[n] == 0)
        };
        let is_defined = is_complete(0) && is_complete(1) && undefined.is_empty();
        let replaces_texels =
            is_defined && self.written == self.codec.stored && self.target.logic_op.is_none();
        if replaces_texels && self.codec.is_plain() {
            return self.for_each(pixels, |lane, plane, at| plane.store_words(at, color(lane)));
        }
        if replaces_texels {
            let encode = |lane: usize| self.codec.encode(color(lane));
            return self.for_each(pixels, |lane, plane, offset| plane.store(offset, encode(lane)));
        }
        self.for_each(pixels, |lane, plane, offset| {
            let (quad, mut written) = (pixels.quads[lane / 4], self.written);
            if !is_defined {
                let exported = sources.each_ref().map(|source| source.channels(lane));
                written &= self.target.write_mask.unwrap_or(exported[0]);
                if self.scene.primitive(quad.primitive).layer == 0 {
                    let at = (quad.pixel(lane % 4), pixels.sample);
                    self.track_undefined(undefined, at, written, exported);
                }
            }
            plane.store(offset, self.combine(plane.load(offset), color(lane), written));
        });
    }

    /// Visits each pixel in order, with its lane and its texel.
    #[inline(always)]
    fn for_each(&self, pixels: &Pixels, mut visit: impl FnMut(usize, &Plane, TexelOffset)) {
        for index in pixels.indices.clone() {
            let (quad, lanes) = (pixels.quads[index], quad_lanes(pixels.passed, index));
            if lanes == 0 {
                continue;
            }
            let plane = self.plane(quad, pixels.sample);
            let offsets = plane.locate_quad(quad.x.into(), quad.y.into());
            for (lane, &offset) in offsets.iter().enumerate() {
                if lanes >> lane & 1 != 0 {
                    visit(4 * index + lane, plane, offset);
                }
            }
        }
    }

    /// The texel that replaces `old`, after the logic operation and the mask `written`.
    fn combine(&self, old: u128, values: [u32; 4], written: u8) -> u128 {
        if self.codec.has_shared_exponent() {
            let kept = self.codec.decode(old);
            let pick = |n: usize| if written >> n & 1 != 0 { values[n] } else { kept[n] };
            return self.codec.encode(from_fn(pick));
        }
        let mut new = self.codec.encode(values);
        if let Some(table) = self.target.logic_op {
            let minterms = [!new & !old, !new & old, new & !old, new & old];
            new = set_bits(table).fold(0, |result, row| result | minterms[row]);
        }
        self.codec.merge(old, new, written)
    }

    /// Marks the written components of a sample that depend on something undefined, and unmarks the
    /// others. `exported` has the components that the pixel's lane exported to each source.
    fn track_undefined(
        &self,
        undefined: &mut UndefinedBand,
        (pixel, sample): ((u32, u32), usize),
        written: u8,
        exported: [u8; 2],
    ) {
        let before = undefined.of_sample(pixel, sample);
        let missing = Channels { sources: exported.map(|mask| !mask), destination: before };
        let tainted: u8 = (0..4).map(|n| u8::from(self.reads[n].overlaps(missing)) << n).sum();
        undefined.set(pixel, sample, before & !written | tainted & written);
    }
}
