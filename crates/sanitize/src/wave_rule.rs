//! The interface of the rules that are listed in `rules.rs`.

use quadwave_isa::Instruction;
use quadwave_wave::Wave;

use crate::event::Event;
use crate::finding::Violation;
use crate::launch_info::LaunchInfo;

/// A check that follows one wave. Each wave gets a fresh value, which holds the check's state.
pub(crate) trait WaveRule: Send {
    /// Called after each instruction that the rule [watches](RuleRow::watches).
    fn after(&mut self, event: Event) -> Option<Violation>;

    /// Called once the wave has reached `s_endpgm`. Returns a violation, and the number of the
    /// instruction to report it at.
    fn at_end(&self, _wave: &Wave, _launch_info: &LaunchInfo) -> Option<(usize, Violation)> {
        None
    }
}

/// A rule, and what the sanitizer's fast paths must know so as not to hide anything from it.
pub(crate) struct RuleRow {
    /// Selects the instructions that the rule is shown. They never run as part of a skipped block.
    pub watches: fn(&Instruction) -> bool,
    /// Whether the rule looks at register values other than EXEC, or at addresses. If so, a wave
    /// that runs a watched instruction is checked even if an earlier wave took the same path.
    pub reads_values: bool,
    /// Makes the state for a wave.
    pub new: fn() -> Box<dyn WaveRule>,
}
