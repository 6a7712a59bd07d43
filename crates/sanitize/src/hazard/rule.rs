//! One row of the table of hazards.

use quadwave_isa::{Generation, Target, WaveSize};

use super::instr::HazardInstr;
use super::paths::Paths;
use crate::finding::Problem;

/// One hazard of the hardware.
pub struct HazardRule {
    /// What findings call it.
    pub name: &'static str,
    /// Who states it.
    pub source: &'static str,
    pub(super) generations: &'static [Generation],
    pub(super) only_wave64: bool,
    /// What it asks for.
    pub(super) remedy: &'static str,
    pub(super) check: Check,
}

pub(super) enum Check {
    /// Given any instruction, returns the index of a producer that comes too soon before it.
    OnPaths(fn(&HazardInstr, &Paths) -> Option<usize>),
    /// It depends on the counters, and is checked with the waits.
    WithWaits,
}

impl HazardRule {
    /// Whether this target has the hazard.
    pub fn applies_to(&self, target: Target) -> bool {
        self.generations.contains(&target.generation)
            && (!self.only_wave64 || target.wave_size == WaveSize::W64)
    }

    pub(crate) fn problem(&self, producer: usize) -> Problem {
        Problem::Hazard { rule: self.name, remedy: self.remedy, source: self.source, producer }
    }
}
