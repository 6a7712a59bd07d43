//! Shaded vertices and the primitives that join them, as the rasteriser receives them.

pub(crate) use crate::job::geometry::PrimitiveType;
use crate::job::geometry::Vertex;

/// The edge flags of a triangle whose edges are all drawn.
pub(crate) const ALL_EDGES: u8 = 0b111;

/// One primitive, as indices of rows of its mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshPrimitive {
    /// The row of each vertex. A point or a line repeats its first in the places that it lacks.
    pub vertices: [u32; 3],
    /// The row that holds its per-primitive parameters.
    pub own_row: u32,
    /// Bit n says that polygon modes draw the edge from vertex n to the next.
    pub edges: u8,
    /// It is the first primitive of its strip, where a line stipple restarts.
    pub starts_strip: bool,
}

/// The outputs of one vertex that fixed-function hardware reads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct VertexOutputs {
    pub position: [f32; 4],
    /// The width and height of a point, in pixels, if the shader exports it.
    pub point_size: Option<f32>,
    pub layer: u16,
    pub viewport: u8,
    /// Clip and cull distances.
    pub distances: [f32; 8],
    /// The wave and the lane that exported it, in a watched run.
    pub origin: Option<(u32, u8)>,
}

/// What the lanes of some groups exported. Each lane has a row.
#[derive(Debug, Default)]
pub(crate) struct ShadedRows {
    pub outputs: Vec<VertexOutputs>,
    /// The same number of parameters for each row, row by row.
    pub parameters: Vec<[f32; 4]>,
    /// In the order in which they are drawn.
    pub primitives: Vec<MeshPrimitive>,
}

impl ShadedRows {
    pub(crate) fn append(&mut self, later: Self) {
        let shift = self.outputs.len() as u32;
        self.outputs.extend(later.outputs);
        self.parameters.extend(later.parameters);
        self.primitives.extend(later.primitives.into_iter().map(|primitive| MeshPrimitive {
            vertices: primitive.vertices.map(|row| row + shift),
            own_row: primitive.own_row + shift,
            ..primitive
        }));
    }
}

/// Primitives that are rasterised together.
#[derive(Clone, Copy)]
pub(crate) enum Mesh<'a> {
    /// A triangle list that came with the job. Each vertex is a row.
    Given(&'a [Vertex]),
    Shaded {
        rows: &'a ShadedRows,
        primitive_type: PrimitiveType,
        parameters_per_row: usize,
        /// A bit for each distance that clips.
        clip_distances: u8,
        /// A bit for each distance that culls.
        cull_distances: u8,
    },
}

impl Mesh<'_> {
    pub(crate) fn primitive_type(&self) -> PrimitiveType {
        match *self {
            Self::Given(_) => PrimitiveType::Triangle,
            Self::Shaded { primitive_type, .. } => primitive_type,
        }
    }

    pub(crate) fn primitive_count(&self) -> usize {
        match self {
            Self::Given(vertices) => vertices.len() / 3,
            Self::Shaded { rows, .. } => rows.primitives.len(),
        }
    }

    #[inline]
    pub(crate) fn primitive(&self, index: usize) -> MeshPrimitive {
        match self {
            Self::Given(_) => {
                let first = 3 * index as u32;
                let vertices = [first, first + 1, first + 2];
                MeshPrimitive { vertices, own_row: first, edges: ALL_EDGES, starts_strip: true }
            }
            Self::Shaded { rows, .. } => rows.primitives[index],
        }
    }

    #[inline]
    pub(crate) fn outputs(&self, row: u32) -> VertexOutputs {
        match self {
            Self::Given(vertices) => VertexOutputs {
                position: vertices[row as usize].position,
                ..VertexOutputs::default()
            },
            Self::Shaded { rows, .. } => rows.outputs[row as usize],
        }
    }

    #[inline]
    pub(crate) fn parameter(&self, row: u32, number: u32) -> [f32; 4] {
        let (row, number) = (row as usize, number as usize);
        match self {
            Self::Given(vertices) => vertices[row].attributes[number],
            Self::Shaded { rows, parameters_per_row, .. } => {
                rows.parameters[row * parameters_per_row + number]
            }
        }
    }
}
