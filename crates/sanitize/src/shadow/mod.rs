//! Shadow state, as in MemorySanitizer: which lanes of each VGPR, and which bits of each scalar
//! register, hold values that cannot be trusted. This file sends each instruction to the code for
//! its kind of data flow.
//!
//! A lane is *poisoned* if its value is undefined. Copying it is silent, and a result that depends
//! on it is a finding. A lane is *stale* if it missed a write because the wave was in exact mode,
//! with only live lanes on. That harms no one until another lane reads it and becomes poisoned.

mod cross_lane;
pub(crate) mod lds;
mod matrix;
mod memory;
mod scalar;
pub(crate) mod state;
mod taint;
mod vector;

use quadwave_wave::{LaneMask, Wave};

use self::lds::LdsShadow;
use self::state::Shadow;
use crate::block::BasicBlock;
use crate::event::Event;
use crate::flow::Flow;
use crate::info::InstrInfo;
use crate::programs::LaunchProgram;
use crate::registers::EXEC;

impl Shadow {
    /// Saves the operands of a bitwise instruction or dot product with poisoned inputs, since it
    /// may overwrite them.
    #[inline(always)]
    pub(crate) fn before(&mut self, info: &InstrInfo, wave: &Wave) {
        if let Flow::Logic(logic) = &info.flow
            && info.reads.scalars & self.poisoned_slots != 0
        {
            self.old_inputs = (logic.inputs.map(|input| self.value(input.0, wave)), wave.scc());
        }
        if let Some(factors) = info.dot_factors
            && !self.is_clean(info, wave.exec().bits())
        {
            self.old_inputs.0 = factors.map(|factor| self.nonzero_lanes(factor, wave));
        }
    }

    /// Whether nothing that the block reads is tainted.
    #[inline(always)]
    pub(crate) fn can_skip_block(&self, block: &BasicBlock, exec: LaneMask) -> bool {
        block.scalar_reads & self.poisoned_slots == 0
            && self.are_vgprs_clean(&block.vector_reads, exec.bits())
    }

    /// Applies a skipped block that began at index `start` of `program`. `masks` are EXEC before and after
    /// the block.
    #[inline(always)]
    pub(crate) fn after_block(
        &mut self,
        program: &LaunchProgram,
        block: &BasicBlock,
        start: usize,
        masks: [LaneMask; 2],
    ) {
        let analysis = program.analysis();
        let (last, was_exact) = (start + block.length - 1, self.is_exact[EXEC]);
        for &(vgpr, index) in &block.vector_writes {
            self.write_clean(vgpr, masks[0].bits(), program.first + index);
        }
        for info in block.mask_writers.iter().map(|&index| &analysis.infos[index]) {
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
        self.end_step(&analysis.infos[last], program.first + last, masks, was_exact);
    }

    /// Propagates taint through an executed instruction, and notes what depends on poison.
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
        self.end_step(info, event.instruction, masks, was_exact);
    }

    /// Counts the instruction, and follows its write of EXEC if it has one. `masks` are EXEC before
    /// and after it.
    #[inline(always)]
    fn end_step(
        &mut self,
        info: &InstrInfo,
        instruction: usize,
        masks: [LaneMask; 2],
        was_exact: bool,
    ) {
        if let Some(switch) = info.switch {
            let enters_exact = !was_exact && self.is_exact[EXEC];
            let change = self.exec_history.switch(
                instruction,
                switch,
                masks.map(|mask| mask.bits()),
                enters_exact,
            );
            if change.gone_stale != 0 {
                (0..self.vgpr_count).for_each(|vgpr| self.mark_stale(vgpr, change.gone_stale));
            }
            if change.rejoined != 0 {
                self.vgprs[..self.vgpr_count]
                    .iter_mut()
                    .for_each(|vgpr| vgpr.missed &= !change.rejoined);
            }
        }
        self.step += 1;
    }
}
