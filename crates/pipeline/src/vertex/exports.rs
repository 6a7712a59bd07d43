//! Gathering what a finished NGG group exported, or stored in the attribute ring.

use std::array::from_fn;

use quadwave_memory::{AddressSpace, Fault};
use quadwave_wave::{ExportedWords, Exports, Stop};

use super::groups::InputGroup;
use super::registers::RING_UNIT;
use crate::error::Stopped;
use crate::group::Group;
use crate::job::geometry::VertexShader;
use crate::mesh::{ALL_EDGES, MeshPrimitive, ShadedRows, VertexOutputs};

/// The bit of a primitive export that drops the primitive.
const NULL_PRIMITIVE: u32 = 1 << 31;

/// A group whose waves have all ended.
pub(super) struct FinishedGroup<'a, 'g, 'w> {
    pub group: &'a Group<'g, 'w>,
    pub input: &'a InputGroup,
    pub shader: &'a VertexShader,
    pub memory: &'a AddressSpace,
    /// The start of its share of the attribute ring, in bytes.
    pub ring_offset: u64,
}

impl FinishedGroup<'_, '_, '_> {
    /// Its primitives of `corners` vertices each, and the first `parameters` parameters of each
    /// lane. A group that breaks the export protocol would hang a GPU, so it stops the draw.
    pub(super) fn rows(
        &self,
        corners: usize,
        parameters: usize,
    ) -> Result<ShadedRows, Box<Stopped>> {
        let (vertex_count, primitive_count) = self.allocation()?;
        let mut rows = ShadedRows::default();
        for lane in 0..primitive_count {
            rows.primitives.extend(self.primitive(lane, corners, vertex_count)?);
        }
        if rows.primitives.is_empty() {
            return Ok(rows);
        }
        for lane in 0..vertex_count.max(primitive_count) {
            rows.outputs.push(self.outputs(lane));
            for number in 0..parameters {
                let words = self
                    .parameter(lane, number)
                    .map_err(|fault| self.stopped(lane, Stop::Fault { lane: None, fault }))?;
                rows.parameters.push(words.map(f32::from_bits));
            }
        }
        Ok(rows)
    }

    /// How many vertices and primitives the group outputs.
    fn allocation(&self) -> Result<(usize, usize), Box<Stopped>> {
        let members = &self.group.members;
        if let Some(index) = members.iter().position(|member| member.has_returned()) {
            return Err(self.refuse(index * self.lanes(), "the code ends with no `s_endpgm`"));
        }
        let counts = match members.iter().find_map(|member| member.wave.exports().allocation()) {
            Some(request) => (request.vertices as usize, request.primitives as usize),
            None if self.shader.no_alloc_message => {
                (self.input.vertices.len(), self.input.primitives.len())
            }
            None => return Err(self.refuse(0, "its group ended without sending GS_ALLOC_REQ")),
        };
        let ((vertices, primitives), lanes) = (counts, members.len() * self.lanes());
        if vertices.max(primitives) > lanes {
            let reason = format!(
                "GS_ALLOC_REQ asked for {vertices} vertices and {primitives} primitives, \
                 but the group has {lanes} lanes"
            );
            return Err(self.refuse(0, reason));
        }
        Ok(counts)
    }

    /// The primitive that a lane exported, unless it is null.
    fn primitive(
        &self,
        lane: usize,
        corners: usize,
        vertex_count: usize,
    ) -> Result<Option<MeshPrimitive>, Box<Stopped>> {
        let [Some(word), ..] = self.exported(lane, Exports::primitive) else {
            return Err(self.refuse(lane, format!("primitive {lane} of its group has no export")));
        };
        if word & NULL_PRIMITIVE != 0 {
            return Ok(None);
        }
        let index_bits = self.shader.shader.target.chip().ngg_index_stride - 1;
        let field = |n: usize| word >> (n as u32 * (index_bits + 1));
        let vertices = from_fn(|n| field(if n < corners { n } else { 0 }) % (1 << index_bits));
        for vertex in vertices.map(|vertex| vertex as usize) {
            if vertex >= vertex_count || self.position(vertex, 0) == [None; 4] {
                let reason = format!(
                    "primitive {lane} of its group uses vertex {vertex}, which has no position"
                );
                return Err(self.refuse(lane, reason));
            }
        }
        let edges = (0..3).map(|n| (field(n) >> index_bits & 1) as u8 * (1 << n)).sum();
        let input = self.input.primitives.get(lane);
        Ok(Some(MeshPrimitive {
            vertices,
            own_row: lane as u32,
            edges: if self.shader.edge_flags { edges } else { ALL_EDGES },
            starts_strip: input.is_none_or(|primitive| primitive.input.starts_strip),
        }))
    }

    /// A lane's position exports. A component that it did not export is zero, or 1 for w.
    fn outputs(&self, lane: usize) -> VertexOutputs {
        let layout = self.shader.outputs;
        let mut next_export = 1..;
        let mut vector = |exists: bool| {
            let export = exists.then(|| next_export.next()).flatten();
            export.map_or([None; 4], |number| self.position(lane, number))
        };
        let [point_size, _, indices, _] = vector(layout.misc_vector);
        let distances = layout.distance_vectors.map(vector);
        let (position, indices) = (self.position(lane, 0), indices.unwrap_or(0));
        VertexOutputs {
            position: from_fn(|axis| position[axis].map_or(f32::from(axis == 3), f32::from_bits)),
            point_size: point_size.filter(|_| layout.point_size).map(f32::from_bits),
            layer: if layout.layer { indices as u16 } else { 0 },
            viewport: if layout.viewport { (indices >> 16) as u8 & 0xf } else { 0 },
            distances: from_fn(|n| distances[n / 4][n % 4].map_or(0.0, f32::from_bits)),
        }
    }

    /// A lane's parameter. One that the shader never wrote is undefined, and reads as zero.
    fn parameter(&self, lane: usize, number: usize) -> Result<[u32; 4], Fault> {
        let Some(ring) = self.shader.attribute_ring else {
            let words = self.exported(lane, |exports| exports.parameter(number));
            return Ok(words.map(Option::unwrap_or_default));
        };
        let mut words = [0; 4];
        if number < ring.parameters as usize {
            // The ring is a swizzled buffer: each unit holds one parameter of 32 lanes.
            let unit = (lane / 32 * ring.parameters as usize + number) as u64;
            let offset = self.ring_offset + unit * RING_UNIT + 16 * (lane as u64 % 32);
            self.memory.read_words(ring.address.wrapping_add(offset), &mut words)?;
        }
        Ok(words)
    }

    fn position(&self, lane: usize, number: usize) -> [Option<u32>; 4] {
        self.exported(lane, |exports| exports.position(number))
    }

    /// The words that a lane of the group exported to one target.
    fn exported(
        &self,
        lane: usize,
        target: impl Fn(&Exports) -> Option<&ExportedWords>,
    ) -> [Option<u32>; 4] {
        let (wave, lane) = (&self.group.members[lane / self.lanes()].wave, lane % self.lanes());
        let Some(exported) = target(wave.exports()) else { return [None; 4] };
        from_fn(|word| exported.lanes[word].contains(lane).then(|| exported.words[word][lane]))
    }

    fn lanes(&self) -> usize {
        self.shader.shader.target.wave_size.lanes()
    }

    fn refuse(&self, lane: usize, reason: impl Into<String>) -> Box<Stopped> {
        self.stopped(lane, Stop::Unsupported(reason.into()))
    }

    fn stopped(&self, lane: usize, stop: Stop) -> Box<Stopped> {
        self.group.stopped(lane / self.lanes(), stop)
    }
}
