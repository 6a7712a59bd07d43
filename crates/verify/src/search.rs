//! Tries inputs on one function until one fails or enough have agreed.

use quadwave_ir::Function;
use quadwave_isa::{Chip, MemorySpace};
use quadwave_loader::Shader;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, Verdict};
use quadwave_tools::LoadedProgram;
use quadwave_wave::Settings;

use crate::abi::convention;
use crate::abi::convention::Convention;
use crate::abi::layout::Layout;
use crate::counterexample::explain;
use crate::input::generator::InputGenerator;
use crate::policy::Policy;
use crate::request::{ParsedFile, SearchBudget};
use crate::tally::Tally;
use crate::trial::harness::Harness;
use crate::trial::result::TrialResult;
use crate::verification::{Coverage, Verified, Witness};

/// Verifies machine code. `listing` is its text, if no file holds that.
pub(crate) fn verify_code(
    file: &ParsedFile,
    function: &Function,
    convention: Convention,
    shader: Shader,
    listing: Option<&str>,
) -> Result<Verified, Error> {
    let (abi, chip, lanes) = (&shader.abi, shader.target.chip(), shader.target.wave_size.lanes());
    let uses_flat_scratch = !chip.has_architected_flat_scratch && has_scratch_instructions(&shader);
    let set_up = Layout::candidates(function, convention, abi, chip, uses_flat_scratch).and_then(
        |layouts| Ok((layouts, InputGenerator::new(file, function, convention, abi, lanes)?)),
    );
    let (layouts, generator) = match set_up {
        Ok(set_up) => set_up,
        Err(cause) => return Ok(file.unknown(function, DiagnosticKind::Unsupported, cause)),
    };
    let mut results = layouts.into_iter().map(|layout| {
        search(&Harness::for_code(file, layout, shader.clone(), listing), &generator)
    });
    let mut verified = results.next().expect("there is at least one layout")?;
    // The code fails only if it fails under every layout that its listing allows.
    while verified.report.verdict() != Verdict::Pass {
        let Some(mut other) = results.next().transpose()? else { break };
        match (verified.report.verdict(), other.report.verdict()) {
            (_, Verdict::Pass) => {
                let note = "the listing does not settle which registers hold the arguments and results; the code is right for one of the layouts that LLVM uses";
                other.report.caveats.push(Diagnostic::new(DiagnosticKind::AssumedLayout, note));
                verified = other;
            }
            (Verdict::Fail, Verdict::Inconclusive) => verified = other,
            _ => {}
        }
    }
    verified.report.caveats.extend(assumptions(file, function, convention, lanes));
    Ok(verified)
}

/// Verifies a mask policy on a wave of `lanes` lanes.
pub(crate) fn verify_policy(
    file: &ParsedFile,
    function: &Function,
    convention: Convention,
    policy: &Policy,
    chip: &'static Chip,
    lanes: usize,
) -> Result<Verified, Error> {
    let mut verified = match Harness::for_policy(file, function, convention, policy, chip, lanes) {
        Ok((harness, generator)) => search(&harness, &generator)?,
        Err(cause) => return Ok(file.unknown(function, DiagnosticKind::Unsupported, cause)),
    };
    verified.report.caveats.extend(assumptions(file, function, convention, lanes));
    Ok(verified)
}

/// Notes on how the trials departed from what the IR asks for.
fn assumptions(
    file: &ParsedFile,
    function: &Function,
    convention: Convention,
    lanes: usize,
) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    let least = *convention::flat_group_sizes(function).start();
    if convention == Convention::Kernel && least > lanes {
        let note =
            format!("the kernel asks for at least {least} work-items, but only one wave ran");
        notes.push(Diagnostic::new(DiagnosticKind::OneWave, note));
    }
    if file.poison_bindings.functions.contains(&function.name) {
        let note =
            "descriptors and addresses that the IR leaves undefined were given real resources";
        notes.push(Diagnostic::new(DiagnosticKind::PoisonBindings, note));
    }
    notes
}

/// Whether the entry function has `scratch_*` instructions, which shows that it was compiled for flat
/// scratch. Code that cannot be decoded has none here; running it reports the error.
fn has_scratch_instructions(shader: &Shader) -> bool {
    let own = shader.image.code().iter().find(|range| range.contains(&shader.entry.offset));
    let program = LoadedProgram::new(shader, 0, Settings::default()).map(|loaded| loaded.program);
    own.zip(program.ok()).is_some_and(|(own, program)| {
        let code = program.instructions().iter().filter(|at| own.contains(&at.offset));
        code.filter_map(|at| at.instruction.info().memory())
            .any(|memory| memory.space == MemorySpace::Scratch)
    })
}

fn search(harness: &Harness, generator: &InputGenerator) -> Result<Verified, Error> {
    let (function, mut tally) = (harness.function, Tally::default());
    let first =
        harness.file.options.garbage_seed.unwrap_or(0).wrapping_mul(SearchBudget::FULL.inputs);
    let budget = harness.file.budget;
    let inputs = (0..budget.inputs).map(|number| generator.input(first.wrapping_add(number)));
    for input in budget.first.cloned().into_iter().chain(inputs) {
        match harness.attempt(&input)? {
            TrialResult::Agreed(agreement) => tally.agree(&input, *agreement),
            TrialResult::Failed(failure) if !budget.explains => {
                let mismatch = (!failure.differences.is_empty())
                    .then(|| Diagnostic::new(DiagnosticKind::Mismatch, ""));
                let failures = Vec::from_iter(failure.stop.or(mismatch));
                let report = Report { failures, findings: failure.findings, ..Report::default() };
                return Ok(Verified {
                    function: function.name.clone(),
                    report,
                    witness: Some(Witness { input, steps: failure.outcome.steps }),
                    ..Verified::default()
                });
            }
            TrialResult::Failed(failure) => {
                let coverage = Coverage { inputs: tally.coverage.inputs + 1, ..tally.coverage };
                return Ok(Verified { coverage, ..explain::explain(harness, input, *failure)? });
            }
            TrialResult::Undefined(cause) => tally.discard(cause),
            TrialResult::Endless(entered) => tally.discard_endless(entered, budget.steps),
            TrialResult::Inconclusive(cause, steps) => tally.count_inconclusive(cause, steps),
        }
        if tally.is_enough() {
            break;
        }
    }
    Ok(tally.verdict(function))
}
