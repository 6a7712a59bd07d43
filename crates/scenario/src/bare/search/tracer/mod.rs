//! Follows one lane through a launch, and builds its data-flow graph.
//!
//! Values that cross lanes are taken to come from the traced lane. The graph only proposes inputs,
//! and a real run then shows what they do, so such errors cost coverage and never a verdict.

mod alu;
mod memory;

use std::sync::Arc;

use quadwave_isa::{Body, ConditionRegister, Location, Operand, ValueType, slot};
use quadwave_wave::{Effects, Located, Observer, Space, Wave};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::Witness;
use super::graph::{Graph, Output, TracedWord};
use super::input::Input;
use super::observe::LaunchObserver;
use super::operation::Operation;
use super::sources::InputMap;

/// The graph stops growing at this many nodes.
const NODES: usize = 1 << 16;

/// What decided a conditional branch, or whether the traced lane was on at a vector instruction.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    /// SCC, or the word of VCC or EXEC that has the traced lane's bit.
    pub flag: TracedWord,
    /// The two sides of the last compare before it.
    pub compared: [u32; 2],
}

/// What following a lane showed.
#[derive(Default)]
pub(super) struct Trace {
    pub graph: Graph,
    /// By instruction: its first and its last decision.
    pub decisions: FxHashMap<usize, [Decision; 2]>,
    /// The instructions that stored to LDS at an address that depends on guessed data.
    pub data_dependent_lds_stores: FxHashSet<usize>,
    /// Instructions executed.
    pub executed: u64,
}

#[derive(Clone, Copy)]
enum Register {
    Scalar(usize),
    Vector(usize),
    Scc,
}

/// What is worked out once for each instruction.
struct Decoded {
    writes: Vec<Location>,
    reads: Vec<Location>,
    /// The second is that of a VOPD pair's second half.
    operations: [Option<Arc<Operation>>; 2],
    needs_a_lane: bool,
}

pub(super) struct Tracer<'a> {
    pub trace: Trace,
    sources: InputMap<'a>,
    witness: Witness,
    decoded: FxHashMap<usize, Arc<Decoded>>,
    scalars: [Option<Output>; slot::COUNT],
    vectors: [Option<Output>; 256],
    scc: Option<Output>,
    /// SGPRs that `v_writelane_b32` spilled, by VGPR and lane.
    spills: FxHashMap<(u8, u32), Option<Output>>,
    /// What the wave stored at each address.
    stored: FxHashMap<(Space, u64), Option<Output>>,
    leaves: FxHashMap<Input, Output>,
    /// The registers that the present instruction is about to write.
    results: Vec<(Register, Option<Output>)>,
    compared: [u32; 2],
    /// The traced lane was on at the last vector instruction.
    was_on: bool,
    argument_segment: Option<u64>,
    /// The address of the driver's table of workgroup counts.
    count_table: Option<u64>,
    /// The first word of the present image instruction's descriptor.
    image_word: u32,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(sources: InputMap<'a>, witness: Witness) -> Self {
        let mut trace = Trace::default();
        trace.graph.flag_bit = witness.lane as u32 % 32;
        Self {
            trace,
            sources,
            witness,
            decoded: Default::default(),
            scalars: [None; slot::COUNT],
            vectors: [None; 256],
            scc: None,
            spills: Default::default(),
            stored: Default::default(),
            leaves: Default::default(),
            results: Vec::new(),
            compared: [0; 2],
            was_on: true,
            argument_segment: None,
            count_table: None,
            image_word: 0,
        }
    }

    fn leaf(&mut self, input: Input, value: u32) -> Option<Output> {
        if let Some(&known) = self.leaves.get(&input) {
            return Some(known);
        }
        let leaf = self.trace.graph.add_leaf(input.clone(), value);
        self.leaves.insert(input, leaf);
        Some(leaf)
    }

    fn mark_float(&mut self, from: Option<Output>) {
        if let Some(leaf) = from.and_then(|from| self.trace.graph.leaf_mut(from.node)) {
            leaf.is_float = true;
        }
    }

    fn scalar(&self, slot: u8, wave: &Wave) -> TracedWord {
        TracedWord { bits: wave.sgpr(slot), from: self.scalars[usize::from(slot)] }
    }

    fn vector(&self, vgpr: u8, wave: &Wave) -> TracedWord {
        TracedWord {
            bits: wave.vgpr(vgpr)[self.witness.lane],
            from: self.vectors[usize::from(vgpr)],
        }
    }

    fn scc(&self, wave: &Wave) -> TracedWord {
        TracedWord { bits: u32::from(wave.scc()).wrapping_neg(), from: self.scc }
    }

    /// The low and high word of an operand.
    fn words(&self, operand: Operand, value_type: ValueType, wave: &Wave) -> [TracedWord; 2] {
        [0, 1].map(|half| match operand {
            Operand::Scalar(slots) if half < slots.count => self.scalar(slots.first + half, wave),
            Operand::Vector(vgprs) if half < vgprs.count => self.vector(vgprs.first + half, wave),
            _ => TracedWord::constant(
                (operand.constant(value_type).unwrap_or(0) >> (32 * half)) as u32,
            ),
        })
    }

    /// The word of the lane mask at `first` that has the traced lane's bit.
    fn mask_word(&self, first: u8, wave: &Wave) -> TracedWord {
        self.scalar(first + (self.witness.lane / 32) as u8, wave)
    }

    fn decode(&mut self, at: &Located, wave: &Wave) -> Arc<Decoded> {
        let decode = || Decoded {
            writes: at.instruction.writes(wave.target()),
            reads: at.instruction.reads(wave.target()),
            operations: alu::operations(&at.instruction, wave.target()),
            needs_a_lane: at.instruction.needs_a_lane(),
        };
        self.decoded.entry(at.index).or_insert_with(|| decode().into()).clone()
    }

    fn decide(&mut self, at: &Located, flag: TracedWord) {
        let decision = Decision { flag, compared: self.compared };
        self.trace.decisions.entry(at.index).or_insert([decision; 2])[1] = decision;
    }

    fn set(&mut self, register: Register, from: Option<Output>) {
        match register {
            Register::Scalar(slot) => self.scalars[slot] = from,
            Register::Vector(vgpr) => self.vectors[vgpr] = from,
            Register::Scc => self.scc = from,
        }
    }

    fn is_full(&self) -> bool {
        self.trace.graph.len() >= NODES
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
