//! Jobs as a driver would state them, with small shaders in assembly. No driver is needed.

mod colors;
mod depth_stencil;
mod dispatches;
mod gpu;
mod points_and_lines;
mod samples;
mod stops;
mod topologies;
mod triangles;
mod vertex_groups;
