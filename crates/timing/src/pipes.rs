//! The pipes that the waves of a SIMD share. Each takes instructions into a queue and executes them
//! in order, so one that waits for an operand holds up every wave.

use quadwave_isa::{Pipe, slot};

use crate::Param::*;
use crate::banks::{Banks, OperandRequest};
use crate::scoreboard::{Scoreboard, ScoreboardEntry};
use crate::vector_timing::VectorTiming;
use crate::{InstrTiming, Machine};

/// The most instructions in a queue.
pub(crate) const DEEPEST: usize = 64;

/// When the instructions that are still to come find room.
#[derive(Clone)]
pub(crate) struct Queue {
    room: [u64; DEEPEST],
    next: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { room: [0; DEEPEST], next: 0 }
    }
}

impl Queue {
    pub(crate) fn room(&self) -> u64 {
        self.room[self.next % DEEPEST]
    }

    /// The instruction `depth` after this one must wait until it is released.
    fn hold(&mut self, depth: u64, released: u64) {
        let later = &mut self.room[(self.next + depth as usize) % DEEPEST];
        *later = released.max(*later);
    }

    /// Does the same, and goes on to the next instruction.
    pub(crate) fn enter(&mut self, depth: u64, released: u64) {
        self.hold(depth, released);
        self.next += 1;
    }
}

#[derive(Clone, Default)]
pub(crate) struct ScalarPipe {
    pub queue: Queue,
    free: u64,
}

impl ScalarPipe {
    /// Returns the cycle of its execution.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        instr: &InstrTiming,
        issue: u64,
        scoreboard: &mut Scoreboard,
    ) -> u64 {
        let earliest = issue + machine[ScalarDelay];
        let (mut start, mut oldest) = (earliest.max(self.free), u64::MAX);
        instr.sources.each(|place| {
            (start, oldest) = (start.max(scoreboard[place]), oldest.min(scoreboard[place]))
        });
        // A result that is no longer in the pipe has to be read.
        start = start.max(std::hint::select_unpredictable(
            (oldest < earliest) & !instr.registers.scalar_reads.is_empty(),
            earliest + machine[ScalarRead],
            0,
        ));
        instr.results.each(|place| scoreboard[place] = start + machine[ScalarLatency]);
        self.queue.enter(machine[ScalarQueue], start + machine[ScalarRelease]);
        self.free = start + 1;
        start
    }
}

#[derive(Clone, Default)]
pub(crate) struct VectorPipe {
    pub queue: Queue,
    free: u64,
    /// Transcendentals run beside the rest.
    transcendental_free: u64,
    banks: Banks,
    /// Its writes of SGPRs.
    masks: Queue,
}

impl VectorPipe {
    /// `wave` tells the registers of different waves apart. Returns the cycle of its first pass.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        (instr, vector_timing): (&InstrTiming, &VectorTiming),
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
        // Results are waited for in the last place of the queue, and banks in the one before.
        let released = (fetched + machine[VectorRelease]).saturating_sub(1);
        self.queue.hold(machine[VectorQueue] - 1, released);
        let mut start = fetched;
        instr.sources.each(|place| start = start.max(scoreboard[place]));

        let (last, ready) = (start + vector_timing.last, start + vector_timing.ready);
        self.free = last + 1;
        if instr.pipe == Pipe::Transcendental {
            self.transcendental_free = start + vector_timing.passes;
        }
        instr.results.each(|place| scoreboard[place] = ready);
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
        self.queue.enter(vector_timing.queue[0], start + vector_timing.queue[1]);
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
        let needs_read = !registers.iter().all(|&it| is_forwarded(it));
        let start = slot.max(if needs_read { read + first } else { 0 });
        if machine[BankLookahead] == 0 || instr.pipe == Pipe::Matrix {
            return start;
        }
        let request = OperandRequest {
            wave,
            registers,
            from: read.max(slot.saturating_sub(machine[BankLookahead])),
            start,
            is_kept: self.free + machine[OperandBypass] > read || registers.len() > 3,
        };
        self.banks.read(machine, request, is_forwarded)
    }
}
