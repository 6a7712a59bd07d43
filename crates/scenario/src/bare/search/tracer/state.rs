//! The tracer's state: the node of the graph that each register of the traced lane came from.

use std::sync::Arc;

use quadwave_isa::{Location, Operand, ValueType, slot};
use quadwave_wave::{Located, Space, Wave};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bare::search::edges::Witness;
use crate::bare::search::graph::{Graph, Output, TracedWord};
use crate::bare::search::input::Input;
use crate::bare::search::operation::Operation;
use crate::bare::search::sources::InputMap;

/// The graph stops growing at this many nodes.
const NODES: usize = 1 << 16;

/// What decided a conditional branch, or whether the traced lane was on at a vector instruction.
#[derive(Clone, Copy)]
pub(in crate::bare::search) struct Decision {
    /// SCC, or the word of VCC or EXEC that has the traced lane's bit.
    pub flag: TracedWord,
    /// The two sides of the last compare before it.
    pub compared: [u32; 2],
}

/// The result of tracing one lane.
#[derive(Default)]
pub(in crate::bare::search) struct Trace {
    pub graph: Graph,
    /// By instruction: its first and its last decision.
    pub decisions: FxHashMap<usize, [Decision; 2]>,
    /// The instructions that stored to LDS at an address that depends on guessed data.
    pub data_dependent_lds_stores: FxHashSet<usize>,
    /// Instructions executed.
    pub executed: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Register {
    Scalar(usize),
    Vector(usize),
    Scc,
}

/// What is worked out once for each instruction.
pub(super) struct Decoded {
    pub(super) writes: Vec<Location>,
    pub(super) reads: Vec<Location>,
    /// The second is that of a VOPD pair's second half.
    pub(super) operations: [Option<Arc<Operation>>; 2],
    pub(super) needs_a_lane: bool,
}

pub(in crate::bare::search) struct Tracer<'a> {
    pub trace: Trace,
    pub(super) sources: InputMap<'a>,
    pub(super) witness: Witness,
    pub(super) decoded: FxHashMap<usize, Arc<Decoded>>,
    pub(super) scalars: [Option<Output>; slot::COUNT],
    pub(super) vectors: [Option<Output>; 256],
    pub(super) scc: Option<Output>,
    /// SGPRs that `v_writelane_b32` spilled, by VGPR and lane.
    pub(super) spills: FxHashMap<(u8, u32), Option<Output>>,
    /// For each address that the wave stored to, the node that the stored word came from.
    pub(super) stored: FxHashMap<(Space, u64), Option<Output>>,
    pub(super) leaves: FxHashMap<Input, Output>,
    /// The registers that the present instruction is about to write.
    pub(super) results: Vec<(Register, Option<Output>)>,
    pub(super) compared: [u32; 2],
    /// The traced lane was on at the last vector instruction.
    pub(super) was_on: bool,
    pub(super) argument_segment: Option<u64>,
    /// The address of the driver's table of workgroup counts.
    pub(super) count_table: Option<u64>,
    /// The first word of the present image instruction's descriptor.
    pub(super) image_word: u32,
}

impl<'a> Tracer<'a> {
    pub(in crate::bare::search) fn new(sources: InputMap<'a>, witness: Witness) -> Self {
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

    pub(super) fn leaf(&mut self, input: Input, value: u32) -> Option<Output> {
        if let Some(&known) = self.leaves.get(&input) {
            return Some(known);
        }
        let leaf = self.trace.graph.add_leaf(input.clone(), value);
        self.leaves.insert(input, leaf);
        Some(leaf)
    }

    pub(super) fn mark_float(&mut self, from: Option<Output>) {
        if let Some(leaf) = from.and_then(|from| self.trace.graph.leaf_mut(from.node)) {
            leaf.is_float = true;
        }
    }

    pub(super) fn scalar(&self, slot: u8, wave: &Wave) -> TracedWord {
        TracedWord { bits: wave.sgpr(slot), from: self.scalars[usize::from(slot)] }
    }

    pub(super) fn vector(&self, vgpr: u8, wave: &Wave) -> TracedWord {
        TracedWord {
            bits: wave.vgpr(vgpr)[self.witness.lane],
            from: self.vectors[usize::from(vgpr)],
        }
    }

    pub(super) fn scc(&self, wave: &Wave) -> TracedWord {
        TracedWord { bits: u32::from(wave.scc()).wrapping_neg(), from: self.scc }
    }

    /// The low and high word of an operand.
    pub(super) fn words(
        &self,
        operand: Operand,
        value_type: ValueType,
        wave: &Wave,
    ) -> [TracedWord; 2] {
        [0, 1].map(|half| match operand {
            Operand::Scalar(slots) if half < slots.count => self.scalar(slots.first + half, wave),
            Operand::Vector(vgprs) if half < vgprs.count => self.vector(vgprs.first + half, wave),
            _ => TracedWord::constant(
                (operand.constant(value_type).unwrap_or(0) >> (32 * half)) as u32,
            ),
        })
    }

    /// The word of the lane mask at `first` that has the traced lane's bit.
    pub(super) fn mask_word(&self, first: u8, wave: &Wave) -> TracedWord {
        self.scalar(first + (self.witness.lane / 32) as u8, wave)
    }

    pub(super) fn decide(&mut self, at: &Located, flag: TracedWord) {
        let decision = Decision { flag, compared: self.compared };
        self.trace.decisions.entry(at.index).or_insert([decision; 2])[1] = decision;
    }

    pub(super) fn set(&mut self, register: Register, from: Option<Output>) {
        match register {
            Register::Scalar(slot) => self.scalars[slot] = from,
            Register::Vector(vgpr) => self.vectors[vgpr] = from,
            Register::Scc => self.scc = from,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.trace.graph.len() >= NODES
    }
}
