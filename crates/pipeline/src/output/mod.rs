//! From a wave's exports to the pictures: the depth test, blending and target formats.

mod blend;
mod color;
mod export;
mod history;
mod pages;
mod picture;

use quadwave_device::Format;
use quadwave_isa::Generation;
use quadwave_wave::Wave;

pub use self::blend::{Blend, BlendEquation, BlendFactor, BlendOp};
use self::color::ColorWriter;
pub use self::export::exported_color;
use self::export::{DEPTH_EXPORT, Exported};
pub use self::history::{DepthOutcome, Fragment, TargetWrite};
pub use self::picture::Picture;
use self::picture::Strip;
use crate::raster::{Quad, Scene};
use crate::{COLOR_TARGETS, Draw, Error};

/// The pictures of a draw.
pub(crate) struct Pictures {
    pub colors: [Option<Picture>; COLOR_TARGETS],
    pub depth: Option<Picture>,
}

impl Pictures {
    pub(crate) fn new(draw: &Draw) -> Result<Self, Error> {
        let mut colors = [const { None }; COLOR_TARGETS];
        for (color, target) in colors.iter_mut().zip(draw.targets) {
            *color = target.map(|it| Picture::new(draw.size, it.format)).transpose()?;
        }
        let depth = draw.depth.map(|_| Picture::new(draw.size, Format::R32_FLOAT)).transpose()?;
        Ok(Self { colors, depth })
    }

    /// Each band's share of the pictures, from the top. After the last, the shares are empty.
    pub(crate) fn canvases(&mut self) -> impl Iterator<Item = Canvas<'_>> + Send {
        let mut colors: Vec<_> = self.colors.iter_mut().flatten().map(Picture::strips).collect();
        let mut depth = self.depth.iter_mut().flat_map(Picture::strips);
        std::iter::repeat_with(move || Canvas {
            colors: colors.iter_mut().filter_map(Iterator::next).collect(),
            depth: depth.next(),
            sources: [Exported::EMPTY; 2],
        })
    }
}

/// One band of every picture.
pub(crate) struct Canvas<'a> {
    /// One for each target that exists.
    colors: Vec<Strip<'a>>,
    depth: Option<Strip<'a>>,
    /// Room to unpack exports in.
    sources: [Exported; 2],
}

/// The fixed-function stages after the shader.
pub(crate) struct Merger<'a> {
    draw: &'a Draw,
    scene: &'a Scene,
    generation: Generation,
    writers: Vec<ColorWriter>,
}

/// The channels of the depth export.
const DEPTH: usize = 0;
const SAMPLE_MASK: usize = 2;

impl<'a> Merger<'a> {
    pub(crate) fn new(draw: &'a Draw, scene: &'a Scene, generation: Generation) -> Self {
        let writer = |number| Some(ColorWriter::new(draw, number, draw.targets[number]?));
        Self { draw, scene, generation, writers: (0..COLOR_TARGETS).filter_map(writer).collect() }
    }

    pub(crate) fn clear(&self, canvas: &mut Canvas) {
        for (writer, strip) in self.writers.iter().zip(&mut canvas.colors) {
            strip.clear(writer.state.clear);
        }
        if let Some((test, strip)) = self.draw.depth.zip(canvas.depth.as_mut()) {
            strip.clear([test.clear; 4]);
        }
    }

    /// Draws those of a finished wave's pixels that are among `lanes`.
    pub(crate) fn merge(&self, canvas: &mut Canvas, wave: &Wave, quads: &[Quad], lanes: u64) {
        let mut passed = lanes & export::kept_lanes(wave);
        if passed == 0 {
            return;
        }
        let depth_export = &mut canvas.sources[0];
        depth_export.unpack(wave, self.generation, DEPTH_EXPORT, self.draw.depth_export);
        passed &= !masked_out(depth_export);
        if let Some(strip) = &mut canvas.depth {
            passed = self.test_depth(strip, depth_export, quads, passed);
        }
        for (writer, strip) in self.writers.iter().zip(&mut canvas.colors) {
            self.unpack(writer, wave, &mut canvas.sources);
            writer.write(strip, quads, passed, &canvas.sources);
        }
    }

    fn unpack(&self, writer: &ColorWriter, wave: &Wave, sources: &mut [Exported; 2]) {
        let format = self.draw.exports[writer.number];
        let used = 1 + usize::from(writer.dual_source);
        for (target, source) in (writer.number..).zip(&mut sources[..used]) {
            source.unpack(wave, self.generation, target, format);
            if !writer.state.format.is_integer() {
                source.convert_to_floats(format);
            }
        }
    }

    /// Tests and writes the depth of `lanes`, and returns those that pass.
    fn test_depth(&self, strip: &mut Strip, export: &Exported, quads: &[Quad], lanes: u64) -> u64 {
        let Some(test) = self.draw.depth else { return lanes };
        let mut passed = 0;
        for (index, &quad) in quads.iter().enumerate() {
            let depths = self.depths(export, index, quad);
            for lane in (0..4).filter(|lane| nibble(lanes, index) >> lane & 1 != 0) {
                let place = strip.index(quad.pixel(lane));
                if test.compare.passes(depths[lane], f32::from_bits(strip.load(place) as u32)) {
                    passed |= 1 << (4 * index + lane);
                    if test.write {
                        strip.store(place, depths[lane].to_bits().into());
                    }
                }
            }
        }
        passed
    }

    /// The exported depth of each lane of a wave's quad, or else the primitive's.
    fn depths(&self, export: &Exported, index: usize, quad: Quad) -> [f32; 4] {
        let primitive = self.scene.primitive(quad.primitive);
        let interpolated = primitive.depth.at(primitive.locate(quad));
        let exported = if self.draw.depth_export.is_packed() { 0 } else { export.lanes[DEPTH] };
        std::array::from_fn(|lane| {
            let depth = match nibble(exported, index) >> lane & 1 {
                0 => interpolated[lane] as f32,
                _ => f32::from_bits(export.rows[DEPTH][4 * index + lane]),
            };
            if depth > 0.0 { depth.min(1.0) } else { 0.0 }
        })
    }
}

/// The lanes whose exported sample mask leaves out the pixel's one sample.
fn masked_out(depth_export: &Exported) -> u64 {
    let lanes = depth_export.lanes[SAMPLE_MASK];
    if lanes == 0 {
        return 0;
    }
    let masks = (0..).zip(depth_export.rows[SAMPLE_MASK]);
    lanes & masks.map(|(lane, mask)| u64::from(!mask & 1) << lane).sum::<u64>()
}

/// One quad's bits of a lane mask.
#[inline]
fn nibble(mask: u64, quad: usize) -> u8 {
    (mask >> (4 * quad)) as u8 & 0xf
}
