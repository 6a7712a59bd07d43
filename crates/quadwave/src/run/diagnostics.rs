//! What a run has to report by itself: a wave that stopped, and behaviour that is not certain.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use quadwave_device::{Access, Region};
use quadwave_isa::slot;
use quadwave_loader::Stage;
use quadwave_pipeline::{Picture, Stopped};
use quadwave_wave::{Exports, Inexactness, Interpretation, Stop, Wave};

use crate::prepare::{Execution, JobOutput, Prepared};
use crate::{Diagnostic, Error, Location, Report};

/// The report on a run, with no expectation tested.
pub(crate) fn report(prepared: &Prepared, execution: &Execution) -> Result<Report, Error> {
    let Some(question) = open_question(prepared) else {
        return Ok(of_settled_run(prepared, execution));
    };
    let other = Prepared::with_interpretation(prepared.scenario, Interpretation::Alternative)?
        .execute(None)?;
    Ok(under_both_interpretations(prepared, [execution, &other], question))
}

/// What to report if a result turns out to depend on the open behaviour that the waves met.
pub(crate) fn open_question(prepared: &Prepared) -> Option<Diagnostic> {
    let mut met = prepared.program.caveats().iter().filter(|caveat| caveat.was_hit());
    met.find_map(|caveat| {
        let Inexactness::Open(question) = caveat.inexactness else { return None };
        let message =
            format!("the result depends on behaviour that AMD's guides leave open: {question}");
        Some(Diagnostic::new("open-behaviour", message).at(prepared.locate(caveat.instruction)))
    })
}

/// The report on a run that was repeated under the alternative reading.
pub(crate) fn under_both_interpretations(
    prepared: &Prepared,
    [execution, other]: [&Execution; 2],
    question: Diagnostic,
) -> Report {
    match agree(prepared, execution, other) {
        true => of_settled_run(prepared, execution),
        false => Report {
            unknowns: vec![question],
            caveats: approximations(prepared),
            ..Report::default()
        },
    }
}

/// The report on a run whose result does not depend on open behaviour.
pub(crate) fn of_settled_run(prepared: &Prepared, execution: &Execution) -> Report {
    let mut report = Report { caveats: approximations(prepared), ..Report::default() };
    if let JobOutput::Stopped(stopped) = &execution.product {
        add_stop(prepared, stopped, &mut report);
    }
    report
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
    for caveat in prepared.program.caveats().iter().filter(|caveat| caveat.was_hit()) {
        if let Inexactness::Approximate(bound) = caveat.inexactness {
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
fn agree(prepared: &Prepared, a: &Execution, b: &Execution) -> bool {
    let same_picture = |(a, b): (&Option<Picture>, &Option<Picture>)| {
        a.as_ref().map(Picture::bytes) == b.as_ref().map(Picture::bytes)
    };
    // A function returns nothing in SGPRs, so those are temporaries.
    let returns_sgprs = prepared.abi.stage != Some(Stage::Function);
    let same_return = |a: &Wave, b: &Wave| {
        let same_sgprs = || (0..slot::VCC).all(|sgpr| a.sgpr(sgpr) == b.sgpr(sgpr));
        a.exec() == b.exec()
            && active_vgprs(a).eq(active_vgprs(b))
            && (!returns_sgprs || same_sgprs())
    };
    let same_product = match (&a.product, &b.product) {
        (JobOutput::Stopped(a), JobOutput::Stopped(b)) => {
            let place = |it: &Stopped| (it.wave, it.position, std::mem::discriminant(&it.stop));
            return place(a) == place(b);
        }
        (JobOutput::Frame(a), JobOutput::Frame(b)) => {
            let same_registers = match (&a.returned, &b.returned) {
                (Some(a), Some(b)) => same_return(a, b),
                (a, b) => a.is_none() && b.is_none(),
            };
            same_registers
                && a.colors.iter().zip(&b.colors).chain([(&a.depth, &b.depth)]).all(same_picture)
        }
        (JobOutput::Wave(a), JobOutput::Wave(b)) => {
            let exports = exported_words(&a.wave);
            let same_registers = match a.returned {
                true => same_return(&a.wave, &b.wave),
                false => exports.is_some() || active_vgprs(&a.wave).eq(active_vgprs(&b.wave)),
            };
            a.returned == b.returned && same_registers && exports == exported_words(&b.wave)
        }
        (JobOutput::Grid(_), JobOutput::Grid(_)) => true,
        _ => false,
    };
    let mut regions = a.memory.regions().iter().zip(b.memory.regions());
    same_product && regions.all(|(a, b)| differing_words(a, b).next().is_none())
}

/// The byte offset and both values of each word in which two regions of one size differ.
pub(crate) fn differing_words<'a>(
    a: &'a Region,
    b: &'a Region,
) -> impl Iterator<Item = (usize, [u32; 2])> + 'a {
    const CHUNK: usize = 1024;
    let is_written = [a, b].iter().any(|region| region.access() == Access::ReadWrite);
    let words = if is_written { a.size().min(b.size()).div_ceil(4) as usize } else { 0 };
    let chunks = (0..words).step_by(CHUNK).map(move |first| first..words.min(first + CHUNK));
    let differs = move |chunk: &Range<usize>| {
        let mut copies = [[0; CHUNK]; 2];
        a.read_words(4 * chunk.start, &mut copies[0][..chunk.len()]);
        b.read_words(4 * chunk.start, &mut copies[1][..chunk.len()]);
        copies[0] != copies[1]
    };
    let pairs = chunks.filter(differs).flatten().map(move |at| (4 * at, [a.word(at), b.word(at)]));
    pairs.filter(|(_, [a, b])| a != b)
}

/// Each lane that is on, with its word of each VGPR.
fn active_vgprs(wave: &Wave) -> impl Iterator<Item = (usize, u32)> {
    (0..=255)
        .flat_map(move |vgpr| wave.exec().lanes().map(move |lane| (lane, wave.vgpr(vgpr)[lane])))
}

/// The target, channel, lane and value of each word that a live lane exported. None with no export.
fn exported_words(wave: &Wave) -> Option<Vec<(usize, usize, usize, u32)>> {
    let (kept, mut all) = (wave.exports().valid() & wave.coverage(), None);
    for number in 0..=Exports::DEPTH {
        let Some(target) = wave.exports().target(number) else { continue };
        for (channel, (words, lanes)) in target.words.iter().zip(target.lanes).enumerate() {
            let exported = (lanes & kept).lanes().map(|lane| (number, channel, lane, words[lane]));
            all.get_or_insert_with(Vec::new).extend(exported);
        }
    }
    all
}
