//! Which of a program's instructions the waves of a launch ran.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_wave::{LaneMask, Located, Program};

/// For each instruction, the lowest number of a wave that ran it: `[0]` with EXEC zero, and `[1]`
/// with a lane on.
pub(crate) struct Executed(Vec<[AtomicU64; 2]>);

impl Executed {
    /// A record in which no instruction has run.
    pub(crate) fn new(program: &Program) -> Self {
        Self(program.instructions().iter().map(|_| [u64::MAX; 2].map(AtomicU64::new)).collect())
    }

    #[inline(always)]
    fn entry(&self, instruction: usize, exec: LaneMask) -> &AtomicU64 {
        &self.0[instruction][usize::from(!exec.is_empty())]
    }

    /// Whether `wave` is earlier than every wave that is known to have run the instruction in this
    /// state of EXEC.
    #[inline(always)]
    pub(crate) fn is_first(&self, instruction: usize, wave: u64, exec: LaneMask) -> bool {
        self.entry(instruction, exec).load(Relaxed) > wave
    }

    #[inline(always)]
    pub(crate) fn note(&self, instruction: usize, wave: u64, exec: LaneMask) {
        if self.is_first(instruction, wave, exec) {
            self.entry(instruction, exec).fetch_min(wave, Relaxed);
        }
    }

    /// For each instruction, the first wave up to `last_wave` that ran it, whatever its EXEC.
    pub(crate) fn first_waves(&self, last_wave: u64) -> Vec<Option<u64>> {
        let first = |[empty, active]: &[AtomicU64; 2]| {
            Some(empty.load(Relaxed).min(active.load(Relaxed))).filter(|&wave| wave <= last_wave)
        };
        self.0.iter().map(first).collect()
    }

    /// For each instruction, whether a wave up to `last_wave` ran it. A per-lane instruction
    /// counts only if a lane was on.
    pub(crate) fn ran(&self, program: &Program, last_wave: u64) -> Vec<bool> {
        let ran = |at: &Located| {
            let [empty, active] =
                self.0[at.index].each_ref().map(|wave| wave.load(Relaxed) <= last_wave);
            active || empty && !at.instruction.needs_a_lane()
        };
        program.instructions().iter().map(ran).collect()
    }
}
