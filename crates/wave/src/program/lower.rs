//! Turns a program's instructions into steps, and resolves the branches between them.

use std::ops::Range;

use quadwave_isa::{Target, slot};
use quadwave_jit::MicroOp;

use super::analysis;
use super::discover::{index_of, range_of};
use crate::code::Linkage;
use crate::located::Located;
use crate::semantics;
use crate::semantics::shared_vgprs::mirror_write;
use crate::settings::Settings;
use crate::step::{SlowPath, StepBuilder, Steps};
use crate::stop::Stop;

/// A decoded program before it has steps.
pub(super) struct Decoded<'a> {
    /// In ascending order of offset.
    pub instructions: Vec<Located>,
    /// The byte offset of the first instruction to run.
    pub entry_offset: u32,
    /// The address of offset zero.
    pub base: u64,
    /// The code ranges of a loaded file. A driver's code has none.
    pub ranges: &'a [Range<u32>],
    pub linkage: Linkage,
}

impl Decoded<'_> {
    /// The index of the first instruction to run.
    pub(super) fn entry(&self) -> usize {
        self.instructions.partition_point(|at| at.offset < self.entry_offset)
    }

    /// Whether `at` is the last instruction of its code range.
    pub(super) fn ends_range(&self, at: &Located) -> bool {
        range_of(self.ranges, at.offset).is_some_and(|range| range.end == at.end())
    }

    pub(super) fn lower(&self, target: Target, settings: Settings) -> Steps {
        let mut steps = Steps::default();
        let may_index = analysis::may_index(&self.instructions);
        // A wave that jumps to a continuation has already used its launch mask.
        let sets_coverage = analysis::replaces_launch_mask(&self.instructions[self.entry()..])
            .filter(|_| self.linkage != Linkage::Continuation);
        for at in &self.instructions {
            let rest = &self.instructions[at.index..];
            let mut builder = StepBuilder::new(&mut steps, target, settings);
            builder.linkage = self.linkage;
            builder.offset = at.offset;
            builder.next_address = self.base.wrapping_add(at.end().into());
            builder.may_index = may_index;
            builder.loads_halves = analysis::loads_halves(rest);
            builder.may_read_max_scc = analysis::may_read_max_scc(rest, target);
            builder.may_outlive_message = analysis::may_outlive_message(rest);
            if at.takes_turn {
                builder.action(|wave, _| wave.has_turn.then_some(()).ok_or(Stop::OrderedAtomic));
            }
            let built = semantics::build(&at.instruction, &mut builder)
                .and_then(|()| mirror_write(&at.instruction, &mut builder));
            if let Err(reason) = built {
                builder.refuse(reason);
            }
            if sets_coverage == Some(at.index) {
                builder.action(|wave, _| {
                    wave.coverage = wave.mask(slot::EXEC);
                    Ok(())
                });
            }
            if self.ends_range(at) {
                builder.slow_path(SlowPath::Leave(Stop::Returned));
            } else if rest.get(1).is_none_or(|next| next.offset != at.end()) {
                builder.jump(at.end(), None);
            }
        }
        steps.first.push(steps.fast_path.len());
        self.resolve_jumps(&mut steps);
        steps
    }

    /// Replaces the byte offset in each jump with the index of its target.
    fn resolve_jumps(&self, steps: &mut Steps) {
        for ((from, slow_path), micro_op) in steps.slow_paths.iter_mut().zip(&mut steps.micro_ops) {
            let (&mut SlowPath::Jump(offset), MicroOp::Jump(jump)) =
                (&mut *slow_path, &mut *micro_op)
            else {
                continue;
            };
            if let Some(index) = index_of(&self.instructions, offset as u32) {
                (jump.from, jump.to) = (*from as u32 + 1, index as u32);
                (jump.step, *slow_path) = (steps.first[index] as u32, SlowPath::Jump(index));
                continue;
            }
            let is_range_end =
                self.ranges.binary_search_by_key(&(offset as u32), |range| range.end).is_ok();
            *micro_op = MicroOp::Opaque;
            *slow_path = SlowPath::Leave(match is_range_end {
                true => Stop::Returned,
                false => Stop::unsupported("it leads to no valid instruction"),
            });
        }
    }
}
