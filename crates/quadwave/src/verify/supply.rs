//! The resource that meets each demand of a function.

use quadwave_ir::Demand;
use quadwave_isa::Generation;
use quadwave_loader::Shader;

use crate::Error;
use crate::prepare::data::Reader;
use crate::scenario::model::{Buffer, Data, Resource, Sampler};
use crate::scenario::names::{AddressMode, Filter, Format};
use crate::scenario::outline::Place;

pub(super) const BUFFER_BYTES: u32 = 1 << 14;

/// The reference keeps the upper half of LDS for arguments.
const ARGUMENT_LDS: u32 = 0x8000;

/// With no contents, unless it is an image.
pub(super) fn empty_resource(demand: &Demand) -> Option<Resource> {
    let buffer = |stride| {
        let format = Some(Format::Rgba32Float);
        Resource::Buffer(Buffer {
            size: Some(BUFFER_BYTES.into()),
            stride,
            format,
            ..Buffer::default()
        })
    };
    Some(match demand {
        Demand::Offset | Demand::PrimitiveMask | Demand::Pointer(2 | 3 | 5) => return None,
        Demand::Pointer(_) => buffer(None),
        Demand::Buffer { is_indexed } => buffer(is_indexed.then_some(16)),
        Demand::Sampler => {
            let (filter, address) = (Some(Filter::Linear), Some(AddressMode::Repeat));
            Resource::Sampler(Sampler { filter, mip_filter: filter, address, ..Sampler::default() })
        }
        Demand::Image { dimension, holds_integers } => {
            Resource::Image(crate::bare::image(*dimension, *holds_integers))
        }
    })
}

/// What a function is given to reach the resource. `number` keeps parts of LDS apart.
pub(super) fn handle(demand: &Demand, name: &str, number: usize) -> Data {
    match demand {
        Demand::Offset | Demand::PrimitiveMask | Demand::Pointer(2 | 5) => Data::Words(vec![0]),
        Demand::Pointer(3) => Data::Words(vec![ARGUMENT_LDS + (number as u32 % 4) * 0x2000]),
        Demand::Pointer(6) => Data::Address32(name.into()),
        Demand::Pointer(0..8) => Data::Address(name.into()),
        _ => Data::Descriptor(name.into()),
    }
}

/// Resources are laid out for a shader, even where no machine code runs.
pub(super) fn empty_shader(generation: Generation) -> Result<Shader, Error> {
    let chosen = quadwave_loader::Options { generation: Some(generation), ..Default::default() };
    quadwave_loader::load_text("s_endpgm", "".as_ref(), 1, &chosen)
        .map_err(crate::error::from_loader)
}

pub(super) fn words(reader: Reader, handle: &Data) -> Result<Vec<u32>, Error> {
    reader.words(handle, &Place::top("resources"), 8, "a descriptor has eight")
}
