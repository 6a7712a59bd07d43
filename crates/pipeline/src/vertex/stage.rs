//! Running a draw's shaders before the rasteriser, a mesh at a time.

use std::sync::Arc;

use quadwave_wave::Gds;

use super::assembly::Assembler;
use super::exports::Wanted;
use super::hull::HullStage;
use super::input::PrimitiveSource;
use super::legacy::LegacyStages;
use super::ngg::NggStage;
use super::validate::validate;
use crate::error::Error;
use crate::geometry_totals::GeometryTotals;
use crate::job::draw::Draw;
use crate::job::geometry::{VertexInput, VertexShader};
use crate::launch::Run;
use crate::mesh::{Mesh, ShadedRows};

/// A mesh is rasterised once it has this many rows or primitives, which bounds a draw's memory.
const MESH_SIZE: usize = 1 << 15;

/// The stages that turn assembled or tessellated primitives into shaded ones.
enum Exporter<'a> {
    Ngg(NggStage<'a>),
    Legacy(Box<LegacyStages<'a>>),
}

/// Everything between one draw's indices and the rasteriser.
pub(crate) struct VertexStage<'a> {
    assembler: Assembler<'a>,
    hull: Option<HullStage<'a>>,
    exporter: Exporter<'a>,
    wanted: Wanted<'a>,
    gds: Arc<Gds>,
    rows: ShadedRows,
}

impl<'a> VertexStage<'a> {
    pub(crate) fn new(
        draw: &Draw,
        input: &'a VertexInput,
        shader: &'a VertexShader,
        run: &Run<'a, '_>,
    ) -> Result<Self, Error> {
        let wanted = Wanted {
            shader,
            memory: run.memory,
            primitive_type: shader.output_type(input.topology),
            parameters: draw.pixel.as_ref().map_or(0, |pixel| pixel.parameters_read()),
            discards: draw.raster.discard,
        };
        validate(input, shader, wanted.parameters)?;
        let gds = Arc::new(Gds::new(shader.streamout_registers));
        let provoking_is_last = draw.raster.provoking_vertex_is_last;
        let hull = shader.tessellation.as_ref().map(|state| HullStage::new(state, &gds, run));
        Ok(Self {
            assembler: Assembler::new(input, shader, run.memory, provoking_is_last),
            hull: hull.transpose()?,
            exporter: match &shader.legacy {
                Some(legacy) => {
                    let stages = LegacyStages::new(wanted, legacy, provoking_is_last, &gds, run)?;
                    Exporter::Legacy(stages.into())
                }
                None => Exporter::Ngg(NggStage::new(wanted, &gds, run)?),
            },
            wanted,
            gds,
            rows: ShadedRows::default(),
        })
    }

    /// Shades the draw's next primitives. `None` ends the draw, and completes its totals.
    pub(crate) fn next_mesh(&mut self, run: &mut Run) -> Result<Option<Mesh<'_>>, Error> {
        self.rows = ShadedRows::default();
        while self.rows.outputs.len().max(self.rows.primitives.len()) < MESH_SIZE
            && self.run_batch(run)?
        {}
        let totals = &mut run.outcome.totals.geometry;
        totals.clipper_invocations += self.rows.primitives.len() as u64;
        if self.rows.primitives.is_empty() {
            self.add_to(totals);
            return Ok(None);
        }
        let Wanted { shader, primitive_type, parameters, .. } = self.wanted;
        Ok(Some(Mesh::Shaded {
            rows: &self.rows,
            primitive_type,
            parameters_per_row: parameters,
            clip_distances: shader.outputs.clip_distances,
            cull_distances: shader.outputs.cull_distances,
        }))
    }

    /// Runs a batch of the last stage that has work. Returns false if none has.
    fn run_batch(&mut self, run: &mut Run) -> Result<bool, Error> {
        let source: &mut dyn PrimitiveSource = match &mut self.hull {
            Some(hull) => hull,
            None => &mut self.assembler,
        };
        if !source.ready()?.is_empty() {
            match &mut self.exporter {
                Exporter::Ngg(stage) => stage.shade(source, &mut self.rows, run)?,
                Exporter::Legacy(stages) => stages.shade(source, &mut self.rows, run)?,
            }
        } else if let Some(hull) = &mut self.hull
            && !self.assembler.ready()?.is_empty()
        {
            hull.shade(&mut self.assembler, run)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Adds the counts that are known only at the end of the draw.
    fn add_to(&self, totals: &mut GeometryTotals) {
        self.assembler.add_to(totals);
        let (start, end) = (self.wanted.shader.streamout_registers, self.gds.streamout_registers());
        *totals += GeometryTotals {
            streamout_advance: std::array::from_fn(|buffer| {
                end[buffer].wrapping_sub(start[buffer])
            }),
            gds: self.gds.added(),
            ..GeometryTotals::default()
        };
    }
}
