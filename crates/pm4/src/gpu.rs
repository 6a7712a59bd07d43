//! What the command processor must know of a chip, beyond where its registers lie.

use quadwave_device::AddrConfig;
use quadwave_isa::Chip;

use crate::registers::layout::RegisterMap;

/// A chip whose registers are not in the table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the command processor does not know {0}; use gfx1030, gfx1100 or gfx1200")]
pub struct UnknownChip(&'static str);

/// The units and codes that differ between register maps.
#[derive(Debug)]
pub(crate) struct Encoding {
    /// The major and minor version of the graphics block, a byte each.
    ip_version: u32,
    pub map: RegisterMap,
    /// Whether context registers have default values, and a packet that restores them.
    pub has_clear_state: bool,
    /// Bytes in a unit of a pixel shader's EXTRA_LDS_SIZE.
    pub pixel_lds_unit: u32,
    /// Whether a scissor includes the pixel that its BR register names.
    pub scissor_includes_corner: bool,
    /// Whether blend factors 11 and 12 are Direct3D 9's BOTH_SRC_ALPHA and BOTH_INV_SRC_ALPHA.
    /// Without them the later codes are two less.
    pub has_both_alpha_factors: bool,
    /// Whether alpha to coverage reads an alpha in `mrtz` even without COVERAGE_TO_MASK_ENABLE.
    pub prefers_mrtz_alpha: bool,
    /// Whether mode 3 of CB_COLOR_CONTROL resolves samples.
    pub has_resolve_pass: bool,
    /// How many pipeline statistics are stored. Those after the eleventh count mesh and task work.
    pub statistics: usize,
}

const ENCODINGS: [Encoding; 3] = [
    Encoding {
        ip_version: 0x0a_03,
        map: RegisterMap::Gfx103,
        has_clear_state: true,
        pixel_lds_unit: 512,
        scissor_includes_corner: false,
        has_both_alpha_factors: true,
        prefers_mrtz_alpha: false,
        has_resolve_pass: true,
        statistics: 11,
    },
    Encoding {
        ip_version: 0x0b_00,
        map: RegisterMap::Gfx11,
        has_clear_state: true,
        pixel_lds_unit: 1024,
        scissor_includes_corner: false,
        has_both_alpha_factors: false,
        prefers_mrtz_alpha: true,
        has_resolve_pass: false,
        statistics: 14,
    },
    Encoding {
        ip_version: 0x0c_00,
        map: RegisterMap::Gfx12,
        has_clear_state: false,
        pixel_lds_unit: 1024,
        scissor_includes_corner: true,
        has_both_alpha_factors: false,
        prefers_mrtz_alpha: true,
        has_resolve_pass: false,
        statistics: 14,
    },
];

/// A chip as the command processor sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu {
    pub chip: &'static Chip,
    pub encoding: &'static Encoding,
    pub addr_config: AddrConfig,
    pub render_backends: u32,
}

impl Gpu {
    pub(crate) fn new(chip: &'static Chip) -> Result<Self, UnknownChip> {
        let known = chip.devices.first().and_then(|device| {
            Some(Self {
                chip,
                encoding: ENCODINGS.iter().find(|row| row.ip_version == device.ip_version >> 8)?,
                addr_config: AddrConfig::from_register(device.gb_addr_config)?,
                render_backends: device.render_backends,
            })
        });
        known.ok_or(UnknownChip(chip.name))
    }
}
