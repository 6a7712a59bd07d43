//! The pipes that the waves of a SIMD share. Each takes instructions into a queue and executes them
//! in order, so one that waits for an operand holds up every wave.

use quadwave_isa::Pipe;

use crate::Figure::*;
use crate::banks::{Banks, Request};
use crate::{Machine, Op};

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
        self.room[self.next]
    }

    /// The instruction `depth` after this one must wait until it is released.
    fn hold(&mut self, depth: u64, released: u64) {
        let later = &mut self.room[(self.next + depth as usize) % DEEPEST];
        *later = released.max(*later);
    }

    /// Does the same, and goes on to the next instruction.
    pub(crate) fn enter(&mut self, depth: u64, released: u64) {
        self.hold(depth, released);
        self.next = (self.next + 1) % DEEPEST;
    }
}

/// For each register of a wave, when a dependent instruction can execute.
#[derive(Clone)]
pub(crate) struct Scoreboard {
    /// As far as the program names them.
    pub vectors: Vec<u64>,
    scalars: Vec<u64>,
    /// The scalar slots again, for what the vector pipe writes to them.
    masks: Vec<u64>,
    /// The wave has issued a vector instruction.
    has_begun: bool,
}

impl Scoreboard {
    pub(crate) fn new(vectors: usize, scalars: usize) -> Self {
        let [vectors, scalars, masks] = [vectors, scalars, scalars].map(|count| vec![0; count]);
        Self { vectors, scalars, masks, has_begun: false }
    }

    pub(crate) fn clear(&mut self) {
        for times in [&mut self.vectors, &mut self.scalars, &mut self.masks] {
            times.fill(0);
        }
        self.has_begun = false;
    }
}

/// The cycle of an instruction's last pass, and the one in which its result can be used.
#[derive(Clone, Copy)]
pub(crate) struct Execution {
    pub last: u64,
    pub ready: u64,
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
        op: &Op,
        issue: u64,
        board: &mut Scoreboard,
    ) -> u64 {
        let earliest = issue + machine[ScalarDelay];
        let available = |&slot: &u8| {
            let ready = board.scalars[usize::from(slot)];
            std::hint::select_unpredictable(
                ready >= earliest,
                ready,
                earliest + machine[ScalarRead],
            )
        };
        let start = op.scalar_reads.iter().map(available).fold(earliest.max(self.free), u64::max);
        op.scalar_writes
            .iter()
            .for_each(|&slot| board.scalars[usize::from(slot)] = start + machine[ScalarLatency]);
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
    /// `wave` tells the registers of different waves apart.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        op: &Op,
        (wave, mut issue, repeats): (u64, u64, u64),
        board: &mut Scoreboard,
    ) -> Execution {
        if !op.scalar_writes.is_empty() {
            issue = issue.max(self.masks.room());
            self.queue.hold(machine[MaskStage], issue + machine[MaskStage]);
        }
        let fetched = self.fetch(machine, op, (wave, issue), board);
        // Results are waited for in the last place of the queue, and banks in the one before.
        let released = (fetched + machine[VectorRelease]).saturating_sub(1);
        self.queue.hold(machine[VectorQueue] - 1, released);
        let values = if op.reads_scalar_values { &op.scalar_reads[..] } else { &[] };
        let start = (op.vector_reads.iter().map(|&it| board.vectors[usize::from(it)]))
            .chain(values.iter().map(|&it| board.masks[usize::from(it)]))
            .fold(fetched, u64::max);

        let (passes, is_transcendental) =
            (u64::from(op.passes) * repeats, op.pipe == Pipe::Transcendental);
        // A dependent instruction begins with the first half, whose result comes first.
        let (last, latency) = match is_transcendental && machine[TranscendentalLatency] > 1 {
            true => (start + passes - u64::from(op.passes), machine[TranscendentalLatency]),
            false => (start + passes - 1, machine[VectorLatency]),
        };
        let ready = last + latency;
        self.free = last + 1;
        if is_transcendental {
            self.transcendental_free = start + passes;
        }
        op.vector_writes.iter().for_each(|&it| board.vectors[usize::from(it)] = ready);
        if !op.scalar_writes.is_empty() {
            op.scalar_writes.iter().for_each(|&it| board.masks[usize::from(it)] = ready);
            self.masks.enter(machine[MaskQueue], start + machine[MaskRelease]);
        }
        match passes {
            1 => self.queue.enter(machine[VectorQueue], start + machine[VectorRelease]),
            _ => self.queue.enter(machine[SlowQueue], start + machine[SlowRelease]),
        }
        Execution { last, ready }
    }

    /// The cycle in which the pipe is free and has every operand that is not forwarded.
    #[inline(always)]
    fn fetch(
        &mut self,
        machine: &Machine,
        op: &Op,
        (wave, issue): (u64, u64),
        board: &mut Scoreboard,
    ) -> u64 {
        let earliest = issue + machine[VectorDelay];
        let side = if op.pipe == Pipe::Transcendental { self.transcendental_free } else { 0 };
        let (slot, read) = (earliest.max(self.free).max(side), earliest + machine[VectorRead]);
        let first =
            if std::mem::replace(&mut board.has_begun, true) { 0 } else { machine[FirstRead] };
        let is_forwarded =
            |register: u8| board.vectors[usize::from(register)] + machine[Forwarding] >= earliest;
        let needs_read = !op.vector_reads.iter().all(|&it| is_forwarded(it));
        let start = slot.max(if needs_read { read + first } else { 0 });
        if machine[BankLookahead] == 0 || op.pipe == Pipe::Matrix {
            return start;
        }
        let request = Request {
            wave,
            registers: &op.vector_reads,
            from: read.max(slot.saturating_sub(machine[BankLookahead])),
            start,
            is_kept: self.free + machine[OperandBypass] > read || op.vector_reads.len() > 3,
        };
        self.banks.read(machine, request, is_forwarded)
    }
}
