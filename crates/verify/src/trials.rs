//! Tries inputs on one function until one fails or enough have agreed.

use std::ops::ControlFlow::{self, Break, Continue};

use quadwave_ir::UNMAPPED;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report};

use crate::abi::convention::Convention;
use crate::counterexample::explain;
use crate::input::generator::InputGenerator;
use crate::input::test_input::TestInput;
use crate::request::SearchBudget;
use crate::steering::Steering;
use crate::tally::Tally;
use crate::trial::harness::{Harness, STEERED_FROM};
use crate::trial::paging;
use crate::trial::result::{Failure, TrialResult};
use crate::verification::{Coverage, Verified, Witness};

/// How many times memory is added to one input. Each round follows one more loaded pointer.
const PAGING_ROUNDS: usize = 3;

/// The work that one function may cost, which takes about a second.
const WORK: u64 = 25_000_000;
/// A function with fewer compared inputs than this may cost three times as much.
const FEW_INPUTS: usize = 24;

/// Once endless inputs have cost a third of that work, an input may run only twice as long as the
/// longest that was compared, or this many IR instructions.
const SHORT_STEPS: u64 = 500;

/// The IR instructions that an endless input gets on its second try, and how many get one.
const LONG_STEPS: u64 = 250_000;
const LONG_INPUTS: usize = 8;

/// The machine code's compares are probed on the first compared input from each of these numbers on.
const PROBED_FROM: [u64; 2] = [3, 10];
/// A probe stops after this many machine instructions.
const PROBE_BUDGET: u64 = 20_000;

/// A verdict that ends the search, or an error.
type Flow = ControlFlow<Result<Verified, Error>>;

pub(crate) fn search(harness: &Harness, generator: &InputGenerator) -> Result<Verified, Error> {
    let mut search = Search {
        harness,
        generator,
        tally: Tally::new(generator.inputs.has_data),
        steering: Steering::default(),
        endless: Vec::new(),
        endless_work: 0,
        generated: 0,
        probes: 0,
    };
    match search.run() {
        Break(verdict) => verdict,
        Continue(()) => Ok(search.tally.verdict(harness.function)),
    }
}

struct Search<'a> {
    harness: &'a Harness<'a>,
    generator: &'a InputGenerator<'a>,
    tally: Tally,
    steering: Steering,
    /// The first inputs on which the IR ran too long, with the blocks that they entered.
    endless: Vec<(TestInput, Vec<usize>)>,
    /// What those inputs cost.
    endless_work: u64,
    /// How many inputs have been generated, and how many probed.
    generated: u64,
    probes: usize,
}

impl Search<'_> {
    fn run(&mut self) -> Flow {
        let (file, function) = (self.harness.file, self.harness.function);
        let first = file.options.garbage_seed.unwrap_or(0).wrapping_mul(SearchBudget::FULL.inputs);
        if let Some(input) = file.budget.first {
            self.attempt(input.clone())?;
        }
        let has_masks =
            self.generator.inputs.has_masks || self.harness.convention == Convention::Pixel;
        while self.generated < file.budget.inputs
            && !self.is_spent()
            && !self.tally.is_enough(has_masks)
        {
            self.generated += 1;
            self.attempt(self.generator.input(first.wrapping_add(self.generated - 1)))?;
            while self.generated >= STEERED_FROM
                && !self.is_spent()
                && let Some(input) = self.steering.next()
            {
                self.attempt(input)?;
            }
        }
        // A campaign or a reduction must not wait for endless programs.
        if !self.harness.steers() || file.budget.steps < SearchBudget::FULL.steps {
            return Continue(());
        }
        let (limit, had_none) =
            (self.harness.meter.total() + WORK, self.tally.coverage.inputs == 0);
        let (mut tried, endless) = (0, std::mem::take(&mut self.endless));
        for (input, entered) in endless {
            if tried < LONG_INPUTS
                && self.harness.meter.total() < limit
                && (had_none || self.tally.lacks_any(function, &entered))
            {
                tried += 1;
                self.attempt(TestInput { max_steps: Some(LONG_STEPS), ..input })?;
            }
        }
        Continue(())
    }

    fn is_spent(&self) -> bool {
        self.harness.meter.total()
            > if self.tally.coverage.inputs < FEW_INPUTS { 3 * WORK } else { WORK }
    }

    fn attempt(&mut self, mut input: TestInput) -> Flow {
        if self.endless_work > WORK / 3
            && self.tally.coverage.inputs > 0
            && input.max_steps.is_none()
        {
            let steps = SHORT_STEPS.max(2 * self.tally.longest);
            input.max_steps = Some(steps).filter(|&steps| steps < self.harness.file.budget.steps);
        }
        match self.record(input) {
            Ok(None) => Continue(()),
            Ok(Some(verified)) => Break(Ok(verified)),
            Err(error) => Break(Err(error)),
        }
    }

    /// Runs one input, and returns the verdict if it fails.
    fn record(&mut self, mut input: TestInput) -> Result<Option<Verified>, Error> {
        let work_before = self.harness.meter.total();
        let (result, waves) = (self.with_memory(&mut input)?, self.harness.waves(&input));
        match result {
            TrialResult::Agreed(agreement) => {
                self.steering.note(&agreement.outcome);
                if self.harness.steers() && self.generated + 4 > STEERED_FROM {
                    self.steering.follow_ir(self.generator, &input, &agreement.outcome);
                }
                if self.harness.steers()
                    && PROBED_FROM.get(self.probes).is_some_and(|&number| self.generated > number)
                {
                    self.probes += 1;
                    self.steering.follow_code(
                        self.harness,
                        self.generator,
                        &input,
                        PROBE_BUDGET,
                    )?;
                }
                self.tally.agree(&input, *agreement);
            }
            TrialResult::Failed(failure) => return self.failed(input, *failure).map(Some),
            TrialResult::Undefined(cause) => self.tally.discard(cause),
            TrialResult::Endless(entered) => {
                self.endless_work += self.harness.meter.total() - work_before;
                self.tally.discard_endless(&entered);
                self.endless.push((input, entered));
            }
            // Such an input may break promises that the usual ones keep, as by aliasing.
            TrialResult::Inconclusive(cause)
                if cause.kind() == DiagnosticKind::UndefinedSource
                    && (input.has_odd_pointers || waves > 1) =>
            {
                self.tally.discard(cause);
            }
            TrialResult::Inconclusive(cause) => self.tally.count_inconclusive(cause),
        }
        Ok(None)
    }

    /// Runs `input`, after giving it the global memory that it turns out to need.
    fn with_memory(&self, input: &mut TestInput) -> Result<TrialResult, Error> {
        for _ in 0..PAGING_ROUNDS {
            let result = self.harness.attempt(input)?;
            let ranges = match &result {
                TrialResult::Undefined(cause) if cause.message().ends_with(UNMAPPED) => {
                    paging::missing_ranges(self.harness, input)?
                }
                _ => Vec::new(),
            };
            if ranges.is_empty() {
                return Ok(result);
            }
            self.generator.add_memory(input, &ranges);
        }
        self.harness.attempt(input)
    }

    fn failed(&self, input: TestInput, failure: Failure) -> Result<Verified, Error> {
        if self.harness.file.budget.explains {
            let coverage =
                Coverage { inputs: self.tally.coverage.inputs + 1, ..self.tally.coverage };
            return Ok(Verified { coverage, ..explain::explain(self.harness, input, failure)? });
        }
        let mismatch = (!failure.differences.is_empty())
            .then(|| Diagnostic::new(DiagnosticKind::Mismatch, ""));
        let failures = Vec::from_iter(failure.stop.or(mismatch));
        Ok(Verified {
            function: self.harness.function.name.clone(),
            report: Report { failures, findings: failure.findings, ..Report::default() },
            witness: Some(Witness { input, steps: failure.outcome.steps }),
            ..Verified::default()
        })
    }
}
