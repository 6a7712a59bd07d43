//! Records when the first wave's memory operations issue, and when its waits complete them.

use std::collections::BTreeSet;
use std::ops::Range;

use quadwave_isa::{BarrierOp, Body, CacheOp, Class, Counter, Location, Op, slot};
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_sanitize::{InFlight, Ticket};
use quadwave_wave::{Effects, LaneMask, Located, MemoryAccess, Observer, Space, Stop, Wave};

use super::stack::StackWatch;
use super::trial::Trial;
use crate::abi::layout::IMPLICIT_SGPRS;

const MOST_OPS: usize = 1 << 15;

/// The time at which an operation finishes if no wait completes it.
pub(super) const NEVER: usize = usize::MAX;

pub(super) enum OpKind {
    /// Accesses to one of global memory and LDS.
    Access(Vec<MemoryAccess>),
    Cache(CacheOp),
    BarrierSignal,
    BarrierWait,
    /// The stores that a caller may have left in flight.
    CallersStores,
}

/// An operation on shared memory. Its index in the recording is its time.
pub(super) struct MachineOp {
    pub kind: OpKind,
    pub instruction: usize,
    pub exec: LaneMask,
    /// A wait has completed it before the operation with this index.
    pub done: usize,
}

impl MachineOp {
    pub(super) fn accesses(&self) -> &[MemoryAccess] {
        if let OpKind::Access(accesses) = &self.kind { accesses } else { &[] }
    }
}

/// An operation that may be in flight.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub ticket: Ticket,
    /// `None` for a load of the caller.
    pub instruction: Option<usize>,
    pub writes_registers: bool,
    /// Its index in the recording, if it is there.
    pub op: Option<usize>,
}

#[derive(Default)]
pub(super) struct Recording {
    pub ops: Vec<MachineOp>,
    pub is_truncated: bool,
    /// The wave at its launch, and at its return if it returned.
    pub entry: Option<Box<Wave>>,
    pub exit: Option<Box<Wave>>,
    /// The wave of a chain function, if it ended in a chain call.
    pub chained: Option<Box<Wave>>,
    pub stack: StackWatch,
    /// The function's own calls of outside functions, with the implicit inputs that they pass.
    pub calls: BTreeSet<(usize, [u64; 4])>,
    /// The last instruction that ran.
    pub last: Option<usize>,
    /// What is in flight, now or at the end.
    pub pending: Vec<Pending>,
    /// The first instruction that uses a register while the caller's operations on this counter may.
    pub early_use: Option<(usize, Counter)>,
    /// Each instruction at which a wave's LDS accesses first reach higher, with that access.
    pub lds_peaks: Vec<(usize, MemoryAccess)>,
    /// An instruction that accesses scratch.
    pub scratch_user: Option<usize>,
}

impl Recording {
    /// Runs the workload again, and records its first workgroup.
    pub(super) fn of(trial: &Trial) -> Result<Self, Error> {
        let (mut recording, is_called) = (Self::default(), trial.layout.convention.is_called());
        let (has_callers_loads, stack) = (trial.is_compiled(), StackWatch::new(trial));
        let (is_chained, own_code) = (trial.layout.function.is_chained(), trial.own_code());
        let outside = trial.first_stand_in().filter(|_| trial.has_outside_calls());
        let make = || Recorder {
            is_called,
            has_callers_loads,
            is_chained,
            own_code: own_code.clone(),
            outside,
            recording: Recording { stack: stack.clone(), ..Recording::default() },
            ..Recorder::default()
        };
        let watch = Watch::new(Selection::Waves(0..1), make, |report| recording = report);
        trial.workload.execute(Some(watch))?;
        Ok(recording)
    }
}

#[derive(Default)]
struct Recorder {
    is_called: bool,
    /// The caller may have left loads in flight, besides stores.
    has_callers_loads: bool,
    is_chained: bool,
    /// The offsets of the function's own code, and of the first stand-in if it calls any.
    own_code: Range<u32>,
    outside: Option<u32>,
    /// The last instruction was the function's own.
    was_in_own_code: bool,
    member: usize,
    in_flight: InFlight,
    recording: Recording,
}

impl Recorder {
    fn push(&mut self, kind: OpKind, instruction: usize, exec: LaneMask) -> Option<usize> {
        let Recording { ops, is_truncated, .. } = &mut self.recording;
        *is_truncated |= ops.len() == MOST_OPS;
        ops.extend((!*is_truncated).then_some(MachineOp { kind, instruction, exec, done: NEVER }));
        (!*is_truncated).then(|| ops.len() - 1)
    }

    fn retire(&mut self) {
        let Recording { ops, pending, .. } = &mut self.recording;
        let now = ops.len();
        pending.retain(|pending| {
            let is_finished = self.in_flight.is_finished(pending.ticket);
            if let Some(op) = pending.op.filter(|_| is_finished) {
                ops[op].done = now;
            }
            !is_finished
        });
    }

    /// Records the operations that an instruction has left in flight.
    fn issue(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let writes_registers = !at.instruction.writes(wave.target()).is_empty();
        let instruction = Some(at.index);
        for space in [Space::Global, Space::Lds, Space::Scratch] {
            let own = effects.accesses.iter().filter(|access| access.space == space);
            let own = Vec::from_iter(own.copied());
            let kind = match at.instruction.info().class {
                Class::Cache(op) if space == Space::Global => Some(OpKind::Cache(op)),
                // Such as a permute, or a load that a range check drops.
                _ if effects.accesses.is_empty() && space == Space::Global => None,
                _ if own.is_empty() => continue,
                _ => (space != Space::Scratch).then_some(OpKind::Access(own)),
            };
            let op = kind.and_then(|kind| self.push(kind, at.index, effects.exec));
            let ticket = self.in_flight.last(space);
            self.recording.pending.push(Pending { ticket, instruction, writes_registers, op });
        }
    }

    /// A counter on which an operation of the caller may still hold a register that `at` uses.
    fn callers_counter(&self, at: &Located, wave: &Wave) -> Option<Counter> {
        let callers = self.recording.pending.iter().take_while(|own| own.instruction.is_none());
        let mut queues = callers.filter(|own| own.writes_registers).map(|own| own.ticket.queue());
        queues.find(|queue| {
            let (reads, writes) =
                (at.instruction.reads(wave.target()), at.instruction.writes(wave.target()));
            let is_vgpr = |location: &Location| matches!(location, Location::Vector(_));
            let is_sgpr = |location: &Location| {
                matches!(location, Location::Scalar(slots) if slots.first < slot::TTMP)
            };
            match queue {
                Counter::Scalar => reads.iter().chain(&writes).any(is_sgpr),
                Counter::Export => writes.iter().any(is_vgpr),
                _ => reads.iter().chain(&writes).any(is_vgpr),
            }
        })
    }

    fn follow_calls(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        let (is_own, recording) = (self.own_code.contains(&at.offset), &mut self.recording);
        let is_outside = self.outside.is_some_and(|first| at.offset >= first);
        recording.stack.follow(at, wave, effects, [is_own, is_outside]);
        let (last, was_own) = (
            recording.last.replace(at.index),
            std::mem::replace(&mut self.was_in_own_code, is_own),
        );
        if let Some(call) = last.filter(|_| was_own && is_outside) {
            recording.calls.insert((call, implicit_inputs(wave)));
        }
        if self.is_chained && is_outside && at.instruction.op() == Op::S_ENDPGM {
            recording.chained = Some(wave.clone().into());
        }
    }

    fn note_local_memory(&mut self, at: &Located, effects: &Effects) {
        let Recording { lds_peaks, scratch_user, .. } = &mut self.recording;
        for access in &effects.accesses {
            let is_peak = || lds_peaks.last().is_none_or(|(_, peak)| access.address > peak.address);
            match access.space {
                Space::Lds if is_peak() => lds_peaks.push((at.index, *access)),
                Space::Scratch => *scratch_user = scratch_user.or(Some(at.index)),
                _ => {}
            }
        }
    }
}

impl Observer for Recorder {
    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        self.note_local_memory(at, effects);
        if self.member != 0 {
            return;
        }
        self.follow_calls(at, wave, effects);
        if self.recording.early_use.is_none() {
            self.recording.early_use =
                self.callers_counter(at, wave).map(|queue| (at.index, queue));
        }
        let class = at.instruction.info().class;
        if let Class::Barrier(op) = class {
            if matches!(op, BarrierOp::SignalAndWait | BarrierOp::Signal | BarrierOp::SignalIsFirst)
            {
                self.push(OpKind::BarrierSignal, at.index, effects.exec);
            }
            if matches!(op, BarrierOp::SignalAndWait | BarrierOp::Wait) {
                self.push(OpKind::BarrierWait, at.index, effects.exec);
            }
        } else if !matches!(at.instruction.body, Body::Vector(_) | Body::Dual(_)) {
            let has_issued = self.in_flight.follow(&at.instruction, wave);
            self.retire();
            if has_issued {
                self.issue(at, wave, effects);
            } else if let Class::Cache(op) = class {
                self.push(OpKind::Cache(op), at.index, effects.exec);
            }
        }
    }
}

impl Watcher for Recorder {
    type Report = Recording;

    fn launched(&mut self, start: &WaveStart, wave: &Wave) {
        if start.member == 0 && (self.is_called || self.outside.is_some()) {
            self.recording.entry = Some(wave.clone().into());
        }
        if start.member != 0 || !self.is_called {
            return;
        }
        let chip = wave.target().chip();
        let counters = if self.has_callers_loads { &Counter::ALL[..] } else { &[Counter::Store] };
        for &counter in counters {
            let is_store = counter == Counter::Store;
            let queue = if counter == Counter::Scalar { counter } else { counter.on(chip) };
            let op = is_store.then(|| self.push(OpKind::CallersStores, 0, wave.exec())).flatten();
            let ticket = self.in_flight.issue(queue, chip);
            let pending = Pending { ticket, instruction: None, writes_registers: !is_store, op };
            self.recording.pending.push(pending);
        }
    }

    fn switched(&mut self, member: usize) {
        self.member = member;
    }

    fn finished(&mut self, member: usize, wave: &Wave, stop: &Stop) {
        if member == 0 && *stop == Stop::Returned {
            self.recording.exit = Some(wave.clone().into());
        }
    }

    fn report(&mut self) -> Option<Recording> {
        Some(std::mem::take(&mut self.recording))
    }
}

/// The 64 bits in two SGPRs.
pub(super) fn pair(wave: &Wave, first: u8) -> u64 {
    u64::from(wave.sgpr(first + 1)) << 32 | u64::from(wave.sgpr(first))
}

/// The implicit inputs of 64 bits, as a callee finds them.
fn implicit_inputs(wave: &Wave) -> [u64; 4] {
    std::array::from_fn(|input| pair(wave, IMPLICIT_SGPRS[input].0.start))
}
