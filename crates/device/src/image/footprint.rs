//! How large a pixel's footprint in a texture is, in the fixed-point steps of the texture unit.
//!
//! The precision of each step and the two tables are those that AMD's rocjitsu emulator fitted to
//! captures from gfx1100 and gfx1201. Nothing here branches, so loops over quads vectorise.

/// The LOD of a footprint with no extent, in 1/256 of a level.
pub(super) const ZERO_FOOTPRINT_LOD: i32 = -32 * 256;

/// Unit vectors times 256. The longest projection onto them stands in for a Euclidean length.
const DIRECTIONS: [(i32, i32); 5] = [(256, 16), (250, 56), (238, 96), (221, 130), (197, 164)];

/// log2 on the range from 1 to 2, as eight line segments: each one's first value and its rise, times
/// 1024.
const LOG_PIECES: [(i32, i32); 8] =
    [(0, 176), (175, 155), (330, 142), (471, 129), (599, 119), (717, 110), (827, 102), (929, 95)];

/// One coordinate's two derivatives in texels, as 11-bit integers times 2^(exponent - 11).
#[derive(Clone, Copy)]
pub(super) struct AxisDerivatives {
    derivatives: [i32; 2],
    exponent: i32,
}

impl AxisDerivatives {
    /// Scales a coordinate's derivatives along the screen's x and y by `extent`, the number of texels
    /// that the range from 0 to 1 spans.
    #[inline(always)]
    pub(super) fn new(along_x: f32, along_y: f32, extent: u32) -> Self {
        let exponent = biased_exponent(along_x).max(biased_exponent(along_y));
        let extent_exponent = extent.ilog2();
        let extent_mantissa = (extent << 10 >> extent_exponent) as i32;
        let x = shift_rounding(mantissa(along_x, exponent) * extent_mantissa, 10);
        let y = shift_rounding(mantissa(along_y, exponent) * extent_mantissa, 10);
        Self { derivatives: [x, y], exponent: exponent - 126 + extent_exponent as i32 }
    }

    /// The two derivatives, rescaled to a larger exponent.
    #[inline(always)]
    fn aligned(self, exponent: i32) -> [i32; 2] {
        let [x, y] = self.derivatives;
        [shift_rounding(x, exponent - self.exponent), shift_rounding(y, exponent - self.exponent)]
    }
}

/// The exponent field of a float. It is zero for a NaN, so that a NaN derivative counts as zero.
#[inline(always)]
fn biased_exponent(value: f32) -> i32 {
    if value.is_nan() { 0 } else { (value.to_bits() >> 23 & 255) as i32 }
}

/// The signed top 11 bits of `value` once it is written with the given exponent.
#[inline(always)]
fn mantissa(value: f32, exponent: i32) -> i32 {
    let own = biased_exponent(value);
    let full = if own == 0 { 0 } else { value.to_bits() as i32 & 0x7f_ffff | 1 << 23 };
    let magnitude = shift_rounding(full, 13 + exponent - own).min(2047);
    if value.is_sign_negative() { -magnitude } else { magnitude }
}

#[inline(always)]
fn shift_rounding(value: i32, shift: i32) -> i32 {
    let shift = shift.min(30);
    (value + (1 << shift >> 1)) >> shift
}

/// The approximate length of the vector (a, b).
#[inline(always)]
fn length(a: i32, b: i32) -> i32 {
    let (long, short) = (a.abs().max(b.abs()), a.abs().min(b.abs()));
    let mut longest = 0;
    for (cos, sin) in DIRECTIONS {
        longest = longest.max(cos * long + sin * short);
    }
    shift_rounding(longest, 8)
}

/// 256 times log2(length * 2^(exponent - 11)).
#[inline(always)]
fn log2(length: i32, exponent: i32) -> i32 {
    let bits = (length as f32).to_bits() as i32;
    let (mut start, mut rise) = LOG_PIECES[0];
    for (index, piece) in (0..).zip(LOG_PIECES) {
        if bits >> 20 & 7 >= index {
            (start, rise) = piece;
        }
    }
    let fraction = shift_rounding((start << 20) + rise * (bits & 0xf_ffff), 22);
    if length == 0 {
        ZERO_FOOTPRINT_LOD
    } else {
        ((bits >> 23) - 127 + exponent - 11) * 256 + fraction
    }
}

/// The LODs of the major and minor axes of the ellipse that a pixel covers.
#[inline(always)]
pub(super) fn ellipse(u: AxisDerivatives, v: AxisDerivatives) -> [i32; 2] {
    let exponent = u.exponent.max(v.exponent);
    let ([ux, uy], [vx, vy]) = (u.aligned(exponent), v.aligned(exponent));
    // The singular values of a 2x2 matrix are the half sum and half difference of these lengths.
    let (rotation, reflection) = (length(ux + vy, vx - uy), length(ux - vy, vx + uy));
    [
        log2((rotation + reflection) >> 1, exponent),
        log2(((rotation - reflection) >> 1).abs(), exponent),
    ]
}

/// The LOD of the longer derivative in a volume.
pub(super) fn volume(axes: [AxisDerivatives; 3]) -> i32 {
    let exponent = axes[0].exponent.max(axes[1].exponent).max(axes[2].exponent);
    let [u, v, w] = axes.map(|axis| axis.aligned(exponent));
    let [x, y] = [0, 1].map(|along| length(length(u[along], v[along]), w[along]));
    log2(x.max(y), exponent)
}
