//! Uniformity analysis: which values are the same in every lane, and which are used outside their
//! loop.

use crate::cfg::Cfg;
use crate::module::{Function, Instruction, Operand};

pub(crate) struct Uniformity {
    /// For each value, whether it may be divergent. The analysis is conservative.
    is_divergent: Vec<bool>,
    /// For each value, whether it is used outside a loop that defines it.
    pub leaves_loop: Vec<bool>,
    /// For each block, whether lanes that diverged may reconverge in it.
    is_join: Vec<bool>,
    /// For each loop, whether lanes may exit it in different iterations.
    has_divergent_exit: Vec<bool>,
}

impl Uniformity {
    pub(crate) fn of(function: &Function, graph: &Cfg) -> Self {
        let count = function.definitions.len();
        let mut this = Self {
            is_divergent: vec![false; count],
            leaves_loop: vec![false; count],
            is_join: vec![false; function.blocks.len()],
            has_divergent_exit: vec![false; graph.loops.len()],
        };
        for (number, parameter) in function.parameters.iter().enumerate() {
            this.is_divergent[number] = !function.is_shared(parameter);
        }
        let (mut parts_lanes, mut has_changed) = (vec![false; function.blocks.len()], true);
        while std::mem::take(&mut has_changed) {
            for &block in &graph.order {
                for instruction in &function.blocks[block].instructions {
                    let diverges = this.diverges(function, graph, block, instruction);
                    if let Some(result) = instruction.result.filter(|_| diverges) {
                        has_changed |= !std::mem::replace(&mut this.is_divergent[result], true);
                    } else if diverges
                        && instruction.is_terminator()
                        && !std::mem::replace(&mut parts_lanes[block], true)
                    {
                        this.part(
                            graph,
                            instruction.blocks.iter().map(|&to| (block, to)).collect(),
                        );
                        has_changed = true;
                    }
                }
            }
        }
        this
    }

    pub(crate) fn is_uniform(&self, value: usize) -> bool {
        !self.is_divergent[value]
    }

    /// Whether an operand is the same in every lane that reads it in this block.
    pub(crate) fn reads_uniform(
        &self,
        function: &Function,
        graph: &Cfg,
        block: usize,
        operand: &Operand,
    ) -> bool {
        operand.local().is_none_or(|value| {
            let parent_block = function.definitions[value].map_or(block, |definition| definition.0);
            !self.is_divergent[value]
                && graph
                    .loops_left(parent_block, block)
                    .all(|number| !self.has_divergent_exit[number])
        })
    }

    fn diverges(
        &mut self,
        function: &Function,
        graph: &Cfg,
        block: usize,
        instruction: &Instruction,
    ) -> bool {
        for value in instruction.operands.iter().filter_map(Operand::local) {
            let parent_block = function.definitions[value].map_or(block, |definition| definition.0);
            self.leaves_loop[value] |= graph.loops_left(parent_block, block).next().is_some();
        }
        let is_uniform = |operand| self.reads_uniform(function, graph, block, operand);
        !instruction.is_wave_wide()
            && (instruction.differs_by_lane()
                || instruction.opcode == "phi" && self.is_join[block]
                || !instruction.operands.iter().all(is_uniform))
    }

    /// Propagates a divergent branch. Each edge of `seeds` starts its own group of lanes, and a
    /// block that different groups reach is a join.
    fn part(&mut self, graph: &Cfg, seeds: Vec<(usize, usize)>) {
        let origins = Vec::from_iter(seeds.iter().map(|edge| edge.0));
        let mut party = vec![None; self.is_join.len()];
        let mut edges =
            Vec::from_iter(seeds.into_iter().enumerate().map(|(own, (from, to))| (from, to, own)));
        let (first, mut next) = (edges.len(), 0);
        let is_forward = |from, to| graph.flow.rank(to) > graph.flow.rank(from);
        for &block in &graph.order {
            for &(_, to, own) in edges[next..].iter().filter(|edge| is_forward(edge.0, edge.1)) {
                self.arrive(&mut party[to], to, own, first + to);
            }
            next = edges.len();
            if let Some(own) = party[block] {
                edges.extend(graph.successors[block].iter().map(|&to| (block, to, own)));
            }
        }
        for &(_, to, own) in edges.iter().filter(|edge| !is_forward(edge.0, edge.1)) {
            self.arrive(&mut party[to], to, own, first + to);
        }
        for number in (0..graph.loops.len())
            .filter(|&number| origins.iter().any(|&from| graph.holds(number, from)))
        {
            let leaves = |from, to| graph.holds(number, from) && !graph.holds(number, to);
            let repeats = |from, to| {
                graph.holds(number, from) && graph.flow.rank(to) == *graph.loops[number].start()
            };
            let mut exits = edges.iter().filter(|edge| leaves(edge.0, edge.1));
            let has_divergent_exit = exits
                .any(|exit| edges.iter().any(|back| repeats(back.0, back.1) && back.2 != exit.2));
            if has_divergent_exit && !std::mem::replace(&mut self.has_divergent_exit[number], true)
            {
                let all = graph
                    .order
                    .iter()
                    .flat_map(|&from| graph.successors[from].iter().map(move |&to| (from, to)));
                self.part(graph, all.filter(|edge| leaves(edge.0, edge.1)).collect());
            }
        }
    }

    /// Records that group `own` reaches `block`. If another group does too, they continue as group
    /// `merged`.
    fn arrive(&mut self, party: &mut Option<usize>, block: usize, own: usize, merged: usize) {
        let meets = party.is_some_and(|other| other != own);
        self.is_join[block] |= meets;
        *party = Some(if meets { merged } else { own });
    }
}
