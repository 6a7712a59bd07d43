//! The cycle from which an instruction may issue, and the reason that it is no earlier.

/// Why an instruction stalled. If several causes end in the same cycle, the first in this list is
/// reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// The passes of the wave's previous instruction, or the interval between issues.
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
    /// The instruction cache lacked the instruction.
    Fetch,
}

impl Cause {
    /// Every cause, in the order of `cause as usize`.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;
}

/// The cycle from which something may happen, with the [`Cause`] that decided it. Both are packed
/// in one word, so that the later of two times is a plain `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ReadyTime(i64);

impl ReadyTime {
    const CAUSES: i64 = 16;

    #[inline(always)]
    pub(crate) const fn new(cycle: u64, cause: Cause) -> Self {
        Self::relative(cycle as i64, cause)
    }

    /// An offset, which [`from`](Self::from) turns into a time.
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

    /// Moves the time to `cycle`, if that is later.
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

    /// The names are keys of `time --json`, so they must not change.
    #[test]
    fn the_causes_keep_their_released_names() {
        let released = "issue branch dependency vector-result scalar-result source idle memory lds \
            export barrier other-wave queue";
        let names = Vec::from_iter(Cause::ALL.iter().map(<&str>::from));
        assert!(released.split(' ').all(|name| names.contains(&name)), "{names:?}");
    }
}
