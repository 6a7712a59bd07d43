//! A mesh's primitives, set up and sorted into bands.

use rayon::prelude::*;

use super::primitive::Primitive;
use super::setup::{Dropped, Setup};
use crate::history::PixelLog;
use crate::job::draw::Draw;
use crate::job::raster::Rect;
use crate::mesh::Mesh;
use crate::quad::BAND_ROWS;

pub(crate) struct Scene<'a> {
    pub draw: &'a Draw,
    pub mesh: Mesh<'a>,
    /// The greatest layer of any primitive.
    pub last_layer: u16,
    /// How many of the mesh's primitives left the clipper. Each counts once, however it was cut.
    pub clipper_outputs: u64,
    primitives: Vec<Result<Primitive, Dropped>>,
    /// Present while a pixel is explained.
    pub log: Option<PixelLog>,
    /// How many of the scene's primitives each of the mesh's became.
    parts: usize,
    /// The indices of the primitives that reach into each band.
    bins: Vec<Vec<u32>>,
}

impl<'a> Scene<'a> {
    /// Sets up `mesh` for a framebuffer of `width` by `height` pixels. `stipple_phase` carries a
    /// line strip's place in its pattern from one mesh of a draw to the next.
    pub(crate) fn new(
        draw: &'a Draw,
        mesh: Mesh<'a>,
        (width, height): (u32, u32),
        stipple_phase: &mut f64,
    ) -> Self {
        let bounds = Rect { left: 0, top: 0, right: width, bottom: height };
        let setup = Setup::new(&draw.raster, mesh, bounds);
        let parts = setup.parts_per_primitive();
        let count = if draw.raster.discard { 0 } else { mesh.primitive_count() * parts };
        let mut primitives: Vec<_> = (0..count)
            .into_par_iter()
            .with_min_len(1024)
            .map(|index| setup.primitive(index / parts, index % parts))
            .collect();

        if let Some(stipple) = draw.raster.lines.stipple {
            for (index, parts) in primitives.chunks_mut(parts).enumerate() {
                if !stipple.continues || mesh.primitive(index).starts_strip {
                    *stipple_phase = 0.0;
                }
                let lines = parts.iter_mut().flatten();
                for counter in lines.filter_map(|line| line.shape.stipple.as_mut()) {
                    counter.distance.0[2] += *stipple_phase;
                    *stipple_phase += counter.length;
                }
            }
        }

        let (mut bins, mut last_layer) = (vec![Vec::new(); height.div_ceil(BAND_ROWS) as usize], 0);
        for (index, primitive) in (0..).zip(&primitives) {
            let Ok(primitive) = primitive else { continue };
            let rows = primitive.shape.outline.rows(draw.raster.multisample.samples > 1);
            if !rows.is_empty() {
                last_layer = primitive.layer.max(last_layer);
                for band in rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS) {
                    bins[band as usize].push(index);
                }
            }
        }
        let left_clipper = |first: &&Result<_, _>| !matches!(first, Err(Dropped::Clipped));
        let clipper_outputs = primitives.iter().step_by(parts).filter(left_clipper).count() as u64;
        Self { draw, mesh, last_layer, clipper_outputs, log: None, parts, primitives, bins }
    }

    pub(crate) fn band_count(&self) -> usize {
        self.bins.len()
    }

    /// The indices of the primitives that reach into a band, in the order in which they are drawn.
    pub(super) fn bin(&self, band: usize) -> &[u32] {
        &self.bins[band]
    }

    /// The mesh's index of the primitive that a quad names.
    pub(super) fn mesh_index(&self, index: u32) -> usize {
        index as usize / self.parts
    }

    /// The primitive that a quad names.
    #[inline]
    pub(crate) fn primitive(&self, index: u32) -> &Primitive {
        let primitive = self.primitives[index as usize].as_ref();
        primitive.expect("only visible primitives are binned")
    }
}
