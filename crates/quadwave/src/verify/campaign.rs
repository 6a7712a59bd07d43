//! Tries inputs on one function until one fails or enough have agreed.

use quadwave_ir::{Branches, Function, Inputs};
use quadwave_loader::Shader;

use super::abi::{Convention, Layout};
use super::case::{Case, Generator};
use super::trial::{Bench, Tried};
use super::unit::Unit;
use super::{Coverage, Verified, counterexample};
use crate::scenario::model::{self, Launch};
use crate::scenario::names::Stage;
use crate::scenario::source::Source;
use crate::{Diagnostic, Error, Options, Policy, Report, Scenario, Verdict};

/// Inputs for a function with no branch or discard.
const ENOUGH: usize = 96;
/// Instructions of IR for all the inputs of one function. Those of a discarded input count a quarter.
const STEPS: u64 = 120_000;

/// How hard to try.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'a> {
    /// The most inputs.
    pub inputs: u64,
    /// A failure is shrunk and told. Otherwise it gives only its kind and its input.
    pub explains: bool,
    /// An input on which the IR runs more instructions counts as endless.
    pub steps: u64,
    /// An input to try before the others.
    pub first: Option<&'a Case>,
}

impl Effort<'_> {
    pub(crate) const FULL: Self = Self { inputs: 1024, steps: 6000, explains: true, first: None };
}

/// Judges machine code or, given a policy and its number of lanes, that policy.
pub(super) fn run(
    unit: &Unit,
    function: &Function,
    convention: Convention,
    shader: Shader,
    listing: Option<&str>,
    policy: Option<(&Policy, usize)>,
) -> Result<Verified, Error> {
    let layouts = Layout::candidates(function, convention, &shader.abi);
    let Some((mut bench, generator)) = set_up(unit, layouts[0], shader, listing, policy) else {
        return Ok(unit.unknown(
            function,
            "unsupported",
            "a workgroup that is not one row of one wave is not supported",
        ));
    };
    let mut verified = search(&mut bench, &generator)?;
    if let Some(&other) =
        layouts.get(1).filter(|_| policy.is_none() && verified.report.verdict() == Verdict::Fail)
    {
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

pub(super) fn set_up<'a>(
    unit: &'a Unit,
    layout: Layout<'a>,
    mut shader: Shader,
    listing: Option<&str>,
    policy: Option<(&Policy, usize)>,
) -> Option<(Bench<'a>, Generator<'a>)> {
    let Layout { function, convention, .. } = layout;
    let (lanes, abi) = (policy.map_or(shader.target.wave_size.lanes(), |it| it.1), &mut shader.abi);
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
        Some(_) => return None,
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
    let scenario = Scenario::new(Source::unwritten(unit.file), model, shader, &Options::default());
    let plan = policy.map(|it| it.0.plan(function));
    Some((Bench { unit, layout, scenario, lanes, plan }, generator))
}

fn search(bench: &mut Bench, generator: &Generator) -> Result<Verified, Error> {
    let (function, mut coverage, mut branches) =
        (generator.function, Coverage::default(), Branches::new());
    let (mut steps, mut defined, mut undefined, mut excuse) = (0, 0, 0, None);
    let mut discards = false;
    let first = bench.unit.options.garbage_seed.unwrap_or(0).wrapping_mul(Effort::FULL.inputs);
    let effort = bench.unit.effort;
    let cases = (0..effort.inputs).map(|number| generator.case(first.wrapping_add(number)));
    for case in effort.first.cloned().into_iter().chain(cases) {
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
            Tried::Failed(failure) if !effort.explains => {
                let mismatch =
                    (!failure.differences.is_empty()).then(|| Diagnostic::new("mismatch", ""));
                let failures = Vec::from_iter(failure.stop.or(mismatch));
                let report = Report { failures, findings: failure.findings, ..Report::default() };
                return Ok(Verified {
                    function: function.name.clone(),
                    report,
                    witness: Some((case, failure.outcome.steps)),
                    ..Verified::default()
                });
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

        let is_hopeless = coverage.inputs == 0 && coverage.discarded >= 2 * ENOUGH;
        if steps > STEPS
            || is_hopeless
            || coverage.inputs >= ENOUGH && branches.is_empty() && !discards
        {
            break;
        }
    }
    coverage.branches = branches.len();
    coverage.uniform = branches.values().filter(|it| it.0.count_ones() as usize == it.1).count();
    coverage.divergent = branches.values().filter(|it| it.2).count();
    let unknown = match excuse {
        Some(excuse) if coverage.inputs == 0 => Some(excuse),
        _ => (defined == 0 && undefined > 0)
            .then(|| Diagnostic::new("undefined-source", "every result of the IR is undefined")),
    };
    let passed = || Verified { function: function.name.clone(), ..Verified::default() };
    Ok(Verified { coverage, ..unknown.map_or_else(passed, |it| Verified::unknown(function, it)) })
}
