//! Builds a wave's path through its code, as straight runs of instructions under one EXEC.

use quadwave_isa::{Class, Location, Pipe};
use quadwave_pipeline::{Draw, Stage};
use quadwave_timing::{
    InstrRun, InstrTiming, Machine, Param, PathAccess, Span, WavePath, add_lines, lds_passes,
};
use quadwave_trace::{Code, Step};
use quadwave_wave::{AccessKind, MemoryAccess, Program, Space};

use super::pixels::Backends;

/// The address at which the cache model places scratch, above all real ones. Each wave's words are
/// interleaved by lane, and runs of 64 of them by wave.
const SCRATCH: u64 = 1 << 56;

/// The facts about a launch's code that the paths of all its waves are built from.
pub(super) struct PathBuilder<'a> {
    pub code: &'a Code,
    pub ops: &'a [InstrTiming],
    /// For each instruction, how many can run from it unobserved: up to a branch or a change of
    /// EXEC.
    pub block_lengths: Vec<u32>,
    pub machine: &'a Machine,
    /// Waves of other stages have no path.
    pub stage: Stage,
    pub backends: Backends,
    pub has_exports: bool,
}

impl<'a> PathBuilder<'a> {
    pub(super) fn new(
        (machine, code, ops): (&'a Machine, &'a Code, &'a [InstrTiming]),
        stage: Stage,
        draw: Option<&Draw>,
    ) -> Self {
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
            machine,
            stage,
            backends: Backends::new(machine, draw),
        }
    }

    pub(super) fn of_steps(&self, number: u64, steps: &[Step]) -> WavePath {
        let mut path = WavePath { number, ..WavePath::default() };
        for step in steps {
            let (first, exec) = (step.instruction as u32, step.exec.bits());
            path.add(InstrRun { first, count: 1, exec, is_taken: step.is_taken });
            if self.ops[step.instruction].accesses_memory() {
                self.add_access(
                    &mut path,
                    step.instruction,
                    &step.accesses,
                    &mut Footprint::default(),
                );
            }
        }
        path
    }

    /// Adds what a memory or LDS instruction accessed, and empties `footprint`.
    pub(super) fn add_access(
        &self,
        path: &mut WavePath,
        index: usize,
        accesses: &[MemoryAccess],
        Footprint { spans, passes }: &mut Footprint,
    ) {
        let (is_lds, start) = (self.ops[index].pipe == Pipe::Lds, path.lines.len());
        // The LDS serves the halves of a wave64 in turn.
        let mut low_half = 0;
        for access in accesses {
            let &MemoryAccess { lane, space, address, size, .. } = access;
            let lane = u64::from(lane.unwrap_or(0));
            if space == Space::Scratch {
                // A wave reuses the scratch of one that has ended.
                let slots = [Param::ComputeUnits, Param::Simds, Param::WaveSlots]
                    .map(|param| self.machine[param]);
                let slots = slots.iter().product::<u64>();
                let slot = path.number % slots;
                for word in address / 4..(address + u64::from(size)).div_ceil(4) {
                    let row = (word / 64 * slots + slot) * 64 + word % 64;
                    let address = SCRATCH + (row * 64 + lane) * 4;
                    spans.push(Span { address, size: 4 });
                }
            } else if is_lds == (space == Space::Lds) {
                spans.push(Span { address, size });
                if is_lds && lane < 32 {
                    let last = spans.len() - 1;
                    spans.swap(low_half, last);
                    low_half += 1;
                }
            }
        }
        if is_lds {
            let is_atomic =
                accesses.first().is_some_and(|access| access.kind == AccessKind::Atomic);
            let of_half = |spans| lds_passes(spans, self.machine[Param::LdsBanks], is_atomic);
            *passes = of_half(&spans[..low_half]) + of_half(&spans[low_half..]);
        } else {
            add_lines(&mut path.lines, spans, self.machine[Param::LineBytes]);
            if let (Some(texel), Some(_)) =
                (accesses.first(), self.code.at(index).instruction.info().image())
            {
                *passes = u64::from(texel.size).div_ceil(self.machine[Param::FilterBytes]) as u16;
            }
        }
        let lines = (path.lines.len() - start) as u16;
        path.accesses.push(PathAccess { passes: std::mem::take(passes), lines });
        spans.clear();
    }
}

/// The bytes and passes of one instruction's access. Those of a sample are known before it runs.
#[derive(Default)]
pub(super) struct Footprint {
    pub spans: Vec<Span>,
    pub passes: u16,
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
