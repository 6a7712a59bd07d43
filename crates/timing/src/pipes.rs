//! The pipes that the waves of a SIMD share. Each takes instructions into a queue and executes them
//! in order, so one that waits for an operand holds up every wave.

use quadwave_isa::{Pipe, slot};

use crate::banks::{Banks, OperandRequest};
use crate::instr::InstrTiming;
use crate::machine::Machine;
use crate::param::{MAX_QUEUE_DEPTH, Param::*};
use crate::scalar_timing::ScalarTiming;
use crate::scoreboard::{Scoreboard, ScoreboardEntry};
use crate::vector_timing::VectorTiming;

/// A pipe's queue, as a ring that holds the cycle from which each coming instruction finds room.
#[derive(Clone)]
pub(crate) struct Queue {
    room: [u64; MAX_QUEUE_DEPTH],
    next: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { room: [0; MAX_QUEUE_DEPTH], next: 0 }
    }
}

impl Queue {
    /// The cycle from which the next instruction finds room.
    pub(crate) fn room(&self) -> u64 {
        self.room[self.next % MAX_QUEUE_DEPTH]
    }

    /// Keeps the instruction `depth` places after the present one out of the queue until cycle
    /// `released`.
    fn hold(&mut self, depth: u64, released: u64) {
        let later = &mut self.room[(self.next + depth as usize) % MAX_QUEUE_DEPTH];
        *later = released.max(*later);
    }

    /// Calls [`hold`](Self::hold), and moves on to the next instruction.
    pub(crate) fn enter(&mut self, depth: u64, released: u64) {
        self.hold(depth, released);
        self.next += 1;
    }
}

#[derive(Clone, Default)]
pub(crate) struct ScalarPipe {
    pub queue: Queue,
    free: u64,
    /// The last instruction had a bank conflict, so the next could not read ahead.
    had_conflict: bool,
}

impl ScalarPipe {
    /// Runs an instruction that issued in cycle `issue`. Returns the cycle in which a plain
    /// instruction would execute to have its result as late.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        issue: u64,
        scoreboard: &mut Scoreboard,
    ) -> u64 {
        let earliest = issue + machine[ScalarDelay];
        let ScalarTiming { passes, latency, has_conflict } = instr.scalar;
        let conflict =
            u64::from(has_conflict & std::mem::replace(&mut self.had_conflict, has_conflict));
        let (mut start, mut oldest) = (earliest.max(self.free + conflict), u64::MAX);
        instr.sources.each(|entry| {
            (start, oldest) = (start.max(scoreboard[entry]), oldest.min(scoreboard[entry]))
        });
        // An operand that is too old to be forwarded has to be read from the register file.
        start = start.max(std::hint::select_unpredictable(
            (oldest < earliest) & !instr.registers.scalar_reads.is_empty(),
            earliest + machine[ScalarRead],
            0,
        ));
        instr.results.each(|entry| scoreboard[entry] = start + u64::from(latency));
        self.queue.enter(machine[ScalarQueue], start + machine[ScalarRelease]);
        self.free = start + u64::from(passes);
        (start + u64::from(latency)).saturating_sub(machine[ScalarLatency])
    }
}

#[derive(Default)]
pub(crate) struct VectorPipe {
    pub queue: Queue,
    free: u64,
    /// The cycle from which the transcendental ALU, which runs beside the main one, is free.
    transcendental_free: u64,
    pub banks: Banks,
    /// The queue of the vector pipe's writes of SGPRs.
    masks: Queue,
    /// The places that instructions of several passes need as well.
    pub slow: Queue,
}

impl VectorPipe {
    /// Runs an instruction that `wave` issued in cycle `issue`, and returns the cycle of its first
    /// pass. `is_first` marks the wave's first vector instruction.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        (instr, timing): (&InstrTiming, &VectorTiming),
        (wave, mut issue): (u64, u64),
        is_first: bool,
        scoreboard: &mut Scoreboard,
    ) -> u64 {
        let masks = &instr.registers.scalar_writes;
        if !masks.is_empty() {
            issue = issue.max(self.masks.room());
            self.queue.hold(machine[MaskStage], issue + machine[MaskStage]);
        }
        let fetched = self.fetch(machine, instr, (wave, issue), is_first, scoreboard);
        // An instruction waits for earlier results in the queue's last stage, and for register
        // banks in the stage before.
        let released = (fetched + machine[VectorRelease]).saturating_sub(1);
        self.queue.hold(machine[VectorQueue] - 1, released);
        let mut start = fetched;
        instr.sources.each(|entry| start = start.max(scoreboard[entry]));

        let (last, ready) = (start + timing.last, start + timing.ready);
        self.free = last + 1;
        if instr.pipe == Pipe::Transcendental {
            self.transcendental_free = start + timing.passes;
        }
        instr.results.each(|entry| scoreboard[entry] = ready);
        if !masks.is_empty() {
            for &written in masks {
                let counter = if written & !1 == slot::VCC {
                    ScoreboardEntry::VECTOR_VCC
                } else {
                    ScoreboardEntry::VECTOR_MASKS
                };
                (scoreboard[ScoreboardEntry::mask(written)], scoreboard[counter]) =
                    (ready, last + machine[MaskRetire]);
            }
            self.masks.enter(machine[MaskQueue], start + machine[MaskRelease]);
        }
        self.queue.enter(machine[VectorQueue], start + machine[VectorRelease]);
        if timing.passes > 1 {
            self.slow.enter(machine[SlowQueue], start + machine[SlowRelease]);
        }
        start
    }

    /// The cycle in which the pipe is free and has every operand that is not forwarded.
    #[inline(always)]
    fn fetch(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        (wave, issue): (u64, u64),
        is_first: bool,
        scoreboard: &Scoreboard,
    ) -> u64 {
        let earliest = issue + machine[VectorDelay];
        let side = if instr.pipe == Pipe::Transcendental { self.transcendental_free } else { 0 };
        let (slot, read) = (earliest.max(self.free).max(side), earliest + machine[VectorRead]);
        let (registers, first) =
            (&instr.registers.vector_reads, if is_first { machine[FirstRead] } else { 0 });
        let is_forwarded = |register: u8| {
            scoreboard[ScoreboardEntry::vgpr(register)] + machine[Forwarding] >= earliest
        };
        let needs_read = !registers.iter().all(|&vgpr| is_forwarded(vgpr));
        let start = slot.max(if needs_read { read + first } else { 0 });
        if machine[BankLookahead] == 0 || instr.pipe == Pipe::Matrix {
            return start;
        }
        let request = OperandRequest {
            wave,
            registers,
            from: (read + first).max(slot.saturating_sub(machine[BankLookahead])),
            start,
            is_kept: self.free + machine[OperandBypass] > read || registers.len() > 3,
        };
        self.banks.read(machine, request, is_forwarded)
    }
}
