//! Float operations on one value at a time, for every width.
//!
//! A NaN result is the first NaN operand, made quiet if MODE.IEEE is set. An invalid operation gives
//! the negative quiet NaN with no payload.
//!
//! When MODE flushes results, they are first rounded to full precision with an unbounded exponent.
//! So a result is flushed even if rounding it as a denormal would give the smallest normal number.
//!
//! "rocjitsu" in these files is AMD's emulator, whose rules were fitted to gfx1100 and gfx1201.

pub(crate) mod arithmetic;
pub(crate) mod convert;
pub(crate) mod cube;
pub(crate) mod division;
pub(crate) mod dot;
pub(crate) mod format;
pub(crate) mod fp8;
mod fused;
pub(crate) mod number;
pub(crate) mod order;
pub(crate) mod parts;
pub(crate) mod transcendental;
