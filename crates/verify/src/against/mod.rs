//! Compares two listings of one shader, with no IR.

mod judge;
mod results;
mod returned;
mod tolerance;

use std::path::Path;

use quadwave_isa::{Location, Registers, slot};
use quadwave_loader::Origin;
use quadwave_report::{Error, Verdict};
use quadwave_scenario::bare::pair::Pair;
use quadwave_scenario::bare::{random, search};
use quadwave_scenario::prepare::Prepared;
use quadwave_scenario::{Options, Scenario};
use quadwave_wave::Located;

use self::judge::Comparator;
use crate::verification::Verified;

/// How many random inputs are made from the first guess, and from all the steered ones together.
const RANDOM_INPUTS: u64 = 200;

/// The most random inputs that are made from one steered guess.
const VARIATIONS: u64 = 12;

/// Runs two builds of one shader on the same generated inputs, and compares their results.
///
/// The inputs are worked out from both files, as for any bare shader.
pub fn verify_against(
    file: impl AsRef<Path>,
    other: impl AsRef<Path>,
    options: &Options,
) -> Result<Verified, Error> {
    let options = Options { shader: None, guess: None, no_sanitize: false, ..options.clone() };
    let open = || open_both([file.as_ref(), other.as_ref()], &options);
    let listings = open()?;
    let shaders = [&*listings[0].shader, &*listings[1].shader];
    let (usual, with_integers) = (Pair::new(shaders, false)?, Pair::new(shaders, true)?);
    let has_second_launch = usual.guesses != with_integers.guesses;
    let verified = compare(listings, &usual, &options)?;
    // Barycentrics seldom meet the small constants that a test of `llc` compares its inputs with.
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
                let both = pair.share(guess, side, lanes);
                known.extend((!known.contains(&both)).then_some(both));
            }
        }
    }

    let steered = guesses[1..].iter().chain(&at_compares);
    let variations = (RANDOM_INPUTS / steered.clone().count().max(1) as u64).clamp(2, VARIATIONS);
    // Few changes keep a steered guess on its path.
    let steered =
        steered.flat_map(|both| (0..variations).map(move |n| (&both[0], 2 + n as u32 % 3 * 4)));
    let starts = steered.chain((0..RANDOM_INPUTS).map(|_| (&guesses[0][0], 1)));
    let first_seed = options.garbage_seed.unwrap_or(0) << 32;
    let varied = starts.zip(0..).map(|((start, one_in), number)| {
        let mut guess = random::vary(start, first_seed | number, one_in);
        guess.garbage_seed = Some(number);
        pair.share(guess, 0, lanes)
    });

    let mut judge = Comparator::new(listings, pair.abi_difference.clone())?;
    let sanitized = guesses.iter().map(|both| (both.clone(), true));
    let plain = at_compares.iter().cloned().chain(varied).map(|both| (both, false));
    for (inputs, is_sanitized) in sanitized.chain(plain) {
        // Every steered guess is judged. The rest stop once they have cost enough.
        if judge.has_failed() || !is_sanitized && judge.is_out_of_budget() {
            break;
        }
        judge.compare(inputs, is_sanitized)?;
    }
    judge.finish()
}

/// Whether it treats EXEC as 32 bits.
fn has_narrow_masks(listing: &Scenario) -> bool {
    let (exec, target) =
        (Location::Scalar(Registers { first: slot::EXEC, count: 1 }), listing.shader.target);
    let is_narrow = |at: &Located| {
        at.instruction.opcode.operation.ends_with("_b32")
            && at.instruction.writes(target).contains(&exec)
    };
    Prepared::new(listing)
        .is_ok_and(|prepared| prepared.workload.program.instructions().iter().any(is_narrow))
}

/// Each file's own target and wave size hold. One that does not show them takes the other's.
fn open_both(files: [&Path; 2], options: &Options) -> Result<[Scenario; 2], Error> {
    let open = |file: &Path, options: &Options| match Scenario::open(file, options)? {
        listing if listing.is_bare() => Ok(listing),
        _ => Err(Error::in_file(file, "this is a scenario, and two shaders are needed")),
    };
    let like = |file: &Path, own: Result<Scenario, Error>, model: &Scenario| {
        let origins = own.as_ref().map_or([Origin::Default; 2], |own| {
            [own.shader.chip_origin, own.shader.wave_size_origin]
        });
        let takes_target = origins[0] == Origin::Default;
        let is_relative = takes_target
            || own
                .as_ref()
                .is_ok_and(|it| it.shader.target.generation == model.shader.target.generation);
        let mut options = options.clone();
        options.generation =
            options.generation.or(takes_target.then(|| model.shader.target.generation));
        let takes_wave_size = origins[1] == Origin::Default
            && is_relative
            && !own.as_ref().is_ok_and(has_narrow_masks);
        options.wave_size = options.wave_size.or(takes_wave_size.then(|| model.wave_size()));
        match own {
            Ok(own)
                if own.shader.target.generation == model.shader.target.generation
                    && own.wave_size() == model.wave_size() =>
            {
                Ok(own)
            }
            Ok(own) if !takes_target && !takes_wave_size => Ok(own),
            own => open(file, &options).or(own),
        }
    };
    match files.map(|file| open(file, options)) {
        [Err(error), Err(_)] => Err(error),
        [first @ Err(_), Ok(second)] => Ok([like(files[0], first, &second)?, second]),
        [Ok(first), second] => {
            let second = like(files[1], second, &first)?;
            Ok([like(files[0], Ok(first), &second)?, second])
        }
    }
}
