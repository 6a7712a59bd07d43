//! Primitive assembly: from a draw's indices to the vertex IDs of each primitive.
//!
//! The vertices of a primitive are ordered as in Vulkan's chapter "Drawing", so that the winding
//! is kept and the provoking vertex comes first or last. OpenGL defines quads and polygons.

use std::collections::VecDeque;

use quadwave_memory::AddressSpace;

use crate::error::Error;
use crate::job::geometry::{Topology, VertexInput};
use crate::mesh::ALL_EDGES;

/// A primitive before its vertices are shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct InputPrimitive {
    /// Vertex IDs. A point or a line repeats its first in the places that it lacks.
    pub vertices: [u32; 3],
    pub instance: u32,
    /// The primitive ID, which counts from zero in each instance. All triangles of one quad or
    /// polygon have the same.
    pub id: u32,
    /// Bit n says that the edge from vertex n to the next is no diagonal of a quad or polygon.
    pub edges: u8,
    pub starts_strip: bool,
}

/// The primitives of a draw, in order.
pub(super) struct Assembler<'a> {
    input: &'a VertexInput,
    memory: &'a AddressSpace,
    provoking_vertex_is_last: bool,
    instance: u32,
    /// How many of this instance's indices have been read.
    position: u32,
    next_id: u32,
    /// How many vertices have come since the last restart.
    strip_length: u32,
    /// The first vertex since the last restart.
    strip_first: u32,
    /// The last vertices, the newest first.
    recent: [u32; 6],
    starts_strip: bool,
    ready: VecDeque<InputPrimitive>,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(
        input: &'a VertexInput,
        memory: &'a AddressSpace,
        provoking_vertex_is_last: bool,
    ) -> Self {
        Self {
            input,
            memory,
            provoking_vertex_is_last,
            instance: 0,
            position: 0,
            next_id: 0,
            strip_length: 0,
            strip_first: 0,
            recent: [0; 6],
            starts_strip: true,
            ready: VecDeque::new(),
        }
    }

    /// The next primitive, which stays next until [`advance`](Self::advance).
    pub(super) fn peek(&mut self) -> Result<Option<InputPrimitive>, Error> {
        while self.ready.is_empty() && self.instance < self.input.instances {
            if self.position < self.input.count {
                match self.read_index()? {
                    Some(index) => self.push(index.wrapping_add(self.input.index_offset)),
                    None => self.end_strip(),
                }
                self.position += 1;
            } else {
                self.end_strip();
                // All instances have the same primitives, so if one has none the draw is over.
                let is_empty = self.next_id == 0;
                self.instance = if is_empty { self.input.instances } else { self.instance + 1 };
                (self.position, self.next_id) = (0, 0);
            }
        }
        Ok(self.ready.front().copied())
    }

    pub(super) fn advance(&mut self) {
        self.ready.pop_front();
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
        self.strip_length += 1;
        self.recent.rotate_right(1);
        self.recent[0] = vertex;
        // `vN` came N vertices before this one.
        let [v0, v1, v2, v3, _, v5] = self.recent;
        let (length, last) = (self.strip_length, self.provoking_vertex_is_last);
        let completes =
            |first: u32, step: u32| length >= first && (length - first).is_multiple_of(step);
        match self.input.topology {
            PointList => self.emit([v0; 3]),
            LineList if completes(2, 2) => self.emit([v1, v0, v1]),
            LineStrip | LineLoop if completes(2, 1) => self.emit([v1, v0, v1]),
            LineListAdjacency if completes(4, 4) => self.emit([v2, v1, v2]),
            LineStripAdjacency if completes(4, 1) => self.emit([v2, v1, v2]),
            TriangleList | RectList if completes(3, 3) => self.emit([v2, v1, v0]),
            TriangleStrip if completes(3, 2) => self.emit([v2, v1, v0]),
            TriangleStrip if completes(4, 2) => {
                self.emit(if last { [v1, v2, v0] } else { [v2, v0, v1] });
            }
            TriangleFan if completes(3, 1) => {
                let hub = self.strip_first;
                self.emit(if last { [hub, v1, v0] } else { [v1, v0, hub] });
            }
            TriangleListAdjacency if completes(6, 6) => self.emit([v5, v3, v1]),
            TriangleStripAdjacency if completes(6, 4) => self.emit([v5, v3, v1]),
            TriangleStripAdjacency if completes(8, 4) => {
                self.emit(if last { [v3, v5, v1] } else { [v5, v1, v3] });
            }
            QuadList if completes(4, 4) => self.emit_quad([v3, v2, v1, v0]),
            QuadStrip if completes(4, 2) => {
                self.emit_quad(if last { [v1, v3, v2, v0] } else { [v3, v2, v0, v1] });
            }
            // A polygon's triangle waits for one more vertex, which shows that it is not the last.
            Polygon if completes(4, 1) => self.emit_polygon_part([v2, v1], length == 4, false),
            _ => {}
        }
    }

    fn end_strip(&mut self) {
        let [newest, previous, ..] = self.recent;
        match self.input.topology {
            Topology::LineLoop if self.strip_length >= 2 => {
                self.emit([newest, self.strip_first, newest]);
            }
            Topology::Polygon if self.strip_length >= 3 => {
                self.emit_polygon_part([previous, newest], self.strip_length == 3, true);
                self.next_id += 1;
            }
            _ => {}
        }
        (self.strip_length, self.starts_strip) = (0, true);
    }

    fn emit(&mut self, vertices: [u32; 3]) {
        self.emit_part(vertices, ALL_EDGES);
        self.next_id += 1;
    }

    /// Splits a quad along the diagonal that gives both triangles its provoking vertex.
    fn emit_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        if self.provoking_vertex_is_last {
            self.emit_part([a, b, d], 0b101);
            self.emit_part([b, c, d], 0b011);
        } else {
            self.emit_part([a, b, c], 0b011);
            self.emit_part([a, c, d], 0b110);
        }
        self.next_id += 1;
    }

    /// Emits the triangle between a polygon's edge and its first vertex, which always provokes.
    fn emit_polygon_part(&mut self, [from, to]: [u32; 2], is_first: bool, is_last: bool) {
        let (hub, opening, closing) = (self.strip_first, u8::from(is_first), u8::from(is_last));
        if self.provoking_vertex_is_last {
            self.emit_part([from, to, hub], 1 | closing << 1 | opening << 2);
        } else {
            self.emit_part([hub, from, to], opening | 1 << 1 | closing << 2);
        }
    }

    fn emit_part(&mut self, vertices: [u32; 3], edges: u8) {
        self.ready.push_back(InputPrimitive {
            vertices,
            instance: self.instance,
            id: self.next_id,
            edges,
            starts_strip: std::mem::take(&mut self.starts_strip),
        });
    }
}
