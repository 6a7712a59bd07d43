//! Searches the values of one input for those that make one compare do what is wanted.

use std::array::from_fn;

use super::fuel::Fuel;
use super::graph::{Assignment, Changes, Graph, Leaf, NodeId};
use super::operation::{Distance, OLD};

/// The most constants of the code that candidates are made from.
const CONSTANTS: usize = 8;

/// The most ranges of values that are searched more finely.
const RANGES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CompareGoal {
    Outcome(bool),
    /// Both sides are equal, which tells `<` from `<=`.
    Tie,
}

#[derive(Clone, Copy)]
pub(super) struct ValueSearch<'a> {
    pub graph: &'a Graph,
    /// What the compare depends on, sorted.
    pub slice: &'a [NodeId],
    pub compare: NodeId,
    pub want: CompareGoal,
    pub leaf: NodeId,
    /// The other leaves that have changed.
    pub assignment: &'a Assignment,
}

pub(super) struct Values {
    /// The values that meet the goal, the least odd first.
    pub solutions: Vec<u32>,
    /// The value that brings the two sides closest, if it improves on the present one.
    pub closest: Option<u32>,
}

#[derive(Clone, Copy)]
struct Sample {
    value: u32,
    is_solution: bool,
    distance: Option<Distance>,
}

impl Sample {
    fn difference(&self) -> Option<f64> {
        self.distance.map(|distance| distance.difference).filter(|difference| !difference.is_nan())
    }
}

impl ValueSearch<'_> {
    fn leaf(&self) -> &Leaf {
        self.graph.leaf(self.leaf).expect("a problem's input is a leaf")
    }

    /// Runs the slice on up to 32 values of the leaf.
    pub(super) fn evaluate(&self, values: &[u32], fuel: &mut Fuel) -> Changes {
        let assigned = self.assignment.iter().map(|(&leaf, &value)| (leaf, [[value; 32]; 4]));
        let mut changes: Changes = assigned.collect();
        changes.insert(self.leaf, [from_fn(|column| values[column % values.len()]); 4]);
        fuel.spend_on_nodes(
            8 + self.slice.len() / 8 + self.graph.propagate(self.slice, &mut changes),
        );
        changes
    }

    fn sample(&self, values: impl IntoIterator<Item = u32>, fuel: &mut Fuel) -> Vec<Sample> {
        let step = self.graph.step(self.compare).expect("compares are steps");
        let mut values: Vec<_> =
            values.into_iter().map(|value| self.leaf().input.possible(value)).collect();
        values.sort_unstable_by_key(|&value| self.rank(value));
        values.dedup();
        let mut samples = Vec::new();
        for batch in values.chunks(32) {
            let changes = self.evaluate(batch, fuel);
            let (flags, rows) = (self.graph.flags(self.compare, &changes), step.rows(&changes));
            samples.extend(batch.iter().enumerate().map(|(column, &value)| {
                let distance = step.operation.distance(rows.each_ref(), column);
                let is_solution = match self.want {
                    CompareGoal::Outcome(wanted) => (flags >> column & 1 != 0) == wanted,
                    CompareGoal::Tie => distance.is_some_and(|distance| distance.difference == 0.0),
                };
                Sample { value, is_solution, distance }
            }));
        }
        samples
    }

    pub(super) fn search(&self, fuel: &mut Fuel) -> Values {
        let present = self.assignment.get(&self.leaf).copied().unwrap_or(self.leaf().value);
        let start = self.sample([present], fuel)[0];
        let mut samples = self.sample(self.candidates(present), fuel);
        for first_range in self.promising_ranges(&samples).into_iter().take(RANGES) {
            let mut range = Some(first_range);
            while let Some([low, high]) = range.map(|ends| ends.map(u64::from)) {
                let ranks = (0..32).map(|step| (low + (high - low) * step / 31) as u32);
                let finer = self.sample(ranks.map(|rank| self.unrank(rank)), fuel);
                let is_narrower = |ends: &[u32; 2]| u64::from(ends[1] - ends[0]) < (high - low) / 2;
                range = self.promising_ranges(&finer).into_iter().find(is_narrower);
                samples.extend(finer);
            }
        }
        if !samples.iter().any(|sample| sample.is_solution) {
            samples.extend(self.match_bits(start, fuel));
        }
        samples.sort_by_key(|sample| self.oddness(sample.value));
        let solutions =
            samples.iter().filter(|sample| sample.is_solution).map(|sample| sample.value).collect();
        let closest = samples.iter().min_by(|a, b| self.gap(a).total_cmp(&self.gap(b)));
        let closest = closest.filter(|closest| self.gap(closest) < self.gap(&start));
        Values { solutions, closest: closest.map(|sample| sample.value) }
    }

    /// Small numbers, powers of two, and what lies near the constants of the code.
    fn candidates(&self, present: u32) -> Vec<u32> {
        let steps = self.slice.iter().rev().filter_map(|&node| self.graph.step(node));
        let operands = steps.flat_map(|step| &step.operands[..OLD]);
        let mut constants = Vec::new();
        for word in operands.filter(|word| word.bits != 0) {
            if constants.len() < CONSTANTS && !constants.contains(&word.bits) {
                constants.push(word.bits);
            }
        }
        let mut values = vec![present, 0, 1, u32::MAX, f32::INFINITY.to_bits(), f32::NAN.to_bits()];
        for constant in constants {
            let (float, integer) = (f32::from_bits(constant), constant.cast_signed() as f32);
            values.extend([constant, constant.wrapping_add(1), constant.wrapping_sub(1)]);
            values.extend([constant.wrapping_neg(), present | constant, present & !constant]);
            values.extend([float as u32, constant << 8, constant << 16, constant << 24]);
            values.extend([-float, float + 1.0, float - 1.0, integer].map(f32::to_bits));
        }
        values.extend((0..32).map(|bit| 1 << bit));
        if self.leaf().is_float {
            let powers = (-12..28).step_by(2).map(|exponent| 2f32.powi(exponent));
            let floats = powers.chain((1..=16).map(|eighths| eighths as f32 / 8.0));
            values.extend(floats.flat_map(|float| [float, -float]).map(f32::to_bits));
        } else {
            values.extend((0..32).flat_map(|bit| [bit, present ^ 1 << bit]));
            values.extend((0..32).step_by(3).map(|bit| u32::MAX << bit));
            values.extend([0.5, 1.0, 2.0, -1.0].map(f32::to_bits));
        }
        values
    }

    /// The ranges of [ranks](Self::rank) to search more finely, the least odd first. They lie
    /// between neighbouring samples at which the operands' difference changes sign or, if it never
    /// does, around the sample at which it is smallest.
    fn promising_ranges(&self, samples: &[Sample]) -> Vec<[u32; 2]> {
        let crosses = |pair: &[Sample; 2]| {
            let differences = pair[0].difference().zip(pair[1].difference());
            differences.is_some_and(|(a, b)| (a < 0.0) != (b < 0.0) || (a > 0.0) != (b > 0.0))
        };
        let mut ranges: Vec<_> = samples.array_windows().copied().filter(crosses).collect();
        ranges.sort_by_key(|pair| self.oddness(pair[0].value).min(self.oddness(pair[1].value)));
        let gaps = samples.iter().enumerate();
        let gaps = gaps.filter_map(|(index, sample)| Some((index, sample.difference()?.abs())));
        if let Some((index, _)) =
            gaps.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| ranges.is_empty())
        {
            let around = [index.saturating_sub(1), (index + 1).min(samples.len() - 1)];
            ranges.push(around.map(|index| samples[index]));
        }
        let ranks = ranges.into_iter().map(|ends| ends.map(|sample| self.rank(sample.value)));
        ranks.filter(|ends| ends[1] - ends[0] > 1).collect()
    }

    /// Flips the input's bits so that the sides agree from their lowest bit up. This undoes sums,
    /// products, shifts and bit fields, whose low bits do not depend on higher ones.
    fn match_bits(&self, mut best: Sample, fuel: &mut Fuel) -> Option<Sample> {
        let mismatch = |sample: &Sample| {
            sample.distance.map(|distance| distance.differing_bits.reverse_bits())
        };
        for _ in 0..32 {
            let flipped = self.sample((0..32).map(|bit| best.value ^ 1 << bit), fuel);
            match flipped.into_iter().min_by_key(mismatch) {
                Some(next) if !best.is_solution && mismatch(&next) < mismatch(&best) => best = next,
                _ => break,
            }
        }
        Some(best)
    }

    /// How far the compare is from a tie.
    fn gap(&self, sample: &Sample) -> f64 {
        // The halves of a 64-bit integer are two inputs, and each has to match by itself.
        let is_wide = self
            .graph
            .step(self.compare)
            .is_some_and(|step| step.operation.compares_wide_integers());
        match sample.distance {
            Some(distance) if is_wide => distance.differing_bits.count_ones().into(),
            _ => sample.difference().map_or(f64::INFINITY, f64::abs),
        }
    }

    /// How unlike an everyday input a value is. Small integers score lowest, since they make short
    /// loops and valid indices.
    fn oddness(&self, value: u32) -> u64 {
        let float = f32::from_bits(value);
        match self.leaf().is_float {
            false => u64::from(value.cast_signed().unsigned_abs()) << (value >> 31 << 4),
            true if value == 0 => 1,
            true if float.is_normal() => {
                let fraction_bits = 23 - value.trailing_zeros().min(23);
                ((value >> 23 & 0xff).abs_diff(127) + fraction_bits + (value >> 31)).into()
            }
            true => 256 + u64::from(float.is_nan()),
        }
    }

    /// Maps a value to a `u32` that sorts as the input's type does: as a float, or as a signed
    /// integer.
    fn rank(&self, value: u32) -> u32 {
        if self.leaf().is_float && value >> 31 != 0 { !value } else { value ^ 1 << 31 }
    }

    fn unrank(&self, rank: u32) -> u32 {
        if self.leaf().is_float && rank >> 31 == 0 { !rank } else { rank ^ 1 << 31 }
    }
}
