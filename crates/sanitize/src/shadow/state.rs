//! The shadow of one wave's registers and scratch, and the operations that read and write it.

use std::cell::Cell;

use quadwave_isa::slot;
use quadwave_pipeline::WaveStart;
use rustc_hash::FxHashMap;

use super::taint::{LaneTaint, PartialWrite};
use crate::candidates::Candidates;
use crate::event::Event;
use crate::exec_history::ExecHistory;
use crate::finding::{Problem, Storage, TaintOrigin, Usage};
use crate::info::InstrInfo;
use crate::registers::{EXEC, EXEC_BITS, SCC, bits};

/// The part of a VGPR's shadow that every instruction looks at. The `u64`s are lane masks.
#[derive(Clone, Copy, Default)]
pub(super) struct Vgpr {
    pub(super) poisoned: u64,
    pub(super) stale: u64,
    /// Lanes that the last write skipped, and that have not come back from a branch since. Other
    /// lanes see them as stale.
    pub(super) missed: u64,
    /// Lanes that were set on purpose in whole wave mode or by `v_writelane_b32`. Later writes may
    /// skip them without making them stale.
    pub(super) pinned: u64,
    pub(super) last_write: PartialWrite,
}

pub(crate) struct Shadow {
    pub(super) vgprs: [Vgpr; 256],
    /// The entries of `vgprs` and `reasons` from here on are left from an earlier wave.
    pub(super) vgpr_count: usize,
    /// For each VGPR, why its lanes are poisoned, and why they are stale.
    pub(super) reasons: [(TaintOrigin, PartialWrite); 256],
    /// A bit for each scalar slot that has poisoned bits. The other entries of `scalars` mean
    /// nothing.
    pub(super) poisoned_slots: u128,
    /// For each scalar slot, its poisoned bits and their origin. `None` means that nothing wrote
    /// it.
    pub(super) scalars: [(u32, Option<TaintOrigin>); slot::COUNT],
    /// A bit for each entry of `scalars` that must be reset for the next wave.
    pub(super) dirty_slots: u128,
    /// The operands of a scalar logic instruction before it ran, and SCC. For a dot product, the
    /// lanes in which each factor was not zero.
    pub(super) old_inputs: ([u64; 2], bool),
    /// The words of scratch that have a tainted lane, by their index in a lane's scratch.
    pub(super) scratch: FxHashMap<usize, LaneTaint>,
    pub(super) exec_history: ExecHistory,
    /// For each scalar slot, whether an exact mask, which holds only live lanes, begins there.
    pub(super) is_exact: [bool; 256],
    pub candidates: Candidates,
    /// How many instructions have run.
    pub step: usize,
    /// Some check looked at a register's value, so another wave with the same path may have other
    /// findings.
    pub saw_values: Cell<bool>,
}

impl Shadow {
    pub(crate) fn new() -> Self {
        Self {
            vgprs: [Vgpr::default(); 256],
            vgpr_count: 0,
            reasons: [(LaneTaint::NONE.origin, PartialWrite::default()); 256],
            poisoned_slots: 0,
            scalars: [(u32::MAX, None); slot::COUNT],
            dirty_slots: 0,
            old_inputs: ([0; 2], false),
            scratch: FxHashMap::default(),
            exec_history: ExecHistory::default(),
            is_exact: [false; 256],
            candidates: Candidates::default(),
            step: 0,
            saw_values: Cell::default(),
        }
    }

    /// Resets the shadow for a new wave, in which only EXEC and the preset registers are defined.
    pub(crate) fn launch(&mut self, &WaveStart { preset, coverage, stage, .. }: &WaveStart) {
        self.vgpr_count = 0;
        for &(vgpr, lanes) in &preset.vgprs {
            self.cover_vgprs(usize::from(vgpr) + 1);
            self.vgprs[usize::from(vgpr)].poisoned &= !lanes;
        }
        self.poisoned_slots = !(preset.sgprs | EXEC_BITS);
        bits(std::mem::take(&mut self.dirty_slots))
            .for_each(|slot| self.scalars[slot] = (u32::MAX, None));
        self.scratch.clear();
        self.candidates.clear();
        self.exec_history.launch(stage, coverage);
        self.is_exact.fill(false);
        self.is_exact[EXEC] = true;
        self.step = 0;
        self.saw_values.set(false);
    }

    /// Extends the shadow to `count` VGPRs, of which the new ones are unset.
    pub(crate) fn cover_vgprs(&mut self, count: usize) {
        for number in self.vgpr_count..count {
            self.vgprs[number] = Vgpr { poisoned: u64::MAX, ..Vgpr::default() };
            self.reasons[number].0 = TaintOrigin::Unset(Storage::Vector(number as u8));
        }
        self.vgpr_count = self.vgpr_count.max(count);
    }

    /// Makes lasting the staleness of those of `lanes` that missed the last write of VGPR `number`.
    pub(super) fn mark_stale(&mut self, number: usize, lanes: u64) {
        let vgpr = &mut self.vgprs[number];
        if vgpr.missed & lanes != 0 {
            vgpr.stale |= vgpr.missed & lanes;
            self.reasons[number].1 = vgpr.last_write;
        }
    }

    /// Whether EXEC, the instruction's scalar sources and these lanes of its VGPR sources are all
    /// free of taint.
    #[inline(always)]
    pub(super) fn is_clean(&self, info: &InstrInfo, lanes: u64) -> bool {
        (info.reads.scalars | EXEC_BITS) & self.poisoned_slots == 0
            && self.are_vgprs_clean(&info.vector_reads, lanes)
    }

    #[inline(always)]
    pub(super) fn are_vgprs_clean(&self, vgprs: &[u8], lanes: u64) -> bool {
        let tainted = |all, &number: &u8| {
            let vgpr = &self.vgprs[usize::from(number)];
            all | vgpr.poisoned | vgpr.stale | vgpr.missed
        };
        vgprs.iter().fold(0, tainted) & lanes == 0
    }

    /// The taint of VGPR `number`. One past the last VGPR has none.
    pub(super) fn taint(&self, number: usize) -> LaneTaint {
        let Some((vgpr, &(origin, skip))) = self.vgprs.get(number).zip(self.reasons.get(number))
        else {
            return LaneTaint::NONE;
        };
        LaneTaint {
            poisoned: vgpr.poisoned,
            stale: vgpr.stale | vgpr.missed,
            origin,
            skip: if vgpr.stale == 0 { vgpr.last_write } else { skip },
        }
    }

    /// Records that `instruction` wrote an untainted value to the `written` lanes of VGPR `number`.
    #[inline(always)]
    pub(super) fn write_clean(&mut self, number: u8, written: u64, instruction: usize) {
        let vgpr = &mut self.vgprs[usize::from(number)];
        vgpr.poisoned &= !written;
        vgpr.stale &= !written;
        if self.exec_history.in_whole_wave {
            vgpr.pinned |= written;
            vgpr.missed &= !written;
        } else {
            vgpr.pinned &= !written;
            vgpr.missed = !written & !vgpr.pinned;
            vgpr.last_write = PartialWrite {
                instruction: instruction as u32,
                time: self.exec_history.clock,
                vgpr: number,
            };
        }
    }

    pub(super) fn write(
        &mut self,
        number: usize,
        written: u64,
        taint: LaneTaint,
        instruction: usize,
    ) {
        let Ok(vgpr) = u8::try_from(number) else { return };
        self.write_clean(vgpr, written, instruction);
        self.add_taint(number, taint.within(written));
    }

    pub(super) fn add_taint(&mut self, number: usize, taint: LaneTaint) {
        let (vgpr, reason) = (&mut self.vgprs[number], &mut self.reasons[number]);
        (vgpr.poisoned, vgpr.stale) = (vgpr.poisoned | taint.poisoned, vgpr.stale | taint.stale);
        *reason = (
            if taint.poisoned == 0 { reason.0 } else { taint.origin },
            if taint.stale == 0 { reason.1 } else { taint.skip },
        );
    }

    /// The poisoned bits of a scalar slot, and their origin.
    pub(super) fn slot(&self, slot: usize) -> (u32, TaintOrigin) {
        let (bits, origin) = self.scalars[slot];
        let unset = TaintOrigin::Unset(if slot == SCC {
            Storage::Scc
        } else {
            Storage::Scalar(slot as u8)
        });
        (if self.poisoned_slots >> slot & 1 != 0 { bits } else { 0 }, origin.unwrap_or(unset))
    }

    pub(super) fn set_slot(&mut self, slot: usize, bits: u32, origin: TaintOrigin) {
        self.poisoned_slots = self.poisoned_slots & !(1 << slot) | u128::from(bits != 0) << slot;
        self.dirty_slots |= 1 << slot;
        self.scalars[slot] = (bits, Some(origin));
    }

    /// The poisoned bits of the lane mask that begins at `slot`, as lanes.
    pub(super) fn mask(&self, slot: usize, words: usize) -> LaneTaint {
        let word = |half: usize| {
            let (bits, origin) = self.slot(slot + half);
            LaneTaint::poisoned(u64::from(bits) << (32 * half), origin)
        };
        (0..words).map(word).fold(LaneTaint::NONE, LaneTaint::or)
    }

    pub(super) fn exec(&self, event: Event) -> LaneTaint {
        self.mask(EXEC, event.wave.lanes() / 32)
    }

    /// The taint of a value that is computed from these scalar slots: any poisoned bit poisons
    /// every lane.
    pub(super) fn uniform(&self, slots: u128) -> LaneTaint {
        bits(slots & self.poisoned_slots)
            .next()
            .map_or(LaneTaint::NONE, |slot| LaneTaint::poisoned(u64::MAX, self.slot(slot).1))
    }

    /// Adds a candidate if a value that decides `usage` is poisoned in one of `lanes`. With `None`,
    /// the use is the whole wave's.
    pub(super) fn check_use(
        &mut self,
        event: Event,
        usage: Usage,
        taint: LaneTaint,
        lanes: Option<u64>,
    ) {
        if taint.poisoned & lanes.unwrap_or(u64::MAX) != 0 {
            self.add_candidate(
                Problem::Tainted(usage, taint.origin),
                event.instruction,
                taint.poisoned & lanes.unwrap_or(0),
            );
        }
    }

    pub(crate) fn add_candidate(&mut self, problem: Problem, instruction: usize, lanes: u64) {
        self.candidates.add(problem, instruction, lanes, self.step);
    }
}
