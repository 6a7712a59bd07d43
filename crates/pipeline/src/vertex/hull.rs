//! Hull groups, and the patches that they leave for the tessellator.

use std::collections::VecDeque;
use std::sync::Arc;

use quadwave_memory::AddressSpace;
use quadwave_wave::{Gds, Stop};

use super::batch::{BATCH_GROUPS, Batches, GroupWork, Slot};
use super::groups::{GroupLimits, InputGroup, MAX_GROUP_LANES};
use super::input::{InputPrimitive, InputVertex, PrimitiveSource, PrimitiveTraits};
use super::registers::{fill, of_wave, preset_merged_sgprs, preset_vertices};
use super::tessellator::{Factors, Pattern};
use crate::error::{Error, Stopped, require};
use crate::group::{Group, Member};
use crate::job::shader::Stage;
use crate::job::tessellation::Tessellation;
use crate::launch::Run;

/// A patch that has been through the hull shader.
struct Patch {
    id: u32,
    place_in_group: u32,
    offchip: u32,
    factors: Factors,
}

/// The hull shader and the tessellator of one draw. Patches are tessellated one at a time, as their
/// primitives are taken.
pub(super) struct HullStage<'a> {
    batches: Batches<'a>,
    work: HullWork<'a>,
    batch_groups: usize,
    patches: VecDeque<Patch>,
    /// The last patch's factors and their result, which neighbours often share.
    pattern: (Factors, Pattern),
    ready: VecDeque<InputPrimitive>,
}

impl<'a> HullStage<'a> {
    pub(super) fn new(
        state: &'a Tessellation,
        gds: &Arc<Gds>,
        run: &Run<'a, '_>,
    ) -> Result<Self, Error> {
        let work = HullWork { state, memory: run.memory };
        let (size, needed) = (state.factor_ring_size, work.factor_share());
        let batch_groups = BATCH_GROUPS.min(state.offchip_buffers.min(size / needed) as usize);
        require!(
            batch_groups > 0,
            "the factor ring has {size} bytes, but one group needs {needed}"
        );
        Ok(Self {
            batches: Batches::new(run, Stage::Hull, &state.hull, gds)?,
            work,
            batch_groups,
            patches: VecDeque::new(),
            pattern: Default::default(),
            ready: VecDeque::new(),
        })
    }

    /// Runs the next batch of patches. It reuses the rings, so all primitives of the last batch
    /// must have been shaded.
    pub(super) fn shade(
        &mut self,
        patches: &mut dyn PrimitiveSource,
        run: &mut Run,
    ) -> Result<(), Error> {
        let primitives = self.work.state.group_patches;
        let limits = GroupLimits { vertices: MAX_GROUP_LANES, primitives, reuses_vertices: false };
        let groups = limits.take(patches, self.batch_groups)?;
        self.patches.extend(self.batches.run(&self.work, &groups, run)?.into_iter().flatten());
        for group in &groups {
            run.outcome.totals.geometry.vertex_invocations += group.vertices.len() as u64;
            run.outcome.totals.geometry.patches += group.primitives.len() as u64;
        }
        Ok(())
    }

    fn tessellate(&mut self, Patch { id, place_in_group, offchip, factors }: Patch) {
        if self.pattern.0 != factors {
            self.pattern = (factors, Pattern::new(self.work.state.tessellator, factors));
        }
        let vertex = |point: [f32; 2]| InputVertex::Tessellated {
            coordinates: point.map(f32::to_bits),
            patch_in_group: place_in_group,
            patch_id: id,
        };
        let traits = PrimitiveTraits { id, offchip, ..PrimitiveTraits::default() };
        let primitives = self.pattern.1.primitives();
        self.ready.extend(
            primitives
                .map(|points| InputPrimitive { vertices: points.map(vertex).collect(), traits }),
        );
    }
}

impl PrimitiveSource for HullStage<'_> {
    fn ready(&mut self) -> Result<&mut VecDeque<InputPrimitive>, Error> {
        while self.ready.is_empty()
            && let Some(patch) = self.patches.pop_front()
        {
            self.tessellate(patch);
        }
        Ok(&mut self.ready)
    }
}

/// Groups of merged LS and HS waves. A lane may have an input vertex, and an output control point.
struct HullWork<'a> {
    state: &'a Tessellation,
    memory: &'a AddressSpace,
}

impl HullWork<'_> {
    /// The bytes of one patch's factors.
    fn factor_size(&self) -> u32 {
        4 * self.state.tessellator.domain.factor_count() as u32
    }

    /// The bytes of the factor ring for each group.
    fn factor_share(&self) -> u32 {
        self.state.group_patches * self.factor_size()
    }

    /// A group's offsets into the off-chip ring and the factor ring.
    fn ring_offsets(&self, slot: Slot) -> [u32; 2] {
        [self.state.offchip_buffer_size, self.factor_share()].map(|size| slot.index as u32 * size)
    }
}

impl GroupWork for HullWork<'_> {
    type Output = Vec<Patch>;

    fn lanes(&self, input: &InputGroup) -> usize {
        input.vertices.len().max(input.primitives.len() * self.state.output_points as usize)
    }

    fn preset(&self, members: &mut [Member], slot: Slot) {
        let (input, [offchip, factors]) = (slot.input, self.ring_offsets(slot));
        let points_of = |patch: usize| (0..self.state.output_points).map(move |n| (patch, n));
        let all_points = Vec::from_iter((0..input.primitives.len()).flat_map(points_of));
        let group_info = members.len() << 24 | input.primitives.len() << 16;
        let is_told_its_number = !self.state.hull.target.chip().has_legacy_geometry;
        for (index, member) in members.iter_mut().enumerate() {
            let vertices = of_wave(&input.vertices, member, index);
            let points = of_wave(&all_points, member, index);
            let wave_info =
                usize::from(index == 0) << 31 | group_info | points.len() << 8 | vertices.len();
            // Otherwise s5 is the wave's scratch offset, and v3 each vertex's place in the group.
            let number = if is_told_its_number { index as u32 } else { 0 };
            preset_merged_sgprs(member, [offchip, wave_info as u32, factors, number]);
            fill(member, 0, points, |&(patch, _)| input.primitives[patch].traits.id);
            fill(member, 1, points, |&(patch, point)| point << 8 | patch as u32);
            preset_vertices(member, 2, vertices);
            if !is_told_its_number {
                let places = Vec::from_iter((index * member.wave.lanes()..).take(vertices.len()));
                fill(member, 3, &places, |&place| place as u32);
            }
        }
    }

    fn finish(&self, group: &Group, slot: Slot) -> Result<Vec<Patch>, Box<Stopped>> {
        let [offchip, factor_offset] = self.ring_offsets(slot);
        let announced = group.members.iter().find_map(|member| member.wave.exports().tess_factor());
        let factors_of = |place: u32| {
            let mut words = [announced.unwrap_or(0.0).to_bits(); 6];
            if announced.is_none() {
                let offset = factor_offset + place * self.factor_size();
                let address = self.state.factor_ring.wrapping_add(offset.into());
                let read =
                    self.memory.read_words(address, &mut words[..self.factor_size() as usize / 4]);
                read.map_err(|fault| group.stopped(0, Stop::Fault { lane: None, fault }))?;
            }
            Ok(words.map(f32::from_bits))
        };
        let patches = (0..).zip(&slot.input.primitives).map(|(place_in_group, patch)| {
            let factors = factors_of(place_in_group);
            factors.map(|factors| Patch { id: patch.traits.id, place_in_group, offchip, factors })
        });
        patches.collect()
    }
}
