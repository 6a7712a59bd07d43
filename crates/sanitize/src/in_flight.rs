//! Which of a wave's memory operations its waits have completed.

use quadwave_isa::{Body, Chip, Counter, Instruction, Wait};
use quadwave_wave::{Space, Wave};

use crate::async_op::AsyncOp;

const SERIAL_BITS: u32 = 29;
const SERIAL_MASK: u32 = (1 << SERIAL_BITS) - 1;

/// Names an operation of one wave: its queue, and its serial number there, which wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u32);

impl Ticket {
    /// The operation's queue. Scalar operations have their own on every chip.
    pub fn queue(self) -> Counter {
        Counter::ALL[(self.0 >> SERIAL_BITS) as usize]
    }
}

/// The operations that finish in the order in which they issued.
#[derive(Clone, Copy, Default)]
struct Queue {
    issued: u32,
    /// How many of the newest may be unfinished.
    pending: u8,
}

/// The unfinished operations of one wave.
#[derive(Clone, Default)]
pub struct InFlight {
    queues: [Queue; Counter::ALL.len()],
    /// The last instruction's operations: on memory, and on LDS. They differ for a flat one.
    last: [Ticket; 2],
    /// How many of the newest LDS operations came after the last wait for `vm_vsrc(0)`.
    unsent_lds: u8,
}

impl InFlight {
    /// Applies an instruction that `wave` has executed. Returns whether it left an operation in
    /// flight.
    pub fn follow(&mut self, instruction: &Instruction, wave: &Wave) -> bool {
        let chip = wave.target().chip();
        let async_op = AsyncOp::of(instruction, chip);
        self.apply(instruction, &instruction.waits(chip), async_op, wave);
        async_op.is_some()
    }

    /// The same, with the instruction's waits and operation already worked out.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        instruction: &Instruction,
        waits: &[Wait],
        async_op: Option<AsyncOp>,
        wave: &Wave,
    ) {
        let chip = wave.target().chip();
        for &Wait { counter, count, register } in waits {
            let most = counter.maximum(chip);
            let count = (count + register.map_or(0, |slot| wave.sgpr(slot) as u8 & most)) & most;
            let queue = &mut self.queues[counter as usize];
            // Scalar operations finish in any order, so only a wait for zero covers them.
            if counter != Counter::Scalar {
                queue.pending = queue.pending.min(count);
            }
            if count == 0 && counter == Counter::Scalar.on(chip) {
                self.queues[Counter::Scalar as usize].pending = 0;
            }
        }
        let is_scalar = matches!(instruction.body, Body::Scalar(_) | Body::ScalarMemory(_));
        if let Some(AsyncOp { counter, is_flat, .. }) = async_op {
            let own = self.issue(if is_scalar { Counter::Scalar } else { counter }, chip);
            self.last = [own, if is_flat { self.issue(Counter::Lds, chip) } else { own }];
        } else if is_scalar && instruction.depctr(chip).is_some_and(|wait| wait.vm_vsrc == Some(0))
        {
            self.unsent_lds = 0;
        }
    }

    /// Adds an operation to a queue.
    pub fn issue(&mut self, counter: Counter, chip: &'static Chip) -> Ticket {
        let queue = &mut self.queues[counter as usize];
        queue.issued = (queue.issued + 1) & SERIAL_MASK;
        // The hardware stalls a wave whose counter is full.
        queue.pending = (queue.pending + 1).min(counter.maximum(chip));
        self.unsent_lds = self.unsent_lds.saturating_add((counter == Counter::Lds).into());
        Ticket((counter as u32) << SERIAL_BITS | queue.issued)
    }

    /// The operation with which the last instruction accesses `space`.
    #[inline]
    pub fn last(&self, space: Space) -> Ticket {
        self.last[usize::from(space == Space::Lds)]
    }

    /// How many operations have followed this one in its queue.
    fn age(&self, ticket: Ticket) -> u32 {
        self.queues[ticket.queue() as usize].issued.wrapping_sub(ticket.0) & SERIAL_MASK
    }

    /// Whether a wait has completed the operation.
    pub fn is_finished(&self, ticket: Ticket) -> bool {
        self.age(ticket) >= self.queues[ticket.queue() as usize].pending.into()
    }

    /// Whether this is an LDS operation that has left the wave, as `vm_vsrc(0)` ensures. A compute
    /// unit keeps such operations in order.
    pub(crate) fn has_sent_to_lds(&self, ticket: Ticket) -> bool {
        ticket.queue() == Counter::Lds && self.age(ticket) >= self.unsent_lds.into()
    }
}
