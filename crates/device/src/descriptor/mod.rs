//! Buffer, image and sampler descriptors, bit for bit as each generation lays them out.

pub(crate) mod buffer;
mod field;
pub(crate) mod image;
pub(crate) mod sampler;
