//! Follows one lane through a launch, and builds its data-flow graph.
//!
//! Values that cross lanes are taken to come from the traced lane. The graph only proposes inputs,
//! and a real run then shows what they do, so such errors cost coverage and never a verdict.

mod alu;
mod memory;
pub(super) mod state;

use std::sync::Arc;

use quadwave_isa::{Body, ConditionRegister, Location, slot};
use quadwave_wave::{Effects, Located, Observer, Wave};

use self::state::{Decoded, Register, Tracer};
use super::observe::LaunchObserver;

impl Tracer<'_> {
    fn decode(&mut self, at: &Located, wave: &Wave) -> Arc<Decoded> {
        let decode = || Decoded {
            writes: at.instruction.writes(wave.target()),
            reads: at.instruction.reads(wave.target()),
            operations: alu::operations(&at.instruction, wave.target()),
            needs_a_lane: at.instruction.needs_a_lane(),
        };
        self.decoded.entry(at.index).or_insert_with(|| decode().into()).clone()
    }
}

impl LaunchObserver for Tracer<'_> {
    fn resume(&mut self, number: u64, wave: &Wave) -> bool {
        if number == self.witness.wave && self.trace.executed == 0 {
            self.argument_segment = self.sources.argument_segment(wave);
            self.count_table = self.sources.count_table(wave);
            for (slot, input) in self.sources.sgprs() {
                self.scalars[usize::from(slot)] = self.leaf(input, wave.sgpr(slot));
            }
            for (vgpr, input) in self.sources.vgprs(self.witness.lane) {
                self.vectors[usize::from(vgpr)] = self.leaf(input, self.vector(vgpr, wave).bits);
            }
        }
        number == self.witness.wave
    }
}

impl Observer for Tracer<'_> {
    fn before(&mut self, at: &Located, wave: &Wave) {
        if self.is_full() {
            return;
        }
        self.trace.executed += 1;
        let (decoded, is_on) = (self.decode(at, wave), wave.exec().contains(self.witness.lane));
        if let Some(condition) = at.instruction.info().condition() {
            let flag = match condition.register {
                ConditionRegister::Scc => self.scc(wave),
                ConditionRegister::Vcc => self.mask_word(slot::VCC, wave),
                ConditionRegister::Exec => self.mask_word(slot::EXEC, wave),
            };
            // A branch that another lane came to says nothing about this one.
            if is_on || self.was_on {
                self.decide(at, flag);
            }
        } else if decoded.needs_a_lane && std::mem::replace(&mut self.was_on, is_on) && !is_on {
            self.decide(at, self.mask_word(slot::EXEC, wave));
        }
        self.was_on |= is_on;
        let [first, second] = &decoded.operations;
        match &at.instruction.body {
            Body::Scalar(alu) => self.scalar_alu(at, alu, &decoded, wave),
            Body::Vector(alu) => {
                self.vector_alu(at, at.instruction.op(), alu, first.as_ref(), wave);
            }
            Body::Dual([x, y]) => {
                self.vector_alu(at, x.opcode.op(), &x.alu, first.as_ref(), wave);
                self.vector_alu(at, y.opcode.op(), &y.alu, second.as_ref(), wave);
            }
            _ => self.before_access(at, wave),
        }
    }

    fn after(&mut self, at: &Located, wave: &Wave, effects: &Effects) {
        if self.is_full() {
            return;
        }
        let is_written = effects.written.contains(self.witness.lane);
        self.after_access(at, wave, effects);
        for &location in &self.decode(at, wave).writes {
            match location {
                Location::Scalar(slots) => self.scalars[slots.indices()].fill(None),
                Location::Vector(vgprs) if is_written => self.vectors[vgprs.indices()].fill(None),
                Location::Vector(_) => {}
                Location::Scc => self.scc = None,
            }
        }
        let mut results = std::mem::take(&mut self.results);
        for (register, from) in results.drain(..) {
            if is_written || !matches!(register, Register::Vector(_)) {
                self.set(register, from);
            }
        }
        self.results = results;
    }
}
