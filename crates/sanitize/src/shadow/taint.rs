//! The untrustworthy lanes of one value.

use crate::finding::{Storage, TaintOrigin};

/// A write of a VGPR that skipped some lanes, because they were off.
#[derive(Clone, Copy, Default)]
pub(super) struct PartialWrite {
    pub instruction: u32,
    /// The value of `ExecHistory::clock` at the write.
    pub time: u32,
    pub vgpr: u8,
}

/// The lanes of one value that cannot be trusted.
#[derive(Clone, Copy)]
pub(super) struct LaneTaint {
    /// Lanes whose value is undefined, or was read from a lane that lacked it.
    pub poisoned: u64,
    /// Lanes that hold an old value, because they missed a write that was meant for them too.
    pub stale: u64,
    /// Explains `poisoned`, and means nothing if that is zero.
    pub origin: TaintOrigin,
    /// Explains `stale`, and means nothing if that is zero.
    pub skip: PartialWrite,
}

impl LaneTaint {
    pub(super) const NONE: Self = Self {
        poisoned: 0,
        stale: 0,
        origin: TaintOrigin::Unset(Storage::Scc),
        skip: PartialWrite { instruction: 0, time: 0, vgpr: 0 },
    };

    pub(super) fn poisoned(lanes: u64, origin: TaintOrigin) -> Self {
        Self { poisoned: lanes, origin, ..Self::NONE }
    }

    pub(super) fn within(self, lanes: u64) -> Self {
        Self { poisoned: self.poisoned & lanes, stale: self.stale & lanes, ..self }
    }

    /// Drops poison that only means that nothing set the value. A shader may leave an output unset,
    /// since the next stage need not use it.
    pub(super) fn unless_unset(self) -> Self {
        match self.origin {
            TaintOrigin::Unset(_) | TaintOrigin::UnsetLds(_) => Self::NONE,
            TaintOrigin::Inactive(_) | TaintOrigin::EmptyExec(_) => self,
        }
    }

    /// The union. It keeps `self`'s origin, except that a read of an inactive lane is preferred to
    /// an unset register, since it explains more.
    pub(super) fn or(self, other: Self) -> Self {
        let keeps_origin = other.poisoned == 0
            || self.poisoned != 0
                && !matches!(
                    (self.origin, other.origin),
                    (TaintOrigin::Unset(_), TaintOrigin::Inactive(_))
                );
        Self {
            poisoned: self.poisoned | other.poisoned,
            stale: self.stale | other.stale,
            origin: if keeps_origin { self.origin } else { other.origin },
            skip: if self.stale == 0 { other.skip } else { self.skip },
        }
    }
}
