//! Compares two listings of one shader, with no IR.

use std::path::Path;

use fastrand::Rng;

use super::{Coverage, Verified};
use crate::scenario::model::{self, Data, Launch, Resource};
use crate::scenario::syntax;
use crate::{Diagnostic, Error, Options, Report, Run, Scenario, Verdict, words};

const INPUTS: u64 = 200;
const BUDGET: u64 = 200_000;

/// Compilers round differently, so floats this close, in parts of their size, count as equal.
const NEAR: f32 = 1.0 / 1024.0;

/// Runs two builds of one shader on the same generated inputs, and compares their results.
///
/// The inputs are worked out from `file`, as for any bare shader.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let [old, new] = ["old.s", "new.s"].map(|name| folder.path().join(name));
/// std::fs::write(&old, "v_add_f32 v0, v0, v0\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm")?;
/// std::fs::write(&new, "v_mul_f32 v0, 2.0, v0\nexp mrt0 v0, v0, v0, v0 done\ns_endpgm")?;
/// let verified = quadwave::verify_against(old, new, &Default::default())?;
/// assert_eq!(verified.report.verdict(), quadwave::Verdict::Pass);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify_against(
    file: impl AsRef<Path>,
    other: impl AsRef<Path>,
    options: &Options,
) -> Result<Verified, Error> {
    let options =
        Options { budget: options.budget.or(Some(BUDGET)), shader: None, ..options.clone() };
    let first = Scenario::open(&file, &options)?;
    if !first.is_bare() {
        return Err(Error::in_file(
            file.as_ref(),
            "this is a scenario, and two shaders are needed",
        ));
    }
    let same =
        Options { target: Some(first.target()), wave_size: Some(first.wave_size()), ..options };
    let second = Scenario::open(other, &same)?;
    let (model, function) =
        (first.model.clone(), first.shader.entry.name.clone().unwrap_or_default());
    let (mut pair, mut coverage, mut excuse) = ([first, second], Coverage::default(), None);
    for number in 0..INPUTS {
        let varied = vary(&model, number, pair[0].wave_size());
        pair.iter_mut().for_each(|it| it.model = varied.clone());
        let runs = [pair[0].run()?, pair[1].run()?];
        if let Some(unfinished) =
            runs.iter().map(Run::report).find(|it| it.verdict() != Verdict::Pass)
        {
            coverage.discarded += 1;
            excuse = excuse.or(unfinished.unknowns.first().cloned());
            continue;
        }
        let differences = differences(&varied, &runs);
        if differences.is_empty() {
            coverage.inputs += 1;
            continue;
        }
        let findings = [pair[0].check()?, pair[1].check()?]
            .map(|it| Vec::from_iter(it.findings.into_iter().filter(Diagnostic::is_error)));
        // Where both depend on undefined values, the shader or the guessed inputs are at fault.
        if findings.iter().all(|it| !it.is_empty()) {
            coverage.discarded += 1;
            excuse = Some(Diagnostic::new(
                "undefined-source",
                "both results depend on undefined values",
            ));
            continue;
        }
        coverage.inputs += 1;
        let message =
            format!("the two listings differ in {}", words::count(differences.len(), "place"));
        let failures =
            vec![Diagnostic::new("mismatch", message).with_notes(differences.into_iter().take(8))];
        let findings = findings.into_iter().flatten().map(Diagnostic::without_commands).collect();
        let shader =
            model::Shader { file: std::path::absolute(&file).ok(), ..varied.shader.clone() };
        let text = syntax::print(&model::Scenario { shader, ..varied })
            .map_err(|error| Error::in_file(file.as_ref(), error))?;
        let report = Report { failures, findings, ..Report::default() };
        return Ok(Verified {
            function,
            report,
            coverage,
            counterexample: Some(text),
            ..Verified::default()
        });
    }
    let unknowns = Vec::from_iter(
        excuse.filter(|_| coverage.inputs < coverage.discarded).map(Diagnostic::without_commands),
    );
    Ok(Verified {
        function,
        report: Report { unknowns, ..Report::default() },
        coverage,
        ..Verified::default()
    })
}

fn vary(model: &model::Scenario, number: u64, lanes: u32) -> model::Scenario {
    let (mut model, random) = (model.clone(), &mut Rng::with_seed(number));
    let float = |random: &mut Rng| random.i32(-16..32) as f32 / 16.0;
    let refill = |random: &mut Rng, data: &mut Data| match data {
        Data::Floats(floats) => floats.fill_with(|| float(random)),
        Data::Words(words) if words.len() == 1 => {
            words[0] = [random.u32(..4), 4 * random.u32(..4)][random.usize(..2)]
        }
        Data::Ramp { count, .. } if random.bool() => {
            *data = Data::Words((0..*count).map(|_| random.u32(..6)).collect())
        }
        _ => {}
    };
    model.garbage_seed = Some(number);
    model.sgprs.values_mut().for_each(|data| refill(random, data));
    for resource in model.resources.values_mut() {
        match resource {
            Resource::Buffer(buffer) if buffer.data.is_empty() => {
                let mut data = if random.bool() {
                    Data::Floats(vec![0.0; 512])
                } else {
                    Data::Ramp { step: 1, count: 512 }
                };
                refill(random, &mut data);
                buffer.data.insert(0, data);
            }
            Resource::Buffer(buffer) => {
                buffer.data.values_mut().for_each(|data| refill(random, data))
            }
            _ => {}
        }
    }
    match &mut model.launch {
        Launch::Draw(draw) => {
            for vertex in &mut draw.vertices {
                vertex.position[..2]
                    .iter_mut()
                    .for_each(|it| *it += random.i32(-8..=8) as f32 / 16.0);
                vertex.attributes.as_flattened_mut().fill_with(|| float(random));
            }
        }
        Launch::Wave(wave) => {
            let width = [2, 4, 8, lanes][random.usize(..4)];
            wave.exec = Some((random.u64(..) >> (64 - width)).max(1));
            wave.vgprs.values_mut().for_each(|data| refill(random, data));
        }
        Launch::Dispatch(dispatch) => {
            dispatch.args.iter_mut().for_each(|data| refill(random, data))
        }
    }
    model
}

/// Integers look like denormals, so those must be equal.
fn are_near(a: f32, b: f32) -> bool {
    let are_floats = a.is_normal() || b.is_normal() || a == b;
    a.to_bits() == b.to_bits()
        || a.is_nan() && b.is_nan()
        || are_floats && (a == b || (a - b).abs() <= NEAR * a.abs().min(b.abs()).max(0.125))
}

fn differences(model: &model::Scenario, [first, second]: &[Run; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut compare = |place: &dyn Fn() -> String, colors: [[Option<f32>; 4]; 2]| {
        let agree = |(a, b): (&Option<f32>, Option<f32>)| {
            a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| are_near(a, b))
        };
        if !colors[0].iter().zip(colors[1]).all(agree) {
            notes.push(format!(
                "{}: {} against {}",
                place(),
                words::color(&colors[0]),
                words::color(&colors[1])
            ));
        }
    };
    for target in 0..8 {
        if let Some((a, b)) = first.picture(target).zip(second.picture(target)) {
            for (x, y) in (0..a.size().1).flat_map(|y| (0..a.size().0).map(move |x| (x, y))) {
                compare(
                    &|| format!("target {target}, pixel {x},{y}"),
                    [a, b].map(|it| it.pixel(x, y).map(Some)),
                );
            }
        }
        for lane in 0..64 {
            let exported = |run: &Run| {
                run.exports().get(&target).and_then(|it| it.get(&lane)).copied().unwrap_or_default()
            };
            compare(&|| format!("target {target}, lane {lane}"), [first, second].map(exported));
        }
    }
    for name in model.resources.keys() {
        let Some((a, b)) = first.buffer(name).zip(second.buffer(name)).filter(|(a, b)| a != b)
        else {
            continue;
        };
        for (index, (a, b)) in a.as_chunks().0.iter().zip(b.as_chunks().0).enumerate() {
            let [a, b] = [a, b].map(|it| u32::from_le_bytes(*it));
            if !are_near(f32::from_bits(a), f32::from_bits(b)) {
                notes.push(format!(
                    "byte {} of {name}: {} against {}",
                    4 * index,
                    words::word(a),
                    words::word(b)
                ));
            }
        }
    }
    notes
}
