//! The structures that the runtime sets up for a kernel, which the functions that it calls can read.

use quadwave_ir::{RuntimeField, Workgroup};
use quadwave_scenario::model::{Buffer, Data, Resource};
use quadwave_scenario::prepare::data::words_of;

/// The names of the resources behind a function's implicit pointers. They sort after all others, so
/// adding them moves no other address.
pub(crate) const PACKET: &str = "runtime-dispatch-packet";

pub(crate) const IMPLICIT_ARGUMENTS: &str = "runtime-implicit-arguments";

pub(crate) fn is_runtime(name: &str) -> bool {
    [PACKET, IMPLICIT_ARGUMENTS].contains(&name)
}

/// The dispatch packet and implicit arguments that the runtime would have set up for the calling
/// kernel.
pub(crate) fn runtime_resources(group: &Workgroup) -> [(String, Resource); 2] {
    let buffer = |size, fields: Vec<RuntimeField>| {
        let mut bytes = vec![0; size];
        for RuntimeField { offset, size, value } in fields {
            bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
        }
        Resource::Buffer(Buffer {
            data: [(0, Data::Words(words_of(&bytes)))].into(),
            ..Buffer::default()
        })
    };
    [
        (PACKET.into(), buffer(Workgroup::PACKET_BYTES, group.packet())),
        (
            IMPLICIT_ARGUMENTS.into(),
            buffer(Workgroup::IMPLICIT_ARGUMENT_BYTES, group.implicit_arguments()),
        ),
    ]
}
