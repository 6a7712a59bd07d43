//! The table of rules that follow a wave's instructions and report a `Violation`.
//!
//! To add a rule, implement [`WaveRule`] in this file and give it a row in [`RULES`]. A new kind of
//! finding needs more: see the recipe in `docs/architecture.md`.

use quadwave_isa::Body;

use crate::exports::ExportRule;
use crate::wave_rule::{RuleRow, WaveRule};

pub(crate) const RULES: &[RuleRow] = &[RuleRow {
    watches: |instruction| matches!(instruction.body, Body::Export(_)),
    reads_values: false,
    new: boxed::<ExportRule>,
}];

fn boxed<Rule: WaveRule + Default + 'static>() -> Box<dyn WaveRule> {
    Box::<Rule>::default()
}
