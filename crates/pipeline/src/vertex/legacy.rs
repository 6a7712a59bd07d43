//! The stages without NGG. The last shader runs on the VS stage, a wave at a time. A geometry
//! shader stores its vertices in the GSVS ring, and the VS stage then runs a copy shader.

use std::array::from_fn;
use std::collections::VecDeque;
use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

use quadwave_wave::Gds;

use super::batch::{BATCH_GROUPS, Batches, GroupWork, Slot};
use super::exports::{FinishedGroup, Wanted};
use super::groups::{GroupLimits, GroupPrimitive, InputGroup};
use super::input::{InputPrimitive, InputVertex, PrimitiveSource, PrimitiveTraits, strip_triangle};
use super::registers::{fill, preset_gs_stage, preset_vertices};
use super::streamout::{Reservation, StreamoutCounter};
use crate::error::{Error, Stopped, require};
use crate::group::{Group, Member};
use crate::job::geometry::{GeometryShader, VertexShader};
use crate::job::legacy::{CopyShader, Legacy};
use crate::job::shader::Stage;
use crate::launch::Run;
use crate::mesh::{MeshPrimitive, ShadedRows};

/// A batch of geometry groups can emit about this many vertices, which bounds a draw's memory.
const BATCH_VERTICES: u32 = 1 << 15;

/// The GSVS ring interleaves the words of this many lanes.
const INTERLEAVED_LANES: u32 = 16;

/// The last stages of a draw without NGG.
pub(super) struct LegacyStages<'a> {
    geometry: Option<(Batches<'a>, GsWork<'a>)>,
    vs: VsStage<'a>,
}

impl<'a> LegacyStages<'a> {
    pub(super) fn new(
        wanted: Wanted<'a>,
        legacy: &'a Legacy,
        provoking_vertex_is_last: bool,
        gds: &Arc<Gds>,
        run: &Run<'a, '_>,
    ) -> Result<Self, Error> {
        let shader = wanted.shader;
        let first = Batches::new(run, shader.stage(), &shader.shader, gds)?;
        let (geometry, batches, last) = match shader.geometry_shader.zip(legacy.copy.as_ref()) {
            Some((gs, copy)) => {
                let work = GsWork { shader, gs, copy, provoking_vertex_is_last };
                let (size, needed) = (copy.ring_size, work.ring_share());
                require!(
                    size >= needed,
                    "the GSVS ring has {size} bytes, but one group needs {needed}"
                );
                let batches = Batches::new(run, Stage::Copy, &copy.shader, gds)?;
                (Some((first, work)), batches, &copy.shader)
            }
            None => (None, first, &shader.shader),
        };
        let (lanes, counter) =
            (last.target.wave_size.lanes() as u32, StreamoutCounter::new(&legacy.streamout));
        Ok(Self { geometry, vs: VsStage { batches, wanted, legacy, lanes, counter } })
    }

    /// Shades some of the primitives that are ready, and adds them to `rows`.
    pub(super) fn shade(
        &mut self,
        source: &mut dyn PrimitiveSource,
        rows: &mut ShadedRows,
        run: &mut Run,
    ) -> Result<(), Error> {
        let Some((batches, work)) = &mut self.geometry else {
            return self.vs.shade(source, 0, rows, run);
        };
        let groups = GroupLimits::of(work.shader).take(source, work.batch_groups())?;
        let groups = Vec::from_iter(groups.into_iter().flat_map(|group| group.instanced(work.gs)));
        let mut emitted = batches.run(work, &groups, run)?;
        for group in &groups {
            group.count_invocations(work.shader, &mut run.outcome.totals.geometry);
        }
        for stream in 0..4 {
            let of_stream = emitted.iter_mut().flat_map(|streams| streams[stream].drain(..));
            let mut primitives = VecDeque::from_iter(of_stream);
            run.outcome.totals.geometry.geometry_primitives += primitives.len() as u64;
            while !primitives.is_empty() {
                self.vs.shade(&mut primitives, stream, rows, run)?;
            }
        }
        Ok(())
    }
}

/// Groups of merged ES and GS waves.
struct GsWork<'a> {
    shader: &'a VertexShader,
    gs: GeometryShader,
    copy: &'a CopyShader,
    provoking_vertex_is_last: bool,
}

impl GsWork<'_> {
    fn wave_lanes(&self) -> u32 {
        self.shader.shader.target.wave_size.lanes() as u32
    }

    fn most_lanes(&self) -> u32 {
        self.shader.group_primitives * self.gs.instances
    }

    /// The words of the ring for each wave.
    fn wave_words(&self) -> u32 {
        self.wave_lanes() * self.copy.stream_ends[3]
    }

    /// The bytes of the ring for each group.
    fn ring_share(&self) -> u64 {
        4 * u64::from(self.most_lanes().div_ceil(self.wave_lanes()) * self.wave_words())
    }

    fn batch_groups(&self) -> usize {
        let by_ring = self.copy.ring_size.checked_div(self.ring_share()).unwrap_or(u64::MAX);
        let by_memory = BATCH_VERTICES.div_ceil(self.most_lanes() * self.gs.max_vertices.max(1));
        BATCH_GROUPS.min(by_ring.min(by_memory.into()) as usize)
    }

    /// Where a wave's part of the ring begins, in words.
    fn wave_start(&self, slot: Slot, wave: usize) -> u32 {
        (slot.index as u64 * self.ring_share() / 4) as u32 + wave as u32 * self.wave_words()
    }

    /// Where a lane's first vertex of a stream lies within its wave's part, in words.
    fn lane_start(&self, lane: u32, stream: usize) -> u32 {
        let ends = self.copy.stream_ends;
        let start = stream.checked_sub(1).map_or(0, |before| ends[before]);
        let within = lane % INTERLEAVED_LANES;
        start * self.wave_lanes() + (lane - within) * (ends[stream] - start) + within
    }

    /// The primitives of a strip. A copy shader's vertex ID is where the vertex lies in the ring.
    fn assemble(&self, strip: Range<u32>, lane_start: u32, primitives: &mut Vec<InputPrimitive>) {
        let corners = self.gs.output.vertex_count();
        for n in 0..(strip.len() + 1).saturating_sub(corners) as u32 {
            let places = match corners {
                3 => strip_triangle(n, self.provoking_vertex_is_last),
                _ => [n, n + 1, 0],
            };
            let vertex = |place: &u32| InputVertex::Indexed {
                id: lane_start + (strip.start + place) * INTERLEAVED_LANES,
                instance: 0,
            };
            primitives.push(InputPrimitive {
                vertices: places[..corners].iter().map(vertex).collect(),
                traits: PrimitiveTraits { starts_strip: n == 0, ..PrimitiveTraits::default() },
            });
        }
    }
}

impl GroupWork for GsWork<'_> {
    /// The primitives of each stream.
    type Output = [Vec<InputPrimitive>; 4];

    fn lanes(&self, input: &InputGroup) -> usize {
        input.input_lanes()
    }

    fn preset(&self, members: &mut [Member], slot: Slot) {
        let sgprs = |wave| [self.wave_start(slot, wave).wrapping_mul(4), 0];
        preset_gs_stage(members, self.shader, slot.input, sgprs);
    }

    fn finish(&self, group: &Group, slot: Slot) -> Result<Self::Output, Box<Stopped>> {
        let (mut streams, lanes) = (Self::Output::default(), self.wave_lanes() as usize);
        for (wave, lane) in (0..slot.input.primitives.len()).map(|n| (n / lanes, n % lanes)) {
            for (stream, primitives) in streams.iter_mut().enumerate() {
                let start = self.wave_start(slot, wave) + self.lane_start(lane as u32, stream);
                for strip in group.members[wave].wave.exports().strips(lane, stream) {
                    let most = self.gs.max_vertices;
                    if strip.end > most {
                        let reason = format!("lane {lane} emitted more than its {most} vertices");
                        return Err(group.refuse(wave, reason));
                    }
                    self.assemble(strip, start, primitives);
                }
            }
        }
        Ok(streams)
    }
}

/// The VS stage, with the vertex, evaluation or copy shader.
struct VsStage<'a> {
    batches: Batches<'a>,
    wanted: Wanted<'a>,
    legacy: &'a Legacy,
    lanes: u32,
    counter: StreamoutCounter<'a>,
}

impl VsStage<'_> {
    /// Runs one batch of a stream's primitives. Only stream 0 is rasterised.
    fn shade(
        &mut self,
        source: &mut dyn PrimitiveSource,
        stream: usize,
        rows: &mut ShadedRows,
        run: &mut Run,
    ) -> Result<(), Error> {
        let (shader, legacy) = (self.wanted.shader, self.legacy);
        // Transform feedback stores consecutive lanes, so it needs each primitive written out.
        let is_stored = self.counter.buffers(stream).next().is_some();
        let reuses_vertices = shader.reuse_vertices && !is_stored && !legacy.primitive_ids;
        let limits = GroupLimits { vertices: self.lanes, primitives: self.lanes, reuses_vertices };
        let waves = limits.take(source, BATCH_GROUPS)?;

        let corners = self.wanted.primitive_type.vertex_count() as u32;
        let totals = &mut run.outcome.totals.geometry;
        let reserve = |wave: &InputGroup| {
            if legacy.copy.is_none() {
                wave.count_invocations(shader, totals);
            }
            self.counter.reserve(stream, wave.primitives.len() as u32, corners, totals)
        };
        let reservations = Vec::from_iter(waves.iter().map(reserve));
        if stream == 0 || is_stored {
            let work = VsWork { wanted: self.wanted, legacy, stream, reservations };
            self.batches.run(&work, &waves, run)?.into_iter().for_each(|more| rows.append(more));
        }
        Ok(())
    }
}

/// One batch of waves of the VS stage.
struct VsWork<'a> {
    wanted: Wanted<'a>,
    legacy: &'a Legacy,
    stream: usize,
    /// One for each wave.
    reservations: Vec<Reservation>,
}

impl VsWork<'_> {
    fn corners<'p>(&self, primitive: &'p GroupPrimitive) -> &'p [u8] {
        &primitive.lanes[..self.wanted.primitive_type.vertex_count()]
    }
}

impl GroupWork for VsWork<'_> {
    type Output = ShadedRows;

    fn lanes(&self, input: &InputGroup) -> usize {
        input.vertices.len()
    }

    fn preset(&self, members: &mut [Member], slot: Slot) {
        let (member, input, enabled) = (&mut members[0], slot.input, self.legacy.sgprs);
        let Reservation { first, count } = self.reservations[slot.index];
        let configuration = (self.stream as u32) << 24 | count << 16;
        let offsets = self.legacy.streamout.buffers.map(|buffer| buffer.offset);
        let words =
            [(enabled.streamout || enabled.offchip, configuration), (enabled.streamout, first)]
                .into_iter()
                .chain(enabled.buffer_offsets.into_iter().zip(offsets))
                .chain([(enabled.offchip, input.offchip()), (enabled.scratch, 0)])
                .filter_map(|(is_enabled, word)| is_enabled.then_some(word));
        for (sgpr, word) in (enabled.user_sgprs..).zip(words) {
            member.preset_sgpr(sgpr, word);
        }

        preset_vertices(member, 0, &input.vertices);
        if self.legacy.primitive_ids && self.wanted.shader.stage() == Stage::Vertex {
            let of_corners = |primitive: &GroupPrimitive| {
                repeat_n(primitive.traits.id, self.corners(primitive).len())
            };
            let ids = Vec::from_iter(input.primitives.iter().flat_map(of_corners));
            fill(member, 2, &ids, |&id| id);
        }
    }

    fn finish(&self, group: &Group, slot: Slot) -> Result<ShadedRows, Box<Stopped>> {
        if self.wanted.discards || self.stream != 0 {
            return Ok(ShadedRows::default());
        }
        let shaded = |primitive: &GroupPrimitive| {
            let lanes = self.corners(primitive);
            let vertices = from_fn(|n| u32::from(*lanes.get(n).unwrap_or(&lanes[0])));
            let PrimitiveTraits { edges, starts_strip, .. } = primitive.traits;
            MeshPrimitive { vertices, own_row: vertices[0], edges, starts_strip }
        };
        let primitives = slot.input.primitives.iter().map(shaded).collect();
        let finished = FinishedGroup { group, wanted: self.wanted, ring_offset: 0 };
        finished.rows(primitives, slot.input.vertices.len())
    }
}
