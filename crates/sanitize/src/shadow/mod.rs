//! What can be trusted in each lane of each register of one wave.

mod cross_lane;
mod memory;
mod scalar;
mod vector;

use std::cell::Cell;

use quadwave_isa::slot;
use quadwave_pipeline::Preset;
use quadwave_wave::{Effects, LaneMask, Located, Wave};
use rustc_hash::FxHashMap;

pub(crate) use self::memory::LdsShadow;
use crate::block::BasicBlock;
use crate::candidates::Candidates;
use crate::info::{Flow, InstrInfo, ProgramAnalysis};
use crate::lanes::ExecHistory;
use crate::registers::{EXEC, EXEC_BITS, SCC, bits};
use crate::{Problem, Storage, TaintOrigin, Usage};

/// A write that passed over some lanes.
#[derive(Clone, Copy, Default)]
struct PartialWrite {
    instruction: u32,
    /// The clock of [`ExecHistory`].
    time: u32,
    vgpr: u8,
}

/// The lanes of one value that cannot be trusted.
#[derive(Clone, Copy)]
struct LaneTaint {
    /// Undefined, or taken from a lane that lacked it.
    poisoned: u64,
    /// Left over from before a write that was meant for the lane too. Only a neighbour minds.
    stale: u64,
    origin: TaintOrigin,
    skip: PartialWrite,
}

impl LaneTaint {
    const NONE: Self = Self {
        poisoned: 0,
        stale: 0,
        origin: TaintOrigin::Unset(Storage::Scc),
        skip: PartialWrite { instruction: 0, time: 0, vgpr: 0 },
    };

    fn poisoned(lanes: u64, origin: TaintOrigin) -> Self {
        Self { poisoned: lanes, origin, ..Self::NONE }
    }

    fn within(self, lanes: u64) -> Self {
        Self { poisoned: self.poisoned & lanes, stale: self.stale & lanes, ..self }
    }

    /// A read across lanes explains more than a register that nothing wrote.
    fn or(self, other: Self) -> Self {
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

/// The part of a VGPR's state that every instruction looks at.
#[derive(Clone, Copy, Default)]
struct Vgpr {
    poisoned: u64,
    stale: u64,
    /// Lanes that its last write skipped, and that have not come back from a branch since.
    missed: u64,
    /// Lanes that were set on purpose while they were not live, as `set.inactive` does.
    pinned: u64,
    last_write: PartialWrite,
}

/// One executed instruction.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub analysis: &'a ProgramAnalysis<'a>,
    pub info: &'a InstrInfo,
    pub at: &'a Located,
    pub wave: &'a Wave,
    pub effects: &'a Effects,
}

pub(crate) struct Shadow {
    vgprs: [Vgpr; 256],
    /// Why each VGPR's lanes are bad or stale.
    reasons: [(TaintOrigin, PartialWrite); 256],
    /// The scalar slots with bad bits. The other entries of `scalars` mean nothing.
    poisoned_slots: u128,
    scalars: [(u32, Option<TaintOrigin>); slot::COUNT],
    /// The entries of `scalars` that differ from their state at launch.
    dirty_slots: u128,
    /// The operands of a scalar logic instruction before it ran, and SCC.
    old_inputs: ([u64; 2], bool),
    /// The words of scratch that have a doubtful lane, by index.
    scratch: FxHashMap<usize, LaneTaint>,
    lanes: ExecHistory,
    /// For each scalar slot, whether a mask of live lanes only begins there.
    is_exact: [bool; 256],
    pub candidates: Candidates,
    /// How many instructions have run.
    pub step: usize,
    /// What it has concluded depends on more than the wave's path.
    pub saw_values: Cell<bool>,
}

impl Shadow {
    pub(crate) fn new() -> Self {
        Self {
            vgprs: [Vgpr::default(); 256],
            reasons: [(LaneTaint::NONE.origin, PartialWrite::default()); 256],
            poisoned_slots: 0,
            scalars: [(u32::MAX, None); slot::COUNT],
            dirty_slots: 0,
            old_inputs: ([0; 2], false),
            scratch: FxHashMap::default(),
            lanes: ExecHistory::default(),
            is_exact: [false; 256],
            candidates: Candidates::default(),
            step: 0,
            saw_values: Cell::default(),
        }
    }

    pub(crate) fn launch(&mut self, analysis: &ProgramAnalysis, preset: &Preset, coverage: u64) {
        self.vgprs[..analysis.vgprs].fill(Vgpr { poisoned: u64::MAX, ..Vgpr::default() });
        for (number, reason) in self.reasons[..analysis.vgprs].iter_mut().enumerate() {
            reason.0 = TaintOrigin::Unset(Storage::Vector(number as u8));
        }
        for &(vgpr, lanes) in &preset.vgprs {
            self.vgprs[usize::from(vgpr)].poisoned &= !lanes;
        }
        self.poisoned_slots = !(preset.sgprs | EXEC_BITS);
        bits(std::mem::take(&mut self.dirty_slots))
            .for_each(|slot| self.scalars[slot] = (u32::MAX, None));
        self.scratch.clear();
        self.candidates.clear();
        self.lanes.launch(coverage);
        self.is_exact.fill(false);
        self.is_exact[EXEC] = true;
        self.step = 0;
        self.saw_values.set(false);
    }

    #[inline(always)]
    pub(crate) fn before(&mut self, info: &InstrInfo, wave: &Wave) {
        if let Flow::Logic(logic) = &info.flow
            && info.reads.scalars & self.poisoned_slots != 0
        {
            self.old_inputs = (logic.inputs.map(|input| self.value(input.0, wave)), wave.scc());
        }
    }

    /// Whether all that a stretch reads is sound.
    #[inline(always)]
    pub(crate) fn can_skip_block(&self, block: &BasicBlock, exec: LaneMask) -> bool {
        block.scalar_reads & self.poisoned_slots == 0
            && self.are_vgprs_clean(&block.vector_reads, exec.bits())
    }

    /// Follows a whole stretch that began at `first`. `masks` are EXEC before and after it.
    #[inline(always)]
    pub(crate) fn after_block(
        &mut self,
        analysis: &ProgramAnalysis,
        block: &BasicBlock,
        first: usize,
        masks: [LaneMask; 2],
    ) {
        let (last, was_exact) = (first + block.length - 1, self.is_exact[EXEC]);
        for &(vgpr, instruction) in &block.vector_writes {
            self.write_clean(vgpr, masks[0].bits(), instruction);
        }
        for info in block.mask_writers.iter().map(|&it| &analysis.infos[it]) {
            match &info.flow {
                Flow::Logic(logic) => self.follow_exactness(logic),
                flow => {
                    self.is_exact[usize::from(info.mask_written)] =
                        was_exact && matches!(flow, Flow::Vector)
                }
            }
        }
        self.poisoned_slots &= !block.scalar_writes;
        self.step += block.length - 1;
        self.end_step(analysis, &analysis.infos[last], last, masks, was_exact);
    }

    pub(crate) fn after(&mut self, event: Event, lds: &mut LdsShadow) {
        let (info, was_exact) = (event.info, self.is_exact[EXEC]);
        match &info.flow {
            Flow::None => {}
            Flow::Scalar => self.scalar(event),
            Flow::Logic(logic) => self.logic(logic, event),
            Flow::Branch => self.branch(event),
            Flow::Vector => self.vector(event),
            Flow::Interpolation => self.interpolate(event),
            Flow::Move { fetches_inactive } => self.move_lanes(event, *fetches_inactive),
            Flow::ReadLane => self.read_lane(event),
            Flow::WriteLane => self.write_lane(event),
            Flow::Memory => self.memory(event, lds),
            Flow::Export => self.export(event),
        }
        let masks = [event.effects.exec, event.wave.exec()];
        self.end_step(event.analysis, info, event.at.index, masks, was_exact);
    }

    /// `masks` are EXEC before and after the instruction.
    #[inline(always)]
    fn end_step(
        &mut self,
        analysis: &ProgramAnalysis,
        info: &InstrInfo,
        index: usize,
        masks: [LaneMask; 2],
        was_exact: bool,
    ) {
        if let Some(switch) = info.switch {
            let enters_exact = !was_exact && self.is_exact[EXEC];
            let change = self.lanes.switch(index, switch, masks.map(|it| it.bits()), enters_exact);
            if change.settled != 0 {
                (0..analysis.vgprs).for_each(|vgpr| self.mark_stale(vgpr, change.settled));
            }
            if change.rejoined != 0 {
                self.vgprs[..analysis.vgprs]
                    .iter_mut()
                    .for_each(|vgpr| vgpr.missed &= !change.rejoined);
            }
        }
        self.step += 1;
    }

    fn mark_stale(&mut self, number: usize, lanes: u64) {
        let vgpr = &mut self.vgprs[number];
        if vgpr.missed & lanes != 0 {
            vgpr.stale |= vgpr.missed & lanes;
            self.reasons[number].1 = vgpr.last_write;
        }
    }

    /// Whether the instruction's scalar operands are sound, and its VGPRs in these lanes.
    #[inline(always)]
    fn is_clean(&self, info: &InstrInfo, lanes: u64) -> bool {
        (info.reads.scalars | EXEC_BITS) & self.poisoned_slots == 0
            && self.are_vgprs_clean(&info.vector_reads, lanes)
    }

    #[inline(always)]
    fn are_vgprs_clean(&self, vgprs: &[u8], lanes: u64) -> bool {
        let tainted = |all, &number: &u8| {
            let vgpr = &self.vgprs[usize::from(number)];
            all | vgpr.poisoned | vgpr.stale | vgpr.missed
        };
        vgprs.iter().fold(0, tainted) & lanes == 0
    }

    fn taint(&self, number: usize) -> LaneTaint {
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

    #[inline(always)]
    fn write_clean(&mut self, number: u8, written: u64, instruction: usize) {
        let vgpr = &mut self.vgprs[usize::from(number)];
        vgpr.poisoned &= !written;
        vgpr.stale &= !written;
        if self.lanes.in_whole_wave {
            vgpr.pinned |= written;
            vgpr.missed &= !written;
        } else {
            vgpr.pinned &= !written;
            vgpr.missed = !written & !vgpr.pinned;
            vgpr.last_write = PartialWrite {
                instruction: instruction as u32,
                time: self.lanes.clock,
                vgpr: number,
            };
        }
    }

    fn write(&mut self, number: usize, written: u64, taint: LaneTaint, instruction: usize) {
        let Ok(vgpr) = u8::try_from(number) else { return };
        self.write_clean(vgpr, written, instruction);
        self.add_taint(number, taint.within(written));
    }

    fn add_taint(&mut self, number: usize, taint: LaneTaint) {
        let (vgpr, reason) = (&mut self.vgprs[number], &mut self.reasons[number]);
        (vgpr.poisoned, vgpr.stale) = (vgpr.poisoned | taint.poisoned, vgpr.stale | taint.stale);
        *reason = (
            if taint.poisoned == 0 { reason.0 } else { taint.origin },
            if taint.stale == 0 { reason.1 } else { taint.skip },
        );
    }

    /// The bad bits of a scalar slot, and why.
    fn slot(&self, slot: usize) -> (u32, TaintOrigin) {
        let (bits, origin) = self.scalars[slot];
        let unset = TaintOrigin::Unset(if slot == SCC {
            Storage::Scc
        } else {
            Storage::Scalar(slot as u8)
        });
        (if self.poisoned_slots >> slot & 1 != 0 { bits } else { 0 }, origin.unwrap_or(unset))
    }

    fn set_slot(&mut self, slot: usize, bits: u32, origin: TaintOrigin) {
        self.poisoned_slots = self.poisoned_slots & !(1 << slot) | u128::from(bits != 0) << slot;
        self.dirty_slots |= 1 << slot;
        self.scalars[slot] = (bits, Some(origin));
    }

    /// A lane mask's bad bits, as lanes.
    fn mask(&self, slot: usize, words: usize) -> LaneTaint {
        let word = |half: usize| {
            let (bits, origin) = self.slot(slot + half);
            LaneTaint::poisoned(u64::from(bits) << (32 * half), origin)
        };
        (0..words).map(word).fold(LaneTaint::NONE, LaneTaint::or)
    }

    fn exec(&self, event: Event) -> LaneTaint {
        self.mask(EXEC, event.wave.lanes() / 32)
    }

    /// Any bad bit in these slots spoils every lane.
    fn uniform(&self, slots: u128) -> LaneTaint {
        bits(slots & self.poisoned_slots)
            .next()
            .map_or(LaneTaint::NONE, |slot| LaneTaint::poisoned(u64::MAX, self.slot(slot).1))
    }

    fn check_use(&mut self, event: Event, usage: Usage, taint: LaneTaint, lanes: Option<u64>) {
        if taint.poisoned & lanes.unwrap_or(u64::MAX) != 0 {
            self.add_candidate(
                Problem::Tainted(usage, taint.origin),
                event.at.index,
                taint.poisoned & lanes.unwrap_or(0),
            );
        }
    }

    pub(crate) fn add_candidate(&mut self, problem: Problem, instruction: usize, lanes: u64) {
        self.candidates.add(problem, instruction, lanes, self.step);
    }
}
