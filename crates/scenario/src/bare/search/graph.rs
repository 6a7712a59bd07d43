//! The data-flow graph of one lane: how each value that it computed follows from guessed inputs.

use std::array::from_fn;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use quadwave_alu::Row;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::Input;
use super::operation::{FLAG_OUT, OPERANDS, Operation, Outputs, WaveContext, is_compare};

/// A node's index in the graph. A node's operands have lower indices.
pub(super) type NodeId = usize;

/// One of a node's [outputs](Outputs).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Output {
    pub node: NodeId,
    pub index: usize,
}

/// A word's value in the traced run and, if it depends on an input, the output that it came from.
#[derive(Clone, Copy, Default)]
pub(super) struct TracedWord {
    pub bits: u32,
    pub from: Option<Output>,
}

/// An input, with the value that the traced lane read.
pub(super) struct Leaf {
    pub input: Input,
    pub value: u32,
    pub is_float: bool,
}

/// One execution of an ALU instruction.
pub(super) struct AluNode {
    pub instruction: usize,
    pub operation: Arc<Operation>,
    pub context: WaveContext,
    pub operands: [TracedWord; OPERANDS],
    /// The node depends on inputs only through flags, as the logic on lane masks does.
    pub is_boolean: bool,
}

enum NodeKind {
    Leaf(Leaf),
    AluNode(Box<AluNode>),
}

struct Node {
    kind: NodeKind,
    /// A Bloom filter of the leaves that it depends on.
    leaves: u64,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    /// The steps that compare values which depend on inputs, in order.
    pub compares: Vec<NodeId>,
    /// The traced lane's bit in a word of a lane mask.
    pub flag_bit: u32,
}

/// For 32 candidate inputs at once, the outputs of the nodes that differ from the traced run.
pub(super) type Changes = FxHashMap<NodeId, Outputs>;

/// New values for some leaves.
pub(super) type Assignment = BTreeMap<NodeId, u32>;

impl Graph {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn add_leaf(&mut self, input: Input, value: u32) -> Output {
        let (node, leaf) = (self.nodes.len(), Leaf { input, value, is_float: false });
        self.nodes.push(Node { kind: NodeKind::Leaf(leaf), leaves: 1 << (node % 64) });
        Output { node, index: 0 }
    }

    /// Adds a node for an ALU instruction, unless none of its operands depends on an input.
    pub(super) fn add_step(
        &mut self,
        instruction: usize,
        operation: &Arc<Operation>,
        context: WaveContext,
        operands: [TracedWord; OPERANDS],
    ) -> Option<NodeId> {
        let sources = || operands.iter().filter_map(|word| word.from);
        let leaves = sources().map(|from| self.nodes[from.node].leaves).reduce(|a, b| a | b)?;
        let (node, is_boolean) = (self.nodes.len(), sources().all(|from| self.is_boolean(from)));
        self.compares.extend((!is_boolean && is_compare(operation.op)).then_some(node));
        let operation = operation.clone();
        let step = AluNode { instruction, operation, context, operands, is_boolean };
        self.nodes.push(Node { kind: NodeKind::AluNode(step.into()), leaves });
        Some(node)
    }

    fn is_boolean(&self, output: Output) -> bool {
        output.index >= FLAG_OUT || self.step(output.node).is_some_and(|step| step.is_boolean)
    }

    pub(super) fn step(&self, node: NodeId) -> Option<&AluNode> {
        if let NodeKind::AluNode(step) = &self.nodes[node].kind { Some(step) } else { None }
    }

    pub(super) fn leaf(&self, node: NodeId) -> Option<&Leaf> {
        if let NodeKind::Leaf(leaf) = &self.nodes[node].kind { Some(leaf) } else { None }
    }

    pub(super) fn leaf_mut(&mut self, node: NodeId) -> Option<&mut Leaf> {
        if let NodeKind::Leaf(leaf) = &mut self.nodes[node].kind { Some(leaf) } else { None }
    }

    /// False only if `node` does not depend on `leaf`.
    pub(super) fn may_depend_on(&self, node: NodeId, leaf: NodeId) -> bool {
        self.nodes[node].leaves & self.nodes[leaf].leaves != 0
    }

    /// The backward slice of `roots`, nearest first, with at most `limit` nodes. A node's operands
    /// are followed only if `enters` accepts it.
    pub(super) fn slice(
        &self,
        roots: &[NodeId],
        limit: usize,
        enters: impl Fn(&AluNode) -> bool,
    ) -> Vec<NodeId> {
        let (mut slice, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = VecDeque::from_iter(roots.iter().copied());
        while let Some(node) = pending.pop_front().filter(|_| slice.len() < limit) {
            if seen.insert(node) {
                slice.push(node);
                let operands =
                    self.step(node).filter(|step| enters(step)).map(|step| &step.operands);
                pending.extend(
                    operands.into_iter().flatten().filter_map(|word| Some(word.from?.node)),
                );
            }
        }
        slice
    }

    /// Recomputes those of `nodes`, which must be sorted, that have a changed operand.
    /// Returns how many.
    pub(super) fn propagate(&self, nodes: &[NodeId], changes: &mut Changes) -> usize {
        let before = changes.len();
        for &node in nodes {
            let Some(step) = self.step(node).filter(|_| !changes.contains_key(&node)) else {
                continue;
            };
            let mut sources = step.operands.iter().filter_map(|word| word.from);
            if sources.any(|from| changes.contains_key(&from.node)) {
                changes.insert(node, self.run(step, changes));
            }
        }
        changes.len() - before
    }

    fn run(&self, step: &AluNode, changes: &Changes) -> Outputs {
        step.operation.run(step.rows(changes).each_ref(), step.context, self.flag_bit)
    }

    /// A bit for each candidate under which a step sets its flag.
    pub(super) fn flags(&self, node: NodeId, changes: &Changes) -> u32 {
        let Some(step) = self.step(node) else { return 0 };
        let outputs = changes.get(&node).copied().unwrap_or_else(|| self.run(step, changes));
        let is_set = |column: usize| outputs[FLAG_OUT][column] | outputs[FLAG_OUT + 1][column] != 0;
        (0..32).map(|column| u32::from(is_set(column)) << column).sum()
    }

    /// Whether a step set its flag in the traced run.
    pub(super) fn outcome(&self, node: NodeId) -> bool {
        self.flags(node, &Changes::default()) != 0
    }
}

impl AluNode {
    pub(super) fn rows(&self, changes: &Changes) -> [Row; OPERANDS] {
        from_fn(|operand| self.operands[operand].row(changes))
    }
}

impl TracedWord {
    pub(super) fn constant(bits: u32) -> Self {
        Self { bits, from: None }
    }

    pub(super) fn row(self, changes: &Changes) -> Row {
        let changed = self.from.and_then(|from| Some(changes.get(&from.node)?[from.index]));
        changed.unwrap_or([self.bits; 32])
    }
}
