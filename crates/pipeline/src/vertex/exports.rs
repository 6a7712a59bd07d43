//! Gathering the vertices that a finished group exported, or stored in the attribute ring.

use std::array::from_fn;

use quadwave_memory::{AddressSpace, Fault};
use quadwave_wave::{ExportedWords, Exports, Stop};

use crate::error::Stopped;
use crate::group::Group;
use crate::job::geometry::{PrimitiveType, VertexShader};
use crate::mesh::{MeshPrimitive, ShadedRows, VertexOutputs};

/// The unit of an offset into the attribute ring, in bytes.
pub(super) const RING_UNIT: u64 = 512;

/// What the rasteriser needs from the last stage of a draw.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub shader: &'a VertexShader,
    pub memory: &'a AddressSpace,
    pub primitive_type: PrimitiveType,
    /// How many parameters of each lane the pixel shader may read.
    pub parameters: usize,
    /// Nothing is rasterised, so vertices need not be exported.
    pub discards: bool,
}

/// A group whose waves have all ended. Its lanes are counted through all of them.
pub(super) struct FinishedGroup<'a, 'g, 'w> {
    pub group: &'a Group<'g, 'w>,
    pub wanted: Wanted<'a>,
    /// The start of its share of the attribute ring, in bytes.
    pub ring_offset: u64,
}

impl FinishedGroup<'_, '_, '_> {
    /// Joins `primitives` to the outputs of the lanes that they use. The first `vertex_count`
    /// lanes have a vertex.
    pub(super) fn rows(
        &self,
        primitives: Vec<MeshPrimitive>,
        vertex_count: usize,
    ) -> Result<ShadedRows, Box<Stopped>> {
        let mut row_count = 0;
        for primitive in &primitives {
            let own = primitive.own_row as usize;
            for vertex in primitive.vertices.map(|vertex| vertex as usize) {
                if vertex >= vertex_count || self.position(vertex, 0) == [None; 4] {
                    let reason = format!(
                        "primitive {own} of its group uses vertex {vertex}, which has no position"
                    );
                    return Err(self.refuse(own, reason));
                }
                row_count = row_count.max(vertex.max(own) + 1);
            }
        }
        let mut rows = ShadedRows { primitives, ..ShadedRows::default() };
        for lane in 0..row_count {
            rows.outputs.push(self.outputs(lane));
            for number in 0..self.wanted.parameters {
                let words = self.parameter(lane, number).map_err(|fault| {
                    self.group.stopped(lane / self.lanes(), Stop::Fault { lane: None, fault })
                })?;
                rows.parameters.push(words.map(f32::from_bits));
            }
        }
        Ok(rows)
    }

    /// A lane's position exports. A component that it did not export is zero, or 1 for w.
    fn outputs(&self, lane: usize) -> VertexOutputs {
        let layout = self.wanted.shader.outputs;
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
            origin: self.group.number.and_then(|first| {
                let wave = u32::try_from(first + (lane / self.lanes()) as u64).ok()?;
                Some((wave, (lane % self.lanes()) as u8))
            }),
        }
    }

    /// A lane's parameter. One that the shader never wrote is undefined, and reads as zero.
    fn parameter(&self, lane: usize, number: usize) -> Result<[u32; 4], Fault> {
        let Some(ring) = self.wanted.shader.attribute_ring else {
            let words = self.exported(lane, |exports| exports.parameter(number));
            return Ok(words.map(Option::unwrap_or_default));
        };
        let mut words = [0; 4];
        if number < ring.parameters as usize {
            // The ring is a swizzled buffer: each unit holds one parameter of 32 lanes.
            let unit = (lane / 32 * ring.parameters as usize + number) as u64;
            let offset = self.ring_offset + unit * RING_UNIT + 16 * (lane as u64 % 32);
            self.wanted.memory.read_words(ring.address.wrapping_add(offset), &mut words)?;
        }
        Ok(words)
    }

    fn position(&self, lane: usize, number: usize) -> [Option<u32>; 4] {
        self.exported(lane, |exports| exports.position(number))
    }

    /// The words that a lane exported to one target.
    pub(super) fn exported(
        &self,
        lane: usize,
        target: impl Fn(&Exports) -> Option<&ExportedWords>,
    ) -> [Option<u32>; 4] {
        let (wave, lane) = (&self.group.members[lane / self.lanes()].wave, lane % self.lanes());
        let Some(exported) = target(wave.exports()) else { return [None; 4] };
        from_fn(|word| exported.lanes[word].contains(lane).then(|| exported.words[word][lane]))
    }

    /// The lanes of one wave.
    pub(super) fn lanes(&self) -> usize {
        self.group.members[0].wave.lanes()
    }

    pub(super) fn refuse(&self, lane: usize, reason: impl Into<String>) -> Box<Stopped> {
        self.group.refuse(lane / self.lanes(), reason)
    }
}
