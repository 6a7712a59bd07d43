//! Builds a wave's path through its code, as straight runs of instructions under one EXEC.

use quadwave_isa::{Class, Location, Pipe};
use quadwave_timing::{InstrRun, InstrTiming, Machine, Param, WavePath};
use quadwave_trace::{Code, Step};
use quadwave_wave::{LaneMask, MemoryAccess, Program, Space};

/// The address at which the cache model places scratch, above all real ones. Each wave's words are
/// interleaved by lane.
const SCRATCH: u64 = 1 << 56;

/// The facts about a launch's code that the paths of all its waves are built from.
pub(super) struct PathBuilder<'a> {
    pub code: &'a Code,
    pub ops: &'a [InstrTiming],
    /// For each instruction, how many can run from it unobserved: up to a branch or a change of
    /// EXEC.
    pub block_lengths: Vec<u32>,
    line_bytes: u64,
    banks: u64,
    pub has_exports: bool,
}

impl<'a> PathBuilder<'a> {
    pub(super) fn new(code: &'a Code, ops: &'a [InstrTiming], machine: &Machine) -> Self {
        let mut block_lengths = vec![0; ops.len() + 1];
        for (index, op) in ops.iter().enumerate().rev() {
            let at = code.at(index);
            let is_last = (code.find(index).0.instructions().get(at.index + 1))
                .is_none_or(|next| next.offset != at.offset + u32::from(at.instruction.size));
            let may_stop = is_last
                || op.pipe == Pipe::Message
                || matches!(at.instruction.info().class, Class::Barrier(_));
            block_lengths[index] = match () {
                () if op.accesses_memory() => 0,
                () if may_stop || op.pipe == Pipe::Branch || op.writes_exec() => 1,
                () => block_lengths[index + 1] + 1,
            };
        }
        Self {
            code,
            ops,
            block_lengths,
            has_exports: ops.iter().any(|op| op.pipe == Pipe::Export),
            line_bytes: machine[Param::LineBytes],
            banks: machine[Param::LdsBanks],
        }
    }

    pub(super) fn of_steps(&self, number: u64, steps: &[Step]) -> WavePath {
        let mut path = WavePath { number, ..WavePath::default() };
        steps.iter().for_each(|step| {
            self.add_one(&mut path, step.instruction, (step.exec, step.is_taken), &step.accesses)
        });
        path
    }

    pub(super) fn add_one(
        &self,
        path: &mut WavePath,
        index: usize,
        (exec, is_taken): (LaneMask, bool),
        accesses: &[MemoryAccess],
    ) {
        path.add(InstrRun { first: index as u32, count: 1, exec: exec.bits(), is_taken });
        let (op, start) = (&self.ops[index], path.lines.len());
        if op.pipe == Pipe::Lds {
            path.accesses.push((op.pipe, self.bank_conflicts(accesses)));
        } else if op.accesses_memory() {
            for access in accesses.iter().filter(|access| access.space != Space::Lds) {
                let spilled = SCRATCH
                    + (path.number << 26)
                    + (access.address / 4 * 64 + u64::from(access.lane.unwrap_or(0))) * 4;
                let line = if access.space == Space::Scratch { spilled } else { access.address }
                    / self.line_bytes;
                if !path.lines[start..].iter().rev().any(|&known| known == line) {
                    path.lines.push(line);
                }
            }
            path.accesses.push((op.pipe, (path.lines.len() - start) as u32));
        }
    }

    /// The passes that an LDS access takes: the most words in any one bank. Lanes that read the
    /// same word share a pass.
    fn bank_conflicts(&self, accesses: &[MemoryAccess]) -> u32 {
        let (mut bank_conflicts, mut last) = ([0; 64], [u64::MAX; 64]);
        for access in accesses {
            for word in access.address / 4..(access.address + u64::from(access.size)).div_ceil(4) {
                let bank = (word % self.banks) as usize;
                let is_shared = std::mem::replace(&mut last[bank], word) == word
                    && access.kind != quadwave_wave::AccessKind::Atomic;
                bank_conflicts[bank] += u32::from(!is_shared);
            }
        }
        bank_conflicts.into_iter().max().unwrap_or(0)
    }
}

/// The VGPRs that a program uses, in rows of 32 lanes.
pub(super) fn vgpr_rows(program: &Program) -> u64 {
    let target = program.target();
    let used = (program.instructions().iter())
        .flat_map(|at| [at.instruction.reads(target), at.instruction.writes(target)].concat());
    let ends = used.filter_map(|location| match location {
        Location::Vector(vgprs) => Some(vgprs.indices().end),
        _ => None,
    });
    (ends.max().unwrap_or(0) * target.wave_size.lanes() / 32) as u64
}
