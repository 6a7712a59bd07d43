//! The pipes that the waves of a SIMD share. Each takes instructions into a queue and executes them
//! in order, so one that waits for an operand holds up every wave.

use quadwave_isa::Pipe;

use crate::Figure::*;
use crate::{Machine, Op};

/// The most instructions in a queue.
pub(crate) const DEEPEST: usize = 64;
const BANKS: usize = 4;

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
    pub(crate) fn enter(&mut self, depth: u64, released: u64) {
        let later = &mut self.room[(self.next + depth as usize) % DEEPEST];
        *later = released.max(*later);
        self.next = (self.next + 1) % DEEPEST;
    }
}

/// For each register of a wave, when a dependent instruction can execute.
#[derive(Clone)]
pub(crate) struct Scoreboard {
    /// As far as the program names them.
    pub vectors: Vec<u64>,
    pub scalars: Vec<u64>,
    /// The wave has issued a vector instruction.
    pub has_begun: bool,
}

/// The cycle of an instruction's last pass, and the one in which its result can be used.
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
    banks_free: [u64; BANKS],
    /// The wave and register that each operand's place read last from each bank.
    held: [[(u64, u8); BANKS]; 6],
}

impl VectorPipe {
    /// `wave` tells the registers of different waves apart.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        machine: &Machine,
        op: &Op,
        (wave, issue, repeats): (u64, u64, u64),
        board: &mut Scoreboard,
    ) -> Execution {
        let is_transcendental = op.pipe == Pipe::Transcendental;
        let earliest = issue + machine[VectorDelay];
        let slot = earliest.max(self.free).max(if is_transcendental {
            self.transcendental_free
        } else {
            0
        });
        let mut start =
            op.vector_reads.iter().map(|it| board.vectors[usize::from(it.0)]).fold(slot, u64::max);
        let fetched = earliest
            + machine[VectorRead]
            + if std::mem::replace(&mut board.has_begun, true) { 0 } else { machine[FirstRead] };
        let is_forwarded =
            |register: u8| board.vectors[usize::from(register)] + machine[Forwarding] >= earliest;
        for &(register, place) in op.vector_reads.iter().filter(|it| !is_forwarded(it.0)) {
            let bank = usize::from(register) % BANKS;
            let was_held =
                std::mem::replace(&mut self.held[usize::from(place)][bank], (wave, register))
                    == (wave, register);
            start = start.max(fetched);
            if machine[BankLookahead] != 0 && !was_held && op.pipe != Pipe::Matrix {
                let read = self.banks_free[bank]
                    .max(slot.saturating_sub(machine[BankLookahead]))
                    .max(earliest + machine[VectorRead]);
                (self.banks_free[bank], start) = (read + 1, start.max(read));
            }
        }
        let passes = u64::from(op.passes) * repeats;
        // A dependent instruction begins with the first half, whose result comes first.
        let (last, latency) = match is_transcendental && machine[TranscendentalLatency] > 1 {
            true => (start + passes - u64::from(op.passes), machine[TranscendentalLatency]),
            false => (start + passes - 1, machine[VectorLatency]),
        };
        self.free = last + 1;
        if is_transcendental {
            self.transcendental_free = start + passes;
        }
        op.vector_writes
            .iter()
            .for_each(|&register| board.vectors[usize::from(register)] = last + latency);
        match passes {
            1 => self.queue.enter(machine[VectorQueue], start + machine[VectorRelease]),
            _ => self.queue.enter(machine[SlowQueue], start + machine[SlowRelease]),
        }
        Execution { last, ready: last + latency }
    }
}
