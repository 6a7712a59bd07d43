//! One row of the table of hazards.

use quadwave_isa::{Hazard, Target, WaveSize};

use super::instr::HazardInstr;
use super::paths::Paths;
use crate::finding::Problem;

/// One hazard of the hardware.
pub struct HazardRule {
    /// The name in findings and in the manual.
    pub name: &'static str,
    /// The guide or compiler that states the rule.
    pub source: &'static str,
    /// The rule applies to the chips whose row lists this.
    pub(super) hazard: Hazard,
    pub(super) only_wave64: bool,
    /// Completes the message "the rule asks for ...".
    pub(super) remedy: &'static str,
    pub(super) check: Check,
}

pub(super) enum Check {
    /// Given any instruction, returns the index of a producer that comes too soon before it.
    OnPaths(fn(&HazardInstr, &Paths) -> Option<usize>),
    /// The rule depends on which loads are in flight, so `waits/conflict.rs` checks it as the wave
    /// runs.
    WithWaits,
}

impl HazardRule {
    /// Whether this target has the hazard.
    pub fn applies_to(&self, target: Target) -> bool {
        target.chip().has_hazard(self.hazard)
            && (!self.only_wave64 || target.wave_size == WaveSize::W64)
    }

    pub(crate) fn problem(&self, producer: usize) -> Problem {
        Problem::Hazard { rule: self.name, remedy: self.remedy, source: self.source, producer }
    }
}
