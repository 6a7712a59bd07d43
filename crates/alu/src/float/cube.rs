//! From a direction to a cube map's face and the coordinates on it.

use super::{Float, arithmetic};
use crate::Mode;

/// Where a direction meets the cube. The coordinates are not yet divided by the major axis.
pub(crate) struct CubePoint {
    /// 0 to 5 for +x, -x, +y, -y, +z and -z.
    pub(crate) face: f32,
    pub(crate) s: f32,
    pub(crate) t: f32,
    pub(crate) twice_major_axis: f32,
}

/// Ties go to z, then to y.
#[inline]
pub(crate) fn project(mode: Mode, x: f32, y: f32, z: f32) -> CubePoint {
    let mode = mode.without_denormals();
    let (x, y, z) = (x.input(mode), y.input(mode), z.input(mode));
    let (face, s, t, major) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { (5.0, -x, -y, z) } else { (4.0, x, -y, z) }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { (3.0, x, -z, y) } else { (2.0, x, z, y) }
    } else if x < 0.0 {
        (1.0, z, -y, x)
    } else {
        (0.0, -z, -y, x)
    };
    CubePoint { face, s, t, twice_major_axis: arithmetic::add(mode, major, major) }
}
