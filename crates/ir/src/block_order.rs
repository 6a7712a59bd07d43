//! The order in which a wave runs the blocks at which its lanes wait. It makes lanes reconverge as
//! early as possible: at each join, at the end of each loop iteration, and after each loop.

use crate::module::Function;

pub(crate) struct BlockOrder {
    /// Each block's position in a topological order in which the blocks of a loop are consecutive.
    rank: Vec<usize>,
    /// For a loop header, the rank of the loop's last block. For any other block, its own rank.
    last: Vec<usize>,
}

impl BlockOrder {
    pub(crate) fn of(function: &Function) -> Self {
        let successors = function.successors();
        let mut flow = Self { rank: vec![0; successors.len()], last: vec![0; successors.len()] };
        if !successors.is_empty() {
            flow.arrange(&successors, &vec![true; successors.len()], 0, &mut 0);
        }
        flow
    }

    /// The position of `block` in the order.
    pub(crate) fn rank(&self, block: usize) -> usize {
        self.rank[block]
    }

    /// The ranks of the blocks of the loop with this `header`.
    pub(crate) fn span(&self, header: usize) -> std::ops::RangeInclusive<usize> {
        self.rank[header]..=self.last[header]
    }

    /// The sort key of lanes that take the edge `from` to `to`; the lowest runs first. A back edge
    /// sorts after the loop's last block.
    pub(crate) fn priority(&self, from: usize, to: usize) -> (usize, usize) {
        if self.rank[to] <= self.rank[from] {
            (self.last[to].max(self.rank[from]), usize::MAX - self.rank[to])
        } else {
            (self.rank[to], 0)
        }
    }

    /// Ranks the blocks marked `inside`, from `*next` on, ignoring back edges to `header`.
    fn arrange(
        &mut self,
        successors: &[&[usize]],
        inside: &[bool],
        header: usize,
        next: &mut usize,
    ) {
        let edges = |block: usize| {
            successors[block].iter().copied().filter(|&to| inside[to] && to != header)
        };
        let mut predecessors = vec![Vec::new(); inside.len()];
        let order = reverse_postorder(header, inside.len(), &|block| edges(block).collect());
        order.iter().for_each(|&block| edges(block).for_each(|to| predecessors[to].push(block)));
        // Kosaraju's algorithm yields the strongly connected components in topological order.
        let mut is_placed = vec![false; inside.len()];
        for first in order {
            if std::mem::replace(&mut is_placed[first], true) {
                continue;
            }
            let (mut part, mut open) = (vec![false; inside.len()], vec![first]);
            while let Some(block) = open.pop() {
                part[block] = true;
                open.extend(
                    predecessors[block].iter().filter(|&&predecessor| {
                        !std::mem::replace(&mut is_placed[predecessor], true)
                    }),
                );
            }
            if part.iter().filter(|&&is_member| is_member).count() > 1 {
                self.arrange(successors, &part, first, next);
            } else {
                self.rank[first] = *next;
                *next += 1;
            }
            self.last[first] = *next - 1;
        }
    }
}

fn reverse_postorder(
    start: usize,
    count: usize,
    successors: &dyn Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    let (mut order, mut is_seen, mut stack) =
        (Vec::new(), vec![false; count], vec![(start, successors(start))]);
    is_seen[start] = true;
    while let Some((block, rest)) = stack.last_mut() {
        match rest.pop() {
            Some(next) if !std::mem::replace(&mut is_seen[next], true) => {
                stack.push((next, successors(next)))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
