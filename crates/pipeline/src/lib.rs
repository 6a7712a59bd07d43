//! Runs a [`Job`]: workgroups, vertex groups, clipping, rasterising, depth, stencil and blending.
//!
//! A job is plain data, and a [`Runner`] says how to run it. Jobs run on the current rayon pool.
//! Unless a shader has a race, their bytes, errors and reports are the same on any number of
//! threads. This crate knows nothing of shader files, ABIs or packets.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod dispatch;
mod draw;
mod error;
mod execute;
mod geometry_totals;
mod group;
mod history;
mod job;
mod launch;
mod mesh;
mod outcome;
mod output;
mod picture;
mod pixel;
mod quad;
mod raster;
mod runner;
mod schedule;
mod single_wave;
mod undefined;
mod vertex;
mod watch;

pub use error::{Error, Stopped};
pub use geometry_totals::{GeometryTotals, StreamTotals};
pub use history::{
    DepthOutcome, Fragment, PrimitiveHistory, Rejection, SampleFate, SampleOutcome, SampleTests,
    StencilOutcome, TargetWrite, VertexHistory,
};
pub use job::Job;
pub use job::blend::{Blend, BlendEquation, BlendFactor, BlendOp};
pub use job::compute::{ComputeInputs, Dispatch, SingleWave};
pub use job::draw::{Draw, MAX_SIZE, Packing};
pub use job::geometry::{
    AttributeRing, Geometry, GeometryShader, IndexBuffer, PositionOutputs, PrimitiveType, Topology,
    Vertex, VertexInput, VertexShader,
};
pub use job::legacy::{CopyShader, Legacy, LegacySgprs, Streamout, StreamoutBuffer};
pub use job::pixel::{
    AttributeSource, COLOR_TARGETS, DepthExport, ExportFormat, FrontFaceForm, PixelAttribute,
    PixelInputs, PixelShader, SpriteChannel,
};
pub use job::raster::{
    Clip, ClipRects, DepthBias, FaceState, LineState, LineStipple, PointState, PolygonMode, Raster,
    Rect, Viewport,
};
pub use job::samples::{AlphaToCoverage, InputLocation, MAX_SAMPLES, Multisample, SampleOffset};
pub use job::shader::{Sgpr, Shader, Stage};
pub use job::targets::{
    Clear, ColorTarget, DepthTarget, Resolve, StencilFace, StencilOp, StencilTarget, SurfaceView,
    Targets,
};
pub use job::tessellation::{Domain, Spacing, Tessellation, Tessellator, TessellatorOutput};
pub use outcome::{Outcome, Totals};
pub use output::export::exported_color;
pub use picture::Picture;
pub use quad::Quad;
pub use runner::Runner;
pub use undefined::UndefinedChannels;
pub use watch::{Preset, Selection, Watch, Watcher, WaveStart, Workgroup, observe_while};
