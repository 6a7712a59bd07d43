//! Memory, descriptors, formats and texture sampling.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod descriptor;
mod disputed;
mod format;
mod image;
mod lds;

pub use descriptor::{
    AddressMode, Border, BufferAddress, BufferDescriptor, Compare, Degamma, DescriptorError,
    DstSel, Filter, ImageDescriptor, RangeCheck, Reduction, Sampler, ScalarBuffer,
};
pub use disputed::Disputed;
pub use format::{Conversion, DataFormat, Format, NumFormat, StoredTexel, from_half, to_half};
pub use image::{Gradients, Image, ImageError, LaneRow, Lod, RowLod, SampleRequest, TexelAddress};
pub use lds::Lds;
pub use quadwave_isa::ImageKind;
pub use quadwave_memory::{
    ADDRESS_MASK, Access, AddressSpace, AddressSpace as Memory, Fault, FaultCause, MapError,
    Neighbour, PRIVATE_APERTURE, Region, SHARED_APERTURE, ramp,
};
