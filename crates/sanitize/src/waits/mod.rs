//! Models the wait counters (`vmcnt`, `lgkmcnt` and so on), to tell whether a result has been
//! waited for.

mod conflict;
mod pending;

use quadwave_isa::{Chip, Counter, Wait};
use quadwave_wave::{AccessKind, Barrier};

use self::pending::Pending;
use crate::async_op::{AsyncOp, Order};
use crate::event::Event;
use crate::finding::Problem;
use crate::registers::{EXEC_BITS, RegisterSet, SCC};

/// The operations that one wave has in flight.
#[derive(Default)]
pub(crate) struct Waits {
    /// Oldest first. The counters' sizes and the number of registers bound its length.
    pending: Vec<Pending>,
    /// The union of their registers.
    busy: RegisterSet,
    /// Some pending operation loads into LDS.
    is_lds_busy: bool,
}

impl Waits {
    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.pending.clear();
        (self.busy, self.is_lds_busy) = Default::default();
    }

    /// Applies an executed instruction's waits, and adds what it leaves in flight. Returns a
    /// problem if it used something that was still busy.
    #[inline]
    pub(crate) fn follow(&mut self, event: Event) -> Option<Problem> {
        let problem = if self.is_idle() { None } else { self.check(event) };
        if let Some(async_op) = event.info.async_op {
            self.issue(async_op, event);
        }
        problem
    }

    #[inline]
    fn check(&mut self, event: Event) -> Option<Problem> {
        let info = event.info;
        for &Wait { counter, count, register } in &info.waits {
            let most = counter.maximum(event.wave.target().chip());
            let added = register.map_or(0, |slot| event.wave.sgpr(slot) as u8 & most);
            self.wait(counter, (count + added) & most);
        }
        // A barrier's wait also covers the SCC of its `s_barrier_signal_isfirst`.
        if info.barrier == Some(Barrier::Wait) {
            self.retain(|pending| pending.registers.scalars != 1 << SCC);
        }
        let [reads, writes] = conflict::registers(event);
        if !self.is_lds_busy && self.busy.and(reads.or(writes)).is_empty() {
            return None;
        }
        conflict::find(&self.pending, event, [reads, writes])
    }

    fn issue(&mut self, async_op: AsyncOp, Event { info, instruction, wave, effects, .. }: Event) {
        let registers = match async_op.order {
            Order::Export => RegisterSet { scalars: EXEC_BITS, ..info.reads },
            _ => info.writes,
        };
        let lds_start = (effects.accesses.iter().filter(|_| async_op.loads_into_lds).take(2))
            .find(|access| access.kind == AccessKind::Write)
            .map(|access| access.address.wrapping_sub(4 * u64::from(access.lane.unwrap_or(0))));
        let lanes = effects.written.bits();
        let whole = Pending { async_op, instruction, registers, lanes, lds_start };
        // An operation with no result matters only for counting how far older ones have got.
        if self.is_idle() && !whole.holds_anything() {
            return;
        }
        let chip = wave.target().chip();
        if !async_op.is_flat {
            return self.push(whole, chip);
        }
        let lds_lanes = async_op.lds_lanes(effects);
        let lds_order = if async_op.order == Order::None { Order::None } else { Order::Lds };
        let to_lds = AsyncOp { counter: Counter::Lds.on(chip), order: lds_order, ..async_op };
        for (async_op, lanes) in [(async_op, lanes & !lds_lanes), (to_lds, lds_lanes)] {
            let registers = if lanes == 0 { RegisterSet::default() } else { registers };
            self.push(Pending { async_op, registers, lanes, ..whole }, chip);
        }
    }

    fn push(&mut self, mut new: Pending, chip: &'static Chip) {
        let counter = new.async_op.counter;
        if new.async_op.order == Order::None {
            if !new.holds_anything() {
                return;
            }
            // A wait that covers the new operation covers these too, so one entry serves for both.
            self.pending.retain_mut(|old| {
                if (old.async_op.order, old.async_op.counter) != (Order::None, counter) {
                    return true;
                }
                if old.registers == new.registers && old.async_op.halves == new.async_op.halves {
                    new.lanes |= old.lanes;
                    return false;
                }
                old.registers.scalars &= !new.registers.scalars;
                old.holds_anything()
            });
        }
        self.pending.push(new);
        self.busy = self.busy.or(new.registers);
        self.is_lds_busy |= new.lds_start.is_some();
        // The hardware stalls a wave whose counter is full, which acts as a wait.
        let most = counter.maximum(chip);
        if self.pending.len() > most.into() {
            self.wait(counter, most);
        }
    }

    /// Retires the operations that a wait until `counter` is at most `count` proves finished.
    #[inline]
    fn wait(&mut self, counter: Counter, count: u8) {
        let queue = |pending: &Pending| {
            pending.async_op.order.queue().filter(|_| pending.async_op.counter == counter)
        };
        if count == 0 {
            return self.retain(|pending| pending.async_op.counter != counter);
        }
        // An operation is finished if at least `count` follow it in its queue.
        let mut newer = [0; 2];
        self.pending.iter().filter_map(queue).for_each(|queue| newer[queue] += 1);
        self.retain(|pending| {
            queue(pending).is_none_or(|queue| {
                newer[queue] -= 1;
                newer[queue] < usize::from(count)
            })
        });
    }

    #[inline]
    fn retain(&mut self, keep: impl FnMut(&Pending) -> bool) {
        self.pending.retain(keep);
        (self.busy, self.is_lds_busy) = Default::default();
        for pending in &self.pending {
            self.busy = self.busy.or(pending.registers);
            self.is_lds_busy |= pending.lds_start.is_some();
        }
        if self.busy.is_empty() && !self.is_lds_busy {
            self.pending.clear();
        }
    }
}
