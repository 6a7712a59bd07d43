//! Primitive assembly: from a draw's indices to the vertex IDs of each primitive.
//!
//! The vertices of a primitive are ordered as in Vulkan's chapter "Drawing", so that the winding
//! is kept and the provoking vertex comes first or last. OpenGL defines quads and polygons.

use std::collections::VecDeque;

use quadwave_memory::AddressSpace;

use super::input::{InputPrimitive, InputVertex, PrimitiveSource, PrimitiveTraits, strip_triangle};
use crate::error::Error;
use crate::geometry_totals::GeometryTotals;
use crate::job::geometry::{Topology, VertexInput, VertexShader};
use crate::mesh::ALL_EDGES;

/// The most vertices in a patch. No other topology looks back as far.
pub(super) const MAX_PATCH_POINTS: u32 = 32;

/// The primitives of a draw, in order.
pub(super) struct Assembler<'a> {
    input: &'a VertexInput,
    memory: &'a AddressSpace,
    provoking_vertex_is_last: bool,
    keeps_adjacency: bool,
    patch_points: u32,
    instance: u32,
    /// How many of this instance's indices have been read.
    position: u32,
    next_id: u32,
    /// How many vertices have come since the last restart.
    strip_length: u32,
    /// The first vertex since the last restart.
    strip_first: u32,
    /// The last vertices, each at its place in the strip modulo the length.
    recent: [u32; MAX_PATCH_POINTS as usize],
    starts_strip: bool,
    ready: VecDeque<InputPrimitive>,
    vertex_count: u64,
    /// The primitives of all finished instances.
    primitive_count: u64,
}

impl PrimitiveSource for Assembler<'_> {
    fn ready(&mut self) -> Result<&mut VecDeque<InputPrimitive>, Error> {
        while self.ready.is_empty() && self.instance < self.input.instances {
            if self.position < self.input.count {
                match self.read_index()? {
                    Some(index) => self.push(index.wrapping_add(self.input.index_offset)),
                    None => self.end_strip(),
                }
                self.position += 1;
            } else {
                self.end_instance();
            }
        }
        Ok(&mut self.ready)
    }
}

impl<'a> Assembler<'a> {
    pub(super) fn new(
        input: &'a VertexInput,
        shader: &VertexShader,
        memory: &'a AddressSpace,
        provoking_vertex_is_last: bool,
    ) -> Self {
        Self {
            input,
            memory,
            provoking_vertex_is_last,
            keeps_adjacency: shader.geometry_shader.is_some(),
            patch_points: shader.tessellation.as_ref().map_or(1, |stage| stage.input_points),
            instance: 0,
            position: 0,
            next_id: 0,
            strip_length: 0,
            strip_first: 0,
            recent: Default::default(),
            starts_strip: true,
            ready: VecDeque::new(),
            vertex_count: 0,
            primitive_count: 0,
        }
    }

    /// Adds the counts of the draw, once all its primitives are taken.
    pub(super) fn add_to(&self, totals: &mut GeometryTotals) {
        totals.input_vertices += self.vertex_count;
        totals.input_primitives += self.primitive_count;
    }

    fn end_instance(&mut self) {
        self.end_strip();
        self.instance += 1;
        // All instances have the same primitives, so if one has none the draw is over.
        if self.next_id == 0 {
            self.instance = self.input.instances;
            self.vertex_count *= u64::from(self.input.instances);
        }
        self.primitive_count += u64::from(self.next_id);
        (self.position, self.next_id) = (0, 0);
    }

    /// The index at the current position, or `None` for a restart.
    fn read_index(&self) -> Result<Option<u32>, Error> {
        let Some(buffer) = self.input.indices else { return Ok(Some(self.position)) };
        let mut bytes = [0; 4];
        if self.position < buffer.length {
            let offset = u64::from(self.position) * u64::from(buffer.index_size);
            let index = &mut bytes[..buffer.index_size.into()];
            self.memory.read(buffer.address.wrapping_add(offset), index).map_err(|fault| {
                Error::Fault(format!("cannot read index {} of the draw: {fault}", self.position))
            })?;
        }
        Ok(Some(u32::from_le_bytes(bytes)).filter(|&index| Some(index) != buffer.restart))
    }

    /// Adds a vertex to the strip, and emits the primitives that it completes.
    fn push(&mut self, vertex: u32) {
        use Topology::*;
        if self.strip_length == 0 {
            self.strip_first = vertex;
        }
        self.recent[(self.strip_length % MAX_PATCH_POINTS) as usize] = vertex;
        self.strip_length += 1;
        self.vertex_count += 1;
        // `vN` came N vertices before this one.
        let [v0, v1, v2, v3, v4, v5] = self.newest();
        let (length, last) = (self.strip_length, self.provoking_vertex_is_last);
        let completes =
            |first: u32, step: u32| length >= first && (length - first).is_multiple_of(step);
        match self.input.topology {
            PointList => self.emit(&[v0]),
            LineList if completes(2, 2) => self.emit(&[v1, v0]),
            LineStrip | LineLoop if completes(2, 1) => self.emit(&[v1, v0]),
            LineListAdjacency if completes(4, 4) => self.emit_adjacent_line([v3, v2, v1, v0]),
            LineStripAdjacency if completes(4, 1) => self.emit_adjacent_line([v3, v2, v1, v0]),
            TriangleList | RectList if completes(3, 3) => self.emit(&[v2, v1, v0]),
            TriangleStrip if completes(3, 1) => {
                self.emit(&strip_triangle(length - 3, last).map(|place| self.at(place)));
            }
            TriangleFan if completes(3, 1) => {
                let hub = self.strip_first;
                self.emit(&if last { [hub, v1, v0] } else { [v1, v0, hub] });
            }
            TriangleListAdjacency if completes(6, 6) => {
                self.emit_adjacent_triangle([v5, v4, v3, v2, v1, v0]);
            }
            // The last triangle of a strip has other neighbours, so each waits for the next.
            TriangleStripAdjacency if completes(8, 2) => {
                self.emit_from_adjacent_strip(length - 8, 6)
            }
            QuadList if completes(4, 4) => self.emit_quad([v3, v2, v1, v0]),
            QuadStrip if completes(4, 2) => {
                self.emit_quad(if last { [v1, v3, v2, v0] } else { [v3, v2, v0, v1] });
            }
            // A polygon's triangle waits for one more vertex, which shows that it is not the last.
            Polygon if completes(4, 1) => self.emit_polygon_part([v2, v1], length == 4, false),
            PatchList if length.is_multiple_of(self.patch_points) => {
                let places = length - self.patch_points..length;
                self.emit(&Vec::from_iter(places.map(|place| self.at(place))));
            }
            _ => {}
        }
    }

    /// The vertex at a recent place of the strip.
    fn at(&self, place: u32) -> u32 {
        self.recent[(place % MAX_PATCH_POINTS) as usize]
    }

    /// The last vertices, the newest first. Those from before the strip mean nothing.
    fn newest<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|age| self.at(self.strip_length.wrapping_sub(1 + age as u32)))
    }

    fn end_strip(&mut self) {
        let ([newest, previous], length) = (self.newest(), self.strip_length);
        match self.input.topology {
            Topology::LineLoop if length >= 2 => self.emit(&[newest, self.strip_first]),
            Topology::TriangleStripAdjacency if length >= 6 => {
                self.emit_from_adjacent_strip((length & !1) - 6, 5);
            }
            Topology::Polygon if length >= 3 => {
                self.emit_polygon_part([previous, newest], length == 3, true);
                self.next_id += 1;
            }
            _ => {}
        }
        (self.strip_length, self.starts_strip) = (0, true);
    }

    fn emit(&mut self, vertices: &[u32]) {
        self.emit_part(vertices, ALL_EDGES);
        self.next_id += 1;
    }

    fn emit_adjacent_line(&mut self, vertices: [u32; 4]) {
        self.emit(if self.keeps_adjacency { &vertices } else { &vertices[1..3] });
    }

    /// Each corner is followed by the vertex beyond the edge that it begins.
    fn emit_adjacent_triangle(&mut self, vertices @ [a, _, b, _, c, _]: [u32; 6]) {
        match self.keeps_adjacency {
            true => self.emit(&vertices),
            false => self.emit(&[a, b, c]),
        }
    }

    /// Emits the triangle that begins at the place `first`. The vertex beyond its leading edge lies
    /// `ahead` places later.
    fn emit_from_adjacent_strip(&mut self, first: u32, ahead: u32) {
        let [a, b, side, c, after] = [0, 2, 3, 4, ahead].map(|step| self.at(first + step));
        let before = self.at(first.checked_sub(2).unwrap_or(1));
        self.emit_adjacent_triangle(
            match (first.is_multiple_of(4), self.provoking_vertex_is_last) {
                (true, _) => [a, before, b, after, c, side],
                (false, true) => [b, before, a, side, c, after],
                (false, false) => [a, side, c, after, b, before],
            },
        );
    }

    /// Splits a quad along the diagonal that gives both triangles its provoking vertex.
    fn emit_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        if self.provoking_vertex_is_last {
            self.emit_part(&[a, b, d], 0b101);
            self.emit_part(&[b, c, d], 0b011);
        } else {
            self.emit_part(&[a, b, c], 0b011);
            self.emit_part(&[a, c, d], 0b110);
        }
        self.next_id += 1;
    }

    /// Emits the triangle between a polygon's edge and its first vertex, which always provokes.
    fn emit_polygon_part(&mut self, [from, to]: [u32; 2], is_first: bool, is_last: bool) {
        let (hub, opening, closing) = (self.strip_first, u8::from(is_first), u8::from(is_last));
        if self.provoking_vertex_is_last {
            self.emit_part(&[from, to, hub], 1 | closing << 1 | opening << 2);
        } else {
            self.emit_part(&[hub, from, to], opening | 1 << 1 | closing << 2);
        }
    }

    fn emit_part(&mut self, ids: &[u32], edges: u8) {
        let (instance, starts_strip) = (self.instance, std::mem::take(&mut self.starts_strip));
        self.ready.push_back(InputPrimitive {
            vertices: ids.iter().map(|&id| InputVertex::Indexed { id, instance }).collect(),
            traits: PrimitiveTraits { id: self.next_id, edges, starts_strip, offchip: 0 },
        });
    }
}
