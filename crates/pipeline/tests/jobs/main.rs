//! Jobs as a driver would state them, with small shaders in assembly. No driver is needed.

mod colors;
mod depth_stencil;
mod dispatches;
mod geometry_shaders;
mod gpu;
mod points_and_lines;
mod samples;
mod stops;
mod tessellation;
mod topologies;
mod transform_feedback;
mod triangles;
mod vertex_groups;
