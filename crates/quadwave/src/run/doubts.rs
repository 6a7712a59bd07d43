//! What a run has to report by itself: a wave that stopped, and behaviour that is not certain.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_pipeline::{Picture, Stopped};
use quadwave_wave::{Doubt, Exports, Reading, Stop, Wave};

use crate::prepare::{Execution, Prepared, Product};
use crate::{Diagnostic, Error, Location, Report};

/// The report on a run, with no expectation tested.
pub(crate) fn report(prepared: &Prepared, execution: &Execution) -> Result<Report, Error> {
    let mut report = Report { caveats: approximations(prepared), ..Report::default() };
    let open =
        prepared.program.caveats().iter().filter(|it| it.was_met()).find_map(|caveat| match caveat
            .doubt
        {
            Doubt::Open(question) => Some((question, prepared.locate(caveat.instruction))),
            Doubt::Approximate(_) => None,
        });
    if let Some((question, location)) = open {
        let other =
            Prepared::with_reading(prepared.scenario, Reading::Alternative)?.execute(None)?;
        if !agree(execution, &other) {
            let message =
                format!("the result depends on behaviour that AMD's guides leave open: {question}");
            report.unknowns.push(Diagnostic::new("open-behaviour", message).at(location));
            return Ok(report);
        }
    }
    if let Product::Stopped(stopped) = &execution.product {
        add_stop(prepared, stopped, &mut report);
    }
    Ok(report)
}

impl Prepared<'_> {
    /// Where the instruction with this index is.
    pub(crate) fn locate(&self, instruction: usize) -> Location {
        Location::of_instruction(
            &self.scenario.shader,
            self.program.instructions()[instruction].offset,
        )
    }
}

fn add_stop(prepared: &Prepared, stopped: &Stopped, report: &mut Report) {
    let (scenario, wave) = (prepared.scenario, stopped.wave);
    let (kind, message) = match &stopped.stop {
        Stop::Fault { lane, fault } => {
            let pixel = lane.and_then(|lane| stopped.pixels.get(usize::from(lane)));
            let pixel = pixel.map(|(x, y)| format!(" (pixel {x},{y})")).unwrap_or_default();
            let lane = lane.map(|lane| format!(", lane {lane}{pixel}")).unwrap_or_default();
            ("memory-fault", format!("memory fault in wave {wave}{lane}: {fault}"))
        }
        Stop::Unsupported(reason) => {
            let mnemonic =
                prepared.program.instructions()[stopped.position].instruction.opcode.mnemonic;
            ("unsupported", format!("cannot run `{mnemonic}`: {reason}"))
        }
        _ => {
            let budget = prepared.launch().budget;
            (
                "budget",
                format!(
                    "wave {wave} is still running after {budget} instructions; if the loop ends, raise --budget"
                ),
            )
        }
    };
    let diagnostic = Diagnostic::new(kind, message)
        .at(prepared.locate(stopped.position))
        .with_detail("wave", wave)
        .with_notes([format!(
            "trace it: {}",
            scenario.command("trace", &format!("--wave {wave}"))
        )]);
    match (&stopped.stop, scenario.is_bare()) {
        (Stop::Fault { .. }, false) => report.failures.push(diagnostic),
        (Stop::Fault { .. }, true) => {
            let note = "the inputs were guessed, so they may be at fault; edit those that `trace --save-scenario` writes";
            report.unknowns.push(diagnostic.with_notes([note.to_owned()]));
        }
        _ => report.unknowns.push(diagnostic),
    }
}

fn approximations(prepared: &Prepared) -> Vec<Diagnostic> {
    let mut by_bound: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for caveat in prepared.program.caveats().iter().filter(|caveat| caveat.was_met()) {
        if let Doubt::Approximate(bound) = caveat.doubt {
            let mnemonic =
                prepared.program.instructions()[caveat.instruction].instruction.opcode.mnemonic;
            by_bound.entry(bound).or_default().insert(mnemonic);
        }
    }
    let describe = |(bound, mnemonics): (&str, BTreeSet<&str>)| {
        let names = Vec::from_iter(mnemonics);
        let message = format!("relied on the approximate {} (bound: {bound})", names.join(", "));
        Diagnostic::new("approximate", message).with_detail("operations", names)
    };
    by_bound.into_iter().map(describe).collect()
}

/// Whether two runs have the same visible result.
fn agree(a: &Execution, b: &Execution) -> bool {
    let same_memory = || {
        a.memory.regions().iter().zip(b.memory.regions()).all(|(a, b)| a.to_bytes() == b.to_bytes())
    };
    let same_picture = |(a, b): (&Option<Picture>, &Option<Picture>)| {
        a.as_ref().map(Picture::bytes) == b.as_ref().map(Picture::bytes)
    };
    let same_product = match (&a.product, &b.product) {
        (Product::Stopped(a), Product::Stopped(b)) => {
            return (a.wave, a.position) == (b.wave, b.position);
        }
        (Product::Frame(a), Product::Frame(b)) => {
            a.colors.iter().zip(&b.colors).chain([(&a.depth, &b.depth)]).all(same_picture)
        }
        (Product::Wave(a), Product::Wave(b)) => visible_words(&a.wave) == visible_words(&b.wave),
        (Product::Grid(_), Product::Grid(_)) => true,
        _ => false,
    };
    same_product && same_memory()
}

/// What a lone wave exported or, with no export, the VGPRs of its lanes that are on.
fn visible_words(wave: &Wave) -> Vec<(usize, u32)> {
    let kept = wave.exports().valid() & wave.coverage();
    let targets: Vec<_> =
        (0..=Exports::DEPTH).filter_map(|target| wave.exports().target(target)).collect();
    if targets.is_empty() {
        return (0..=255)
            .flat_map(|vgpr| wave.exec().lanes().map(move |lane| (lane, wave.vgpr(vgpr)[lane])))
            .collect();
    }
    let rows = targets.into_iter().flat_map(|target| target.words.iter().zip(target.lanes));
    rows.flat_map(|(words, lanes)| (lanes & kept).lanes().map(|lane| (lane, words[lane]))).collect()
}
