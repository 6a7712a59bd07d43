//! A straight run of plain instructions. If what it reads is sound, so is all that it writes, and
//! the wave can run it unwatched.

use quadwave_isa::{Body, Pipe};

use crate::rule::{EXEC_BITS, Flow, Plan, RegisterSet};

const LONGEST: usize = 48;

#[derive(Default)]
pub(crate) struct Stretch {
    /// How many instructions. Only the last may branch or write EXEC.
    pub length: usize,
    /// What it reads before it has written it, and EXEC.
    pub scalar_reads: u128,
    pub vector_reads: Box<[u8]>,
    pub scalar_writes: u128,
    /// Each VGPR, with the last instruction that writes it.
    pub vector_writes: Vec<(u8, usize)>,
    /// The instructions that may write a lane mask.
    pub mask_writers: Vec<usize>,
}

impl Stretch {
    /// The longest that begins with this instruction. It may be empty.
    pub(crate) fn starting_at(plan: &Plan, first: usize) -> Self {
        let (mut stretch, mut reads, mut writes) =
            (Self::default(), RegisterSet::default(), RegisterSet::default());
        for (at, rule) in
            plan.program.instructions().iter().zip(&plan.rules).skip(first).take(LONGEST)
        {
            let (instruction, name) = (&at.instruction, at.instruction.opcode.operation);
            let branches = name == "s_branch" || name.starts_with("s_cbranch");
            let is_plain = match rule.flow {
                Flow::None => {
                    branches
                        || ["s_nop", "s_delay_alu", "s_wait"].iter().any(|it| name.starts_with(it))
                }
                Flow::Branch => branches,
                Flow::Scalar | Flow::Logic(_) => instruction.pipe() != Pipe::Branch,
                Flow::Vector => {
                    !matches!(instruction.body, Body::Parameter(_))
                        && instruction.pipe() != Pipe::Matrix
                }
                _ => false,
            };
            if !is_plain
                || plan.indexes
                || rule.issue.is_some()
                || plan.program.has_hidden_effects(at.index)
            {
                break;
            }
            (reads, writes) = (reads.or(rule.reads.without(writes)), writes.or(rule.writes));
            stretch.vector_writes.retain(|write| !rule.vector_writes.contains(&write.0));
            stretch.vector_writes.extend(rule.vector_writes.iter().map(|&vgpr| (vgpr, at.index)));
            stretch.mask_writers.extend(rule.may_write_mask().then_some(at.index));
            stretch.length += 1;
            if branches || rule.switch.is_some() {
                break;
            }
        }
        Self {
            scalar_reads: reads.scalars | EXEC_BITS,
            vector_reads: reads.vgprs().collect(),
            scalar_writes: writes.scalars,
            ..stretch
        }
    }
}
