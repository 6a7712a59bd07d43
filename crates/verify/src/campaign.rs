//! Tries inputs on one function until one fails or enough have agreed.

use quadwave_device::Lds;
use quadwave_ir::{Function, Inputs};
use quadwave_loader::Shader;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, Verdict};
use quadwave_scenario::model::{self, Launch};
use quadwave_scenario::names::Stage;
use quadwave_scenario::{Options, Scenario, ScenarioText, limits};

use crate::abi::Layout;
use crate::case::{InputGenerator, TestInput};
use crate::convention::{self, Convention};
use crate::policy::Policy;
use crate::tally::Tally;
use crate::trial::{Harness, TrialResult};
use crate::unit::ParsedFile;
use crate::verification::{Coverage, Verified};
use crate::{bindings, counterexample};

/// How hard to try.
#[derive(Clone, Copy)]
pub(crate) struct SearchBudget<'a> {
    /// The most inputs.
    pub inputs: u64,
    /// A failure is shrunk and told. Otherwise it gives only its kind and its input.
    pub explains: bool,
    /// An input on which the IR runs more instructions counts as endless.
    pub steps: u64,
    /// An input to try before the others.
    pub first: Option<&'a TestInput>,
}

impl SearchBudget<'_> {
    pub(crate) const FULL: Self = Self { inputs: 1024, steps: 6000, explains: true, first: None };
}

/// Judges machine code or, given a policy and its number of lanes, that policy.
pub(crate) fn run(
    unit: &ParsedFile,
    function: &Function,
    convention: Convention,
    shader: Shader,
    listing: Option<&str>,
    policy: Option<(&Policy, usize)>,
) -> Result<Verified, Error> {
    let (mut harness, generator, others) =
        match set_up(unit, function, convention, shader, listing, policy) {
            Ok(prepared) => prepared,
            Err(cause) => return Ok(unit.unknown(function, DiagnosticKind::Unsupported, cause)),
        };
    let mut verified = search(&mut harness, &generator)?;
    // The code fails only if it fails under every layout that its listing allows.
    for layout in others {
        if verified.report.verdict() == Verdict::Pass {
            break;
        }
        if let Some((kernel, sgprs)) = std::sync::Arc::make_mut(&mut harness.scenario.shader)
            .abi
            .kernel
            .as_mut()
            .zip(layout.kernel_sgprs.clone())
        {
            kernel.user_sgprs = sgprs;
        }
        harness.layout = layout;
        let mut other = search(&mut harness, &generator)?;
        let note = "the listing does not settle which registers hold the arguments and results; the code is right for one of the layouts that LLVM uses";
        match (verified.report.verdict(), other.report.verdict()) {
            (_, Verdict::Pass) => {
                other.report.caveats.push(Diagnostic::new(DiagnosticKind::AssumedLayout, note));
                verified = other;
            }
            (Verdict::Fail, Verdict::Inconclusive) => verified = other,
            _ => {}
        }
    }
    let least = *convention::flat_group_sizes(function).start();
    if convention == Convention::Kernel && least > harness.lanes {
        let note =
            format!("the kernel asks for at least {least} work-items, but only one wave ran");
        verified.report.caveats.push(Diagnostic::new(DiagnosticKind::OneWave, note));
    }
    let note = "descriptors and addresses that the IR leaves undefined were given real resources";
    verified.report.caveats.extend(
        unit.poison_bindings
            .functions
            .contains(&function.name)
            .then(|| Diagnostic::new(DiagnosticKind::PoisonBindings, note)),
    );
    Ok(verified)
}

/// The bench has the likeliest layout. The others come last.
pub(crate) fn set_up<'a>(
    unit: &'a ParsedFile,
    function: &'a Function,
    convention: Convention,
    mut shader: Shader,
    listing: Option<&str>,
    policy: Option<(&Policy, usize)>,
) -> Result<(Harness<'a>, InputGenerator<'a>, Vec<Layout<'a>>), &'static str> {
    let (lanes, generation) =
        (policy.map_or(shader.target.wave_size.lanes(), |it| it.1), shader.target.generation);
    let mut layouts =
        Layout::candidates(function, convention, &shader, uses_flat_scratch(&shader)).into_iter();
    let layout =
        layouts.next().ok_or("the arguments or results do not fit a shader's registers")?;
    let abi = &mut shader.abi;
    abi.stage = Some(convention.stage());
    let required_group_size = function
        .required_group_size
        .or(abi.group_size.filter(|_| convention == Convention::Kernel));
    let (least, most) = match required_group_size {
        Some(size) => {
            [size.iter().fold(1usize, |items, &it| items.saturating_mul(it as usize)); 2].into()
        }
        None => {
            let (sizes, stated) = (
                convention::flat_group_sizes(function),
                abi.kernel.as_ref().and_then(|it| it.max_group_size),
            );
            (*sizes.start(), stated.map_or(*sizes.end(), |it| (it as usize).min(*sizes.end())))
        }
    };
    if most == 0
        || most > lanes && convention == Convention::Kernel && required_group_size.is_some()
    {
        return Err("a workgroup that does not fit one wave is not supported");
    }
    let group_sizes = least.min(most).min(lanes)..=most.min(lanes);
    let static_lds = match abi.lds_size.filter(|_| !convention.is_called()) {
        _ if unit.module.has_lds_variables() => {
            abi.lds_size.unwrap_or(0).max(bindings::ARGUMENT_LDS)
        }
        stated => stated.unwrap_or(0),
    };
    // A caller sets a function's MODE. Where a file states that of an entry point, it is believed.
    let mode = abi
        .mode
        .filter(|_| !convention.is_called())
        .unwrap_or(convention.mode(function, generation));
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
        mode: Some(mode).filter(|&it| it != abi.mode_or_default(generation.chip())),
        lds_size: Some(Lds::MAX_SIZE),
        scratch_size: (convention.is_called() || abi.dynamic_stack || abi.scratch_size.is_none())
            .then_some(limits::SCRATCH_BYTES),
        ..Default::default()
    };
    let inputs = Inputs::of(unit.module, function);
    let needs_runtime = convention == Convention::Function && inputs.uses_runtime;
    let generator = InputGenerator {
        function,
        convention,
        inputs,
        poison_bindings: unit.poison_bindings,
        lanes,
        required_group_size,
        group_sizes,
        needs_runtime,
    };
    let model = model::Scenario::new(stated, Launch::Wave(Default::default()));
    let scenario = Scenario::new(
        ScenarioText::unwritten(unit.file),
        model,
        shader.into(),
        &Options::default(),
    );
    let plan = policy.map(|it| it.0.plan(function));
    let others = layouts.filter(|_| policy.is_none()).collect();
    Ok((Harness { unit, layout, scenario, lanes, static_lds, plan }, generator, others))
}

/// Whether the listing has an instruction that only code for flat scratch has.
fn uses_flat_scratch(shader: &Shader) -> bool {
    let own = shader.image.code().iter().find(|it| it.contains(&shader.entry.offset));
    own.is_some_and(|own| {
        shader.listing.range(own.clone()).any(|it| it.1.text.starts_with("scratch_"))
    })
}

fn search(harness: &mut Harness, generator: &InputGenerator) -> Result<Verified, Error> {
    let (function, mut tally) = (generator.function, Tally::default());
    let first =
        harness.unit.options.garbage_seed.unwrap_or(0).wrapping_mul(SearchBudget::FULL.inputs);
    let effort = harness.unit.effort;
    let cases = (0..effort.inputs).map(|number| generator.case(first.wrapping_add(number)));
    for case in effort.first.cloned().into_iter().chain(cases) {
        match harness.attempt(&case)? {
            TrialResult::Agreed(agreement) => tally.agree(&case, *agreement),
            TrialResult::Failed(failure) if !effort.explains => {
                let mismatch = (!failure.differences.is_empty())
                    .then(|| Diagnostic::new(DiagnosticKind::Mismatch, ""));
                let failures = Vec::from_iter(failure.stop.or(mismatch));
                let report = Report { failures, findings: failure.findings, ..Report::default() };
                return Ok(Verified {
                    function: function.name.clone(),
                    report,
                    witness: Some((case, failure.outcome.steps)),
                    ..Verified::default()
                });
            }
            TrialResult::Failed(failure) => {
                let coverage = Coverage { inputs: tally.coverage.inputs + 1, ..tally.coverage };
                return Ok(Verified {
                    coverage,
                    ..counterexample::explain(harness, case, *failure)?
                });
            }
            TrialResult::Undefined(cause) => tally.discard(cause),
            TrialResult::Endless(entered) => tally.discard_endless(entered, effort.steps),
            TrialResult::Inconclusive(cause, steps) => tally.leave_unjudged(cause, steps),
        }
        if tally.is_enough() {
            break;
        }
    }
    Ok(tally.verdict(function))
}
