//! The values of one vector step, each as wide as the host's vectors. Equal values are one node.

use quadwave_simd::Primitive;
use rustc_hash::FxHashMap;

use super::code::{Slice, lane_mask};

/// A node's index in `Graph::nodes`.
pub(super) type Id = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    /// A primitive, applied to each lane by itself.
    Each(Primitive),
    /// `vpermd`: the first operand holds indices into the lanes of the second.
    Permute,
    /// The 64-bit products of the even lanes.
    EvenProducts,
    /// Moves each odd lane to the even one before it.
    OddLanes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A row, and which quarter of it.
    Stored(u16, u8),
    /// What an earlier step left in a register of the host.
    Held(u8),
    Constant(Slice),
    /// A scalar slot, in every lane.
    Uniform(u8),
    /// A lane mask in a scalar slot, and which of its bytes is expanded to a condition.
    Lanes(u8, u8),
    /// An operator with fewer than three operands ignores the last ones.
    Apply(Operator, [Id; 3]),
}

impl Node {
    pub(super) fn operands(&self) -> &[Id] {
        use Primitive::*;
        let Self::Apply(operator, operands) = self else { return &[] };
        &operands[..match operator {
            Operator::Each(Choose | Fused) => 3,
            Operator::Each(SquareRoot | Floor | Ceiling | Truncated | Nearest) => 1,
            Operator::Each(AsFloat | AsInteger) | Operator::OddLanes => 1,
            _ => 2,
        }]
    }
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    numbers: FxHashMap<Node, Id>,
}

impl Graph {
    pub(super) fn add(&mut self, node: Node) -> Id {
        *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub(super) fn splat(&mut self, word: u32) -> Id {
        self.add(Node::Constant([word; 8]))
    }

    /// The word, if the node is a constant with the same one in every lane.
    pub(super) fn word(&self, id: Id) -> Option<u32> {
        match self.nodes[id] {
            Node::Constant(words) if words == [words[0]; 8] => Some(words[0]),
            _ => None,
        }
    }

    pub(super) fn operate(&mut self, operator: Operator, a: Id, b: Id) -> Id {
        self.add(Node::Apply(operator, [a, b, a]))
    }

    pub(super) fn binary(&mut self, primitive: Primitive, a: Id, b: Id) -> Id {
        self.apply(primitive, [a, b, a])
    }

    /// Adds a primitive's node, folding constants and identities.
    pub(super) fn apply(&mut self, primitive: Primitive, [a, b, c]: [Id; 3]) -> Id {
        use Primitive::*;
        match (primitive, self.word(a), self.word(b)) {
            (And, Some(a), Some(b)) => self.splat(a & b),
            (Xor, Some(a), Some(b)) => self.splat(a ^ b),
            (ShiftLeft, Some(a), Some(b @ ..32)) => self.splat(a << b),
            (Equals, Some(a), Some(b)) => self.splat(u32::from(a == b) * u32::MAX),
            (Or | Xor | Plus | Minus | ShiftLeft | ShiftRight, _, Some(0))
            | (And, _, Some(u32::MAX)) => a,
            (Or | Xor | Plus, Some(0), _) | (And | Choose, Some(u32::MAX), _) => b,
            (Choose, Some(0), _) => c,
            (And, Some(0), _) => a,
            // AVX2 has no 32-bit high multiply, so even and odd lanes each take a 64-bit product.
            (TimesHigh, ..) => {
                let [odd_a, odd_b] = [a, b].map(|operand| self.odd_lanes(operand));
                let even = self.operate(Operator::EvenProducts, a, b);
                let odd = self.operate(Operator::EvenProducts, odd_a, odd_b);
                let even = self.odd_lanes(even);
                let is_odd = self.add(Node::Constant(lane_mask(0xaa)));
                self.apply(Choose, [is_odd, odd, even])
            }
            _ => self.add(Node::Apply(Operator::Each(primitive), [a, b, c])),
        }
    }

    fn odd_lanes(&mut self, id: Id) -> Id {
        if self.word(id).is_some() || matches!(self.nodes[id], Node::Uniform(_)) {
            return id;
        }
        self.operate(Operator::OddLanes, id, id)
    }
}
