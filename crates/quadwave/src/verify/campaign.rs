//! Tries inputs on one function until one fails or enough have agreed.

use quadwave_ir::{Branches, Function, Inputs};
use quadwave_loader::Shader;

use super::abi::{Convention, Layout};
use super::case::Generator;
use super::trial::{Bench, Tried};
use super::{Coverage, Unit, Verified, counterexample};
use crate::scenario::model::{self, Launch};
use crate::scenario::names::Stage;
use crate::scenario::source::Source;
use crate::{Diagnostic, Error, Options, Scenario, Verdict};

/// Inputs for a function with no branch or discard, and for any other.
const ENOUGH: usize = 96;
const MOST: u64 = 1024;

/// Instructions of IR for all the inputs of one function.
const STEPS: u64 = 120_000;

pub(super) fn run(
    unit: &Unit,
    function: &Function,
    convention: Convention,
    mut shader: Shader,
    listing: Option<&str>,
) -> Result<Verified, Error> {
    let (lanes, abi) = (shader.target.wave_size.lanes(), &mut shader.abi);
    abi.stage = Some(convention.stage());
    abi.dynamic_stack |= abi.stage == Some(quadwave_loader::Stage::Function);
    let most = abi
        .kernel
        .as_ref()
        .and_then(|it| it.max_group_size)
        .map_or(lanes, |most| lanes.min(most.max(1) as usize));
    let group_sizes = match abi.group_size.filter(|_| convention == Convention::Kernel) {
        Some([size, 1, 1]) if (1..=lanes).contains(&(size as usize)) => {
            size as usize..=size as usize
        }
        Some(_) => {
            return Ok(unit.unknown(
                function,
                "unsupported",
                "a workgroup that is not one row of one wave is not supported",
            ));
        }
        None => 1..=most,
    };
    let stated = model::Shader {
        file: listing
            .is_none()
            .then(|| std::path::absolute(&shader.file).unwrap_or(shader.file.clone())),
        code: listing.map(str::to_owned),
        entry: shader.entry.name.clone(),
        target: Some(shader.target.generation.to_string()),
        wave_size: Some(lanes as u32),
        stage: [(Convention::Pixel, Stage::Pixel), (Convention::Compute, Stage::Compute)]
            .iter()
            .find(|it| it.0 == convention)
            .map(|it| it.1),
        lds_size: Some(quadwave_device::Lds::MAX_SIZE),
        ..Default::default()
    };
    let inputs = Inputs::of(unit.module, function);
    let generator =
        Generator { function, convention, inputs, mended: unit.mended, lanes, group_sizes };
    let model = model::Scenario::new(stated, Launch::Wave(Default::default()));
    let (layouts, options) =
        (Layout::candidates(function, convention, &shader.abi), Options::default());
    let mut bench = Bench {
        unit,
        layout: layouts[0],
        scenario: Scenario::new(Source::unwritten(unit.file), model, shader, &options),
    };
    let mut verified = search(&mut bench, &generator)?;
    if let Some(&other) = layouts.get(1).filter(|_| verified.report.verdict() == Verdict::Fail) {
        bench.layout = other;
        verified = Some(search(&mut bench, &generator)?)
            .filter(|it| it.report.verdict() == Verdict::Pass)
            .unwrap_or(verified);
    }
    let note = "descriptors and addresses that the IR leaves undefined were given real resources";
    verified.report.caveats.extend(
        unit.mended.functions.contains(&function.name).then(|| Diagnostic::new("mended", note)),
    );
    Ok(verified)
}

fn search(bench: &mut Bench, generator: &Generator) -> Result<Verified, Error> {
    let (function, mut coverage, mut branches) =
        (generator.function, Coverage::default(), Branches::new());
    let (mut steps, mut defined, mut undefined, mut excuse) = (0, 0, 0, None);
    let mut discards = false;
    let first = bench.unit.options.garbage_seed.unwrap_or(0).wrapping_mul(MOST);
    for number in 0..MOST {
        let case = generator.case(first.wrapping_add(number));
        match bench.attempt(&case)? {
            Tried::Agreed(outcome, comparison) => {
                (steps, coverage.inputs) = (steps + outcome.steps, coverage.inputs + 1);
                (defined, undefined) =
                    (defined + comparison.defined, undefined + comparison.undefined);
                discards |= outcome.live != case.coverage;
                for (site, (taken, ways, parted)) in outcome.branches {
                    let known = branches.entry(site).or_insert((0, ways, false));
                    (known.0, known.2) = (known.0 | taken, known.2 | parted);
                }
            }
            Tried::Failed(failure) => {
                coverage.inputs += 1;
                return Ok(Verified {
                    coverage,
                    ..counterexample::explain(bench, case, *failure)?
                });
            }
            Tried::Discarded(cause, spent) => {
                (steps, coverage.discarded) = (steps + spent / 4, coverage.discarded + 1);
                // A difference that could not be judged says more than an undefined input.
                if excuse.is_none() || cause.kind() == "open-behaviour" {
                    excuse = Some(cause);
                }
            }
            Tried::Unsupported(cause) => {
                return Ok(Verified { coverage, ..Verified::unknown(function, cause) });
            }
        }
        coverage.branches = branches.len();
        coverage.uniform =
            branches.values().filter(|it| it.0.count_ones() as usize == it.1).count();
        coverage.divergent = branches.values().filter(|it| it.2).count();
        let is_hopeless = coverage.inputs == 0 && coverage.discarded >= 2 * ENOUGH;
        if steps > STEPS
            || is_hopeless
            || coverage.inputs >= ENOUGH && branches.is_empty() && !discards
        {
            break;
        }
    }
    let unknown = match excuse {
        Some(excuse) if coverage.inputs == 0 => Some(excuse),
        _ => (defined == 0 && undefined > 0)
            .then(|| Diagnostic::new("undefined-source", "every result of the IR is undefined")),
    };
    let passed = || Verified { function: function.name.clone(), ..Verified::default() };
    Ok(Verified { coverage, ..unknown.map_or_else(passed, |it| Verified::unknown(function, it)) })
}
