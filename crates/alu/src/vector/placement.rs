//! Where in its register a result is written.

use quadwave_isa::{Destination, Generation, Part, UnusedBits};

use super::Row;
use super::definition::OperandKind;
use super::source::extent;

/// Puts a result into a part of its register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) part: Part,
    pub(super) unused: UnusedBits,
}

impl Placement {
    /// `None` if the result fills the register.
    pub(super) fn new(
        mnemonic: &str,
        destination: Destination,
        kind: OperandKind,
        generation: Generation,
    ) -> Option<Self> {
        let part = destination.part;
        if let Some(unused) = destination.unused {
            return (part != Part::Whole).then_some(Self { part, unused });
        }
        let part = match kind {
            OperandKind::Bits16 | OperandKind::F16
                if part == Part::Word1 || mnemonic.contains("mixhi") =>
            {
                Part::Word1
            }
            OperandKind::Bits16 | OperandKind::F16 if keeps_upper_half(mnemonic, generation) => {
                Part::Word0
            }
            _ => return None,
        };
        Some(Self { part, unused: UnusedBits::Preserve })
    }

    pub(super) fn apply(&self, value: &mut Row, old: &Row) {
        let (first, width) = extent(self.part);
        let field = u32::MAX >> (32 - width) << first;
        let kept = if self.unused == UnusedBits::Preserve { !field } else { 0 };
        let written = if self.unused == UnusedBits::SignExtend { u32::MAX } else { field };
        for (value, old) in value.iter_mut().zip(old) {
            let extended = (*value << (32 - width)).cast_signed() >> (32 - width);
            *value = extended.cast_unsigned() << first & written | old & kept;
        }
    }
}

/// Whether a 16-bit result in the lower half leaves the upper half alone, rather than clearing it.
fn keeps_upper_half(mnemonic: &str, generation: Generation) -> bool {
    const KEPT_ON_GFX9: [&str; 9] = [
        "v_mad",
        "v_mac",
        "v_fma",
        "v_div",
        "v_min3",
        "v_max3",
        "v_med3",
        "v_add_i16",
        "v_sub_i16",
    ];
    match generation {
        Generation::Gfx9 => {
            !mnemonic.contains("legacy") && KEPT_ON_GFX9.iter().any(|&p| mnemonic.starts_with(p))
        }
        Generation::Gfx10 => mnemonic != "v_sat_pk_u8_i16",
        _ => !mnemonic.starts_with("v_s_"),
    }
}
