//! Watching a wave, one instruction at a time.

use crate::effects::Effects;
use crate::located::Located;
use crate::mask::LaneMask;
use crate::program::Program;
use crate::wave::Wave;

/// Sees every instruction that a wave executes under `Wave::run_observed`.
pub trait Observer {
    /// The wave starts or resumes in `program`, to which the [`Located`]s that follow belong.
    /// Returning false stops the wave as unsupported.
    ///
    /// The default refuses every program but the one that the wave was launched in, which suits an
    /// observer that keeps tables by instruction index.
    fn enter_program(&mut self, program: &Program) -> bool {
        !program.is_continuation()
    }

    /// The wave is about to execute `at`.
    fn before(&mut self, _at: &Located, _wave: &Wave) {}

    /// The wave has executed `at`, or has stopped in it.
    fn after(&mut self, _at: &Located, _wave: &Wave, _effects: &Effects) {}

    /// How many instructions, starting with `at`, the wave should run with no calls of `before` and
    /// `after`. Only the last of them may be a branch. Zero shows `at` as usual.
    fn skip_block(&mut self, _at: &Located, _wave: &Wave) -> usize {
        0
    }

    /// The wave has run the skipped block that starts at `from`, which it entered with `exec`.
    fn after_block(&mut self, _from: &Located, _exec: LaneMask, _wave: &Wave) {}
}
