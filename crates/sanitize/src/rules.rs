//! The table of rules that follow a wave's instructions and report a `Violation`.
//!
//! To add a rule, implement [`WaveRule`] in this file and give it a row in [`RULES`]. A new kind of
//! finding needs more: see the recipe in `docs/architecture.md`.

use quadwave_isa::{Body, Instruction};

use crate::exports::ExportRule;
use crate::info::InstrInfo;
use crate::wave_rule::{RuleRow, WaveRule};

pub(crate) const RULES: &[RuleRow] = &[RuleRow {
    watches: |instruction| matches!(instruction.body, Body::Export(_)),
    reads_values: false,
    new: boxed::<ExportRule>,
}];

fn boxed<Rule: WaveRule + Default + 'static>() -> Box<dyn WaveRule> {
    Box::<Rule>::default()
}

/// Notes in an instruction's info which rules watch it.
pub(crate) fn mark_watched(instruction: &Instruction, info: &mut InstrInfo) {
    const { assert!(RULES.len() <= u32::BITS as usize) };
    for (row, rule) in RULES.iter().enumerate() {
        let is_watched = (rule.watches)(instruction);
        info.rules |= u32::from(is_watched) << row;
        info.is_value_dependent |= is_watched && rule.reads_values;
    }
}
