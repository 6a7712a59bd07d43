//! Chooses the resource or address that each kind of input is bound to.

use std::collections::BTreeMap;
use std::ops::Range;

use quadwave_device::Lds;
use quadwave_ir::{Function, InputUse, Type};
use quadwave_scenario::model::{Buffer, Data, Resource, Sampler};
use quadwave_scenario::names::{AddressMode, Filter, Format};

pub(crate) const BUFFER_BYTES: u32 = 1 << 14;

/// The upper half of LDS, from this address, holds the objects that pointer arguments point to.
pub(crate) const ARGUMENT_LDS: u32 = 0x8000;
/// The size in bytes of each such object.
const LDS_OBJECT: u32 = 0x2000;

/// The scratch offset of the caller's first stack object, and the size of each in bytes.
const CALLER_STACK: u32 = 0x100;
const STACK_OBJECT: u32 = 0x400;

/// The ranges of LDS that a function may access through pointers. They lie above the `static_lds`
/// bytes that the compiler allocated.
pub(crate) fn lds_objects(static_lds: u32) -> Vec<Range<u32>> {
    let arguments = (ARGUMENT_LDS..Lds::MAX_SIZE)
        .step_by(LDS_OBJECT as usize)
        .map(|start| start..start + LDS_OBJECT);
    let all = std::iter::once(static_lds..ARGUMENT_LDS).chain(arguments);
    all.filter(|bytes| bytes.start >= static_lds && !bytes.is_empty()).collect()
}

/// One object on the caller's stack for each parameter that points to scratch, and then one for a
/// flat pointer. Entry points have no caller.
pub(crate) fn stack_objects(function: &Function) -> Vec<Range<u32>> {
    let count = pointers_to(function, 5).min(16) + pointers_to(function, 0).min(1);
    let starts = (CALLER_STACK..).step_by(STACK_OBJECT as usize).take(count);
    starts.map(|start| start..start + STACK_OBJECT).collect()
}

/// The same, without the last if no flat pointer leads to it. `stack` is an input's contents.
pub(crate) fn used_stack_objects(
    function: &Function,
    stack: &BTreeMap<u32, Vec<u32>>,
) -> Vec<Range<u32>> {
    let mut objects = stack_objects(function);
    objects.pop_if(|last| pointers_to(function, 0) > 0 && !stack.contains_key(&last.start));
    objects
}

/// How many of a called function's parameters point to this address space.
pub(crate) fn pointers_to(function: &Function, space: u32) -> usize {
    let pointers = function
        .parameters
        .iter()
        .filter(|parameter| *parameter.passed_type() == Type::Pointer(space));
    if function.is_called() { pointers.count() } else { 0 }
}

/// The address of LDS object `number`. The objects are reused once they run out.
pub(crate) fn lds_address(number: usize) -> u32 {
    ARGUMENT_LDS + number as u32 * LDS_OBJECT % (Lds::MAX_SIZE - ARGUMENT_LDS)
}

/// The resource for an input with this use, if it needs one. A buffer starts empty, and an image
/// holds a pattern.
pub(crate) fn empty_resource(input_use: &InputUse) -> Option<Resource> {
    let buffer = |stride| {
        let format = Some(Format::Rgba32Float);
        Resource::Buffer(Buffer {
            size: Some(BUFFER_BYTES.into()),
            stride,
            format,
            ..Buffer::default()
        })
    };
    Some(match input_use {
        InputUse::Offset
        | InputUse::PrimitiveMask
        | InputUse::Callee { .. }
        | InputUse::Pointer(2 | 3 | 5) => return None,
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

/// The descriptor or address through which a function reaches the resource `name`.
pub(crate) fn handle(input_use: &InputUse, name: &str) -> Data {
    match input_use {
        InputUse::Offset
        | InputUse::PrimitiveMask
        | InputUse::Callee { .. }
        | InputUse::Pointer(2 | 5) => Data::Words(vec![0]),
        InputUse::Pointer(3) => Data::Words(vec![lds_address(0)]),
        InputUse::Pointer(6) => Data::Address32(name.into()),
        InputUse::Pointer(0..8) => Data::Address(name.into()),
        _ => Data::Descriptor(name.into()),
    }
}
