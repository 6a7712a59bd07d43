//! Taking a finished pixel wave through the stages after the shader.

use std::array::from_fn;

use quadwave_memory::AddressSpace;
use quadwave_wave::{Exports, Wave};

use super::color::{ColorWriter, Workspace};
use super::depth::{DepthStencil, ShaderValues};
use super::export::Exported;
use crate::error::Error;
use crate::job::pixel::{COLOR_TARGETS, PixelShader};
use crate::quad::{Quad, quad_lanes};
use crate::raster::scene::Scene;
use crate::undefined::{UndefinedBand, UndefinedChannels};

/// The channels of the `mrtz` export.
const DEPTH: usize = 0;
const STENCIL: usize = 1;
const SAMPLE_MASK: usize = 2;

/// What one band's thread needs of its own to merge waves.
pub(crate) struct Canvas<'a> {
    /// One for each of the merger's writers.
    pub(super) undefined: Vec<&'a mut UndefinedBand>,
    workspace: Workspace,
}

/// The fixed-function stages after the pixel shader.
pub(crate) struct Merger<'a> {
    pub(super) pixel: &'a PixelShader,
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
        Ok(Self { pixel, late_tests, writers: writers.collect::<Result<_, _>>()? })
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

    /// Draws those of a finished wave's pixels that are among `lanes`. Returns the lanes that reach
    /// the colour targets.
    pub(crate) fn merge(
        &self,
        canvas: &mut Canvas,
        wave: &Wave,
        quads: &[Quad],
        lanes: u64,
    ) -> u64 {
        let mut passed = lanes & wave.launch_mask().bits() & self.valid_lanes(wave);
        if passed == 0 {
            return 0;
        }
        let depth_export = &mut canvas.workspace.sources[0];
        self.unpack_depth(wave, depth_export);
        passed &= !masked_out(depth_export);
        if let Some(tests) = self.late_tests {
            let test = |(index, &quad): (usize, &Quad)| {
                let values = shader_values(depth_export, index);
                u64::from(tests.test(quad, quad_lanes(passed, index), values.as_ref()))
                    << (4 * index)
            };
            passed = quads.iter().enumerate().map(test).sum();
        }
        for (writer, undefined) in self.writers.iter().zip(&mut canvas.undefined) {
            self.unpack_colors(writer, wave, &mut canvas.workspace.sources);
            writer.write(undefined, quads, passed, &mut canvas.workspace);
        }
        passed
    }

    /// The lanes that the shader did not kill.
    pub(super) fn valid_lanes(&self, wave: &Wave) -> u64 {
        if self.pixel.can_kill { wave.exports().valid().bits() } else { u64::MAX }
    }

    /// Unpacks the `mrtz` export, without the channels that are not enabled.
    pub(super) fn unpack_depth(&self, wave: &Wave, export: &mut Exported) {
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

/// The lanes whose exported sample mask leaves out the pixel's one sample.
pub(super) fn masked_out(depth_export: &Exported) -> u64 {
    let lanes = depth_export.lanes[SAMPLE_MASK];
    if lanes == 0 {
        return 0;
    }
    let masks = (0..).zip(depth_export.rows[SAMPLE_MASK]);
    lanes & masks.map(|(lane, mask)| u64::from(!mask & 1) << lane).sum::<u64>()
}
