//! The list of differences, and the comparison of exports and buffers.

use std::collections::BTreeMap;

use quadwave_ir::{InexactStore, LocalMemory, Outcome, Scalar, Tolerance};
use quadwave_memory::{ADDRESS_MASK, AddressSpace};
use quadwave_tools::Finished;
use quadwave_tools::{Execution, JobOutput, Workload};
use quadwave_wave::Exports;

use crate::abi::layout::Layout;

/// Where a result is found.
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
    /// A scalar of the return value under a mask policy, which assigns no registers.
    Result {
        scalar: usize,
        lane: usize,
    },
    /// The lane's bit of EXEC at the return.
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
    /// Something that is passed to an outside function or to inline assembly.
    Passed {
        what: String,
        wave: usize,
        lane: usize,
    },
    /// A word of a global variable.
    Variable {
        name: String,
        offset: u32,
    },
}

/// A word that differs. `None` means that one side produced no value at all.
#[derive(Clone)]
pub(crate) struct Difference {
    pub location: ResultLocation,
    pub expected: Option<u32>,
    pub actual: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub differences: Vec<Difference>,
    /// How many results the IR defines, and how many it leaves undefined.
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
            | Self::Passed { wave: 0, lane, .. }
            | Self::Survival(lane) => Some(lane),
            Self::Sgpr(_)
            | Self::Memory { .. }
            | Self::Lds(_)
            | Self::Variable { .. }
            | Self::Passed { .. } => None,
        }
    }
}

impl Comparison {
    pub(crate) fn of(
        layout: &Layout,
        before: &LocalMemory,
        workload: &Workload,
        code_address: u64,
        execution: &Execution,
        outcome: &Outcome,
        memory: &AddressSpace,
    ) -> Self {
        let mut comparison = Self::default();
        if let JobOutput::Wave(finished) = &execution.output {
            comparison.exports(finished, outcome);
            comparison.returned(layout, finished, outcome);
        }
        let buffers = workload.names.buffers.iter().map(|(name, address)| (&name[..], *address));
        comparison.memory(buffers, &execution.memory, outcome, memory);
        comparison.local_memory(workload, code_address, execution, before, outcome);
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
        // Any export may supply the valid mask, so it need only contain the lanes that were live at
        // every export.
        let at_all = outcome.export_masks.iter().fold(outcome.live, |all, mask| all & mask);
        let written = |target, word: usize, lane| {
            let words =
                exports.target(target).filter(|exported| exported.lanes[word].contains(lane))?;
            Some(words.words[word][lane])
        };
        for (&(target, word, lane), &scalar) in
            outcome.exports.iter().filter(|((_, _, lane), _)| outcome.live >> lane & 1 != 0)
        {
            let actual = written(target, word, lane).filter(|_| {
                target > Exports::DEPTH || at_all >> lane & 1 == 0 || exports.valid().contains(lane)
            });
            self.count(scalar);
            if scalar.tolerance != Tolerance::Undefined
                && actual.is_none_or(|word| !scalar.allows(word.into()))
            {
                self.differ(
                    ResultLocation::Export { target, word, lane },
                    Some(scalar.bits as u32),
                    actual,
                );
            }
        }
        let at_any = outcome.export_masks.iter().fold(0, |any, mask| any | mask);
        let targets = std::collections::BTreeSet::from_iter(
            outcome.exports.keys().map(|&(target, ..)| target),
        );
        // Positions, the primitive and parameters.
        for target in (12..64)
            .filter(|&target| !matches!(target, 21 | 22) && exports.target(target).is_some())
        {
            for (word, lane) in
                (0..4).flat_map(|word| covered.lanes().map(move |lane| (word, lane)))
            {
                if let Some(actual) =
                    written(target, word, lane).filter(|_| !targets.contains(&target))
                {
                    self.differ(ResultLocation::Export { target, word, lane }, None, Some(actual));
                }
            }
        }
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

    /// Compares the named `buffers`, which lie at the same addresses in `machine` and `reference`.
    pub(crate) fn memory<'a>(
        &mut self,
        buffers: impl Iterator<Item = (&'a str, u64)>,
        machine: &AddressSpace,
        outcome: &Outcome,
        reference: &AddressSpace,
    ) {
        let inexact: BTreeMap<_, _> =
            outcome.inexact_memory.iter().map(|store| (store.address, store)).collect();
        inexact.values().for_each(|store| self.count(store.value));
        self.defined += outcome.exact_stores;
        for (name, address) in buffers {
            let address = address & ADDRESS_MASK;
            let bytes = |memory: &AddressSpace| {
                memory.find(address).map(|(region, _)| region.to_bytes()).unwrap_or_default()
            };
            let (mut expected, actual) = (bytes(reference), bytes(machine));
            for (start, &&InexactStore { size, value: scalar, .. }) in
                inexact.range(address..address + actual.len() as u64)
            {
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
