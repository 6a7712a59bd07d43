//! Bounds the work of a search by counting it, so that the result does not depend on the host.

/// The work that a search may do. A unit is about the cost of one observed instruction.
pub(super) const FUEL: u64 = 16_000_000;

/// What is left of the work that a search may do.
pub(super) struct Fuel(pub u64);

impl Fuel {
    pub(super) fn spend(&mut self, units: u64) {
        self.0 = self.0.saturating_sub(units);
    }

    /// Charges for evaluating this many nodes of a graph on 32 candidate values.
    pub(super) fn spend_on_nodes(&mut self, nodes: usize) {
        self.spend(16 * nodes as u64);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0 == 0
    }
}
