//! Running a draw's vertex shader, a batch of NGG groups at a time.

use super::assembly::Assembler;
use super::exports::FinishedGroup;
use super::groups::InputGroup;
use super::registers::{self, RING_UNIT};
use crate::error::{Error, Stopped, require};
use crate::group::Group;
use crate::job::draw::Draw;
use crate::job::geometry::{VertexInput, VertexShader};
use crate::job::shader::Stage;
use crate::launch::{Launch, Run};
use crate::mesh::{Mesh, PrimitiveType, ShadedRows};
use crate::outcome::Totals;
use crate::schedule::{self, Part, Partition};
use crate::watch::Workgroup;

/// The most lanes in an NGG group.
const MAX_GROUP_LANES: u32 = 256;

/// The most parameters that a vertex shader can output.
const MAX_PARAMETERS: usize = 32;

/// A mesh is rasterised once it has this many rows or primitives, which bounds a draw's memory.
const MESH_SIZE: usize = 1 << 15;

/// The most groups that are in flight together. Each needs its own share of the attribute ring.
const BATCH_GROUPS: u64 = 128;

/// s5 holds an offset into the ring in 15 bits, so only this many bytes of it can be used.
const RING_REACH: u64 = RING_UNIT << 15;

/// The vertex stage of one draw.
pub(crate) struct VertexStage<'a> {
    launch: Launch<'a>,
    shader: &'a VertexShader,
    assembler: Assembler<'a>,
    primitive_type: PrimitiveType,
    /// How many parameters of each lane the pixel shader may read.
    parameters: usize,
    /// Nothing is rasterised, so exports are not read.
    discards: bool,
    /// The bytes of the attribute ring that each group is given, or zero without a ring.
    ring_share: u64,
    batch_groups: usize,
    /// How many groups have run.
    finished_groups: u64,
    rows: ShadedRows,
}

impl<'a> VertexStage<'a> {
    pub(crate) fn new(
        draw: &Draw,
        input: &'a VertexInput,
        shader: &'a VertexShader,
        run: &Run<'a, '_>,
    ) -> Result<Self, Error> {
        let primitive_type = PrimitiveType::of(input.topology);
        let parameters = draw.pixel.as_ref().map_or(0, |pixel| pixel.parameters_read());
        validate(input, shader, primitive_type, parameters)?;
        let (mut ring_share, mut batch_groups) = (0, BATCH_GROUPS);
        if let Some(ring) = shader.attribute_ring {
            let lanes = shader.group_vertices.max(shader.group_primitives);
            let units = u64::from(lanes.div_ceil(32)) * u64::from(ring.parameters.max(1));
            ring_share = units * RING_UNIT;
            batch_groups = batch_groups.min(ring.size.min(RING_REACH) / ring_share);
            require!(
                batch_groups > 0,
                "the attribute ring has {} bytes, but one group needs {ring_share}",
                ring.size
            );
        }
        Ok(Self {
            launch: Launch::new(run, Stage::Vertex, &shader.shader)?,
            shader,
            assembler: Assembler::new(input, run.memory, draw.raster.provoking_vertex_is_last),
            primitive_type,
            parameters,
            discards: draw.raster.discard,
            ring_share,
            batch_groups: batch_groups as usize,
            finished_groups: 0,
            rows: ShadedRows::default(),
        })
    }

    /// Shades the draw's next primitives. `None` when no more are left to rasterise.
    pub(crate) fn next_mesh(&mut self, run: &mut Run) -> Result<Option<Mesh<'_>>, Error> {
        self.rows = ShadedRows::default();
        while self.rows.outputs.len().max(self.rows.primitives.len()) < MESH_SIZE {
            let groups = self.next_groups()?;
            if groups.is_empty() {
                break;
            }
            for rows in self.shade(&groups, run)? {
                self.rows.append(rows);
            }
            self.finished_groups += groups.len() as u64;
        }
        Ok((!self.rows.primitives.is_empty()).then_some(Mesh::Shaded {
            rows: &self.rows,
            primitive_type: self.primitive_type,
            parameters_per_row: self.parameters,
            clip_distances: self.shader.outputs.clip_distances,
            cull_distances: self.shader.outputs.cull_distances,
        }))
    }

    fn next_groups(&mut self) -> Result<Vec<InputGroup>, Error> {
        let corners = self.primitive_type.vertex_count();
        let take = || InputGroup::take(&mut self.assembler, self.shader, corners).transpose();
        std::iter::from_fn(take).take(self.batch_groups).collect()
    }

    /// Runs a batch of groups, and returns the rows of each part in order.
    fn shade(&self, groups: &[InputGroup], run: &mut Run) -> Result<Vec<ShadedRows>, Error> {
        // Ordered groups run in parallel only within a part.
        let step = if self.launch.is_ordered() { groups.len() } else { 2 };
        let part_count = groups.len().div_ceil(step);
        let mut outputs: Vec<_> = (0..part_count).map(|_| ShadedRows::default()).collect();
        let parts = (0..).step_by(step).zip(&mut outputs).map(|(first, output)| GroupRange {
            stage: self,
            groups: &groups[..groups.len().min(first + step)],
            first,
            next_started: first,
            next_retired: first,
            output,
        });
        let waves_per_group = (MAX_GROUP_LANES as usize).div_ceil(self.launch.lanes());
        schedule::run(Partition { parts, part_count, waves_per_group }, &self.launch, run)?;
        Ok(outputs)
    }
}

fn validate(
    input: &VertexInput,
    shader: &VertexShader,
    primitive_type: PrimitiveType,
    parameters: usize,
) -> Result<(), Error> {
    let target = shader.shader.target;
    if !target.chip().has_ngg {
        let chip = target.chip();
        return Err(Error::Unsupported(format!("vertex shaders need NGG, which {chip} lacks")));
    }
    let (vertices, primitives) = (shader.group_vertices, shader.group_primitives);
    require!(
        (primitive_type.vertex_count() as u32..=MAX_GROUP_LANES).contains(&vertices)
            && (1..=MAX_GROUP_LANES).contains(&primitives),
        "an NGG group cannot have {vertices} vertices and {primitives} primitives"
    );
    require!(
        parameters <= MAX_PARAMETERS,
        "an attribute reads parameter {}, but there are only {MAX_PARAMETERS}",
        parameters - 1
    );
    let index_size = input.indices.map_or(4, |buffer| buffer.index_size);
    require!(matches!(index_size, 1 | 2 | 4), "an index cannot have {index_size} bytes");
    Ok(())
}

/// Consecutive groups of a batch. A group's index in the batch picks its share of the ring.
struct GroupRange<'a> {
    stage: &'a VertexStage<'a>,
    /// The batch, up to this part's last group.
    groups: &'a [InputGroup],
    first: usize,
    next_started: usize,
    next_retired: usize,
    output: &'a mut ShadedRows,
}

impl Part for GroupRange<'_> {
    fn first_wave(&self) -> u64 {
        let lanes = self.stage.launch.lanes();
        self.groups[..self.first].iter().map(|group| group.wave_count(lanes) as u64).sum()
    }

    fn start(&mut self, group: &mut Group) -> bool {
        let (stage, index) = (self.stage, self.next_started);
        let Some(input) = self.groups.get(index) else { return false };
        self.next_started += 1;
        let number = stage.finished_groups + index as u64;
        let waves = input.wave_count(stage.launch.lanes());
        group.begin(Some(Workgroup { id: [number as u32, 0, 0], waves }), &[]);
        let ring_offset = index as u64 * stage.ring_share;
        registers::launch(&mut group.members, stage.shader, input, number, ring_offset);
        true
    }

    fn retire(&mut self, group: &Group, _totals: &mut Totals) -> Result<(), Box<Stopped>> {
        let (stage, index) = (self.stage, self.next_retired);
        self.next_retired += 1;
        if !stage.discards {
            let finished = FinishedGroup {
                group,
                input: &self.groups[index],
                shader: stage.shader,
                memory: stage.launch.memory,
                ring_offset: index as u64 * stage.ring_share,
            };
            let corners = stage.primitive_type.vertex_count();
            self.output.append(finished.rows(corners, stage.parameters)?);
        }
        Ok(())
    }
}
