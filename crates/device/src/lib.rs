//! Memory, descriptors, formats and texture sampling.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod descriptor;
mod disputed;
mod format;
mod image;
mod lds;
mod memory;

pub use descriptor::{
    AddressMode, Border, BufferAddress, BufferDescriptor, Compare, Degamma, DescriptorError,
    DstSel, Filter, ImageDescriptor, RangeCheck, Reduction, Sampler, ScalarBuffer,
};
pub use disputed::Disputed;
pub use format::{Conversion, DataFormat, Format, NumFormat, StoredTexel, from_half, to_half};
pub use image::{Gradients, Image, ImageError, LaneRow, Lod, RowLod, SampleRequest, TexelAddress};
pub use lds::Lds;
pub use memory::{
    ADDRESS_MASK, Access, Fault, FaultCause, MapError, Memory, Neighbour, PRIVATE_APERTURE, Region,
    SHARED_APERTURE, ramp,
};
pub use quadwave_isa::ImageKind;
