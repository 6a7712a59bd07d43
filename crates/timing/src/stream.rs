//! What a wave gives the model, and what it gets back.

use crate::AccessCost;

/// One instruction of a wave's path.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StreamInstr {
    /// Its index in the program.
    pub instr: u32,
    /// One half of a wave64 has no lane on.
    pub has_empty_half: bool,
    /// It is a branch that is taken.
    pub is_taken: bool,
}

/// Why an instruction issued later than straight after the one before. Of causes that end in one
/// cycle, the first here is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// The passes of the instruction before, or the pace of issue.
    #[default]
    Issue,
    /// A branch.
    Branch,
    /// `s_delay_alu`, or an operand that was not ready.
    Dependency,
    /// The wave's vector results were not yet written.
    VectorResult,
    /// The wave's scalar results were not yet written.
    ScalarResult,
    /// An earlier instruction had not yet read its registers.
    Source,
    /// `s_nop` or `s_sleep`.
    Idle,
    /// A vector or scalar load, a sample or a store.
    Memory,
    /// An LDS instruction, or a parameter load.
    Lds,
    /// An export.
    Export,
    /// The rest of the workgroup.
    Barrier,
    /// Another wave had the pipe.
    OtherWave,
    /// The pipe's queue was full.
    Queue,
}

impl Cause {
    /// Every cause, in the order of `cause as usize`.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// When a step issued.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    /// Its index in the program.
    pub instr: usize,
    /// The cycle.
    pub cycle: u64,
    /// The cycles that the wave waited for it, and the chief cause.
    pub stall: (u64, Cause),
    /// The cycles that it takes of its pipe.
    pub busy: u64,
    /// The SIMD of the compute unit.
    pub simd: usize,
}

/// A wave's path.
pub(crate) trait InstrStream {
    /// What all waves report to.
    type Log;

    /// The next instruction, if there is one. The other methods are about that one.
    fn next(&mut self) -> Option<StreamInstr>;

    /// What the caches make of its access. It is asked once.
    fn cost(&mut self) -> AccessCost {
        AccessCost::default()
    }

    /// The cycle in which it is known to have issued.
    fn known(&self) -> Option<u64> {
        None
    }

    /// It has issued.
    fn issued(&mut self, log: &mut Self::Log, issue: Issue);
}

/// The cycle from which something may happen, and what decided it. They share a word, so that the
/// later of two is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ReadyTime(i64);

impl ReadyTime {
    const CAUSES: i64 = 16;

    #[inline(always)]
    pub(crate) const fn new(cycle: u64, cause: Cause) -> Self {
        Self::relative(cycle as i64, cause)
    }

    /// One that is counted from a cycle that is given [later](Self::from).
    #[inline(always)]
    pub(crate) const fn relative(cycles: i64, cause: Cause) -> Self {
        Self(cycles * Self::CAUSES + (Self::CAUSES - 1 - cause as i64))
    }

    #[inline(always)]
    pub(crate) fn from(self, cycle: u64) -> Self {
        Self(self.0 + cycle as i64 * Self::CAUSES)
    }

    #[inline(always)]
    pub(crate) fn cycle(self) -> u64 {
        self.0 as u64 / Self::CAUSES as u64
    }

    #[inline(always)]
    pub(crate) fn cause(self) -> Cause {
        Cause::ALL.get((!self.0 & (Self::CAUSES - 1)) as usize).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn is_after(self, cycle: u64) -> bool {
        self > Self::new(cycle, Cause::Issue)
    }

    #[inline(always)]
    pub(crate) fn raise(&mut self, cycle: u64, cause: Cause) {
        self.0 = self.0.max(Self::new(cycle, cause).0);
    }

    #[inline(always)]
    pub(crate) fn later(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

#[cfg(test)]
mod tests {
    use super::Cause;

    /// They are keys of `time --json`.
    #[test]
    fn the_causes_keep_their_released_names() {
        let released = "issue branch dependency vector-result scalar-result source idle memory lds \
            export barrier other-wave queue";
        let names = Vec::from_iter(Cause::ALL.iter().map(<&str>::from));
        assert!(released.split(' ').all(|name| names.contains(&name)), "{names:?}");
    }
}
