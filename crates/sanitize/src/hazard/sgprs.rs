//! Hazards of three steps: a VALU instruction reads an SGPR, it is written, and then read again.
//!
//! The first two steps may lie any distance apart, so a forward pass finds the writes that follow
//! such a read. Only a read that one of them may reach starts a search back.

use std::collections::BTreeSet;

use quadwave_isa::{Body, Hazard, Op, Operand, WaveSize};
use rustc_hash::FxHashMap;

use super::exposure::Exposure;
use super::instr::{HazardInstr, SGPR_BITS, VCC_BITS, registers_of};
use super::paths::{Paths, Visit};
use crate::registers::{EXEC_BITS, SCC};

/// The data-flow state between two instructions, joined over all paths. Each field has a bit for
/// each scalar slot.
#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// Slots that a VALU instruction has read.
    tracked: u128,
    /// Tracked slots that the SALU has written since, with no wait.
    by_salu: u128,
    /// Tracked slots that the VALU has written since, with no wait.
    by_valu: u128,
}

impl State {
    fn join(self, other: Self) -> Self {
        Self {
            tracked: self.tracked | other.tracked,
            by_salu: self.by_salu | other.by_salu,
            by_valu: self.by_valu | other.by_valu,
        }
    }

    /// The transfer function: moves the state past an instruction.
    fn pass(&mut self, instr: &HazardInstr) -> Exposure {
        let (reads, writes) =
            (instr.reads().scalars & SGPR_BITS, instr.writes().scalars & SGPR_BITS);
        let (reads_salu_write, reads_valu_write) =
            (reads & self.by_salu != 0, reads & self.by_valu != 0);
        self.by_salu &= !(salu_writes_covered(instr) | writes);
        self.by_valu &= !(valu_writes_covered(instr) | writes);
        let exposed = if instr.chip.has_hazard(Hazard::ValuMaskWrite) {
            self.track_masks(instr, writes)
        } else {
            self.tracked |= if instr.is_valu() { whole_pairs(reads) } else { 0 };
            self.tracked & writes
        };
        self.by_salu |= if instr.is_salu() { exposed } else { 0 };
        self.by_valu |= if instr.is_valu() { exposed } else { 0 };
        Exposure { writes: exposed, reads_salu_write, reads_valu_write }
    }

    /// On gfx11, only the lane mask that the VALU read last is at risk. Returns those of its slots
    /// that are in `writes`.
    fn track_masks(&mut self, instr: &HazardInstr, writes: u128) -> u128 {
        let has_literal =
            || instr.sources().iter().any(|source| matches!(source, Some(Operand::Literal(_))));
        let reads_scalar = || instr.reads().scalars & !(EXEC_BITS | 1 << SCC) != 0 || has_literal();
        // LLVM up to 21 also takes the hazard to end at a literal, at an earlier wait and at any
        // VALU write of an SGPR.
        let is_wait = instr.op() == Op::S_WAITCNT_DEPCTR && instr.waits.sa_sdst == Some(0);
        if is_wait || instr.is_valu() && reads_scalar() {
            self.tracked = 0;
        }
        let exposed = self.tracked & writes;
        self.tracked &= if instr.is_valu() && writes != 0 { 0 } else { !writes };
        if let Body::Vector(alu) = &instr.instruction.body {
            self.tracked |= registers_of(alu.mask_source).scalars & SGPR_BITS;
        }
        exposed
    }
}

/// Adds the other half of each aligned pair of slots.
fn whole_pairs(slots: u128) -> u128 {
    const EVEN: u128 = u128::MAX / 3;
    slots | (slots & EVEN) << 1 | slots >> 1 & EVEN
}

/// The slots in which the instruction waits for earlier SALU writes.
fn salu_writes_covered(instr: &HazardInstr) -> u128 {
    if instr.waits.sa_sdst == Some(0) { SGPR_BITS } else { 0 }
}

/// The slots in which the instruction waits for earlier VALU writes.
fn valu_writes_covered(instr: &HazardInstr) -> u128 {
    let all = instr.chip.has_hazard(Hazard::ValuMaskWrite) && instr.drains_valu();
    let sgprs = if all || instr.waits.va_sdst == Some(0) { SGPR_BITS & !VCC_BITS } else { 0 };
    sgprs | if all || instr.waits.va_vcc == Some(0) { VCC_BITS } else { 0 }
}

/// Runs the forward pass to its fixed point.
fn exposures(paths: &Paths) -> Vec<Exposure> {
    // This many `ds_nop`s in a row make gfx12 forget every read (LLVM's AMDGPUWaitSGPRHazards).
    let cull = if paths.target.wave_size == WaveSize::W64 { 8 } else { 4 };
    let tracks_every_read = paths.target.chip().has_hazard(Hazard::ValuReadSgpr);
    let mut exposures = vec![Exposure::default(); paths.instrs.len()];
    let begins_block =
        |index: usize| index == 0 || !paths.falls_through(index - 1) || paths.is_target(index);
    let mut open: BTreeSet<_> = (0..paths.instrs.len())
        .filter(|&index| paths.is_executed(index) && begins_block(index))
        .collect();
    let mut entry_states = FxHashMap::<usize, State>::default();
    // Blocks are taken in sweeps from first to last, so that an inner loop does not reach its fixed
    // point again for each iteration of an outer one.
    let mut position = 0;
    while let Some(&first) = open.range(position..).next().or(open.first()) {
        open.remove(&first);
        position = first + 1;
        let (mut state, mut nops) = (entry_states.get(&first).copied().unwrap_or_default(), 0);
        // LLVM and ACO assume that other code has read every SGPR.
        if tracks_every_read && paths.follows_other_function(first) {
            state.tracked = SGPR_BITS;
        }
        for instr in &paths.instrs[first..] {
            exposures[instr.index] = state.pass(instr);
            nops = if instr.op() == Op::DS_NOP { nops + 1 } else { 0 };
            if nops >= cull && tracks_every_read {
                state.tracked = 0;
            }
            let next = instr.index + 1;
            let ends_block = !paths.is_executed(next) || begins_block(next);
            let next_block = (ends_block && paths.falls_through(instr.index)).then_some(next);
            let successors = paths.target_of(instr.index).into_iter().chain(next_block);
            for successor in successors.filter(|&index| paths.is_executed(index)) {
                let known = entry_states.entry(successor).or_default();
                if known.join(state) != *known {
                    *known = known.join(state);
                    open.insert(successor);
                }
            }
            if ends_block {
                break;
            }
        }
    }
    exposures
}

fn exposure(instr: &HazardInstr, paths: &Paths) -> Exposure {
    paths.exposures.get_or_init(|| exposures(paths))[instr.index]
}

/// A SALU write that the consumer reads too soon.
pub(super) fn salu_write_then_read(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    // A branch on VCC waits by itself.
    let is_reader = consumer.is_valu() || consumer.is_salu() && !consumer.is_conditional_branch();
    if !is_reader || !exposure(consumer, paths).reads_salu_write {
        return None;
    }
    // On gfx12, ACO takes a write as finished after 10 more SALU instructions, or 11 for a VALU
    // reader.
    let expiry = 10 + u8::from(consumer.is_valu());
    let expires = consumer.chip.has_hazard(Hazard::ValuReadSgpr);
    paths.search(consumer, (consumer.reads().scalars & SGPR_BITS, 0), |(slots, salus), instr| {
        if instr.is_salu() && exposure(instr, paths).writes & *slots != 0 {
            return Visit::Producer;
        }
        *slots &= !(instr.writes().scalars | salu_writes_covered(instr));
        *salus += u8::from(expires && instr.is_salu() && !is_sopp(instr));
        if *slots == 0 || *salus == expiry { Visit::Expired } else { Visit::Continue }
    })
}

/// Whether a scalar instruction has no operand but its immediate.
fn is_sopp(instr: &HazardInstr) -> bool {
    matches!(&instr.instruction.body, Body::Scalar(alu)
        if alu.destination.is_none() && alu.sources[0].is_none())
}

/// A VALU write that the consumer, a VALU instruction, reads too soon.
pub(super) fn valu_write_then_read(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    if !consumer.is_valu() || !exposure(consumer, paths).reads_valu_write {
        return None;
    }
    paths.search(consumer, consumer.reads().scalars & SGPR_BITS, |slots, instr| {
        if instr.is_valu() && exposure(instr, paths).writes & *slots != 0 {
            return Visit::Producer;
        }
        *slots &= !(instr.writes().scalars | valu_writes_covered(instr));
        if *slots == 0 { Visit::Expired } else { Visit::Continue }
    })
}

pub(super) fn any_write_then_read(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    salu_write_then_read(consumer, paths).or_else(|| valu_write_then_read(consumer, paths))
}
