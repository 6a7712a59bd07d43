//! Primitive set-up: culling, polygon modes and depth bias, around the geometry of each shape.

use super::clip::{ClipVertex, clip_vertex, position_of};
use super::line::line;
use super::outline::Outline;
use super::primitive::{Gradient, Primitive, Shape};
use super::shapes::{self, TrianglePlane};
use super::viewport::ViewportTransform;
use crate::job::raster::{DepthBias, FaceState, PolygonMode, Raster, Rect};
use crate::mesh::{Mesh, MeshPrimitive, PrimitiveType, VertexOutputs};

/// Sets up the primitives of one mesh.
pub(super) struct Setup<'a> {
    raster: &'a Raster,
    mesh: Mesh<'a>,
    /// `None` for a viewport that shows nothing.
    viewports: Vec<Option<ViewportTransform>>,
    clip_distances: u8,
    cull_distances: u8,
}

/// Why a primitive, or a part of it, is not drawn.
#[derive(Debug)]
pub(super) enum Dropped {
    /// Nothing of it leaves the clipper.
    Clipped,
    /// It is culled by its face, has no area, or is no part of what its polygon mode draws.
    Culled,
}

/// A primitive of the mesh that has survived the tests on its vertices.
struct Accepted<'a> {
    source: MeshPrimitive,
    outputs: [VertexOutputs; 3],
    corners: [ClipVertex; 3],
    /// The index of the provoking vertex.
    provoking: usize,
    viewport: &'a ViewportTransform,
}

impl<'a> Setup<'a> {
    /// No primitive covers a pixel outside `bounds`.
    pub(super) fn new(raster: &'a Raster, mesh: Mesh<'a>, bounds: Rect) -> Self {
        let (clip_distances, cull_distances) = match mesh {
            Mesh::Given(_) => (0, 0),
            Mesh::Shaded { clip_distances, cull_distances, .. } => (clip_distances, cull_distances),
        };
        let transform = |viewport| ViewportTransform::new(viewport, raster, bounds);
        let viewports = raster.viewports.iter().map(transform).collect();
        Self { raster, mesh, viewports, clip_distances, cull_distances }
    }

    /// How many primitives one of the mesh's may become: three if edges or corners are drawn.
    pub(super) fn parts_per_primitive(&self) -> usize {
        let is_split = |face: FaceState| !face.culled && face.polygon_mode != PolygonMode::Fill;
        let are_triangles = self.mesh.primitive_type() == PrimitiveType::Triangle;
        if are_triangles && (is_split(self.raster.front) || is_split(self.raster.back)) {
            3
        } else {
            1
        }
    }

    /// Sets up one part of the mesh's primitive with this index.
    pub(super) fn primitive(&self, index: usize, part: usize) -> Result<Primitive, Dropped> {
        let accepted = self.accept(index).ok_or(Dropped::Clipped)?;
        let bias = self.raster.point_and_line_bias;
        let mut primitive = match self.mesh.primitive_type() {
            PrimitiveType::Triangle => {
                let outline = shapes::triangle_outline(&accepted.corners, accepted.viewport);
                let outline = outline.ok_or(Dropped::Clipped)?;
                return self.triangle(&accepted, outline, part).ok_or(Dropped::Culled);
            }
            PrimitiveType::Rectangle => {
                let owns_bottom = self.raster.bottom_edge_rule;
                let shape = shapes::rectangle(&accepted.corners, owns_bottom, accepted.viewport);
                return Ok(accepted.primitive(shape.ok_or(Dropped::Culled)?, [0, 1, 2]));
            }
            PrimitiveType::Line => self.line(&accepted, 0, 1).ok_or(Dropped::Clipped)?,
            PrimitiveType::Point => self.point(&accepted, 0).ok_or(Dropped::Clipped)?,
        };
        let depth = &mut primitive.shape.interpolants.depth;
        accepted.add_bias(depth, bias, *depth);
        Ok(primitive)
    }

    fn accept(&self, index: usize) -> Option<Accepted<'_>> {
        let source = self.mesh.primitive(index);
        let outputs = source.vertices.map(|row| self.mesh.outputs(row));
        let distances = |mask: u8| (0..8).filter(move |n| mask >> n & 1 != 0);
        let is_outside = |n: usize| outputs.iter().all(|vertex| vertex.distances[n] < 0.0);
        if distances(self.cull_distances).any(is_outside) {
            return None;
        }
        let corners = outputs.each_ref().map(|vertex| {
            let mut position = vertex.position.map(f64::from);
            if self.raster.positions_are_divided {
                let [x, y, z, one_over_w] = position;
                position = [x, y, z, 1.0].map(|coordinate| coordinate / one_over_w);
            }
            let exported = distances(self.clip_distances).map(|n| vertex.distances[n]);
            clip_vertex(position, &self.raster.clip, exported)
        });
        // Drivers rely on a NaN position to drop a primitive, as Mesa's NGG culling does.
        if !corners.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return None;
        }
        let last = self.mesh.primitive_type().vertex_count() - 1;
        let provoking = if self.raster.provoking_vertex_is_last { last } else { 0 };
        let viewport = self.viewports.get(usize::from(outputs[provoking].viewport));
        let viewport = viewport.unwrap_or(&self.viewports[0]).as_ref()?;
        Some(Accepted { source, outputs, corners, provoking, viewport })
    }

    /// The triangle's interior as part 0, or the edge or corner that begins at vertex `part`.
    fn triangle(&self, accepted: &Accepted, outline: Outline, part: usize) -> Option<Primitive> {
        let Accepted { corners, viewport, .. } = accepted;
        let origin = viewport.to_pixels(outline.corners()[0]);
        let plane = TrianglePlane::new(corners.each_ref().map(position_of), origin, viewport);
        let is_clockwise = plane.as_ref().is_none_or(|plane| plane.is_clockwise);
        let front_facing = is_clockwise == self.raster.front_is_clockwise;
        let face = if front_facing { self.raster.front } else { self.raster.back };
        let depth = plane.as_ref().map_or(Gradient::default(), |plane| plane.interpolants.depth);
        let has_edge = accepted.source.edges >> part & 1 != 0;
        let mut primitive = match face.polygon_mode {
            _ if face.culled => return None,
            PolygonMode::Fill if part == 0 => {
                let shape = Shape { outline, interpolants: plane?.interpolants, stipple: None };
                accepted.primitive(shape, [0, 1, 2])
            }
            PolygonMode::Lines if has_edge => self.line(accepted, part, (part + 1) % 3)?,
            PolygonMode::Points if has_edge => self.point(accepted, part)?,
            _ => return None,
        };
        primitive.front_facing = front_facing;
        accepted.add_bias(&mut primitive.shape.interpolants.depth, face.depth_bias, depth);
        Some(primitive)
    }

    fn line(&self, accepted: &Accepted, from: usize, to: usize) -> Option<Primitive> {
        let ends = [accepted.corners[from], accepted.corners[to]];
        Some(accepted.primitive(line(ends, self.raster, accepted.viewport)?, [from, to, from]))
    }

    fn point(&self, accepted: &Accepted, vertex: usize) -> Option<Primitive> {
        let ([least, greatest], fixed) = (self.raster.points.size_range, self.raster.points.size);
        let exported = accepted.outputs[vertex].point_size;
        let size = exported.map_or(fixed, |size| [size.max(least).min(greatest); 2]).map(f64::from);
        let (center, owns_bottom) = (&accepted.corners[vertex], self.raster.bottom_edge_rule);
        let shape = shapes::point(center, size, owns_bottom, accepted.viewport)?;
        Some(Primitive { is_point: true, ..accepted.primitive(shape, [vertex; 3]) })
    }
}

impl Accepted<'_> {
    /// A front-facing primitive that interpolates between the vertices with these indices.
    fn primitive(&self, shape: Shape, vertices: [usize; 3]) -> Primitive {
        Primitive {
            shape,
            vertices: vertices.map(|vertex| self.source.vertices[vertex]),
            provoking_vertex: self.source.vertices[self.provoking],
            own_row: self.source.own_row,
            depth_clamp: self.viewport.depth_clamp,
            layer: self.outputs[self.provoking].layer,
            front_facing: true,
            is_point: false,
        }
    }

    /// Offsets `depth` as Vulkan's section "Depth Bias" says, with the slope of the plane `sloped`.
    fn add_bias(&self, depth: &mut Gradient, bias: Option<DepthBias>, sloped: Gradient) {
        let Some(bias) = bias else { return };
        let mut exponent = i32::from(bias.unit_exponent);
        if bias.is_float {
            let vertices = self.corners.iter().map(position_of).filter(|&[.., w]| w > 0.0);
            let depths = vertices.map(|vertex| self.viewport.homogeneous_depth(vertex) / vertex[3]);
            let greatest = depths.fold(0.0, |greatest, depth| depth.abs().max(greatest)) as f32;
            exponent += (greatest.to_bits() >> 23) as i32 - 127;
        }
        let slope = sloped.0[0].abs().max(sloped.0[1].abs());
        let offset = slope * f64::from(bias.slope) + f64::from(bias.constant) * 2f64.powi(exponent);
        depth.0[2] += match f64::from(bias.clamp) {
            clamp if clamp > 0.0 => offset.min(clamp),
            clamp if clamp < 0.0 => offset.max(clamp),
            _ => offset,
        };
    }
}
