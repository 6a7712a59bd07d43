//! Guesses inputs for two listings, and makes a pair of workloads of each for the comparator.

use std::path::Path;

use quadwave_report::{Error, Verdict};
use quadwave_scenario::bare::pair::Pair;
use quadwave_scenario::bare::{random, search};
use quadwave_scenario::{Options, Scenario, bare, limits, model, syntax};

use super::comparator::{Comparator, Evidence, both};
use super::open;
use super::rules::ComparisonRules;
use crate::findings::Severities;
use crate::verification::Verified;

/// How many random inputs are derived from the first guess, and about how many from all the steered
/// guesses together. A steered guess is an input that was solved to reach a branch.
const RANDOM_INPUTS: u64 = 200;

/// The most random inputs that are made from one steered guess.
const VARIATIONS: u64 = 12;

/// The most instructions that one wave may run, unless the user sets a budget.
const BUDGET: u64 = 200_000;

/// How many times a listing that exceeds `BUDGET` while the other finishes is run again with the
/// full budget.
const LONG_RUNS: usize = 3;

/// Runs two builds of one shader on the same generated inputs, and compares their results.
///
/// The inputs are worked out from both files, as for any bare shader.
pub fn verify_against(
    file: impl AsRef<Path>,
    other: impl AsRef<Path>,
    options: &Options,
) -> Result<Verified, Error> {
    let options = Options { shader: None, guess: None, no_sanitize: false, ..options.clone() };
    let open = || open::open_both([file.as_ref(), other.as_ref()], &options);
    let listings = open()?;
    let shaders = [&*listings[0].shader, &*listings[1].shader];
    let (usual, with_integers) = (Pair::new(shaders, false)?, Pair::new(shaders, true)?);
    let has_second_launch = usual.guesses != with_integers.guesses;
    let verified = compare(listings, &usual, &options)?;
    // Interpolated inputs seldom equal the small constants that LLVM's tests compare with, so those
    // shaders also run as one wave of small integers.
    if has_second_launch && verified.report.verdict() == Verdict::Pass {
        let second = compare(open()?, &with_integers, &options)?;
        if second.report.verdict() != Verdict::Pass {
            return Ok(second);
        }
    }
    Ok(verified)
}

/// Compares the listings on inputs that start from the pair's guesses.
fn compare(mut listings: [Scenario; 2], pair: &Pair, options: &Options) -> Result<Verified, Error> {
    let lanes = listings[0].wave_size().min(listings[1].wave_size());
    let (mut guesses, mut at_compares) = (Vec::new(), Vec::new());
    for (side, listing) in listings.iter_mut().enumerate() {
        listing.set_guess(pair.guesses[side].clone());
        let found = search::guesses_and_compare_inputs(listing)?;
        for (known, found) in [&mut guesses, &mut at_compares].into_iter().zip(found) {
            for mut guess in found {
                guess.budget = None;
                let inputs = pair.share(guess, side, lanes);
                known.extend((!known.contains(&inputs)).then_some(inputs));
            }
        }
    }

    let steered = guesses[1..].iter().chain(&at_compares);
    let variations = (RANDOM_INPUTS / steered.clone().count().max(1) as u64).clamp(2, VARIATIONS);
    // Only a few of a steered guess's values are changed, so that it stays on its path.
    let steered =
        steered.flat_map(|inputs| (0..variations).map(move |n| (&inputs[0], 2 + n as u32 % 3 * 4)));
    let starts = steered.chain((0..RANDOM_INPUTS).map(|_| (&guesses[0][0], 1)));
    let first_seed = options.garbage_seed.unwrap_or(0) << 32;
    let varied = starts.zip(0..).map(|((start, one_in), number)| {
        let mut guess = random::vary(start, first_seed | number, one_in);
        guess.garbage_seed = Some(number);
        pair.share(guess, 0, lanes)
    });

    let mut session = Session::new(listings, pair.abi_difference.clone(), options)?;
    let sanitized = guesses.iter().map(|inputs| (inputs.clone(), true));
    let plain = at_compares.iter().cloned().chain(varied).map(|inputs| (inputs, false));
    for (inputs, is_sanitized) in sanitized.chain(plain) {
        // Every steered guess is compared. The other inputs stop once the budget is spent.
        if session.comparator.has_failed() || !is_sanitized && session.comparator.is_out_of_budget()
        {
            break;
        }
        session.compare(inputs, is_sanitized)?;
    }
    session.finish()
}

/// Two listings, and the state of their comparison.
struct Session {
    /// Each listing with its current inputs.
    listings: [Scenario; 2],
    comparator: Comparator,
    /// How many inputs were run again with the full budget.
    long_runs: usize,
    /// The first listing's inputs on which the verdict rests.
    witness: Option<model::Scenario>,
}

impl Session {
    fn new(
        listings: [Scenario; 2],
        abi_difference: Option<String>,
        options: &Options,
    ) -> Result<Self, Error> {
        let workloads = both(|side| listings[side].workload())?;
        let vertex_shaders = || listings.each_ref().map(vertex_shader);
        let rules = ComparisonRules::new(
            &workloads,
            abi_difference,
            vertex_shaders,
            Severities::new(options)?,
        );
        Ok(Self {
            listings,
            comparator: Comparator::new(workloads, rules),
            long_runs: 0,
            witness: None,
        })
    }

    fn compare(&mut self, inputs: [model::Scenario; 2], is_sanitized: bool) -> Result<(), Error> {
        for (listing, inputs) in self.listings.iter_mut().zip(inputs) {
            listing.model = model::Scenario { budget: Some(BUDGET), ..inputs };
        }
        let may_retry = !self.comparator.has_hung() && self.long_runs < LONG_RUNS;
        let mut evidence = self.run(is_sanitized, may_retry)?;
        if let Evidence::NeedsLargerBudget(side) = evidence {
            self.long_runs += 1;
            let model = &mut self.listings[side].model;
            let groups = match &model.launch {
                model::Launch::Dispatch(dispatch) => {
                    dispatch.groups.into_iter().map(u64::from).product()
                }
                model::Launch::Draw(_) | model::Launch::Wave(_) => 1,
            };
            model.budget = Some(BUDGET.max(limits::DEFAULT_BUDGET / groups));
            evidence = self.run(false, false)?;
        }
        if evidence == Evidence::Failure
            || evidence == Evidence::NewUnknown && self.witness.is_none()
        {
            self.witness = Some(self.listings[0].model.clone());
        }
        Ok(())
    }

    fn run(&mut self, is_sanitized: bool, may_retry: bool) -> Result<Evidence, Error> {
        let workloads = both(|side| self.listings[side].workload())?;
        let is_pointer = |side: usize, buffer: &str, offset: u32| {
            let resources = &self.listings[side].model.resources;
            matches!(resources.get(buffer), Some(model::Resource::Buffer(_)))
                && !bare::is_numeric_at(resources, buffer, offset)
        };
        self.comparator.compare(&workloads, &is_pointer, is_sanitized, may_retry)
    }

    fn finish(self) -> Result<Verified, Error> {
        let mut verified = self.comparator.finish();
        if let Some(mut inputs) = self.witness {
            let file = self.listings[0].file();
            inputs.shader.file = std::path::absolute(file).ok();
            let text = syntax::print(&inputs).map_err(|error| Error::in_file(file, error))?;
            verified.counterexample = Some(text);
        }
        Ok(verified)
    }
}

/// The code of the vertex shader that a driver's dump holds beside the pixel shader.
fn vertex_shader(listing: &Scenario) -> Option<Vec<u8>> {
    listing.shader.driver?;
    let mut options = listing.options.for_loader().ok()?;
    options.entry = Some("vertex".into());
    Some(quadwave_loader::load_file(listing.file(), &options).ok()?.image.bytes().to_vec())
}
