//! Finds values of inputs that flip a flag of the traced lane: SCC, or its bit in a lane mask.
//!
//! The logic on masks tells which compares have to change. Each of those is then solved for one
//! input at a time, by running the instructions between the input and the compare on candidate
//! values.

use super::fuel::Fuel;
use super::graph::{Assignment, Changes, Graph, NodeId, TracedWord};
use super::values::{CompareGoal, ValueSearch};

/// The most nodes of mask logic, and of arithmetic, that are followed back.
const LOGIC_SLICE: usize = 128;
const ARITHMETIC_SLICE: usize = 512;

/// The most compares behind one flag whose combinations are tried.
const COMPARES: usize = 10;

/// The most sets of compares that are solved for one flag.
const ALTERNATIVES: usize = 3;

/// The most inputs that are tried for one compare.
const LEAVES: usize = 8;

/// The most other compares whose outcomes a new value should preserve.
const CONSTRAINTS: usize = 16;

pub(super) struct Solver<'a> {
    pub graph: &'a Graph,
    pub fuel: &'a mut Fuel,
    /// How many inputs to skip, so that a later attempt changes different ones.
    pub rotation: usize,
}

impl Solver<'_> {
    /// Assignments that should give `flag` the wanted value, the simplest first.
    pub(super) fn solve_flag(&mut self, flag: TracedWord, wanted: bool) -> Vec<Assignment> {
        let (graph, Some(root)) = (self.graph, flag.from) else { return Vec::new() };
        let mut logic = graph.slice(&[root.node], LOGIC_SLICE, |step| step.is_boolean);
        let is_compare = |node: &NodeId| graph.step(*node).is_some_and(|step| !step.is_boolean);
        let compares: Vec<_> = logic.iter().copied().filter(is_compare).take(COMPARES).collect();
        let outcomes: Vec<_> = compares.iter().map(|&node| graph.outcome(node)).collect();
        logic.sort_unstable();

        let mut subsets: Vec<u32> = (0..1 << compares.len()).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        let mut minimal: Vec<u32> = Vec::new();
        for batch in subsets.chunks(32) {
            let mut changes = Changes::default();
            for (bit, (&node, &outcome)) in compares.iter().zip(&outcomes).enumerate() {
                let flag = |(column, subset)| (u32::from(outcome) ^ subset >> bit & 1) << column;
                let flags = batch.iter().enumerate().map(flag).sum();
                let context = graph.step(node).expect("compares are steps").context;
                changes.insert(node, context.with_flags([[0; 32]; 2], flags));
            }
            self.fuel.spend_on_nodes(graph.propagate(&logic, &mut changes));
            for (&subset, word) in batch.iter().zip(flag.row(&changes)) {
                let is_superset = minimal.iter().any(|&known| known != 0 && known & !subset == 0);
                if (word >> graph.flag_bit & 1 != 0) == wanted && !is_superset {
                    minimal.push(subset);
                }
            }
            if minimal.len() >= ALTERNATIVES {
                break;
            }
        }

        let solve = |subset: u32| {
            // The traced lane's flag is already as wanted, so give the other lanes its inputs.
            if subset == 0 {
                let slice = graph.slice(&compares, ARITHMETIC_SLICE, |_| true);
                let leaves = slice.into_iter().filter_map(|node| Some((node, graph.leaf(node)?)));
                return leaves.map(|(node, leaf)| (node, leaf.value)).collect();
            }
            let flips = |bit: usize| subset >> bit & 1 != 0;
            let wants = |bit: usize| (compares[bit], outcomes[bit] != flips(bit));
            let (mut assignment, all) = (Assignment::new(), 0..compares.len());
            for bit in all.clone().filter(|&bit| flips(bit)) {
                let others: Vec<_> = all.clone().filter(|&other| other != bit).map(wants).collect();
                self.solve(
                    compares[bit],
                    CompareGoal::Outcome(!outcomes[bit]),
                    &others,
                    &mut assignment,
                );
            }
            assignment
        };
        let assignments = minimal.into_iter().take(ALTERNATIVES).map(solve);
        assignments.filter(|assignment: &Assignment| !assignment.is_empty()).collect()
    }

    /// Adds values to `assignment` that make one compare do what is wanted or, failing that, bring
    /// its two sides closer. `others` are the outcomes that further compares should have.
    pub(super) fn solve(
        &mut self,
        compare: NodeId,
        want: CompareGoal,
        others: &[(NodeId, bool)],
        assignment: &mut Assignment,
    ) {
        let graph = self.graph;
        let mut slice = graph.slice(&[compare], ARITHMETIC_SLICE, |_| true);
        let mut leaves: Vec<_> =
            slice.iter().copied().filter(|&node| graph.leaf(node).is_some()).collect();
        leaves
            .sort_by_key(|&node| graph.leaf(node).is_some_and(|leaf| leaf.input.is_system_value()));
        let rotation = self.rotation % leaves.len().max(1);
        leaves.rotate_left(rotation);
        leaves.truncate(LEAVES);
        leaves.sort_by_key(|leaf| assignment.contains_key(leaf));
        slice.sort_unstable();

        // First try each input alone. If that fails, descend: move each input in turn to where the
        // operands come closest, and go on from there.
        for descends in [false, true].into_iter().take(leaves.len()) {
            let mut best: Option<(usize, NodeId, u32)> = None;
            for &leaf in &leaves {
                if self.fuel.is_spent() {
                    return;
                }
                let problem = ValueSearch { graph, slice: &slice, compare, want, leaf, assignment };
                let values = problem.search(self.fuel);
                let constraints = self.constraints(compare, leaf, others);
                match self.least_disturbing(&problem, &values.solutions, &constraints) {
                    Some((broken, value)) if best.is_none_or(|best| broken < best.0) => {
                        best = Some((broken, leaf, value));
                    }
                    None if descends || leaves.len() == 1 => {
                        assignment.extend(values.closest.map(|value| (leaf, value)));
                    }
                    _ => {}
                }
                if best.is_some_and(|best| best.0 == 0 || descends) {
                    break;
                }
            }
            if let Some((_, leaf, value)) = best {
                assignment.insert(leaf, value);
                return;
            }
        }
    }

    /// The compares whose outcomes should survive a change of `leaf`: `others`, and the earlier
    /// ones that led the lane here.
    fn constraints(
        &self,
        compare: NodeId,
        leaf: NodeId,
        others: &[(NodeId, bool)],
    ) -> Vec<(NodeId, bool)> {
        let graph = self.graph;
        let earlier =
            graph.compares[..graph.compares.partition_point(|&node| node < compare)].iter();
        let mut instructions = Vec::new();
        let earlier = earlier.rev().copied().filter(|&node| {
            let instruction = graph.step(node).map(|step| step.instruction);
            // The last round of a loop stands for those before it.
            let is_new = graph.may_depend_on(node, leaf)
                && !instructions.contains(&instruction)
                && others.iter().all(|other| other.0 != node);
            instructions.extend(is_new.then_some(instruction));
            is_new
        });
        let others = others.iter().copied().filter(|other| graph.may_depend_on(other.0, leaf));
        others.chain(earlier.map(|node| (node, graph.outcome(node)))).take(CONSTRAINTS).collect()
    }

    /// The first of the values that breaks the fewest constraints, and how many it breaks.
    fn least_disturbing(
        &mut self,
        problem: &ValueSearch,
        values: &[u32],
        constraints: &[(NodeId, bool)],
    ) -> Option<(usize, u32)> {
        let roots: Vec<_> = constraints.iter().map(|constraint| constraint.0).collect();
        let mut slice = self.graph.slice(&roots, ARITHMETIC_SLICE, |_| true);
        slice.sort_unstable();
        let mut best: Option<(usize, u32)> = None;
        for batch in values.chunks(32) {
            let changes = ValueSearch { slice: &slice, ..*problem }.evaluate(batch, self.fuel);
            let broken_by = |&(node, wanted): &(NodeId, bool)| {
                self.graph.flags(node, &changes) ^ u32::from(wanted).wrapping_neg()
            };
            let broken: Vec<u32> = constraints.iter().map(broken_by).collect();
            let count =
                |column: usize| broken.iter().filter(|columns| *columns >> column & 1 != 0).count();
            let counted = batch.iter().enumerate().map(|(column, &value)| (count(column), value));
            best = best.into_iter().chain(counted).min_by_key(|candidate| candidate.0);
            if best.is_some_and(|best| best.0 == 0) {
                break;
            }
        }
        best
    }
}
