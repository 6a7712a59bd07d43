//! What can be trusted in each lane of each register of one wave.

mod crossing;
mod memory;
mod scalar;
mod vector;

use std::cell::Cell;

use quadwave_isa::slot;
use quadwave_pipeline::Preset;
use quadwave_wave::{Effects, LaneMask, Located, Wave};
use rustc_hash::FxHashMap;

pub(crate) use self::memory::LdsShadow;
use crate::lanes::Lanes;
use crate::registers::{EXEC, EXEC_BITS, SCC, bits};
use crate::rule::{Flow, Plan, Rule};
use crate::stretch::Stretch;
use crate::suspicions::Suspicions;
use crate::{Problem, Register, Taint, Usage};

/// A write that passed over some lanes.
#[derive(Clone, Copy, Default)]
struct Skip {
    instruction: u32,
    /// The clock of [`Lanes`].
    time: u32,
    vgpr: u8,
}

/// The lanes of one value that cannot be trusted.
#[derive(Clone, Copy)]
struct Doubts {
    /// Undefined, or taken from a lane that lacked it.
    bad: u64,
    /// Left over from before a write that was meant for the lane too. Only a neighbour minds.
    stale: u64,
    taint: Taint,
    skip: Skip,
}

impl Doubts {
    const NONE: Self = Self {
        bad: 0,
        stale: 0,
        taint: Taint::Unset(Register::Scc),
        skip: Skip { instruction: 0, time: 0, vgpr: 0 },
    };

    fn bad(lanes: u64, taint: Taint) -> Self {
        Self { bad: lanes, taint, ..Self::NONE }
    }

    fn within(self, lanes: u64) -> Self {
        Self { bad: self.bad & lanes, stale: self.stale & lanes, ..self }
    }

    /// A read across lanes explains more than a register that nothing wrote.
    fn or(self, other: Self) -> Self {
        let keeps_taint = other.bad == 0
            || self.bad != 0
                && !matches!((self.taint, other.taint), (Taint::Unset(_), Taint::Inactive(_)));
        Self {
            bad: self.bad | other.bad,
            stale: self.stale | other.stale,
            taint: if keeps_taint { self.taint } else { other.taint },
            skip: if self.stale == 0 { other.skip } else { self.skip },
        }
    }
}

/// The part of a VGPR's state that every instruction looks at.
#[derive(Clone, Copy, Default)]
struct Vgpr {
    bad: u64,
    stale: u64,
    /// Lanes that its last write skipped, and that have not come back from a branch since.
    missed: u64,
    /// Lanes that were set on purpose while they were not live, as `set.inactive` does.
    pinned: u64,
    last_write: Skip,
}

/// One executed instruction.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    pub plan: &'a Plan<'a>,
    pub rule: &'a Rule,
    pub at: &'a Located,
    pub wave: &'a Wave,
    pub effects: &'a Effects,
}

pub(crate) struct Shadow {
    vgprs: [Vgpr; 256],
    /// Why each VGPR's lanes are bad or stale.
    reasons: [(Taint, Skip); 256],
    /// The scalar slots with bad bits. The other entries of `scalars` mean nothing.
    bad_slots: u128,
    scalars: [(u32, Option<Taint>); slot::COUNT],
    /// The entries of `scalars` that differ from their state at launch.
    tainted_slots: u128,
    /// The operands of a scalar logic instruction before it ran, and SCC.
    old_inputs: ([u64; 2], bool),
    /// The words of scratch that have a doubtful lane, by index.
    scratch: FxHashMap<usize, Doubts>,
    lanes: Lanes,
    /// For each scalar slot, whether a mask of live lanes only begins there.
    is_exact: [bool; 256],
    pub suspicions: Suspicions,
    /// How many instructions have run.
    pub step: usize,
    /// What it has concluded depends on more than the wave's path.
    pub saw_values: Cell<bool>,
}

impl Shadow {
    pub(crate) fn new() -> Self {
        Self {
            vgprs: [Vgpr::default(); 256],
            reasons: [(Doubts::NONE.taint, Skip::default()); 256],
            bad_slots: 0,
            scalars: [(u32::MAX, None); slot::COUNT],
            tainted_slots: 0,
            old_inputs: ([0; 2], false),
            scratch: FxHashMap::default(),
            lanes: Lanes::default(),
            is_exact: [false; 256],
            suspicions: Suspicions::default(),
            step: 0,
            saw_values: Cell::default(),
        }
    }

    pub(crate) fn launch(&mut self, plan: &Plan, preset: &Preset, coverage: u64) {
        self.vgprs[..plan.vgprs].fill(Vgpr { bad: u64::MAX, ..Vgpr::default() });
        for (number, reason) in self.reasons[..plan.vgprs].iter_mut().enumerate() {
            reason.0 = Taint::Unset(Register::Vector(number as u8));
        }
        for &(vgpr, lanes) in &preset.vgprs {
            self.vgprs[usize::from(vgpr)].bad &= !lanes;
        }
        self.bad_slots = !(preset.sgprs | EXEC_BITS);
        bits(std::mem::take(&mut self.tainted_slots))
            .for_each(|slot| self.scalars[slot] = (u32::MAX, None));
        self.scratch.clear();
        self.suspicions.clear();
        self.lanes.launch(coverage);
        self.is_exact.fill(false);
        self.is_exact[EXEC] = true;
        self.step = 0;
        self.saw_values.set(false);
    }

    #[inline(always)]
    pub(crate) fn before(&mut self, rule: &Rule, wave: &Wave) {
        if let Flow::Logic(logic) = &rule.flow
            && rule.reads.scalars & self.bad_slots != 0
        {
            self.old_inputs = (logic.inputs.map(|input| self.value(input.0, wave)), wave.scc());
        }
    }

    /// Whether all that a stretch reads is sound.
    #[inline(always)]
    pub(crate) fn can_leap(&self, stretch: &Stretch, exec: LaneMask) -> bool {
        stretch.scalar_reads & self.bad_slots == 0
            && self.are_vgprs_clean(&stretch.vector_reads, exec.bits())
    }

    /// Follows a whole stretch that began at `first`. `masks` are EXEC before and after it.
    #[inline(always)]
    pub(crate) fn land(
        &mut self,
        plan: &Plan,
        stretch: &Stretch,
        first: usize,
        masks: [LaneMask; 2],
    ) {
        let (last, was_exact) = (first + stretch.length - 1, self.is_exact[EXEC]);
        for &(vgpr, instruction) in &stretch.vector_writes {
            self.write_clean(vgpr, masks[0].bits(), instruction);
        }
        for rule in stretch.mask_writers.iter().map(|&it| &plan.rules[it]) {
            match &rule.flow {
                Flow::Logic(logic) => self.follow_exactness(logic),
                flow => {
                    self.is_exact[usize::from(rule.mask_written)] =
                        was_exact && matches!(flow, Flow::Vector)
                }
            }
        }
        self.bad_slots &= !stretch.scalar_writes;
        self.step += stretch.length - 1;
        self.end_step(plan, &plan.rules[last], last, masks, was_exact);
    }

    pub(crate) fn after(&mut self, event: Event, lds: &mut LdsShadow) {
        let (rule, was_exact) = (event.rule, self.is_exact[EXEC]);
        match &rule.flow {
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
        self.end_step(event.plan, rule, event.at.index, masks, was_exact);
    }

    /// `masks` are EXEC before and after the instruction.
    #[inline(always)]
    fn end_step(
        &mut self,
        plan: &Plan,
        rule: &Rule,
        index: usize,
        masks: [LaneMask; 2],
        was_exact: bool,
    ) {
        if let Some(switch) = rule.switch {
            let enters_exact = !was_exact && self.is_exact[EXEC];
            let change = self.lanes.switch(index, switch, masks.map(|it| it.bits()), enters_exact);
            if change.settled != 0 {
                (0..plan.vgprs).for_each(|vgpr| self.settle(vgpr, change.settled));
            }
            if change.rejoined != 0 {
                self.vgprs[..plan.vgprs]
                    .iter_mut()
                    .for_each(|vgpr| vgpr.missed &= !change.rejoined);
            }
        }
        self.step += 1;
    }

    fn settle(&mut self, number: usize, lanes: u64) {
        let vgpr = &mut self.vgprs[number];
        if vgpr.missed & lanes != 0 {
            vgpr.stale |= vgpr.missed & lanes;
            self.reasons[number].1 = vgpr.last_write;
        }
    }

    /// Whether the instruction's scalar operands are sound, and its VGPRs in these lanes.
    #[inline(always)]
    fn is_clean(&self, rule: &Rule, lanes: u64) -> bool {
        (rule.reads.scalars | EXEC_BITS) & self.bad_slots == 0
            && self.are_vgprs_clean(&rule.vector_reads, lanes)
    }

    #[inline(always)]
    fn are_vgprs_clean(&self, vgprs: &[u8], lanes: u64) -> bool {
        let doubted = |all, &number: &u8| {
            let vgpr = &self.vgprs[usize::from(number)];
            all | vgpr.bad | vgpr.stale | vgpr.missed
        };
        vgprs.iter().fold(0, doubted) & lanes == 0
    }

    fn doubts(&self, number: usize) -> Doubts {
        let Some((vgpr, &(taint, skip))) = self.vgprs.get(number).zip(self.reasons.get(number))
        else {
            return Doubts::NONE;
        };
        Doubts {
            bad: vgpr.bad,
            stale: vgpr.stale | vgpr.missed,
            taint,
            skip: if vgpr.stale == 0 { vgpr.last_write } else { skip },
        }
    }

    #[inline(always)]
    fn write_clean(&mut self, number: u8, written: u64, instruction: usize) {
        let vgpr = &mut self.vgprs[usize::from(number)];
        vgpr.bad &= !written;
        vgpr.stale &= !written;
        if self.lanes.in_whole_wave {
            vgpr.pinned |= written;
            vgpr.missed &= !written;
        } else {
            vgpr.pinned &= !written;
            vgpr.missed = !written & !vgpr.pinned;
            vgpr.last_write =
                Skip { instruction: instruction as u32, time: self.lanes.clock, vgpr: number };
        }
    }

    fn write(&mut self, number: usize, written: u64, doubts: Doubts, instruction: usize) {
        let Ok(vgpr) = u8::try_from(number) else { return };
        self.write_clean(vgpr, written, instruction);
        self.add_doubts(number, doubts.within(written));
    }

    fn add_doubts(&mut self, number: usize, doubts: Doubts) {
        let (vgpr, reason) = (&mut self.vgprs[number], &mut self.reasons[number]);
        (vgpr.bad, vgpr.stale) = (vgpr.bad | doubts.bad, vgpr.stale | doubts.stale);
        *reason = (
            if doubts.bad == 0 { reason.0 } else { doubts.taint },
            if doubts.stale == 0 { reason.1 } else { doubts.skip },
        );
    }

    /// The bad bits of a scalar slot, and why.
    fn slot(&self, slot: usize) -> (u32, Taint) {
        let (bits, taint) = self.scalars[slot];
        let unset =
            Taint::Unset(if slot == SCC { Register::Scc } else { Register::Scalar(slot as u8) });
        (if self.bad_slots >> slot & 1 != 0 { bits } else { 0 }, taint.unwrap_or(unset))
    }

    fn set_slot(&mut self, slot: usize, bits: u32, taint: Taint) {
        self.bad_slots = self.bad_slots & !(1 << slot) | u128::from(bits != 0) << slot;
        self.tainted_slots |= 1 << slot;
        self.scalars[slot] = (bits, Some(taint));
    }

    /// A lane mask's bad bits, as lanes.
    fn mask(&self, slot: usize, words: usize) -> Doubts {
        let word = |half: usize| {
            let (bits, taint) = self.slot(slot + half);
            Doubts::bad(u64::from(bits) << (32 * half), taint)
        };
        (0..words).map(word).fold(Doubts::NONE, Doubts::or)
    }

    fn exec(&self, event: Event) -> Doubts {
        self.mask(EXEC, event.wave.lanes() / 32)
    }

    /// Any bad bit in these slots spoils every lane.
    fn uniform(&self, slots: u128) -> Doubts {
        bits(slots & self.bad_slots)
            .next()
            .map_or(Doubts::NONE, |slot| Doubts::bad(u64::MAX, self.slot(slot).1))
    }

    fn depend(&mut self, event: Event, usage: Usage, doubts: Doubts, lanes: Option<u64>) {
        if doubts.bad & lanes.unwrap_or(u64::MAX) != 0 {
            self.suspect(
                Problem::Tainted(usage, doubts.taint),
                event.at.index,
                doubts.bad & lanes.unwrap_or(0),
            );
        }
    }

    pub(crate) fn suspect(&mut self, problem: Problem, instruction: usize, lanes: u64) {
        self.suspicions.add(problem, instruction, lanes, self.step);
    }
}
