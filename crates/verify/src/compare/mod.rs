//! Holds a machine's results against one outcome that the IR allows.

mod local;
mod results;

use std::collections::BTreeMap;

use quadwave_device::{ADDRESS_MASK, Memory};
use quadwave_ir::{LocalMemory, Outcome, Scalar, Tolerance};
use quadwave_pipeline::Finished;
use quadwave_scenario::prepare::{Prepared, Resources};
use quadwave_tools::{Execution, JobOutput};
use quadwave_wave::Exports;

use crate::abi::Layout;

/// Where a result lies.
#[derive(Clone, PartialEq)]
pub(crate) enum ResultLocation {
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
    /// The word of LDS at this byte.
    Lds(u32),
    /// A word of the caller's stack.
    Stack {
        offset: u32,
        lane: usize,
    },
    /// A word of a global variable.
    Variable {
        name: String,
        offset: u32,
    },
}

/// `None` stands for no value at all.
#[derive(Clone)]
pub(crate) struct Difference {
    pub location: ResultLocation,
    pub expected: Option<u32>,
    pub actual: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub differences: Vec<Difference>,
    /// How many results the IR fixes, and how many it leaves undefined.
    pub defined: usize,
    pub undefined: usize,
}

impl ResultLocation {
    pub(crate) fn lane(&self) -> Option<usize> {
        match *self {
            Self::Export { lane, .. }
            | Self::Vgpr { lane, .. }
            | Self::Result { lane, .. }
            | Self::Stack { lane, .. }
            | Self::Survival(lane) => Some(lane),
            Self::Sgpr(_) | Self::Memory { .. } | Self::Lds(_) | Self::Variable { .. } => None,
        }
    }
}

impl Comparison {
    pub(crate) fn of(
        layout: &Layout,
        before: &LocalMemory,
        prepared: &Prepared,
        execution: &Execution,
        outcome: &Outcome,
        memory: &Memory,
    ) -> Self {
        let mut comparison = Self::default();
        if let JobOutput::Wave(finished) = &execution.output {
            comparison.exports(finished, outcome);
            comparison.returned(layout, finished, outcome);
        }
        comparison.memory(&prepared.resources, &execution.memory, outcome, memory);
        comparison.local_memory(prepared, execution, before, outcome);
        comparison
    }

    pub(crate) fn count(&mut self, scalar: Scalar) {
        let is_open = matches!(scalar.tolerance, Tolerance::Undefined | Tolerance::Hidden);
        *if is_open { &mut self.undefined } else { &mut self.defined } += 1;
    }

    pub(crate) fn differ(
        &mut self,
        location: ResultLocation,
        expected: Option<u32>,
        actual: Option<u32>,
    ) {
        self.differences.push(Difference { location, expected, actual });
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
            if scalar.tolerance != Tolerance::Undefined
                && actual.is_none_or(|it| !scalar.allows(it.into()))
            {
                self.differ(
                    ResultLocation::Export { target, word, lane },
                    Some(scalar.bits as u32),
                    actual,
                );
            }
        }
        let at_any = outcome.export_masks.iter().fold(0, |any, mask| any | mask);
        let targets = std::collections::BTreeSet::from_iter(outcome.exports.keys().map(|it| it.0));
        for lane in (covered & exports.valid()).lanes() {
            for (target, word) in
                (0..=Exports::DEPTH).flat_map(|target| (0..4).map(move |word| (target, word)))
            {
                let is_unasked = at_any >> lane & 1 == 0 || !targets.contains(&target);
                if let Some(actual) = written(target, word, lane).filter(|_| is_unasked) {
                    self.differ(ResultLocation::Export { target, word, lane }, None, Some(actual));
                }
            }
        }
    }

    pub(crate) fn memory(
        &mut self,
        resources: &Resources,
        machine: &Memory,
        outcome: &Outcome,
        reference: &Memory,
    ) {
        let inexact: BTreeMap<_, _> = outcome
            .inexact_memory
            .iter()
            .map(|&(address, size, scalar)| (address, (size, scalar)))
            .collect();
        inexact.values().for_each(|it| self.count(it.1));
        self.defined += outcome.exact_stores;
        for (name, address) in resources.addresses() {
            let address = address & ADDRESS_MASK;
            let bytes = |memory: &Memory| {
                memory.find(address).map(|it| it.0.to_bytes()).unwrap_or_default()
            };
            let (mut expected, actual) = (bytes(reference), bytes(machine));
            for (start, &(size, scalar)) in inexact.range(address..address + actual.len() as u64) {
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
                    let location =
                        ResultLocation::Memory { resource: name.into(), offset: 4 * index as u32 };
                    self.differ(
                        location,
                        Some(u32::from_le_bytes(*expected)),
                        Some(u32::from_le_bytes(*actual)),
                    );
                }
            }
        }
    }
}
