//! Writing a wave's colours to one target.

use std::array::from_fn;

use quadwave_device::{NumFormat, Plane};
use quadwave_memory::AddressSpace;

use super::blend::{Channels, Operands};
use super::export::Exported;
use super::layers::Layers;
use super::texel::TexelCodec;
use crate::error::Error;
use crate::job::targets::ColorTarget;
use crate::quad::{Quad, quad_lanes, set_bits};
use crate::raster::scene::Scene;
use crate::undefined::UndefinedBand;

/// Four words for each pixel of a quad: floats, or integers for an integer target.
type QuadValues = [[u32; 4]; 4];

/// A colour target, prepared for one scene.
pub(super) struct ColorWriter<'a> {
    pub number: usize,
    pub target: ColorTarget,
    pub codec: TexelCodec,
    pub is_dual_source: bool,
    scene: &'a Scene<'a>,
    layers: Layers<'a>,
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
        let codec = TexelCodec::new(format, target.components);
        let written = target.write_mask.unwrap_or(0xf) & codec.stored();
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

    /// The layer that a quad is drawn to.
    #[inline(always)]
    pub(super) fn plane(&self, quad: Quad) -> &Plane<'a> {
        match self.layers.all() {
            [only] => only,
            _ => self.layers.at(self.scene.primitive(quad.primitive).layer),
        }
    }

    /// Writes the `passed` lanes of a wave's quads, in order.
    pub(super) fn write(
        &self,
        undefined: &mut UndefinedBand,
        quads: &[Quad],
        passed: u64,
        sources: &[Exported; 2],
    ) {
        let is_complete = |source: usize| {
            set_bits(self.needed[source]).all(|n| passed & !sources[source].lanes[n] == 0)
        };
        let is_defined = is_complete(0) && is_complete(1) && undefined.is_empty();
        let replaces_texels =
            is_defined && self.written == self.codec.stored() && self.target.logic_op.is_none();
        if replaces_texels && self.codec.is_plain() {
            return self.write_plain(quads, passed, sources);
        }
        for (index, &quad) in quads.iter().enumerate() {
            let lanes = quad_lanes(passed, index);
            if lanes == 0 {
                continue;
            }
            let plane = self.plane(quad);
            let offsets = plane.locate_quad(quad.x.into(), quad.y.into());
            let values = self.blended(sources, index, || {
                let stored = |lane: usize| self.codec.decode(plane.load(offsets[lane]));
                from_fn(|lane| if lanes >> lane & 1 != 0 { stored(lane) } else { [0; 4] })
            });
            for lane in set_bits(lanes) {
                if replaces_texels {
                    plane.store(offsets[lane], self.codec.encode(values[lane]));
                    continue;
                }
                let mut written = self.written;
                if !is_defined {
                    let exported =
                        sources.each_ref().map(|source| source.channels(4 * index + lane));
                    written &= self.target.write_mask.unwrap_or(exported[0]);
                    if self.scene.primitive(quad.primitive).layer == 0 {
                        self.track_undefined(undefined, quad.pixel(lane), written, exported);
                    }
                }
                let old = plane.load(offsets[lane]);
                plane.store(offsets[lane], self.combine(old, values[lane], written));
            }
        }
    }

    /// The common case in scenarios, in which a texel is its four words and needs no conversion.
    fn write_plain(&self, quads: &[Quad], passed: u64, sources: &[Exported; 2]) {
        for (index, &quad) in quads.iter().enumerate() {
            let (lanes, plane) = (quad_lanes(passed, index), self.plane(quad));
            let offsets = plane.locate_quad(quad.x.into(), quad.y.into());
            let is_written = |lane: usize| lanes >> lane & 1 != 0;
            let values = self.blended(sources, index, || {
                from_fn(
                    |lane| if is_written(lane) { plane.load_words(offsets[lane]) } else { [0; 4] },
                )
            });
            for lane in 0..4 {
                if is_written(lane) {
                    plane.store_words(offsets[lane], values[lane]);
                }
            }
        }
    }

    /// The colours of the wave's quad with this index, after blending.
    #[inline(always)]
    fn blended(
        &self,
        sources: &[Exported; 2],
        quad: usize,
        destination: impl FnOnce() -> QuadValues,
    ) -> QuadValues {
        let Some(blend) = &self.target.blend else { return sources[0].quad(quad) };
        let mut operands = Operands {
            sources: bytemuck::cast([sources[0].quad(quad), sources[1].quad(quad)]),
            destination: bytemuck::cast(destination()),
            constants: self.scene.draw.targets.blend_constants,
        };
        if self.target.opaque_destination {
            operands.destination.iter_mut().for_each(|[.., alpha]| *alpha = 1.0);
        }
        if let Some((low, high)) = self.range {
            let sources = operands.sources.as_flattened_mut().as_flattened_mut();
            for value in sources.iter_mut().chain(&mut operands.constants) {
                *value = if value.is_nan() { 0.0 } else { value.clamp(low, high) };
            }
        }
        bytemuck::cast(blend.apply(&operands, self.range))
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

    /// Marks the written components of a pixel that depend on something undefined, and unmarks the
    /// others. `exported` has the components that the pixel's lane exported to each source.
    fn track_undefined(
        &self,
        undefined: &mut UndefinedBand,
        pixel: (u32, u32),
        written: u8,
        exported: [u8; 2],
    ) {
        let before = undefined.at(pixel);
        let missing = Channels { sources: exported.map(|mask| !mask), destination: before };
        let tainted: u8 = (0..4).map(|n| u8::from(self.reads[n].overlaps(missing)) << n).sum();
        undefined.set(pixel, before & !written | tainted & written);
    }
}
