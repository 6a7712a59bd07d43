//! Kernel descriptors and HSA's metadata.

use quadwave_isa::Generation;

use super::tree::Tree;
use super::{Metadata, StatedAbi, bits, compute_abi, wave_size};
use crate::{Argument, ArgumentKind, HiddenArgument, Kernel, KernelSgprs, Stage};

/// `amd_kernel_code_t`, which precedes the code of a mesa3d kernel.
pub(crate) const LEGACY_HEADER_SIZE: usize = 256;

/// In the order of their bits.
const USER_SGPRS: [(KernelSgprs, &str); 7] = [
    (KernelSgprs::PrivateSegmentBuffer, "private_segment_buffer"),
    (KernelSgprs::DispatchPointer, "dispatch_ptr"),
    (KernelSgprs::QueuePointer, "queue_ptr"),
    (KernelSgprs::ArgumentsPointer, "kernarg_segment_ptr"),
    (KernelSgprs::DispatchId, "dispatch_id"),
    (KernelSgprs::FlatScratchInit, "flat_scratch_init"),
    (KernelSgprs::PrivateSegmentSize, "private_segment_size"),
];

/// The fields of `.amdhsa_kernel`, without their prefix, other than [`USER_SGPRS`].
#[rustfmt::skip]
const DIRECTIVES: &[&str] = &[
    "dx10_clamp", "enable_private_segment", "exception_fp_denorm_src", "exception_fp_ieee_div_zero",
    "exception_fp_ieee_inexact", "exception_fp_ieee_invalid_op", "exception_fp_ieee_overflow",
    "exception_fp_ieee_underflow", "exception_int_div_zero", "float_denorm_mode_16_64",
    "float_denorm_mode_32", "float_round_mode_16_64", "float_round_mode_32", "forward_progress",
    "fp16_overflow", "group_segment_fixed_size", "ieee_mode", "inst_pref_size", "kernarg_size",
    "memory_ordered", "next_free_sgpr", "next_free_vgpr", "private_segment_fixed_size",
    "reserve_flat_scratch", "reserve_vcc", "reserve_xnack_mask", "round_robin_scheduling",
    "shared_vgpr_count", "system_sgpr_private_segment_wavefront_offset",
    "system_sgpr_workgroup_id_x", "system_sgpr_workgroup_id_y", "system_sgpr_workgroup_id_z",
    "system_sgpr_workgroup_info", "system_vgpr_workitem_id", "user_sgpr_count",
    "uses_dynamic_stack", "wavefront_size32", "workgroup_processor_mode",
];

/// The words of a kernel descriptor that matter here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descriptor {
    lds_size: u32,
    scratch_size: u32,
    arguments_size: u32,
    rsrc1: u32,
    rsrc2: u32,
    properties: u32,
}

impl Descriptor {
    /// Whether `.amdhsa_kernel` has this field, given without its prefix.
    pub(crate) fn has_directive(name: &str) -> bool {
        let is_listed = |name| USER_SGPRS.iter().any(|sgprs| sgprs.1 == name);
        DIRECTIVES.contains(&name) || name.strip_prefix("user_sgpr_").is_some_and(is_listed)
    }

    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        Self::at(bytes.get(..64)?, [0, 4, 8, 48, 52, 56])
    }

    pub(crate) fn read_legacy(bytes: &[u8]) -> Option<Self> {
        let read = Self::at(bytes.get(..LEGACY_HEADER_SIZE)?, [64, 60, 72, 48, 52, 56])?;
        Some(Self { properties: read.properties | bits(read.properties, 20, 1) << 11, ..read })
    }

    fn at(bytes: &[u8], offsets: [usize; 6]) -> Option<Self> {
        let [lds_size, scratch_size, arguments_size, rsrc1, rsrc2, properties] =
            offsets.map(|offset| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]));
        Some(Self { lds_size, scratch_size, arguments_size, rsrc1, rsrc2, properties })
    }

    /// From the fields of `.amdhsa_kernel`, without their prefix, or of `.amd_kernel_code_t`.
    pub(crate) fn from_fields(field: &dyn Fn(&str) -> Option<u32>) -> Self {
        let either =
            |names: &[&str], default| names.iter().find_map(|name| field(name)).unwrap_or(default);
        let prefixed = |new: &str, name: &str, default| {
            either(&[&format!("{new}_sgpr_{name}"), &format!("enable_sgpr_{name}")], default)
        };
        let group_id = |axis, default| {
            field(&format!("compute_pgm_rsrc2_tgid_{axis}_en"))
                .unwrap_or_else(|| prefixed("system", &format!("workgroup_id_{axis}"), default))
        };
        let (mut properties, mut count) = (0, 0);
        for (bit, (sgprs, name)) in USER_SGPRS.into_iter().enumerate() {
            properties |= (prefixed("user", name, 0) & 1) << bit;
            count += (prefixed("user", name, 0) & 1) * u32::from(sgprs.count());
        }
        let float_mode = either(&["float_round_mode_32"], 0)
            | either(&["float_round_mode_16_64"], 0) << 2
            | either(&["float_denorm_mode_32"], 0) << 4
            | either(&["float_denorm_mode_16_64"], 3) << 6;
        let scratch = [
            "enable_private_segment",
            "system_sgpr_private_segment_wavefront_offset",
            "enable_sgpr_private_segment_wave_byte_offset",
        ];
        Self {
            lds_size: either(&["group_segment_fixed_size", "workgroup_group_segment_byte_size"], 0),
            scratch_size: either(
                &["private_segment_fixed_size", "workitem_private_segment_byte_size"],
                0,
            ),
            arguments_size: either(&["kernarg_size", "kernarg_segment_byte_size"], 0),
            rsrc1: either(&["float_mode", "compute_pgm_rsrc1_float_mode"], float_mode) << 12
                | either(&["dx10_clamp", "enable_dx10_clamp"], 1) << 21
                | either(&["ieee_mode", "enable_ieee_mode"], 1) << 23
                | either(&["fp16_overflow"], 0) << 26,
            rsrc2: either(&scratch, 0)
                | either(&["user_sgpr_count", "compute_pgm_rsrc2_user_sgpr"], count) << 1
                | group_id("x", 1) << 7
                | group_id("y", 0) << 8
                | group_id("z", 0) << 9
                | prefixed("system", "workgroup_info", 0) << 10
                | either(
                    &[
                        "system_vgpr_workitem_id",
                        "enable_vgpr_workitem_id",
                        "compute_pgm_rsrc2_tidig_comp_cnt",
                    ],
                    0,
                ) << 11,
            properties: properties
                | either(
                    &["wavefront_size32", "enable_wavefront_size32"],
                    u32::from(field("wavefront_size") != Some(6)),
                ) << 10
                | either(&["uses_dynamic_stack", "is_dynamic_callstack"], 0) << 11,
        }
    }
}

pub(super) fn read(metadata: &Metadata, name: &str, generation: Generation) -> Option<StatedAbi> {
    let descriptor = metadata.descriptors.get(name)?;
    let kernels = metadata.document.get("amdhsa.kernels").items();
    let listed =
        kernels.iter().find(|kernel| kernel.get(".symbol").text() == Some(&format!("{name}.kd")));
    let has = |bit| bits(descriptor.properties, bit, 1) != 0;
    let mut abi = compute_abi(descriptor.rsrc1, descriptor.rsrc2, generation);
    abi.stage = Some(Stage::Kernel);
    (abi.lds_size, abi.scratch_size) = (Some(descriptor.lds_size), Some(descriptor.scratch_size));
    abi.dynamic_stack = has(11);
    abi.group_size = listed.and_then(|kernel| kernel.get(".reqd_workgroup_size").extent());
    abi.kernel = Some(Kernel {
        user_sgprs: (0..).zip(USER_SGPRS).filter(|it| has(it.0)).map(|it| it.1.0).collect(),
        arguments_size: descriptor.arguments_size,
        arguments_offset: 0,
        arguments: listed
            .and_then(|kernel| kernel.get(".args").items().iter().map(argument).collect()),
        max_group_size: listed.and_then(|kernel| kernel.get(".max_flat_workgroup_size").number()),
    });
    Some(StatedAbi { abi, wave_size: Some(wave_size(has(10) && generation > Generation::Gfx9)) })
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
        .find_map(|(it, axis)| Some((name.strip_suffix(it)?, axis)));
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
