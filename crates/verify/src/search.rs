//! Sets one function up for its trials, under each layout that its code may have.

use quadwave_ir::Function;
use quadwave_isa::{Chip, MemorySpace};
use quadwave_loader::Shader;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Verdict};
use quadwave_tools::LoadedProgram;
use quadwave_wave::Settings;

use crate::abi::convention;
use crate::abi::convention::Convention;
use crate::abi::layout::Layout;
use crate::input::generator::InputGenerator;
use crate::input::memory;
use crate::outside::boundary;
use crate::policy::Policy;
use crate::request::ParsedFile;
use crate::trial::harness::Harness;
use crate::trials::search;
use crate::verification::Verified;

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
    let (layouts, mut generator) = match set_up {
        Ok(set_up) => set_up,
        Err(cause) => return Ok(file.unknown(function, DiagnosticKind::Unsupported, cause)),
    };
    generator.callees = boundary::unknown_callees(&shader, memory::code_address(shader.target));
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
    verified.report.caveats.extend(mended(file, function));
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
    let least = *convention::flat_group_sizes(function).start();
    if convention == Convention::Kernel && least > lanes {
        let note =
            format!("the kernel asks for at least {least} work-items, but only one wave ran");
        verified.report.caveats.push(Diagnostic::new(DiagnosticKind::OneWave, note));
    }
    verified.report.caveats.extend(mended(file, function));
    Ok(verified)
}

/// A note, if the function's `poison` resources were replaced.
fn mended(file: &ParsedFile, function: &Function) -> Option<Diagnostic> {
    let note = "descriptors and addresses that the IR leaves undefined were given real resources";
    file.poison_bindings
        .functions
        .contains(&function.name)
        .then(|| Diagnostic::new(DiagnosticKind::PoisonBindings, note))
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
