//! Conversions between floats of different widths, integers and normalised integers.

use super::format::whole;
use super::number::{Float, Half};
use crate::mode::{Mode, Rounding};

/// A NaN keeps its sign and the top of its payload. Narrowing always makes it quiet.
#[inline]
pub(crate) fn float<From: Float, To: Float>(mode: Mode, x: From) -> To {
    let payload = x.bits() << (64 - From::FORMAT.fraction_bits) >> (64 - To::FORMAT.fraction_bits);
    let nan = To::signed(x.is_negative(), To::FORMAT.infinity() | payload);
    let narrows = To::FORMAT.fraction_bits < From::FORMAT.fraction_bits;
    let nan = if narrows { nan.quieted() } else { nan };
    To::result(mode, x.input(mode).wide(), [nan])
}

#[inline]
pub(crate) fn pack_toward_zero(mode: Mode, low: f32, high: f32) -> [Half; 2] {
    let mode = mode.with_rounding(Rounding::Zero);
    [float(mode, low), float(mode, high)]
}

/// `v_pack_b32_f16` reads its operands as numbers, so it flushes them and quiets NaNs (rocjitsu,
/// `conversion.h`).
#[inline]
pub(crate) fn pack(mode: Mode, low: Half, high: Half) -> [Half; 2] {
    [low, high].map(|half| half.input(mode).propagated(mode))
}

#[inline]
pub(crate) fn from_integer<I: Into<f64>, F: Float>(mode: Mode, x: I) -> F {
    F::result(mode, x.into(), [])
}

/// The largest integer not above `x + offset`. A NaN saturates by its sign.
#[inline]
pub(crate) fn floor_to_i32(mode: Mode, x: f32, offset: f64) -> i32 {
    let x = if x.is_nan() { f32::INFINITY.copysign(x) } else { x.input(mode) };
    whole(x.wide() + offset, Rounding::Down) as i32
}

#[inline]
pub(crate) fn to_unorm16<F: Float>(x: F) -> u16 {
    whole(x.wide() * f64::from(u16::MAX), Rounding::NearestEven) as u16
}

#[inline]
pub(crate) fn to_snorm16<F: Float>(x: F) -> i16 {
    whole(x.wide().clamp(-1.0, 1.0) * f64::from(i16::MAX), Rounding::NearestEven) as i16
}

/// Replaces one byte of `word` with `x`, rounded as MODE says.
#[inline]
pub(crate) fn insert_byte(mode: Mode, x: f32, byte: u32, word: u32) -> u32 {
    let mut bytes = word.to_le_bytes();
    bytes[byte as usize % 4] = whole(x.input(mode).wide(), mode.rounding_32()) as u8;
    u32::from_le_bytes(bytes)
}
