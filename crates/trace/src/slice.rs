//! Computes a backward slice: the steps that decided one lane's result.

use quadwave_isa::{Body, Instruction, Location, Target, slot};
use quadwave_wave::LaneMask;

use crate::cross_lane::CrossLaneKind;
use crate::halves;
use crate::recording::Recording;
use crate::roles::Roles;
use crate::step::Step;

/// The values that later instructions depend on.
struct LiveSet {
    /// The low and the high half of each, since 16-bit results share a register.
    vgprs: [[LaneMask; 2]; 256],
    /// Indexed by scalar slot, with SCC last.
    scalars: [bool; slot::COUNT + 1],
    /// The chosen lane, and the lanes that it has read from in the slice so far.
    lanes: LaneMask,
}

fn scalar_indices(location: Location) -> std::ops::Range<usize> {
    match location {
        Location::Scalar(slots) => slots.indices(),
        Location::Scc => slot::COUNT..slot::COUNT + 1,
        Location::Vector(_) => 0..0,
    }
}

/// The steps that a lane's exports, stores and survival depend on, in order. They include writes
/// that skipped a lane whose stale value was read later.
pub fn deciding_steps(recording: &Recording, roles: &Roles, lane: usize) -> Vec<usize> {
    let (own, target) = (LaneMask::only(lane), recording.code.target());
    let (vgprs, scalars) = ([[LaneMask::NONE; 2]; 256], [false; slot::COUNT + 1]);
    let mut live = LiveSet { vgprs, scalars, lanes: own };
    let mut chosen = Vec::new();
    for (number, step) in recording.steps.iter().enumerate().rev() {
        let instruction = &recording.code.at(step.instruction).instruction;
        let is_export = matches!(instruction.body, Body::Export(_));
        let mut lanes = own & if is_export { step.exec } else { step.stored };
        let mut matters = is_export
            || roles.discards.iter().any(|discard| (discard.lane, discard.step) == (lane, number))
            || !((step.exec ^ step.exec_after) & live.lanes).is_empty();
        for written in instruction.writes(target) {
            if let Location::Vector(vgprs) = written {
                let chosen = halves::written(instruction, target.chip());
                let registers = live.vgprs[vgprs.indices()].iter_mut();
                for needed in registers.flat_map(|both| select(both, chosen)) {
                    matters |= !(*needed & !own).is_empty();
                    let absent = absent_sources(step, *needed & !step.written);
                    matters |= !absent.is_empty();
                    live.lanes |= absent;
                    lanes |= *needed & step.written;
                    *needed &= !step.written;
                }
            }
            matters |= scalar_indices(written)
                .fold(false, |any, index| std::mem::take(&mut live.scalars[index]) | any);
        }
        if matters && writes_only_scalars(instruction) {
            lanes = live.lanes & step.exec;
        }
        if !lanes.is_empty() || matters && !instruction.is_per_lane() {
            live.add_reads(instruction, step, lanes, target);
        }
        chosen.extend((matters || !lanes.is_empty()).then_some(number));
    }
    chosen.reverse();
    chosen
}

/// The lanes that `readers` asked for in vain, because they were off. That cancels a write of DPP.
fn absent_sources(step: &Step, readers: LaneMask) -> LaneMask {
    let absent = step.cross_lane_reads.iter().flat_map(|crossing| {
        let unserved = readers & !crossing.served;
        crossing.reads.iter().filter(move |read| unserved.contains(read.0.into()))
    });
    absent.map(|read| usize::from(read.1)).collect()
}

/// The halves of a register that a mask of [`halves`] names.
fn select(both: &mut [LaneMask; 2], chosen: u8) -> impl Iterator<Item = &mut LaneMask> {
    let named = both.iter_mut().zip([halves::LOW, halves::HIGH]);
    named.filter(move |(_, half)| chosen & half != 0).map(|(lanes, _)| lanes)
}

fn writes_only_scalars(instruction: &Instruction) -> bool {
    matches!(&instruction.body, Body::Vector(alu) if alu.destination.is_none())
}

impl LiveSet {
    fn need(&mut self, reader: &Instruction, vgpr: u8, lanes: LaneMask) {
        let needed = select(&mut self.vgprs[usize::from(vgpr)], halves::read(reader, vgpr));
        needed.for_each(|needed| *needed |= lanes);
    }

    fn add_reads(
        &mut self,
        instruction: &Instruction,
        step: &Step,
        lanes: LaneMask,
        target: Target,
    ) {
        for read in instruction.reads(target) {
            // EXEC is not tracked as a value: a write to it is in the slice if it flips a lane that
            // matters.
            scalar_indices(read).for_each(|index| {
                self.scalars[index] |= !(usize::from(slot::EXEC)..slot::COUNT).contains(&index)
            });
            let Location::Vector(vgprs) = read else { continue };
            let is_moved = |vgpr| {
                step.cross_lane_reads.iter().any(|read| {
                    usize::from(read.register) == vgpr && read.kind == CrossLaneKind::Scalar
                })
            };
            vgprs
                .indices()
                .filter(|&vgpr| !is_moved(vgpr))
                .for_each(|vgpr| self.need(instruction, vgpr as u8, lanes));
        }
        for cross_lane in &step.cross_lane_reads {
            let is_used = |read: &&(u8, u8)| {
                cross_lane.kind == CrossLaneKind::Scalar || lanes.contains(read.0.into())
            };
            let sources: LaneMask =
                cross_lane.reads.iter().filter(is_used).map(|read| usize::from(read.1)).collect();
            self.need(instruction, cross_lane.register, sources);
            self.lanes |= sources;
        }
    }
}
