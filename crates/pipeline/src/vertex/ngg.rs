//! NGG groups, which export both vertices and primitives. A geometry shader may be merged in.

use std::array::from_fn;
use std::sync::Arc;

use quadwave_wave::{Exports, Gds};

use super::batch::{BATCH_GROUPS, Batches, GroupWork, Slot};
use super::exports::{FinishedGroup, RING_UNIT, Wanted};
use super::groups::{GroupLimits, InputGroup, MAX_GROUP_LANES};
use super::input::PrimitiveSource;
use super::registers::preset_gs_stage;
use crate::error::{Error, Stopped, require};
use crate::group::{Group, Member};
use crate::launch::Run;
use crate::mesh::{ALL_EDGES, MeshPrimitive, ShadedRows};

/// The bit of a primitive export that drops the primitive.
const NULL_PRIMITIVE: u32 = 1 << 31;

/// s5 holds an offset into the attribute ring in 15 bits, so only this many bytes can be used.
const RING_REACH: u64 = RING_UNIT << 15;

/// The last stage of a draw with NGG.
pub(super) struct NggStage<'a> {
    batches: Batches<'a>,
    work: NggWork<'a>,
    batch_groups: usize,
}

impl<'a> NggStage<'a> {
    pub(super) fn new(
        wanted: Wanted<'a>,
        gds: &Arc<Gds>,
        run: &Run<'a, '_>,
    ) -> Result<Self, Error> {
        let shader = wanted.shader;
        let (mut ring_share, mut batch_groups) = (0, BATCH_GROUPS);
        if let Some(ring) = shader.attribute_ring {
            let lanes = match shader.geometry_shader {
                Some(_) => MAX_GROUP_LANES,
                None => shader.group_vertices.max(shader.group_primitives),
            };
            let units = u64::from(lanes.div_ceil(32)) * u64::from(ring.parameters.max(1));
            ring_share = units * RING_UNIT;
            batch_groups = batch_groups.min((ring.size.min(RING_REACH) / ring_share) as usize);
            require!(
                batch_groups > 0,
                "the attribute ring has {} bytes, but one group needs {ring_share}",
                ring.size
            );
        }
        let batches = Batches::new(run, shader.stage(), &shader.shader, gds)?;
        Ok(Self { batches, work: NggWork { wanted, ring_share }, batch_groups })
    }

    /// Shades some of the primitives that are ready, and adds them to `rows`.
    pub(super) fn shade(
        &mut self,
        source: &mut dyn PrimitiveSource,
        rows: &mut ShadedRows,
        run: &mut Run,
    ) -> Result<(), Error> {
        let shader = self.work.wanted.shader;
        let limits = GroupLimits::of(shader);
        let groups = match shader.geometry_shader {
            None => limits.take(source, self.batch_groups)?,
            Some(gs) => {
                let repeats = if gs.group_per_instance { gs.instances as usize } else { 1 };
                let groups = limits.take(source, self.batch_groups.div_ceil(repeats))?;
                groups.into_iter().flat_map(|group| group.instanced(gs)).collect()
            }
        };
        for batch in groups.chunks(self.batch_groups) {
            let outputs = self.batches.run(&self.work, batch, run)?;
            let totals = &mut run.outcome.totals.geometry;
            totals.ngg_groups += batch.len() as u64;
            for (group, (shaded, primitive_count)) in batch.iter().zip(outputs) {
                group.count_invocations(shader, totals);
                if shader.geometry_shader.is_some() {
                    totals.geometry_primitives += primitive_count;
                }
                rows.append(shaded);
            }
        }
        Ok(())
    }
}

struct NggWork<'a> {
    wanted: Wanted<'a>,
    /// The bytes of the attribute ring that each group is given, or zero without a ring.
    ring_share: u64,
}

impl GroupWork for NggWork<'_> {
    /// The rows, and the number of primitives, which are counted even if they are discarded.
    type Output = (ShadedRows, u64);

    fn lanes(&self, input: &InputGroup) -> usize {
        input.input_lanes().max(self.most_outputs(input).0)
    }

    fn preset(&self, members: &mut [Member], slot: Slot) {
        let (shader, (vertices, primitives)) = (self.wanted.shader, self.most_outputs(slot.input));
        let ordered_id = shader.first_ordered_id.wrapping_add(slot.number as u32) & 0xfff;
        let group_info = (primitives << 22 | vertices << 12) as u32 | ordered_id;
        // Without a ring, s5 is the wave's scratch offset, which is zero as each has its own.
        let ring_offset = (self.ring_offset(slot) / RING_UNIT) as u32;
        preset_gs_stage(members, shader, slot.input, |_| [group_info, ring_offset]);
    }

    fn finish(&self, group: &Group, slot: Slot) -> Result<Self::Output, Box<Stopped>> {
        let finished =
            FinishedGroup { group, wanted: self.wanted, ring_offset: self.ring_offset(slot) };
        if self.wanted.discards {
            let words = (0..self.lanes(slot.input))
                .filter_map(|lane| finished.exported(lane, Exports::primitive)[0]);
            let count = words.filter(|word| word & NULL_PRIMITIVE == 0).count();
            return Ok((ShadedRows::default(), count as u64));
        }
        let (vertex_count, primitive_count) = self.allocation(&finished, slot.input)?;
        let mut primitives: Vec<MeshPrimitive> = Vec::new();
        for lane in 0..primitive_count {
            let [Some(word), ..] = finished.exported(lane, Exports::primitive) else {
                let reason = format!("primitive {lane} of its group has no export");
                return Err(finished.refuse(lane, reason));
            };
            if word & NULL_PRIMITIVE == 0 {
                primitives.push(self.unpack(word, lane, slot.input, primitives.last()));
            }
        }
        let count = primitives.len() as u64;
        Ok((finished.rows(primitives, vertex_count)?, count))
    }
}

impl NggWork<'_> {
    fn ring_offset(&self, slot: Slot) -> u64 {
        slot.index as u64 * self.ring_share
    }

    /// The most vertices and primitives that a group can output. Each needs a lane.
    fn most_outputs(&self, input: &InputGroup) -> (usize, usize) {
        match self.wanted.shader.geometry_shader {
            Some(gs) => [input.primitives.len() * gs.max_vertices as usize; 2].into(),
            None => (input.vertices.len(), input.primitives.len()),
        }
    }

    /// How many vertices and primitives a group outputs.
    fn allocation(
        &self,
        finished: &FinishedGroup,
        input: &InputGroup,
    ) -> Result<(usize, usize), Box<Stopped>> {
        let members = &finished.group.members;
        let counts = match members.iter().find_map(|member| member.wave.exports().allocation()) {
            Some(request) => (request.vertices as usize, request.primitives as usize),
            None if self.wanted.shader.no_alloc_message => self.most_outputs(input),
            None => return Err(finished.refuse(0, "its group ended without sending GS_ALLOC_REQ")),
        };
        let ((vertices, primitives), lanes) = (counts, members.len() * finished.lanes());
        if vertices.max(primitives) > lanes {
            let reason = format!(
                "GS_ALLOC_REQ asked for {vertices} vertices and {primitives} primitives, \
                 but the group has {lanes} lanes"
            );
            return Err(finished.refuse(0, reason));
        }
        Ok(counts)
    }

    /// The primitive that `lane` exported as `word`, after `previous`.
    fn unpack(
        &self,
        word: u32,
        lane: usize,
        input: &InputGroup,
        previous: Option<&MeshPrimitive>,
    ) -> MeshPrimitive {
        let (shader, corners) = (self.wanted.shader, self.wanted.primitive_type.vertex_count());
        let index_bits = shader.shader.target.chip().ngg_index_stride - 1;
        let field = |n: usize| word >> (n as u32 * (index_bits + 1));
        let vertices = from_fn(|n| field(if n < corners { n } else { 0 }) % (1 << index_bits));
        let edges = (0..3).map(|n| (field(n) >> index_bits & 1) as u8 * (1 << n)).sum();
        let starts_strip = match shader.geometry_shader {
            Some(_) => previous.is_none_or(|line| line.vertices[1] != vertices[0]),
            None => input.primitives.get(lane).is_none_or(|input| input.traits.starts_strip),
        };
        let edges = if shader.edge_flags { edges } else { ALL_EDGES };
        MeshPrimitive { vertices, own_row: lane as u32, edges, starts_strip }
    }
}
