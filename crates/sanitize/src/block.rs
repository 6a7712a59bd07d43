//! A fast path for straight runs of ALU instructions. If nothing that such a block reads is
//! tainted, neither is anything that it writes, so a wave can run it without per-instruction
//! checks.

use quadwave_isa::{Body, Branch, Class, Hint, Pipe};
use quadwave_wave::Program;

use crate::flow::Flow;
use crate::info::InstrInfo;
use crate::registers::{EXEC_BITS, RegisterSet};

const MOST_INSTRUCTIONS: usize = 48;

/// The combined reads and writes of consecutive instructions.
#[derive(Default)]
pub(crate) struct BasicBlock {
    /// The number of instructions. Only the last may branch or write EXEC.
    pub length: usize,
    /// EXEC, and a bit for each scalar slot that the block reads before writing it.
    pub scalar_reads: u128,
    /// The VGPRs that the block reads before writing them.
    pub vector_reads: Box<[u8]>,
    pub scalar_writes: u128,
    /// Each VGPR that is written, with the index of the last instruction that writes it.
    pub vector_writes: Vec<(u8, usize)>,
    /// The indices of the instructions that may write a lane mask.
    pub mask_writers: Vec<usize>,
}

impl BasicBlock {
    /// The longest block that begins at instruction `first`. It may be empty.
    pub(crate) fn starting_at(program: &Program, infos: &[InstrInfo], first: usize) -> Self {
        let (mut block, mut reads, mut writes) =
            (Self::default(), RegisterSet::default(), RegisterSet::default());
        for (at, info) in
            program.instructions().iter().zip(infos).skip(first).take(MOST_INSTRUCTIONS)
        {
            let instruction = &at.instruction;
            let class = instruction.info().class;
            let branches = matches!(class, Class::Branch(branch) if branch == Branch::Always || branch.is_conditional());
            let is_plain = match info.flow {
                Flow::None => {
                    branches || matches!(class, Class::Hint(Hint::Nop | Hint::DelayAlu))
                        // The search for races must see the waits that concern memory.
                        || (instruction.depctr(program.target().chip()))
                            .is_some_and(|wait| wait.vm_vsrc.is_none())
                }
                Flow::Branch => branches,
                Flow::Scalar | Flow::Logic(_) => instruction.pipe() != Pipe::Branch,
                Flow::Vector => {
                    !matches!(instruction.body, Body::Parameter(_))
                        && instruction.pipe() != Pipe::Matrix
                }
                Flow::Interpolation
                | Flow::Move { .. }
                | Flow::ReadLane
                | Flow::WriteLane
                | Flow::Memory
                | Flow::Export => false,
            };
            if !is_plain
                || info.rules != 0
                || info.async_op.is_some()
                || program.has_hidden_effects(at.index)
            {
                break;
            }
            (reads, writes) = (reads.or(info.reads.without(writes)), writes.or(info.writes));
            block.vector_writes.retain(|write| !info.vector_writes.contains(&write.0));
            block.vector_writes.extend(info.vector_writes.iter().map(|&vgpr| (vgpr, at.index)));
            block.mask_writers.extend(info.may_write_mask().then_some(at.index));
            block.length += 1;
            if branches || info.switch.is_some() {
                break;
            }
        }
        Self {
            scalar_reads: reads.scalars | EXEC_BITS,
            vector_reads: reads.vgprs().collect(),
            scalar_writes: writes.scalars,
            ..block
        }
    }
}
