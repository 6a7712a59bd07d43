//! The table of chips. Each row but the first lists only how it differs from a relative.

use super::features::{
    Chip, DescriptorLayout, DeviceInfo, Hazard, HighHalf, LdsOverrun, MinMaxNans,
};
use super::generation::Generation;
use super::memory_model;

/// Defines a `static` for each row, and `Chip::ALL`. A row's opcodes lie in `tables/NAME.txt`.
macro_rules! chips {
    ($($(#[$doc:meta])* $row:ident = Chip { name: $name:literal, $($fields:tt)* };)*) => {
        $($(#[$doc])*
        pub static $row: Chip = Chip {
            name: $name,
            opcode_table: include_str!(concat!("../../tables/", $name, ".txt")),
            $($fields)*
        };)*

        impl Chip {
            /// Every chip, oldest first.
            pub const ALL: &[&Chip] = &[$(&$row),*];
        }
    };
}

chips! {
    /// Vega.
    GFX900 = Chip {
        name: "gfx900",
        aliases: &["gfx902", "gfx909", "gfx90c"],
        generic_name: Some("gfx9-generic"),
        first_llvm: 0,
        guess_priority: 20,
        generation: Generation::Gfx9,
        devices: &[],
        hazards: &[Hazard::ManualWaitStates],

        has_wave32: false,
        sgpr_count: 102,
        sgpr_block: Some(8),
        wave64_vgpr_block: 4,
        constant_bus_limit: 1,
        has_ieee_mode: true,
        mode_bits: u32::MAX,
        mode_trap_bits: 0x7ff << 11,
        has_vskip: true,
        has_vgpr_index_mode: true,
        has_aperture_hwreg: true,
        has_flat_scratch_hwreg: false,
        shader_cycles_bits: 0,
        ttmps_read_zero: false,
        ttmp_write_keeps_scc: false,

        movrel_reaches_vcc: false,
        movrel_ignores_odd_index: false,
        max_tie_scc_is_open: false,
        has_get_pc_zero_extension: false,
        has_sleep_forever: false,
        has_dealloc_vgprs_message: false,
        has_ordered_ps_done_message: true,

        has_true16: false,
        high_half: HighHalf::MostlyCleared,
        min_max_nans: MinMaxNans::ByMode,
        dot_ignores_output_modifiers: false,
        replicates_packed_constants: false,
        dot2_f32_f16_replicates_constants: false,
        has_wmma_256b: false,
        interpolation_may_be_unfused: true,

        has_dpp_wavefront_shifts: true,
        has_dpp8: false,
        has_permlane16: false,
        dpp_moves_reversed_source: true,
        dpp_inactive_source_is_open: true,
        has_wave_wide_bpermute: true,
        permute_highest_lane_wins: true,

        has_architected_sgprs: false,
        has_architected_flat_scratch: false,
        has_packed_tid: false,
        tg_size_has_first_wave: true,
        tg_size_has_wave_id: false,
        loads_grid_size_from_memory: true,
        scratch_granule: 1024,
        lds_granule: 512,
        has_ngg: false,
        has_legacy_geometry: true,
        gds_uses_one_lane: false,
        ngg_index_stride: 10,
        ngg_always_packs_primitive: false,

        has_compressed_export: true,
        has_valid_mask_export: true,
        has_null_export: true,
        has_param_exports: true,
        has_dual_source_export_targets: false,
        has_strict_export_order: false,
        exports_need_same_exec: false,
        export_32_ar_alpha_word: 3,

        has_vscnt: false,
        has_extended_wait_counts: false,
        flat_counts_in_order: false,
        has_vmem_write_vgpr_in_order: true,
        has_cache_scopes: false,
        memory_model: &memory_model::GFX9,

        lds_overrun: LdsOverrun::Unknown,
        flat_lds_address_mask: u32::MAX,
        ds_merges_equal_offsets: true,
        ds_append_base_is_open: true,
        smem_aligns_each_offset: false,
        smem_checks_last_byte: false,
        float_atomics_keep_denormals: false,
        float_atomics_prefer_data_nan: false,
        has_atomic_min_max_num: false,

        descriptors: DescriptorLayout::Gfx9,
        buffer_oob_select: false,
        buffer_checks_last_byte: false,
        buffer_idxen_overrides_add_tid: false,
        ignores_mismatched_descriptor: false,
        format_load_wraps_channels: false,
        format_store_normalizes_scaled: false,
        format_store_truncates_f16: false,
        format_store_replicates_first: false,
        format_store_inverts_dst_sel: true,
        has_image_dim: false,
        a16_implies_g16: true,
        msaa_load_x_only: false,
    };

    /// RDNA2.
    GFX1030 = Chip {
        name: "gfx1030",
        aliases: &["gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"],
        generic_name: Some("gfx10-3-generic"),
        guess_priority: 30,
        generation: Generation::Gfx10,
        devices: &[DeviceInfo {
            name: "gfx1030",
            pci_id: 0x73bf,
            pci_revision: 0xc3,
            family: 143,
            external_revision: 0x29,
            ip_version: 0x0a_03_00,
            gb_addr_config: 0x444,
            vgprs_per_simd: 1024,
            render_backends: 4,
        }],
        hazards: &[Hazard::FpAtomicToDenormMode],
        has_wave32: true,
        sgpr_count: 106,
        sgpr_block: None,
        constant_bus_limit: 2,
        has_vskip: false,
        has_vgpr_index_mode: false,
        has_flat_scratch_hwreg: true,
        shader_cycles_bits: 20,
        high_half: HighHalf::MostlyKept,
        interpolation_may_be_unfused: false,
        has_dpp_wavefront_shifts: false,
        has_dpp8: true,
        has_permlane16: true,
        has_wave_wide_bpermute: false,
        permute_highest_lane_wins: false,
        tg_size_has_wave_id: true,
        loads_grid_size_from_memory: false,
        lds_granule: 1024,
        has_ngg: true,
        export_32_ar_alpha_word: 1,
        has_vscnt: true,
        memory_model: &memory_model::GFX10,
        flat_counts_in_order: true,
        descriptors: DescriptorLayout::Gfx10,
        buffer_oob_select: true,
        format_store_inverts_dst_sel: false,
        has_image_dim: true,
        a16_implies_g16: false,
        msaa_load_x_only: true,
        ..GFX900
    };

    /// RDNA3.
    GFX1100 = Chip {
        name: "gfx1100",
        aliases: &["gfx1101", "gfx1102", "gfx1103"],
        generic_name: Some("gfx11-generic"),
        first_llvm: 15,
        guess_priority: 40,
        generation: Generation::Gfx11,
        devices: &[DeviceInfo {
            name: "gfx1100",
            pci_id: 0x744c,
            pci_revision: 0xc8,
            family: 145,
            external_revision: 0x01,
            ip_version: 0x0b_00_00,
            gb_addr_config: 0x545,
            vgprs_per_simd: 1536,
            render_backends: 4,
        }],
        hazards: &[
            Hazard::ValuTransUse,
            Hazard::ValuPartialForwarding,
            Hazard::ValuMaskWrite,
            Hazard::VopdInterlock,
            Hazard::LoadIntoOtherLanes,
            Hazard::CmpxPermlane,
            Hazard::WmmaOperand,
            Hazard::LdsDirectOverwrite,
            Hazard::DeallocVgprsNeedsNop,
            Hazard::D16Writes32BitVgpr,
        ],
        has_flat_scratch_hwreg: false,
        ttmps_read_zero: true,
        ttmp_write_keeps_scc: true,
        movrel_reaches_vcc: true,
        movrel_ignores_odd_index: true,
        has_dealloc_vgprs_message: true,
        has_ordered_ps_done_message: false,
        has_legacy_geometry: false,
        gds_uses_one_lane: true,
        has_true16: true,
        high_half: HighHalf::Kept,
        min_max_nans: MinMaxNans::ByModeFirstNan,
        dot_ignores_output_modifiers: true,
        replicates_packed_constants: true,
        has_wmma_256b: true,
        dpp_moves_reversed_source: false,
        dpp_inactive_source_is_open: false,
        has_architected_flat_scratch: true,
        has_packed_tid: true,
        scratch_granule: 256,
        has_compressed_export: false,
        has_valid_mask_export: false,
        has_null_export: false,
        has_param_exports: false,
        has_dual_source_export_targets: true,
        has_strict_export_order: true,
        lds_overrun: LdsOverrun::LoadsZero,
        ds_merges_equal_offsets: false,
        descriptors: DescriptorLayout::Gfx11,
        buffer_checks_last_byte: true,
        buffer_idxen_overrides_add_tid: true,
        ignores_mismatched_descriptor: true,
        format_load_wraps_channels: true,
        format_store_normalizes_scaled: true,
        format_store_truncates_f16: true,
        msaa_load_x_only: false,
        memory_model: &memory_model::GFX11,
        ..GFX1030
    };

    /// RDNA4.
    GFX1200 = Chip {
        name: "gfx1200",
        aliases: &["gfx1201"],
        generic_name: Some("gfx12-generic"),
        first_llvm: 18,
        guess_priority: 10,
        generation: Generation::Gfx12,
        devices: &[
            NAVI_44,
            DeviceInfo {
                name: "gfx1201",
                pci_id: 0x7550,
                external_revision: 0x51,
                ip_version: 0x0c_00_01,
                ..NAVI_44
            },
        ],
        hazards: &[
            Hazard::CmpxPermlane,
            Hazard::WmmaOperand,
            Hazard::LdsDirectOverwrite,
            Hazard::DeallocVgprsNeedsNop,
            Hazard::D16Writes32BitVgpr,
            Hazard::ValuReadSgpr,
            Hazard::SetprioGetreg,
        ],
        has_ieee_mode: false,
        // FP_ROUND and FP_DENORM, FP16_OVFL, SCALAR_PREFETCH_EN, DISABLE_PERF.
        mode_bits: 0xff | 1 << 23 | 1 << 24 | 1 << 27,
        mode_trap_bits: 0,
        has_aperture_hwreg: false,
        shader_cycles_bits: 64,
        ttmps_read_zero: false,
        movrel_ignores_odd_index: false,
        max_tie_scc_is_open: true,
        has_get_pc_zero_extension: true,
        has_sleep_forever: true,
        min_max_nans: MinMaxNans::NumberWins,
        dot2_f32_f16_replicates_constants: true,
        has_wmma_256b: false,
        has_wave_wide_bpermute: true,
        has_architected_sgprs: true,
        tg_size_has_first_wave: false,
        tg_size_has_wave_id: false,
        ngg_index_stride: 9,
        ngg_always_packs_primitive: true,
        exports_need_same_exec: true,
        has_extended_wait_counts: true,
        has_vmem_write_vgpr_in_order: false,
        has_cache_scopes: true,
        memory_model: &memory_model::GFX12,
        lds_overrun: LdsOverrun::Partial,
        flat_lds_address_mask: 0x1_ffff,
        ds_append_base_is_open: false,
        smem_aligns_each_offset: true,
        smem_checks_last_byte: true,
        float_atomics_keep_denormals: true,
        float_atomics_prefer_data_nan: true,
        has_atomic_min_max_num: true,
        descriptors: DescriptorLayout::Gfx12,
        format_store_replicates_first: true,
        ..GFX1100
    };
}

const NAVI_44: DeviceInfo = DeviceInfo {
    name: "gfx1200",
    pci_id: 0x7590,
    pci_revision: 0xc0,
    family: 152,
    external_revision: 0x41,
    ip_version: 0x0c_00_00,
    gb_addr_config: 0x0820_0544,
    vgprs_per_simd: 1536,
    render_backends: 4,
};

impl Chip {
    /// The chip to assume when nothing names one.
    pub const DEFAULT: &Chip = &GFX1100;

    /// The chip with this name or alias, in upper or lower case.
    pub fn named(name: &str) -> Result<&'static Self, UnknownChip> {
        let has_name = |chip: &&Chip| chip.names().any(|own| own.eq_ignore_ascii_case(name));
        Self::ALL.iter().copied().find(has_name).ok_or_else(|| UnknownChip(name.to_owned()))
    }

    /// The chip's position in [`Chip::ALL`].
    pub fn index(&self) -> usize {
        Self::ALL.iter().position(|&chip| chip == self).expect("every chip is a row")
    }
}

/// A name that no row of the table has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{name}` is not a supported chip; use {rows} or a chip with the same instructions",
    name = .0,
    rows = Vec::from_iter(Chip::ALL.iter().map(|chip| chip.name)).join(", ")
)]
pub struct UnknownChip(pub String);
