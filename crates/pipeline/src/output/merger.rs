//! Taking a finished pixel wave through the stages after the shader.

use std::array::from_fn;

use quadwave_memory::AddressSpace;
use quadwave_wave::{Exports, Wave};

use super::color::{ColorWriter, Workspace};
use super::depth::{DepthStencil, ShaderValues};
use super::export::Exported;
use super::sample_masks::{SAMPLE_MASK, SampleLanes, SampleMasks};
use crate::error::Error;
use crate::job::pixel::{COLOR_TARGETS, PixelShader};
use crate::quad::{Quad, quad_lanes};
use crate::raster::scene::Scene;
use crate::undefined::{UndefinedBand, UndefinedChannels};

/// The first channels of the `mrtz` export.
const DEPTH: usize = 0;
const STENCIL: usize = 1;

/// What one band's thread needs of its own to merge waves.
pub(crate) struct Canvas<'a> {
    /// One for each of the merger's writers.
    pub(super) undefined: Vec<&'a mut UndefinedBand>,
    workspace: Workspace,
}

/// The fixed-function stages after the pixel shader.
pub(crate) struct Merger<'a> {
    pub(super) scene: &'a Scene<'a>,
    pixel: &'a PixelShader,
    /// The depth and stencil tests, unless they came before the shader.
    pub(super) late_tests: Option<&'a DepthStencil<'a>>,
    pub(super) writers: Vec<ColorWriter<'a>>,
}

impl<'a> Merger<'a> {
    pub(crate) fn new(
        scene: &'a Scene,
        pixel: &'a PixelShader,
        late_tests: Option<&'a DepthStencil<'a>>,
        memory: &'a AddressSpace,
    ) -> Result<Self, Error> {
        let targets = scene.draw.targets.colors.iter().enumerate();
        let writers = targets.filter_map(|(number, target)| {
            Some(ColorWriter::new(scene, number, (*target)?, memory))
        });
        let late_tests = late_tests.filter(|tests| tests.has_targets());
        Ok(Self { scene, pixel, late_tests, writers: writers.collect::<Result<_, _>>()? })
    }

    /// A canvas for each band, from the top.
    pub(crate) fn canvases<'c>(
        &self,
        undefined: &'c mut [UndefinedChannels; COLOR_TARGETS],
    ) -> impl Iterator<Item = Canvas<'c>> + Send + use<'c> {
        // Targets that the draw lacks have no bands, which leaves one for each writer.
        let mut targets = undefined.each_mut().map(UndefinedChannels::bands_mut);
        std::iter::repeat_with(move || Canvas {
            undefined: targets.iter_mut().filter_map(Iterator::next).collect(),
            workspace: Workspace::EMPTY,
        })
    }

    /// Draws those of a finished wave's lanes that are among `lanes`. Returns the samples that reach
    /// the colour targets.
    pub(crate) fn merge(
        &self,
        canvas: &mut Canvas,
        wave: &Wave,
        quads: &[Quad],
        lanes: u64,
    ) -> SampleLanes {
        let alive = lanes & wave.launch_mask().bits() & self.valid_lanes(wave);
        if alive == 0 {
            return SampleLanes::default();
        }
        let masks = self.unpack_masks(wave, &mut canvas.workspace.sources);
        let mut passed = masks.apply(quads, alive);
        let samples = &mut passed.0[..self.scene.draw.raster.multisample.stored_samples().into()];
        if let Some(tests) = self.late_tests {
            for (sample, lanes) in samples.iter_mut().enumerate() {
                let test = |(index, &quad): (usize, &Quad)| {
                    let values = shader_values(masks.depth_export, index);
                    let passed =
                        tests.test(quad, sample, quad_lanes(*lanes, index), values.as_ref());
                    u64::from(passed) << (4 * index)
                };
                *lanes = quads.iter().enumerate().map(test).sum();
            }
        }
        for (writer, undefined) in self.writers.iter().zip(&mut canvas.undefined) {
            self.unpack_colors(writer, wave, &mut canvas.workspace.sources);
            writer.write(undefined, quads, samples, &mut canvas.workspace);
        }
        passed
    }

    /// Unpacks the exports that decide coverage into `room`.
    pub(super) fn unpack_masks<'r>(
        &'r self,
        wave: &Wave,
        room: &'r mut [Exported; 2],
    ) -> SampleMasks<'r> {
        let ([depth_export, first_color], draw) = (room, self.scene.draw);
        self.unpack_depth(wave, depth_export);
        if draw.targets.alpha_to_coverage.is_some() {
            first_color.unpack(wave, 0, self.pixel.exports[0]);
            first_color.convert_to_floats(self.pixel.exports[0]);
        }
        SampleMasks { draw, depth_export, first_color }
    }

    /// The lanes that the shader did not kill.
    pub(super) fn valid_lanes(&self, wave: &Wave) -> u64 {
        if self.pixel.can_kill { wave.exports().valid().bits() } else { u64::MAX }
    }

    /// Unpacks the `mrtz` export, without the channels that are not enabled.
    fn unpack_depth(&self, wave: &Wave, export: &mut Exported) {
        let state = self.pixel.depth_export;
        export.unpack(wave, Exports::DEPTH, state.format);
        // The 16-bit format has room for the stencil value and the sample mask, but not for depth.
        let has_depth = state.depth && !state.format.is_packed();
        for (channel, is_enabled) in
            [(DEPTH, has_depth), (STENCIL, state.stencil), (SAMPLE_MASK, state.sample_mask)]
        {
            if !is_enabled {
                export.lanes[channel] = 0;
            }
        }
    }

    /// Unpacks the export that feeds a target, and the second source if its blend reads one.
    pub(super) fn unpack_colors(
        &self,
        writer: &ColorWriter,
        wave: &Wave,
        sources: &mut [Exported; 2],
    ) {
        let first = usize::from(writer.target.export);
        let (format, used) = (self.pixel.exports[first], 1 + usize::from(writer.is_dual_source));
        for (export, source) in (first..).zip(&mut sources[..used]) {
            source.unpack(wave, export, format);
            if !writer.codec.format.is_integer() {
                source.convert_to_floats(format);
            }
        }
    }
}

/// The depth and stencil values that the wave's quad with this index exported, if any.
#[inline]
pub(super) fn shader_values(depth_export: &Exported, quad: usize) -> Option<ShaderValues> {
    if depth_export.lanes[DEPTH] | depth_export.lanes[STENCIL] == 0 {
        return None;
    }
    let lanes: [_; 4] = from_fn(|lane| depth_export.lane(4 * quad + lane));
    Some(ShaderValues {
        depth: lanes.map(|channels| channels[DEPTH].map(f32::from_bits)),
        stencil_reference: lanes.map(|channels| channels[STENCIL].map(|word| word as u8)),
    })
}
