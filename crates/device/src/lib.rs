//! Formats, descriptors, surfaces and their tiling, and texture sampling.
//!
//! Internal to `quadwave`: nothing here is a stable API.

mod descriptor;
mod disputed;
mod error;
mod format;
mod image;
mod lds;
mod surface;
mod texture_state;

pub use descriptor::buffer::{BufferAddress, BufferDescriptor, RangeCheck, ScalarBuffer};
pub use descriptor::image::ImageDescriptor;
pub use descriptor::sampler::{AddressMode, Border, Compare, Degamma, Filter, Reduction, Sampler};
pub use disputed::Disputed;
pub use error::{DescriptorError, ImageError};
pub use format::conversion::{Conversion, StoredTexel};
pub use format::d16::{from_half, to_half};
pub use format::dst_sel::DstSel;
pub use format::encoding::TexelEncoding;
pub use format::parts::{DataFormat, NumFormat};
pub use format::texel::Format;
pub use image::request::{Gradients, Lod, SampleRequest, TexelAddress};
pub use image::rows::{LaneRow, RowLod};
pub use image::view::Image;
pub use lds::Lds;
pub use quadwave_isa::ImageKind;
pub use surface::description::Surface;
pub use surface::plane::{Plane, TexelOffset};
pub use surface::tiling::{AddrConfig, Tiling};
pub use texture_state::TextureState;
