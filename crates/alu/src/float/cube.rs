//! From a direction to a cube map's face and the coordinates on it.

use super::arithmetic;
use super::number::Float;
use crate::mode::Mode;

/// Where a direction meets the cube. The coordinates are not yet divided by the major axis.
pub(crate) struct CubePoint {
    /// 0 to 5 for +x, -x, +y, -y, +z and -z.
    pub(crate) face: f32,
    pub(crate) s: f32,
    pub(crate) t: f32,
    pub(crate) twice_major_axis: f32,
}

/// Ties go to z, then to y. Denormals count as zero in choosing the face, but the coordinates are
/// copied unflushed (rocjitsu, `cube.h`).
#[inline]
pub(crate) fn project(mode: Mode, x: f32, y: f32, z: f32) -> CubePoint {
    let mode = mode.without_denormals();
    let [size_x, size_y, size_z] = [x, y, z].map(|axis| axis.input(mode).abs());
    let is_negative = |axis: f32| axis.input(mode) < 0.0;
    let (face, s, t, major) = if size_z >= size_x && size_z >= size_y {
        if is_negative(z) { (5.0, -x, -y, z) } else { (4.0, x, -y, z) }
    } else if size_y >= size_x {
        if is_negative(y) { (3.0, x, -z, y) } else { (2.0, x, z, y) }
    } else if is_negative(x) {
        (1.0, z, -y, x)
    } else {
        (0.0, -z, -y, x)
    };
    // Adding +0 turns -0 into +0, unless MODE rounds down.
    let twice_major_axis = arithmetic::fma(mode, major, 2.0, 0.0);
    CubePoint { face, s: s.propagated(mode), t: t.propagated(mode), twice_major_axis }
}
