//! Holds a machine's results against one outcome that the IR allows.

use std::collections::BTreeMap;

use quadwave_device::{ADDRESS_MASK, Memory};
use quadwave_ir::{Doubt, Outcome, Scalar};
use quadwave_pipeline::Finished;
use quadwave_wave::{Exports, LaneMask};

use super::abi::Layout;
use crate::prepare::resources::Resources;
use crate::prepare::{Execution, Prepared, Product};

/// Where a result lies.
#[derive(Clone, PartialEq)]
pub(super) enum Spot {
    Export {
        target: usize,
        word: usize,
        lane: usize,
    },
    Vgpr {
        register: u8,
        lane: usize,
    },
    Sgpr(u8),
    /// A scalar of the result, where no machine code gives it a register.
    Result {
        scalar: usize,
        lane: usize,
    },
    /// Whether the lane is on when a pixel shader returns.
    Survival(usize),
    Memory {
        resource: String,
        offset: u32,
    },
}

/// `None` stands for no value at all.
#[derive(Clone)]
pub(super) struct Difference {
    pub spot: Spot,
    pub expected: Option<u32>,
    pub actual: Option<u32>,
}

#[derive(Default)]
pub(super) struct Comparison {
    pub differences: Vec<Difference>,
    /// How many results the IR fixes, and how many it leaves undefined.
    pub defined: usize,
    pub undefined: usize,
}

impl Spot {
    pub(super) fn lane(&self) -> Option<usize> {
        match *self {
            Self::Export { lane, .. }
            | Self::Vgpr { lane, .. }
            | Self::Result { lane, .. }
            | Self::Survival(lane) => Some(lane),
            Self::Sgpr(_) | Self::Memory { .. } => None,
        }
    }
}

impl Comparison {
    pub(super) fn of(
        layout: Layout,
        prepared: &Prepared,
        execution: &Execution,
        outcome: &Outcome,
        memory: &Memory,
    ) -> Self {
        let mut comparison = Self::default();
        if let Product::Wave(finished) = &execution.product {
            comparison.exports(finished, outcome);
            comparison.returned(layout, finished, outcome);
        }
        comparison.memory(&prepared.resources, &execution.memory, outcome, memory);
        comparison
    }

    pub(super) fn count(&mut self, scalar: Scalar) {
        let is_open = matches!(scalar.doubt, Doubt::Undefined | Doubt::Hidden);
        *if is_open { &mut self.undefined } else { &mut self.defined } += 1;
    }

    pub(super) fn differ(&mut self, spot: Spot, expected: Option<u32>, actual: Option<u32>) {
        self.differences.push(Difference { spot, expected, actual });
    }

    fn exports(&mut self, finished: &Finished, outcome: &Outcome) {
        let (exports, covered) = (finished.wave.exports(), finished.wave.coverage());
        // The valid mask is that of some export, so only lanes that are at all of them must be in it.
        let at_all = outcome.export_masks.iter().fold(outcome.live, |all, mask| all & mask);
        let written = |target, word: usize, lane| {
            let words = exports.target(target).filter(|it| it.lanes[word].contains(lane))?;
            Some(words.words[word][lane])
        };
        for (&(target, word, lane), &scalar) in
            outcome.exports.iter().filter(|it| outcome.live >> it.0.2 & 1 != 0)
        {
            let actual = written(target, word, lane)
                .filter(|_| at_all >> lane & 1 == 0 || exports.valid().contains(lane));
            self.count(scalar);
            if scalar.doubt != Doubt::Undefined && actual.is_none_or(|it| !scalar.allows(it.into()))
            {
                self.differ(Spot::Export { target, word, lane }, Some(scalar.bits as u32), actual);
            }
        }
        let at_any = outcome.export_masks.iter().fold(0, |any, mask| any | mask);
        for lane in (covered & exports.valid() & !LaneMask::new(at_any)).lanes() {
            for (target, word) in
                (0..=Exports::DEPTH).flat_map(|target| (0..4).map(move |word| (target, word)))
            {
                if let Some(actual) = written(target, word, lane) {
                    self.differ(Spot::Export { target, word, lane }, None, Some(actual));
                }
            }
        }
    }

    fn returned(&mut self, layout: Layout, finished: &Finished, outcome: &Outcome) {
        let (wave, results) = (&finished.wave, layout.convention.results(&layout.function.result));
        if results.is_empty() {
            return;
        }
        let (live, on) = (
            LaneMask::new(outcome.live),
            if finished.returned { wave.exec() } else { LaneMask::NONE },
        );
        for lane in wave.coverage().lanes().filter(|&lane| live.contains(lane) != on.contains(lane))
        {
            self.differ(
                Spot::Survival(lane),
                Some(live.contains(lane).into()),
                Some(on.contains(lane).into()),
            );
        }
        for result in results {
            let of_lane =
                |lane| outcome.returned.get(&lane).and_then(|it| it.get(result.scalar)).copied();
            // An SGPR has the value of whichever lane is first.
            let is_uniform = outcome
                .returned
                .keys()
                .all(|&lane| of_lane(lane) == live.lanes().next().and_then(of_lane));
            for lane in (live & on).lanes().take(if result.is_scalar { 1 } else { 64 }) {
                let Some(scalar) = of_lane(lane).filter(|_| is_uniform || !result.is_scalar) else {
                    self.undefined += 1;
                    continue;
                };
                let word = |part: u8| {
                    if result.is_scalar {
                        wave.sgpr(result.register + part)
                    } else {
                        wave.vgpr(result.register + part)[lane]
                    }
                };
                let parts = 0..result.bits.div_ceil(32) as u8;
                let mask = u128::MAX >> (128 - result.bits) << result.shift;
                let whole =
                    parts.clone().rev().fold(0, |high, part| high << 32 | u128::from(word(part)));
                self.count(scalar);
                let wanted = whole & !mask | scalar.bits << result.shift;
                for part in parts.filter(|_| !scalar.allows((whole & mask) >> result.shift)) {
                    let (register, expected) =
                        (result.register + part, (wanted >> (32 * part)) as u32);
                    let spot = if result.is_scalar {
                        Spot::Sgpr(register)
                    } else {
                        Spot::Vgpr { register, lane }
                    };
                    if expected != word(part) {
                        self.differ(spot, Some(expected), Some(word(part)));
                    }
                }
            }
        }
    }

    pub(super) fn memory(
        &mut self,
        resources: &Resources,
        machine: &Memory,
        outcome: &Outcome,
        reference: &Memory,
    ) {
        let doubtful: BTreeMap<_, _> = outcome
            .doubtful_memory
            .iter()
            .map(|&(address, size, scalar)| (address, (size, scalar)))
            .collect();
        doubtful.values().for_each(|it| self.count(it.1));
        self.defined += outcome.exact_stores;
        for (name, address) in resources.addresses() {
            let address = address & ADDRESS_MASK;
            let bytes = |memory: &Memory| {
                memory.find(address).map(|it| it.0.to_bytes()).unwrap_or_default()
            };
            let (mut expected, actual) = (bytes(reference), bytes(machine));
            for (start, &(size, scalar)) in doubtful.range(address..address + actual.len() as u64) {
                let run = (start - address) as usize..(start - address) as usize + size;
                if scalar.allows(
                    actual[run.clone()]
                        .iter()
                        .rev()
                        .fold(0, |high, &byte| high << 8 | u128::from(byte)),
                ) {
                    expected[run.clone()].copy_from_slice(&actual[run]);
                }
            }
            if expected == actual {
                continue;
            }
            for (index, (expected, actual)) in
                expected.as_chunks().0.iter().zip(actual.as_chunks().0).enumerate()
            {
                if expected != actual {
                    let spot = Spot::Memory { resource: name.into(), offset: 4 * index as u32 };
                    self.differ(
                        spot,
                        Some(u32::from_le_bytes(*expected)),
                        Some(u32::from_le_bytes(*actual)),
                    );
                }
            }
        }
    }
}
