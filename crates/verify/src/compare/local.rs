//! Compares LDS, the caller's stack and the module's variables.

use std::collections::BTreeMap;

use quadwave_ir::{LocalMemory, LocalSpace, LocalStore, Outcome, Tolerance};
use quadwave_tools::{Execution, Workload};
use quadwave_wave::{UNWRITTEN_SCRATCH, Wave};

use super::comparison::{Comparison, ResultLocation};

/// A word of LDS, scratch or a variable: its memory and its byte offset.
type Word = (LocalSpace, u32);

impl Comparison {
    /// Compares the machine's LDS, stack and variables with `outcome`. A word that the IR does not
    /// store to must keep its initial value.
    pub(super) fn local_memory(
        &mut self,
        workload: &Workload,
        code_address: u64,
        execution: &Execution,
        before: &LocalMemory,
        outcome: &Outcome,
    ) {
        let (lds, wave) =
            (execution.lds().map_or(&[][..], |lds| lds.words()), execution.output.wave());
        let shader = &workload.names.shader;
        // A variable's last word may be cut short by the end of its section.
        let variable = |name: &str, offset: u32, byte_at: &dyn Fn(u32) -> Option<u8>| {
            let start = shader.labels.get(name)? + offset;
            Some(u32::from_le_bytes(std::array::from_fn(|byte| {
                byte_at(start + byte as u32).unwrap_or(0)
            })))
        };
        let actual = |(memory, offset): &Word| match memory {
            LocalSpace::Lds => lds.get(*offset as usize / 4).copied(),
            LocalSpace::Stack(lane) => wave.map(|wave| wave.scratch(*offset, *lane)),
            LocalSpace::Variable(name) => variable(name, *offset, &|at| {
                let mut byte = [0];
                execution
                    .memory
                    .read(code_address + u64::from(at), &mut byte)
                    .ok()
                    .map(|()| byte[0])
            }),
        };
        // The machine's LDS starts as zeros, except where the launch fills it.
        let mut lds_before = vec![0; lds.len()];
        for (&offset, words) in &before.lds {
            lds_before
                .iter_mut()
                .skip(offset as usize / 4)
                .zip(words)
                .for_each(|(word, &given)| *word = given);
        }
        let image = if outcome.variables.is_empty() {
            Vec::new()
        } else {
            shader.image.relocated(code_address)
        };
        let initial = |(memory, offset): &Word| match memory {
            LocalSpace::Lds => lds_before.get(*offset as usize / 4).copied(),
            LocalSpace::Stack(lane) => {
                Some(before.stack.get(offset).map_or(UNWRITTEN_SCRATCH, |row| row[*lane]))
            }
            LocalSpace::Variable(name) => {
                variable(name, *offset, &|at| image.get(at as usize).copied())
            }
        };
        let mut suspects = Vec::new();
        for bytes in &before.lds_objects {
            let words =
                (bytes.start as usize / 4).min(lds.len())..(bytes.end as usize / 4).min(lds.len());
            if lds[words.clone()] != lds_before[words.clone()] {
                suspects.extend(
                    words
                        .filter(|&at| lds[at] != lds_before[at])
                        .map(|at| (LocalSpace::Lds, 4 * at as u32)),
                );
            }
        }
        let stack = before.stack_objects.iter().flat_map(|bytes| bytes.clone().step_by(4));
        let lanes = wave.map_or(0, Wave::lanes);
        let stack =
            stack.flat_map(|offset| (0..lanes).map(move |lane| (LocalSpace::Stack(lane), offset)));
        let variables = outcome.variables.iter().flat_map(|(name, size)| {
            (0..*size as u32).step_by(4).map(|offset| (LocalSpace::Variable(name.clone()), offset))
        });
        let changed = suspects.into_iter().chain(stack).chain(variables).filter_map(|word| {
            let before = initial(&word).filter(|&initial| actual(&word) != Some(initial))?;
            Some((word, before))
        });
        let mut expected = BTreeMap::from_iter(changed);
        for stored in &outcome.stored {
            let bytes = Vec::from_iter(bytes_of(stored));
            let found = bytes.iter().rev().try_fold(0, |high: u128, (word, at)| {
                Some(high << 8 | u128::from(actual(word)?.to_le_bytes()[*at]))
            });
            let Some(found) = found else {
                self.undefined += 1;
                continue;
            };
            self.count(stored.value);
            let wanted = if stored.value.allows(found) { found } else { stored.value.bits };
            for ((word, at), byte) in bytes.into_iter().zip(wanted.to_le_bytes()) {
                let unchanged = initial(&word).unwrap_or(0);
                let whole = expected.entry(word).or_insert(unchanged);
                *whole = *whole & !(0xff << (8 * at)) | u32::from(byte) << (8 * at);
            }
        }
        for (word, expected) in expected {
            // The bytes past a variable's end may belong to another variable.
            let size = outcome
                .variables
                .iter()
                .find(|(own, _)| matches!(&word.0, LocalSpace::Variable(name) if name == own));
            let own = size.map_or(u32::MAX, |(_, size)| {
                u32::MAX >> (8 * (u64::from(word.1) + 4).saturating_sub(*size))
            });
            let actual = actual(&word).map(|found| found & own | expected & !own);
            if actual != Some(expected) {
                self.differ(location(word), Some(expected), actual);
            }
        }
    }

    /// Compares the stores to LDS, stack and variables of a run under a mask policy with `outcome`.
    pub(crate) fn local_stores(&mut self, masked: &Outcome, outcome: &Outcome) {
        let by_place = |outcome: &Outcome| {
            BTreeMap::from_iter(
                outcome
                    .stored
                    .iter()
                    .map(|store| ((store.memory.clone(), store.offset as u32), store.value)),
            )
        };
        let (mut actual, expected) = (by_place(masked), by_place(outcome));
        for (place, expected) in expected {
            let actual =
                actual.remove(&place).filter(|value| value.tolerance != Tolerance::Undefined);
            self.count(expected);
            if expected.tolerance != Tolerance::Undefined
                && actual.is_none_or(|value| !expected.allows(value.bits))
            {
                self.differ(
                    location(place),
                    Some(expected.bits as u32),
                    actual.map(|value| value.bits as u32),
                );
            }
        }
        actual
            .into_iter()
            .for_each(|(place, value)| self.differ(location(place), None, Some(value.bits as u32)));
    }
}

/// For each stored byte, the word that contains it and its index in that word.
fn bytes_of(stored: &LocalStore) -> impl Iterator<Item = (Word, usize)> {
    (stored.offset as u32..)
        .take(stored.size)
        .map(|byte| ((stored.memory.clone(), byte & !3), byte as usize % 4))
}

fn location((memory, offset): Word) -> ResultLocation {
    match memory {
        LocalSpace::Lds => ResultLocation::Lds(offset),
        LocalSpace::Stack(lane) => ResultLocation::Stack { offset, lane },
        LocalSpace::Variable(name) => ResultLocation::Variable { name, offset },
    }
}
