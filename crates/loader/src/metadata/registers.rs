//! Decodes the hardware registers that every form of metadata states.

use quadwave_isa::{Chip, WaveSize};

use crate::abi::{Abi, ComputeRegisters, RegisterCounts, Stage};

/// The MODE of a graphics driver's shaders: f32 denormals are flushed, and the others kept.
pub(crate) fn driver_mode(chip: &'static Chip) -> u32 {
    known_bits(0x1c0, chip)
}

/// Clears the DX10_CLAMP and IEEE bits of MODE on chips that lack them.
pub(super) fn known_bits(mode: u32, chip: &'static Chip) -> u32 {
    if chip.has_ieee_mode { mode } else { mode & !0x300 }
}

pub(super) fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

/// The MODE that a PGM_RSRC1 register sets.
pub(super) fn mode_of(rsrc1: u32, chip: &'static Chip) -> u32 {
    known_bits(bits(rsrc1, 12, 8) | bits(rsrc1, 21, 1) << 8 | bits(rsrc1, 23, 1) << 9, chip)
}

/// What COMPUTE_PGM_RSRC1 and COMPUTE_PGM_RSRC2 say.
pub(super) fn compute_abi(rsrc1: u32, rsrc2: u32, chip: &'static Chip) -> Abi {
    let flag = |bit| bits(rsrc2, bit, 1) != 0;
    Abi {
        stage: Some(Stage::Compute),
        mode: Some(mode_of(rsrc1, chip) | bits(rsrc1, 26, 1) << 23),
        user_sgprs: Some(bits(rsrc2, 1, 5) as u8),
        lds_size: Some(512 * bits(rsrc2, 15, 9)),
        is_wgp_mode: Some(bits(rsrc1, 29, 1) != 0),
        // A word that refers to another file's symbols is read as zero.
        registers: (rsrc1 != 0).then(|| RegisterCounts::Blocks {
            vgprs: bits(rsrc1, 0, 6) + 1,
            sgprs: bits(rsrc1, 6, 4) + 1,
        }),
        compute: Some(ComputeRegisters {
            group_id: [7, 8, 9].map(flag),
            group_info: flag(10),
            scratch: flag(0),
            item_id_dimensions: (1 + bits(rsrc2, 11, 2) as u8).min(3),
        }),
        ..Abi::default()
    }
}

pub(super) fn wave_size(is_wave32: bool) -> WaveSize {
    if is_wave32 { WaveSize::W32 } else { WaveSize::W64 }
}
