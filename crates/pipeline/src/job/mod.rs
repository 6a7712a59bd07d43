//! What to run, as plain data in decoded hardware terms. Field comments name the register that
//! holds each value, where there is one.

pub(crate) mod blend;
pub(crate) mod compute;
pub(crate) mod draw;
pub(crate) mod geometry;
pub(crate) mod legacy;
pub(crate) mod pixel;
pub(crate) mod raster;
pub(crate) mod samples;
pub(crate) mod shader;
pub(crate) mod targets;
pub(crate) mod tessellation;

use self::compute::{Dispatch, SingleWave};
use self::draw::Draw;
use self::geometry::Geometry;
use self::shader::{Shader, Stage};
use self::targets::Clear;

/// One piece of work for the GPU. A [`Runner`](crate::Runner) runs it on an address space.
#[derive(Clone, Debug)]
pub enum Job {
    /// A grid of compute workgroups.
    Dispatch(Dispatch),
    /// Primitives that are shaded, rasterised and merged into targets.
    Draw(Box<Draw>),
    /// One wave whose registers are all given.
    Wave(SingleWave),
    /// Sets every texel of a target, without a shader.
    Clear(Clear),
}

impl Job {
    /// The job's last shader stage: its compute or pixel shader.
    pub fn shader(&self) -> Option<&Shader> {
        match self {
            Self::Dispatch(dispatch) => Some(&dispatch.shader),
            Self::Draw(draw) => draw.pixel.as_ref().map(|pixel| &pixel.shader),
            Self::Wave(wave) => Some(&wave.shader),
            Self::Clear(_) => None,
        }
    }

    /// The shader of each of its stages, in pipeline order.
    pub fn shaders(&self) -> Vec<(Stage, &Shader)> {
        let mut shaders = Vec::new();
        let last = match self {
            Self::Draw(draw) => {
                if let Geometry::Shaded(_, vertex) = &draw.geometry {
                    shaders.extend(vertex.shaders());
                }
                Stage::Pixel
            }
            Self::Wave(wave) if !wave.compute => Stage::Pixel,
            _ => Stage::Compute,
        };
        shaders.extend(self.shader().map(|shader| (last, shader)));
        shaders
    }

    /// The same shader as [`shader`](Self::shader), to be changed.
    pub fn shader_mut(&mut self) -> Option<&mut Shader> {
        match self {
            Self::Dispatch(dispatch) => Some(&mut dispatch.shader),
            Self::Draw(draw) => draw.pixel.as_mut().map(|pixel| &mut pixel.shader),
            Self::Wave(wave) => Some(&mut wave.shader),
            Self::Clear(_) => None,
        }
    }
}
