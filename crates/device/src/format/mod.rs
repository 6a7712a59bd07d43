//! Texel formats: how channels are packed, and what their bits mean.

mod channel;
pub(crate) mod code;
pub(crate) mod conversion;
pub(crate) mod d16;
pub(crate) mod dst_sel;
pub(crate) mod encoding;
pub(crate) mod parts;
pub(crate) mod texel;
