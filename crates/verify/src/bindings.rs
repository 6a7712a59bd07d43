//! The resource that meets each demand of a function.

use std::ops::Range;

use quadwave_device::Lds;
use quadwave_ir::{Function, InputUse, Type};
use quadwave_isa::Generation;
use quadwave_loader::Shader;
use quadwave_report::Error;
use quadwave_scenario::ValuePath;
use quadwave_scenario::model::{Buffer, Data, Resource, Sampler};
use quadwave_scenario::names::{AddressMode, Filter, Format};
use quadwave_scenario::prepare::data::DataReader;

pub(crate) const BUFFER_BYTES: u32 = 1 << 14;

/// The upper half of LDS is for arguments, in objects of this many bytes.
pub(crate) const ARGUMENT_LDS: u32 = 0x8000;
const LDS_OBJECT: u32 = 0x2000;

/// Where the caller's objects begin on its stack, and the bytes in each.
const CALLER_STACK: u32 = 0x100;
const STACK_OBJECT: u32 = 0x400;

/// The parts of LDS that a function may reach by address, above those that the compiler took.
pub(crate) fn lds_objects(static_lds: u32) -> Vec<Range<u32>> {
    let arguments = (ARGUMENT_LDS..Lds::MAX_SIZE)
        .step_by(LDS_OBJECT as usize)
        .map(|start| start..start + LDS_OBJECT);
    let all = std::iter::once(static_lds..ARGUMENT_LDS).chain(arguments);
    all.filter(|bytes| bytes.start >= static_lds && !bytes.is_empty()).collect()
}

/// One object on the caller's stack for each parameter that points to scratch. Entry points have no caller.
pub(crate) fn stack_objects(function: &Function) -> Vec<Range<u32>> {
    let is_called = matches!(&function.convention[..], "" | "amdgpu_gfx");
    let pointers =
        function.parameters.iter().filter(|it| is_called && *it.passed_type() == Type::Pointer(5));
    let starts = (CALLER_STACK..).step_by(STACK_OBJECT as usize).take(pointers.count().min(16));
    starts.map(|start| start..start + STACK_OBJECT).collect()
}

/// The address of an object in LDS. After the last, they are used again.
pub(crate) fn lds_address(number: usize) -> u32 {
    ARGUMENT_LDS + number as u32 * LDS_OBJECT % (Lds::MAX_SIZE - ARGUMENT_LDS)
}

/// With no contents, unless it is an image.
pub(crate) fn empty_resource(demand: &InputUse) -> Option<Resource> {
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
        InputUse::Offset | InputUse::PrimitiveMask | InputUse::Pointer(2 | 3 | 5) => return None,
        InputUse::Pointer(_) => buffer(None),
        InputUse::Buffer { is_indexed } => buffer(is_indexed.then_some(16)),
        InputUse::Sampler => {
            let (filter, address) = (Some(Filter::Linear), Some(AddressMode::Repeat));
            Resource::Sampler(Sampler { filter, mip_filter: filter, address, ..Sampler::default() })
        }
        InputUse::Image { dimension, holds_integers } => {
            Resource::Image(quadwave_scenario::bare::image(*dimension, *holds_integers))
        }
    })
}

/// What a function is given to reach the resource.
pub(crate) fn handle(demand: &InputUse, name: &str) -> Data {
    match demand {
        InputUse::Offset | InputUse::PrimitiveMask | InputUse::Pointer(2 | 5) => {
            Data::Words(vec![0])
        }
        InputUse::Pointer(3) => Data::Words(vec![lds_address(0)]),
        InputUse::Pointer(6) => Data::Address32(name.into()),
        InputUse::Pointer(0..8) => Data::Address(name.into()),
        _ => Data::Descriptor(name.into()),
    }
}

/// Resources are laid out for a shader, even where no machine code runs.
pub(crate) fn empty_shader(generation: Generation) -> Result<Shader, Error> {
    let chosen = quadwave_loader::Options { chip: Some(generation.chip()), ..Default::default() };
    quadwave_loader::load_text("s_endpgm", "".as_ref(), 1, &chosen).map_err(Error::from)
}

pub(crate) fn words(reader: DataReader, handle: &Data) -> Result<Vec<u32>, Error> {
    reader.words(handle, &ValuePath::top("resources"), 8, "a descriptor has eight")
}
