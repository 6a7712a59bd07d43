//! The shape of a function's control flow.

use std::ops::RangeInclusive;

use crate::Function;
use crate::flow::BlockOrder;
use crate::module::{Instruction, Operand};

pub(crate) struct Cfg<'f> {
    pub flow: BlockOrder,
    pub successors: Vec<&'f [usize]>,
    pub predecessors: Vec<Vec<usize>>,
    /// The blocks that the entry leads to, in the order of [`BlockOrder`].
    pub order: Vec<usize>,
    /// Each loop, as the places of its blocks in that order.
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

    /// For each block, whether the entry leads to it without passing `avoided`.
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

    /// The numbers of the loops that hold a block.
    pub(crate) fn loops_around(&self, block: usize) -> impl Iterator<Item = usize> {
        (0..self.loops.len()).filter(move |&number| self.holds(number, block))
    }

    pub(crate) fn holds(&self, number: usize, block: usize) -> bool {
        self.loops[number].contains(&self.flow.rank(block))
    }

    /// Whether an operand comes out of a loop that its user is not in.
    pub(crate) fn carries_out(
        &self,
        function: &Function,
        operand: &Operand,
        user: &Instruction,
    ) -> bool {
        function
            .definition(operand)
            .is_some_and(|it| self.loops_left(it.parent_block, user.parent_block).next().is_some())
    }

    /// The loops that a value leaves on its way from one block to another.
    pub(crate) fn loops_left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops_around(from).filter(move |&number| !self.holds(number, to))
    }
}
