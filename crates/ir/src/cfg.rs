//! A function's control-flow graph and its loops.

use std::ops::RangeInclusive;

use crate::block_order::BlockOrder;
use crate::module::{Function, Instruction, Operand};

pub(crate) struct Cfg<'f> {
    pub flow: BlockOrder,
    pub successors: Vec<&'f [usize]>,
    pub predecessors: Vec<Vec<usize>>,
    /// The reachable blocks, sorted by [`BlockOrder`].
    pub order: Vec<usize>,
    /// Each loop, as the range of its blocks' ranks.
    pub loops: Vec<RangeInclusive<usize>>,
}

impl<'f> Cfg<'f> {
    pub(crate) fn of(function: &'f Function) -> Self {
        let (flow, successors) = (BlockOrder::of(function), function.successors());
        let predecessors = vec![Vec::new(); successors.len()];
        let mut graph =
            Self { flow, successors, predecessors, order: Vec::new(), loops: Vec::new() };
        let is_reached = graph.reach(None);
        graph.order = (0..is_reached.len()).filter(|&block| is_reached[block]).collect();
        graph.order.sort_by_key(|&block| graph.flow.rank(block));
        for &from in &graph.order {
            for &to in graph.successors[from] {
                graph.predecessors[to].push(from);
                let span = graph.flow.span(to);
                if span.contains(&graph.flow.rank(from)) && !graph.loops.contains(&span) {
                    graph.loops.push(span);
                }
            }
        }
        graph
    }

    /// For each block, whether it is reachable from the entry without passing through `avoided`.
    fn reach(&self, avoided: Option<usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.successors.len()];
        let mut open = Vec::from_iter((!is_reached.is_empty()).then_some(0));
        while let Some(block) = open.pop() {
            if Some(block) != avoided && !std::mem::replace(&mut is_reached[block], true) {
                open.extend(self.successors[block]);
            }
        }
        is_reached
    }

    pub(crate) fn post_dominates_entry(&self, block: usize) -> bool {
        self.reach(Some(block))
            .iter()
            .zip(&self.successors)
            .all(|(&is_reached, next)| !is_reached || !next.is_empty())
    }

    /// The indices of the loops that contain `block`.
    pub(crate) fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        (0..self.loops.len()).filter(move |&number| self.holds(number, block))
    }

    /// Whether loop `number` contains `block`.
    pub(crate) fn holds(&self, number: usize, block: usize) -> bool {
        self.loops[number].contains(&self.flow.rank(block))
    }

    /// Whether `operand` is defined in a loop that does not contain `user`.
    pub(crate) fn carries_out(
        &self,
        function: &Function,
        operand: &Operand,
        user: &Instruction,
    ) -> bool {
        function.definition(operand).is_some_and(|definition| {
            self.loops_left(definition.parent_block, user.parent_block).next().is_some()
        })
    }

    /// The loops that contain block `from` but not block `to`.
    pub(crate) fn loops_left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops_around(from).filter(move |&number| !self.holds(number, to))
    }
}

impl Function {
    /// For each block, whether some path from it ends in `ret`.
    pub fn blocks_that_return(&self) -> Vec<bool> {
        let (graph, mut returns) = (Cfg::of(self), vec![false; self.blocks.len()]);
        let mut open = Vec::from_iter(
            self.instructions()
                .filter(|instruction| instruction.opcode == "ret")
                .map(|instruction| instruction.parent_block),
        );
        while let Some(block) = open.pop() {
            if !std::mem::replace(&mut returns[block], true) {
                open.extend(&graph.predecessors[block]);
            }
        }
        returns
    }
}
