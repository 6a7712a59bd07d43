//! Where the probes of an anisotropic filter lie.
//!
//! AMD does not document this. As Vulkan's specification suggests, equally weighted probes are
//! spread along the major axis of the pixel's footprint.

use super::footprint::ZERO_FOOTPRINT_LOD;
use super::request::{Gradients, Lod};
use super::view::Image;
use crate::descriptor::sampler::Sampler;

/// A line of two or more isotropic samples, centred on the shader's coordinates.
pub(super) struct Probes {
    pub count: u32,
    /// From the first probe to the last, in the units of the coordinates.
    span: [f32; 2],
}

impl Probes {
    /// The probes of a sample, or `None` if one at the centre covers its footprint.
    pub(super) fn new(image: &Image, sampler: &Sampler, lod: &Lod) -> Option<Self> {
        let descriptor = image.descriptor();
        let is_anisotropic = image.anisotropy(sampler) > 0
            && descriptor.kind.axes() == 2
            && !descriptor.format.is_integer();
        let (Lod::Gradients(gradients), true) = (lod, is_anisotropic) else { return None };
        let [major, per_probe] = image.footprint_lods(sampler, gradients);
        // A probe is never narrower than one texel of level 0.
        let excess = major - per_probe.max(0);
        if major == ZERO_FOOTPRINT_LOD || excess <= 0 {
            return None;
        }
        let ratio = libm::exp2f(excess as f32 / 256.0);
        let axis = major_axis(gradients, image.texels_per_unit(sampler));
        let span = axis.map(|length| length * (1.0 - 1.0 / ratio));
        span.iter()
            .all(|length| length.is_finite())
            .then_some(Self { count: (ratio.ceil() as u32).max(2), span })
    }

    /// How far probe number `index` lies from the centre.
    pub(super) fn offset(&self, index: u32) -> [f32; 2] {
        let fraction = index as f32 / (self.count - 1) as f32 - 0.5;
        self.span.map(|length| length * fraction)
    }
}

/// How the coordinates change over one pixel, in the screen direction that crosses the most texels.
fn major_axis([along_x, along_y]: &Gradients, extents: [u32; 3]) -> [f32; 2] {
    let in_texels = |along: &[f32; 3]| [0, 1].map(|i| f64::from(along[i]) * f64::from(extents[i]));
    let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
    let (x, y) = (in_texels(along_x), in_texels(along_y));
    // That direction is the first eigenvector of the symmetric matrix [xx xy; xy yy].
    let (xx, xy, yy) = (dot(x, x), dot(x, y), dot(y, y));
    let eigenvalue = (xx + yy) / 2.0 + libm::hypot((xx - yy) / 2.0, xy);
    let direction = if xx >= yy { [eigenvalue - yy, xy] } else { [xy, eigenvalue - xx] };
    let length = libm::hypot(direction[0], direction[1]);
    [0, 1].map(|i| (dot(direction, [along_x[i].into(), along_y[i].into()]) / length) as f32)
}
