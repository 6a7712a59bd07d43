//! Shrinks a failing input, and tells it so that a person can check it.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_ir::{FloatFormat, GARBAGE, Scalar, Tolerance, Type};
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Report, words};
use quadwave_scenario::model::{Data, DataMap, Expectation, Resource};
use quadwave_scenario::names::ExportFormat;
use quadwave_scenario::prepare::Prepared;
use quadwave_scenario::syntax;
use quadwave_tools::trace::TraceOptions;
use quadwave_wave::LaneMask;

use crate::case::{Argument, TestInput};
use crate::compare::{Difference, ResultLocation};
use crate::convention::Convention;
use crate::trial::{Failure, Harness, TrialResult};
use crate::verification::Verified;

/// The most attempts to shrink, differences and lanes that are listed, and lines of trace.
const ATTEMPTS: usize = 200;
const LISTED: usize = 8;
const TRACED: usize = 24;

pub(crate) fn explain(
    harness: &mut Harness,
    case: TestInput,
    failure: Failure,
) -> Result<Verified, Error> {
    let (case, failure) = shrink(harness, case, failure)?;
    harness.attempt(&case)?;
    let (function, inputs) = (harness.layout.function, inputs(harness, &case));
    let lane = failure.differences.iter().find_map(|it| it.location.lane()).map(|it| it as u32);
    // A lane's trace follows its exports and stores back, so it would leave out what is returned.
    let is_returned = |it: &Difference| {
        matches!(it.location, ResultLocation::Vgpr { .. } | ResultLocation::Stack { .. })
    };
    let followed = lane.filter(|_| !failure.differences.iter().any(is_returned));
    let (trace, subject) = match &harness.plan {
        Some(_) => (harness.masked_trace(&case, lane).ok(), "the policy"),
        None => (
            harness
                .scenario
                .workload()
                .and_then(|workload| {
                    quadwave_tools::trace::trace(
                        &workload,
                        &TraceOptions { lane: followed, ..Default::default() },
                    )
                })
                .ok()
                .map(|it| it.render(false)),
            "the machine",
        ),
    };
    let message = format!(
        "{subject}{} differs from the IR in {}",
        if harness.plan.is_some() { "" } else { " code" },
        words::count(failure.differences.len(), "word")
    );
    let notes = failure.differences.iter().take(LISTED).map(|it| describe(it, subject));
    let mismatch = Diagnostic::new(DiagnosticKind::Mismatch, message)
        .at(harness.unit.locate(function.span.clone()))
        .with_notes(notes);
    let failures = failure.stop.clone().or((!failure.differences.is_empty()).then_some(mismatch));
    let failures = Vec::from_iter(failures.map(|it| it.with_notes(inputs)));
    let counterexample =
        harness.plan.is_none().then(|| scenario_text(harness, &failure)).transpose()?;
    let findings = failure.findings.into_iter().map(Diagnostic::without_commands).collect();
    let report = Report { failures, findings, caveats: failure.caveats, ..Report::default() };
    Ok(Verified {
        function: function.name.clone(),
        report,
        counterexample,
        trace: trace.map(|it| tail(&it)),
        ..Verified::default()
    })
}

/// The heading and the last rows.
fn tail(trace: &str) -> String {
    let lines = Vec::from_iter(trace.lines());
    let cut = lines.len().saturating_sub(TRACED);
    if cut <= 3 { trace.into() } else { [&lines[..3], &["…"], &lines[cut..]].concat().join("\n") }
}

/// Lanes first, then the contents of buffers, then arguments.
fn shrink(
    harness: &mut Harness,
    case: TestInput,
    failure: Failure,
) -> Result<(TestInput, Failure), Error> {
    let (is_kernel, is_pixel) = (
        harness.layout.convention == Convention::Kernel,
        harness.layout.convention == Convention::Pixel,
    );
    let (function, mut best, mut attempts) = (harness.layout.function, (case, failure), 0);
    let mut offer = |best: &mut (TestInput, Failure), change: &dyn Fn(&mut TestInput) -> bool| {
        let mut case = best.0.clone();
        if attempts < ATTEMPTS && change(&mut case) {
            attempts += 1;
            if let TrialResult::Failed(failure) = harness.attempt(&case)? {
                *best = (case, *failure);
            }
        }
        Ok::<_, Error>(())
    };
    for width in [32, 16, 8, 4, 1].into_iter().filter(|_| !is_kernel) {
        for first in (0..64).step_by(width).rev() {
            offer(&mut best, &|case| {
                let before = case.coverage;
                case.coverage &= !(u64::MAX >> (64 - width) << first);
                case.coverage != before && case.coverage != 0
            })?;
        }
    }
    for name in Vec::from_iter(best.0.resources.keys().cloned()) {
        offer(&mut best, &|case| match case.resources.get_mut(&name) {
            Some(Resource::Buffer(buffer)) => !std::mem::take(&mut buffer.data).is_empty(),
            _ => false,
        })?;
    }
    for offset in Vec::from_iter(best.0.lds.keys().copied()) {
        offer(&mut best, &|case| case.lds.remove(&offset).is_some())?;
    }
    offer(&mut best, &|case| !std::mem::take(&mut case.stack).is_empty())?;
    let covered = LaneMask::new(best.0.coverage);
    let used = if is_pixel { covered.whole_quads() } else { covered };
    for (number, parameter) in function.parameters.iter().enumerate() {
        let singles = used.lanes().map(|lane| 1 << lane);
        let parts = singles.chain([!used.bits()]).filter(|_| !is_kernel && !parameter.has("inreg"));
        for lanes in [u64::MAX].into_iter().chain(parts) {
            offer(&mut best, &|case| {
                let Argument::Values(values) = &mut case.arguments[number] else { return false };
                let chosen = values.iter_mut().enumerate().filter(|it| lanes >> it.0 & 1 != 0);
                chosen
                    .flat_map(|it| it.1)
                    .map(|it| std::mem::take(it).bits)
                    .filter(|&bits| bits != 0)
                    .count()
                    > 0
            })?;
        }
    }
    Ok(best)
}

fn describe(Difference { location, expected, actual }: &Difference, subject: &str) -> String {
    let place = match location {
        ResultLocation::Export { target, word, lane } => {
            format!("lane {lane}, export {target}, word {word}")
        }
        ResultLocation::Vgpr { register, lane } => format!("lane {lane}, returned v{register}"),
        ResultLocation::Sgpr(register) => format!("returned s{register}"),
        ResultLocation::Result { scalar, lane } => {
            format!("lane {lane}, element {scalar} of the result")
        }
        ResultLocation::Survival(lane) => format!("lane {lane}, its bit of EXEC at the return"),
        ResultLocation::Memory { resource, offset } => format!("byte {offset} of {resource}"),
        ResultLocation::Lds(offset) => format!("byte {offset} of LDS"),
        ResultLocation::Stack { offset, lane } => format!("lane {lane}, byte {offset} of scratch"),
        ResultLocation::Variable { name, offset } => format!("byte {offset} of @{name}"),
    };
    let [expected, actual] = [expected, actual].map(|it| match *it {
        None => "nothing".into(),
        Some(GARBAGE) => "garbage".into(),
        Some(word) => format!("{} ({word:#x})", words::word(word)),
    });
    format!("{place}: the IR gives {expected}, {subject} {actual}")
}

pub(crate) fn inputs(harness: &Harness, case: &TestInput) -> Vec<String> {
    let (convention, covered) = (harness.layout.convention, LaneMask::new(case.coverage));
    let lanes = if convention == Convention::Pixel { covered.whole_quads() } else { covered };
    let mut notes = vec![format!("the live lanes at launch are {:#x}", case.coverage)];
    let parameters =
        harness.layout.function.parameters.iter().zip(harness.layout.function.used_values());
    for ((parameter, _), argument) in parameters.zip(&case.arguments).filter(|it| it.0.1) {
        let value = |scalars: &[Scalar]| spell(parameter.passed_type(), scalars);
        let text = match argument {
            Argument::Handle(handle, 0) => format!("{handle:?}"),
            Argument::Handle(handle, step) => format!("{handle:?} + {step} * lane"),
            Argument::Values(values) if lanes.lanes().all(|lane| values[lane] == values[0]) => {
                value(&values[0])
            }
            Argument::Values(values) => Vec::from_iter(
                lanes
                    .lanes()
                    .take(LISTED)
                    .map(|lane| format!("{} in lane {lane}", value(&values[lane]))),
            )
            .join(", "),
        };
        notes.push(format!("%{} = {text}", parameter.name));
    }
    notes
}

pub(crate) fn spell(value_type: &Type, scalars: &[Scalar]) -> String {
    let element = |it: &Scalar| {
        value_type.real().map_or(it.bits.to_string(), |real| format!("{:?}", real.value(it.bits)))
    };
    let elements = Vec::from_iter(scalars.iter().map(element)).join(" ");
    if scalars.len() == 1 { elements } else { format!("<{elements}>") }
}

fn scenario_text(harness: &Harness, failure: &Failure) -> Result<String, Error> {
    let (mut model, execution) =
        (harness.scenario.model.clone(), Prepared::new(&harness.scenario)?.workload.execute(None)?);
    let (mut lds, mut stack) = (DataMap::new(), BTreeMap::<u32, Vec<u32>>::new());
    let (mut targets, mut buffers) = (BTreeSet::new(), BTreeMap::<_, DataMap>::new());
    let (mut sgprs, mut rows) = (DataMap::new(), BTreeMap::<u8, Vec<u32>>::new());
    for Difference { location, expected, .. } in &failure.differences {
        let word = expected.unwrap_or(0);
        match location {
            ResultLocation::Export { target, .. } => {
                targets.extend(Some(*target).filter(|&it| it < 8))
            }
            ResultLocation::Memory { resource, offset } => drop(
                buffers
                    .entry(resource.clone())
                    .or_default()
                    .insert(*offset, Data::Words(vec![word])),
            ),
            ResultLocation::Sgpr(register) => {
                drop(sgprs.insert((*register).into(), Data::Words(vec![word])))
            }
            ResultLocation::Vgpr { register, lane } => {
                // An expectation begins at lane 0, so the lanes before keep what the machine left.
                let known = |lane| execution.output.wave().map_or(0, |it| it.vgpr(*register)[lane]);
                let row = rows.entry(*register).or_default();
                row.extend((row.len()..=*lane).map(known));
                row[*lane] = word;
            }
            ResultLocation::Lds(offset) => drop(lds.insert(*offset, Data::Words(vec![word]))),
            ResultLocation::Stack { offset, lane } => {
                let known =
                    |lane| execution.output.wave().map_or(0, |it| it.scratch(*offset, lane));
                let row = stack.entry(*offset).or_default();
                row.extend((row.len()..=*lane).map(known));
                row[*lane] = word;
            }
            ResultLocation::Survival(_)
            | ResultLocation::Result { .. }
            | ResultLocation::Variable { .. } => {}
        }
    }
    let format = |is_packed| if is_packed { ExportFormat::Float16 } else { ExportFormat::Float32 };
    model.shader.exports = (!targets.is_empty()).then(|| failure.packed.map(format).into());
    model.expect.extend(targets.into_iter().map(|target| exports(failure, target)));
    model.expect.extend(buffers.into_iter().map(|(buffer, data)| Expectation::Memory {
        buffer,
        data,
        rest_unchanged: false,
        tolerance: 0.0,
    }));
    if !sgprs.is_empty() || !rows.is_empty() {
        let vgprs =
            rows.into_iter().map(|(register, row)| (register.into(), Data::Words(row))).collect();
        model.expect.push(Expectation::Registers { sgprs, vgprs, tolerance: 0.0 });
    }
    model
        .expect
        .extend((!lds.is_empty()).then_some(Expectation::Lds { data: lds, tolerance: 0.0 }));
    if !stack.is_empty() {
        let data = stack.into_iter().map(|(offset, row)| (offset, Data::Words(row))).collect();
        model.expect.push(Expectation::Scratch { data, tolerance: 0.0 });
    }
    syntax::print(&model).map_err(|error| Error::in_file(harness.unit.file, error))
}

/// Each lane's channels, up to the first that the IR leaves undefined.
fn exports(failure: &Failure, target: usize) -> Expectation {
    let (outcome, mut tolerance) = (&failure.outcome, 0.0_f64);
    let mut lanes = BTreeMap::new();
    for lane in LaneMask::new(outcome.live).lanes() {
        let words = [0, 1, 2, 3].map(|word| outcome.exports.get(&(target, word, lane)));
        let mut channels = Vec::new();
        for scalar in words.iter().map_while(|it| {
            it.filter(|it| matches!(it.tolerance, Tolerance::None | Tolerance::Near(..)))
        }) {
            if let Tolerance::Near(_, slack) = scalar.tolerance {
                tolerance = tolerance.max(slack);
            }
            match failure.packed[target] {
                true => channels
                    .extend([0, 16].map(|shift| {
                        FloatFormat::Half.value(scalar.bits >> shift & 0xffff) as f32
                    })),
                false => channels.push(f32::from_bits(scalar.bits as u32)),
            }
        }
        lanes.extend(words.iter().any(Option::is_some).then_some((lane as u32, channels)));
    }
    Expectation::Exports { target: target as u32, lanes, tolerance }
}
