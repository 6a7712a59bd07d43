//! Each chip's cache rules, from the memory model in LLVM's AMDGPUUsage.

use crate::op::memory::{CacheAction, CacheLevel, CacheOp};

/// A part of the system, all of whose waves see the same data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coherence {
    /// The waves that share the first vector cache. They need no cache control.
    #[default]
    ComputeUnit,
    /// The two compute units that a workgroup spans in WGP mode.
    WorkgroupProcessor,
    /// The device.
    Agent,
    /// The device, the host and other devices.
    System,
}

/// A condition on an instruction's cache policy: its bits in `mask` are at least `least`.
#[derive(Clone, Copy, Debug)]
pub struct CachePolicy {
    mask: u8,
    least: u8,
    /// The modifiers that meet the condition, as the assembler spells them.
    pub text: &'static str,
}

impl CachePolicy {
    const ANY: Self = Self { mask: 0, least: 0, text: "" };
    const GLC: Self = Self { mask: 1, least: 1, text: "glc" };
    const GLC_DLC: Self = Self { mask: 5, least: 5, text: "glc dlc" };

    const fn scope(number: u8, text: &'static str) -> Self {
        Self { mask: 3 << 3, least: number << 3, text }
    }

    /// Whether these bits, in LLVM's `cpol` layout, meet the condition.
    pub fn is_met_by(self, bits: u8) -> bool {
        bits & self.mask >= self.least
    }
}

/// One cache operation that an acquire or a release needs.
#[derive(Clone, Copy, Debug)]
pub struct CacheStep {
    action: CacheAction,
    level: CacheLevel,
    policy: CachePolicy,
    /// An instruction that does it.
    pub text: &'static str,
}

impl CacheStep {
    const fn invalidate(level: CacheLevel, text: &'static str) -> Self {
        Self { action: CacheAction::Invalidate, level, policy: CachePolicy::ANY, text }
    }

    const fn scoped(action: CacheAction, policy: CachePolicy, text: &'static str) -> Self {
        Self { action, level: CacheLevel::ByScope, policy, text }
    }

    /// Whether a cache operation with these policy bits does this step.
    pub fn is_done_by(self, op: CacheOp, policy: u8) -> bool {
        (op.action == self.action || op.action == CacheAction::WriteBackInvalidate)
            && op.level == self.level
            && self.policy.is_met_by(policy)
    }
}

/// What code must do to share global memory within one part of the system.
#[derive(Clone, Copy, Debug)]
pub struct CacheRules {
    /// The part.
    pub coherence: Coherence,
    /// The policy with which a load passes the caches inside it.
    pub load: CachePolicy,
    /// The same for a store or a read-modify-write.
    pub store: CachePolicy,
    /// The invalidations of an acquire, in order: an inner cache would refill from a stale outer one.
    pub acquire: &'static [CacheStep],
    /// The write-backs of a release, in order.
    pub release: &'static [CacheStep],
}

/// How a chip's caches are kept coherent.
#[derive(Debug)]
pub struct MemoryModel {
    /// The rules for each part that is wider than a compute unit, from the narrowest to the system.
    pub levels: &'static [CacheRules],
    /// A release waits for global accesses even if its workgroup has one compute unit. They stay in
    /// order there, but another wave may pass them on with a wider release.
    pub release_always_waits: bool,
}

impl MemoryModel {
    /// The part of the system that a workgroup spans.
    pub fn workgroup(&self, is_wgp_mode: bool) -> Coherence {
        let wgp = Coherence::WorkgroupProcessor;
        let has_wgp = self.levels.iter().any(|rules| rules.coherence == wgp);
        if is_wgp_mode && has_wgp { wgp } else { Coherence::ComputeUnit }
    }

    /// The rules for a part. A compute unit has none.
    pub fn rules(&self, coherence: Coherence) -> Option<&'static CacheRules> {
        self.levels.iter().find(|rules| rules.coherence == coherence)
    }

    /// The widest part whose rules are met.
    pub fn widest(&self, is_met: impl Fn(&CacheRules) -> bool) -> Coherence {
        let met = self.levels.iter().rev().find(|rules| is_met(rules));
        met.map_or(Coherence::ComputeUnit, |rules| rules.coherence)
    }
}

/// Rules for caches that write through, so that only loads and acquires differ from plain code.
const fn write_through(
    coherence: Coherence,
    load: CachePolicy,
    acquire: &'static [CacheStep],
) -> CacheRules {
    CacheRules { coherence, load, store: CachePolicy::ANY, acquire, release: &[] }
}

const VECTOR_L1: CacheStep = CacheStep::invalidate(CacheLevel::L1, "buffer_wbinvl1_vol");
const GL0: CacheStep = CacheStep::invalidate(CacheLevel::L0, "buffer_gl0_inv");
const GL1: CacheStep = CacheStep::invalidate(CacheLevel::L1, "buffer_gl1_inv");

pub(super) const GFX9: MemoryModel = MemoryModel {
    levels: &[
        write_through(Coherence::Agent, CachePolicy::GLC, &[VECTOR_L1]),
        write_through(Coherence::System, CachePolicy::GLC, &[VECTOR_L1]),
    ],
    release_always_waits: false,
};

pub(super) const GFX10: MemoryModel = MemoryModel {
    levels: &[
        write_through(Coherence::WorkgroupProcessor, CachePolicy::GLC, &[GL0]),
        write_through(Coherence::Agent, CachePolicy::GLC_DLC, &[GL1, GL0]),
        write_through(Coherence::System, CachePolicy::GLC_DLC, &[GL1, GL0]),
    ],
    release_always_waits: true,
};

pub(super) const GFX11: MemoryModel = MemoryModel {
    levels: &[
        write_through(Coherence::WorkgroupProcessor, CachePolicy::GLC, &[GL0]),
        write_through(Coherence::Agent, CachePolicy::GLC, &[GL1, GL0]),
        write_through(Coherence::System, CachePolicy::GLC, &[GL1, GL0]),
    ],
    release_always_waits: true,
};

const SE: CachePolicy = CachePolicy::scope(1, "scope:SCOPE_SE");
const DEV: CachePolicy = CachePolicy::scope(2, "scope:SCOPE_DEV");
const SYS: CachePolicy = CachePolicy::scope(3, "scope:SCOPE_SYS");

pub(super) const GFX12: MemoryModel = MemoryModel {
    levels: &[
        CacheRules {
            coherence: Coherence::WorkgroupProcessor,
            load: SE,
            store: SE,
            acquire: &[CacheStep::scoped(CacheAction::Invalidate, SE, "global_inv scope:SCOPE_SE")],
            release: &[],
        },
        CacheRules {
            coherence: Coherence::Agent,
            load: DEV,
            store: DEV,
            acquire: &[CacheStep::scoped(
                CacheAction::Invalidate,
                DEV,
                "global_inv scope:SCOPE_DEV",
            )],
            release: &[],
        },
        CacheRules {
            coherence: Coherence::System,
            load: SYS,
            store: SYS,
            acquire: &[CacheStep::scoped(
                CacheAction::Invalidate,
                SYS,
                "global_inv scope:SCOPE_SYS",
            )],
            release: &[CacheStep::scoped(CacheAction::WriteBack, SYS, "global_wb scope:SCOPE_SYS")],
        },
    ],
    release_always_waits: true,
};
