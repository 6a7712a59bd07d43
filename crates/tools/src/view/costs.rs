//! Shares a launch's cycles out among its instructions, so that any wave's path has a cost.

use quadwave_isa::Class;

use super::listing::Listing;
use crate::time::Timing;

/// An instruction costs one cycle and its mean stall over the launch.
pub(super) struct Costs {
    /// For each instruction, and for the end, the cost of all that come before in the listing.
    sums: Vec<f64>,
    /// For each instruction, how many run straight on from it. Zero if it may branch or stop.
    pub straight: Vec<u32>,
}

impl Costs {
    pub(super) fn new(listing: &Listing, timing: Option<&Timing>) -> Self {
        let count = listing.code.instruction_count();
        let mut sums = vec![1.0; count + 1];
        for timed in timing.iter().flat_map(|timing| &timing.listing) {
            if let Some(index) = listing.index_of(&timed.location) {
                sums[index] += timed.stalls.values().sum::<u64>() as f64 / timed.count as f64;
            }
        }
        let mut before = 0.0;
        for sum in &mut sums {
            (*sum, before) = (before, before + *sum);
        }
        let mut straight = vec![0; count + 1];
        for index in (0..count).rev() {
            let (program, own) = listing.code.find(index);
            let at = &program.instructions()[own];
            let goes_on = program.index_of(at.offset + u32::from(at.instruction.size)).is_some();
            let is_plain = matches!(
                at.instruction.info().class,
                Class::Salu(_)
                    | Class::ScalarCompare(_)
                    | Class::Valu(_)
                    | Class::VectorCompare(_)
                    | Class::Interpolate(_)
                    | Class::Wait(_)
                    | Class::Hint(_)
            );
            straight[index] = if goes_on && is_plain { straight[index + 1] + 1 } else { 0 };
        }
        Self { sums, straight }
    }

    /// The cycles of `count` consecutive instructions.
    pub(super) fn of(&self, first: usize, count: usize) -> f64 {
        self.sums[first + count] - self.sums[first]
    }
}
