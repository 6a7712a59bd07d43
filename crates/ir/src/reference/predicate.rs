//! The relations in the predicates of `icmp` and `fcmp`.

use std::cmp::Ordering;

/// Whether operands in this `order` satisfy `relation`, a predicate without its `s`, `u` or `o`.
/// `None` if the relation is unknown.
pub(super) fn holds(relation: &str, order: Ordering) -> Option<bool> {
    Some(match relation {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        _ => return None,
    })
}
