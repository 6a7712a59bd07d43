//! Kernel descriptors and HSA's metadata.

use quadwave_isa::Chip;

use super::descriptor::USER_SGPRS;
use super::raw::{Metadata, StatedAbi};
use super::registers::{bits, compute_abi, wave_size};
use super::tree::Tree;
use crate::abi::{Argument, ArgumentKind, HiddenArgument, Kernel, Stage};

pub(super) fn read(metadata: &Metadata, name: &str, chip: &'static Chip) -> Option<StatedAbi> {
    let descriptor = metadata.descriptors.get(name)?;
    let kernels = metadata.document.get("amdhsa.kernels").items();
    let listed =
        kernels.iter().find(|kernel| kernel.get(".symbol").text() == Some(&format!("{name}.kd")));
    let has = |bit| bits(descriptor.properties, bit, 1) != 0;
    let mut abi = compute_abi(descriptor.rsrc1, descriptor.rsrc2, chip);
    abi.stage = Some(Stage::Kernel);
    (abi.lds_size, abi.scratch_size) = (Some(descriptor.lds_size), Some(descriptor.scratch_size));
    abi.dynamic_stack = has(11);
    abi.registers = descriptor.registers.or(abi.registers);
    abi.group_size = listed.and_then(|kernel| kernel.get(".reqd_workgroup_size").extent());
    abi.kernel = Some(Kernel {
        user_sgprs: (0..).zip(USER_SGPRS).filter(|row| has(row.0)).map(|row| row.1.0).collect(),
        arguments_size: descriptor.arguments_size,
        arguments_offset: 0,
        arguments: listed
            .and_then(|kernel| kernel.get(".args").items().iter().map(argument).collect()),
        max_group_size: listed.and_then(|kernel| kernel.get(".max_flat_workgroup_size").number()),
    });
    Some(StatedAbi { abi, wave_size: Some(wave_size(has(10) && chip.has_wave32)) })
}

fn argument(listed: &Tree) -> Option<Argument> {
    let kind = match listed.get(".value_kind").text()? {
        "by_value" => ArgumentKind::Value,
        "global_buffer" => ArgumentKind::Buffer,
        "dynamic_shared_pointer" => ArgumentKind::DynamicLds {
            alignment: listed.get(".pointee_align").number().unwrap_or(4),
        },
        name if name.starts_with("hidden_") => ArgumentKind::Hidden(hidden(name)),
        name => ArgumentKind::Opaque(name.to_owned()),
    };
    Some(Argument {
        name: listed.get(".name").text().map(str::to_owned),
        type_name: listed.get(".type_name").text().map(str::to_owned),
        offset: listed.get(".offset").number()?,
        size: listed.get(".size").number()?,
        kind,
    })
}

fn hidden(name: &str) -> HiddenArgument {
    let per_axis = ["_x", "_y", "_z"]
        .into_iter()
        .zip(0..)
        .find_map(|(suffix, axis)| Some((name.strip_suffix(suffix)?, axis)));
    match per_axis.unwrap_or((name, 0)) {
        ("hidden_block_count", axis) => HiddenArgument::BlockCount(axis),
        ("hidden_group_size", axis) => HiddenArgument::GroupSize(axis),
        ("hidden_remainder", axis) => HiddenArgument::Remainder(axis),
        ("hidden_global_offset", axis) => HiddenArgument::GlobalOffset(axis),
        ("hidden_grid_dims", _) => HiddenArgument::GridDimensions,
        ("hidden_dynamic_lds_size", _) => HiddenArgument::DynamicLdsSize,
        ("hidden_private_base", _) => HiddenArgument::PrivateBase,
        ("hidden_shared_base", _) => HiddenArgument::SharedBase,
        ("hidden_queue_ptr", _) => HiddenArgument::QueuePointer,
        _ => HiddenArgument::Other(name.to_owned()),
    }
}
