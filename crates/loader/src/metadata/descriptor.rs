//! HSA kernel descriptors, from their bytes or from the directives that define them.

use super::registers::bits;
use crate::abi::{KernelSgprs, RegisterCounts};

/// The size in bytes of `amd_kernel_code_t`, which precedes the code of a mesa3d kernel.
pub(crate) const LEGACY_HEADER_SIZE: usize = 256;

/// The user SGPRs and their directives' names, in the order of their bits in
/// `kernel_code_properties`.
pub(super) const USER_SGPRS: [(KernelSgprs, &str); 7] = [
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
    pub(super) lds_size: u32,
    pub(super) scratch_size: u32,
    pub(super) arguments_size: u32,
    pub(super) rsrc1: u32,
    pub(super) rsrc2: u32,
    pub(super) properties: u32,
    /// Set if directives give the counts, which `rsrc1` then lacks.
    pub(super) registers: Option<RegisterCounts>,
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
        Some(Self {
            lds_size,
            scratch_size,
            arguments_size,
            rsrc1,
            rsrc2,
            properties,
            registers: None,
        })
    }

    /// Builds a descriptor from the fields of `.amdhsa_kernel`, named without their prefix, or from
    /// those of `.amd_kernel_code_t`. `optional` looks up those that a launch can do without.
    pub(crate) fn from_fields(
        field: &dyn Fn(&str) -> Option<u32>,
        optional: &dyn Fn(&str) -> Option<u32>,
    ) -> Self {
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
                | either(&["fp16_overflow"], 0) << 26
                | either(&["workgroup_processor_mode", "enable_wgp_mode"], 1) << 29,
            registers: Some(RegisterCounts::Directives {
                vgprs: optional("next_free_vgpr").or(optional("workitem_vgpr_count")),
                sgprs: optional("next_free_sgpr").or(optional("wavefront_sgpr_count")),
                has_vcc: optional("reserve_vcc").map(|flag| flag != 0),
            }),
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
