//! Derives further inputs from the operands of comparisons that have not met, in the IR and in the
//! machine code.

use std::collections::{BTreeMap, VecDeque};

use quadwave_ir::{Hint, HintSource, Outcome, Type};
use quadwave_isa::{Body, Predicate, Source};
use quadwave_report::Error;
use quadwave_wave::{Located, Wave};

use crate::input::generator::InputGenerator;
use crate::input::test_input::{Argument, TestInput};
use crate::observe::{observe, source_bits};
use crate::trial::harness::{Harness, Implementation};

/// The most inputs that are derived from the IR, and from each probe of the machine code.
const MAX_FROM_IR: usize = 128;
const MAX_FROM_CODE: usize = 12;

/// How many inputs each goal of a comparison gets.
const ATTEMPTS: u8 = 3;

/// A comparison's offset in the IR, and one of its goals.
type Goal = (usize, u32);

#[derive(Default)]
pub(crate) struct Steering {
    /// The goals that each comparison has met.
    met: BTreeMap<usize, u64>,
    attempts: BTreeMap<Goal, u8>,
    /// The inputs to try, each with the goal that it is for.
    queue: VecDeque<(Option<Goal>, TestInput)>,
    derived: usize,
}

impl Steering {
    /// The next input whose goal is still open.
    pub(crate) fn next(&mut self) -> Option<TestInput> {
        let is_met = |(site, goal): Goal| self.met[&site] >> goal & 1 != 0;
        std::iter::from_fn(|| self.queue.pop_front())
            .find(|(goal, _)| !goal.is_some_and(is_met))
            .map(|(_, input)| input)
    }

    /// Notes the goals that a compared input met.
    pub(crate) fn note(&mut self, outcome: &Outcome) {
        for (&site, comparison) in &outcome.comparisons {
            *self.met.entry(site).or_default() |= comparison.met;
        }
    }

    /// Derives inputs from `input` for the goals that its comparisons have not met.
    pub(crate) fn follow_ir(
        &mut self,
        generator: &InputGenerator,
        input: &TestInput,
        outcome: &Outcome,
    ) {
        let mut equalities = Vec::new();
        for (&site, comparison) in &outcome.comparisons {
            equalities.extend(comparison.hints.iter().find(|hint| hint.goal == 0));
            for &Hint { goal, lane, source, bits } in &comparison.hints {
                let attempts = self.attempts.entry((site, goal)).or_default();
                if self.met[&site] >> goal & 1 != 0
                    || *attempts == ATTEMPTS
                    || self.derived >= MAX_FROM_IR
                {
                    continue;
                }
                // A uniform branch needs the change in all lanes, and a divergent one in only some.
                let changed =
                    generator.changed(input, source, (*attempts == 1).then_some(lane), bits);
                (*attempts, self.derived) = (*attempts + 1, self.derived + 1);
                self.queue.extend(changed.map(|changed| (Some((site, goal)), changed)));
            }
        }
        // A condition that joins several equalities needs them all at once.
        let attempts = self.attempts.entry((usize::MAX - equalities.len(), 0)).or_default();
        if equalities.len() > 1 && *attempts < ATTEMPTS && self.derived < MAX_FROM_IR {
            (*attempts, self.derived) = (*attempts + 1, self.derived + 1);
            let change = |input: TestInput, hint: &&Hint| {
                generator.changed(&input, hint.source, None, hint.bits).unwrap_or(input)
            };
            self.queue.push_back((None, equalities.iter().fold(input.clone(), change)));
        }
    }

    /// Runs the machine code on `input`, and derives inputs for the compares whose operands never meet.
    /// Code that is wrong for one value has such a compare where the IR has none.
    pub(crate) fn follow_code(
        &mut self,
        harness: &Harness,
        generator: &InputGenerator,
        input: &TestInput,
        budget: u64,
    ) -> Result<(), Error> {
        let Implementation::Code(code) = &harness.implementation else { return Ok(()) };
        let workload = code.workload(harness.file.file, &harness.place(input)?, budget)?;
        let mut unmet = BTreeMap::new();
        for (_, (offset, operands)) in
            observe(&workload, |at, wave| Some((at.offset, compared(at, wave)?)))?
        {
            unmet
                .entry(offset)
                .or_insert(Some(operands))
                .take_if(|_| operands.values[0] == operands.values[1]);
        }
        let mut derived = Vec::new();
        for Operands { values: [a, b], size, lane } in unmet.into_values().flatten() {
            if derived.len() >= MAX_FROM_CODE {
                break;
            }
            // The operand that is further from zero is less likely to be found by chance.
            let orders = if a > b { [(a, b), (b, a)] } else { [(b, a), (a, b)] };
            let replace = |(old, new): (u64, u64)| {
                generator.changed(input, HintSource::Value(old.into(), size), None, new.into())
            };
            match orders.into_iter().filter(|&(old, _)| old != 0).find_map(replace) {
                Some(changed) => derived.push(changed),
                None => derived.extend(shifted(harness, generator, input, lane, a.wrapping_sub(b))),
            }
        }
        self.queue.extend(derived.into_iter().take(MAX_FROM_CODE).map(|input| (None, input)));
        Ok(())
    }
}

/// The input with `distance` added to or taken from one of its first arguments, which may reach a
/// compare through an addition.
fn shifted(
    harness: &Harness,
    generator: &InputGenerator,
    input: &TestInput,
    lane: usize,
    distance: u64,
) -> Vec<TestInput> {
    let integers = harness.function.parameters.iter().zip(&input.arguments).enumerate().filter_map(
        |(number, (parameter, argument))| {
            let (Type::Int(width @ 16..), Argument::Values(lanes)) =
                (&parameter.value_type, argument)
            else {
                return None;
            };
            Some((number, lanes[lane][0].bits, u128::MAX >> (128 - width)))
        },
    );
    let both = |(number, own, mask): (usize, u128, u128)| {
        [distance, distance.wrapping_neg()].map(|distance| {
            generator.changed(
                input,
                HintSource::Argument(number, 0),
                None,
                own.wrapping_add(distance.into()) & mask,
            )
        })
    };
    integers.take(2).flat_map(both).flatten().collect()
}

/// What a compare instruction compares in one lane.
#[derive(Clone, Copy)]
struct Operands {
    values: [u64; 2],
    /// In bytes.
    size: usize,
    lane: usize,
}

/// The operands of a compare in a lane where they are equal, or else in its first.
fn compared(at: &Located, wave: &Wave) -> Option<Operands> {
    let info = at.instruction.info();
    info.compare().filter(|compare| compare.predicate != Predicate::FloatClass)?;
    let width = info.source_type()?.bits();
    let sources = match &at.instruction.body {
        Body::Vector(alu) => [alu.sources[0], alu.sources[1]],
        Body::Scalar(alu) => [0, 1].map(|at| {
            alu.sources[at].map(|(operand, value_type)| Source::plain(operand, value_type))
        }),
        _ => return None,
    };
    // `s_cmpk_*` has its second operand in the instruction.
    let immediate =
        if let Body::Scalar(alu) = &at.instruction.body { alu.immediate.into() } else { 0 };
    let in_lane = |lane| {
        let [a, b] = sources.map(|source| {
            source.map_or(Some(immediate), |source| source_bits(&source, wave, lane))
        });
        Some(Operands {
            values: [a?, b?].map(|bits| bits & u64::MAX >> (64 - width)),
            size: width as usize / 8,
            lane,
        })
    };
    let met = wave
        .exec()
        .lanes()
        .filter_map(in_lane)
        .find(|operands| operands.values[0] == operands.values[1]);
    met.or_else(|| in_lane(wave.exec().lanes().next()?))
}
