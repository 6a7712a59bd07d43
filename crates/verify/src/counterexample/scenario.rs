//! Turns a failure into a scenario's expectations, so that `check` can replay it.

use std::collections::{BTreeMap, BTreeSet};

use quadwave_ir::{FloatFormat, Tolerance};
use quadwave_scenario::model;
use quadwave_scenario::model::{Data, DataMap, Expectation};
use quadwave_scenario::names::ExportFormat;
use quadwave_tools::Execution;
use quadwave_wave::LaneMask;

use crate::compare::comparison::{Difference, ResultLocation};
use crate::trial::result::Failure;

/// Makes `model` expect what the IR gives wherever the machine's `execution` differs from it.
pub(super) fn add_expectations(
    model: &mut model::Scenario,
    failure: &Failure,
    execution: &Execution,
) {
    let (mut lds, mut stack) = (DataMap::new(), BTreeMap::<u32, Vec<u32>>::new());
    let (mut targets, mut buffers) = (BTreeSet::new(), BTreeMap::<_, DataMap>::new());
    let (mut sgprs, mut rows) = (DataMap::new(), BTreeMap::<u8, Vec<u32>>::new());
    for Difference { location, expected, .. } in &failure.differences {
        let word = expected.unwrap_or(0);
        match location {
            ResultLocation::Export { target, .. } => {
                targets.extend(Some(*target).filter(|&target| target < 8))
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
                // An expectation lists lanes from 0, so the earlier lanes expect what the machine
                // produced.
                let known =
                    |lane| execution.output.wave().map_or(0, |wave| wave.vgpr(*register)[lane]);
                let row = rows.entry(*register).or_default();
                row.extend((row.len()..=*lane).map(known));
                row[*lane] = word;
            }
            ResultLocation::Lds(offset) => drop(lds.insert(*offset, Data::Words(vec![word]))),
            ResultLocation::Stack { offset, lane } => {
                let known =
                    |lane| execution.output.wave().map_or(0, |wave| wave.scratch(*offset, lane));
                let row = stack.entry(*offset).or_default();
                row.extend((row.len()..=*lane).map(known));
                row[*lane] = word;
            }
            ResultLocation::Survival(_)
            | ResultLocation::Result { .. }
            | ResultLocation::Variable { .. }
            | ResultLocation::Passed { .. } => {}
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
}

/// The expectation for one export target: each lane's channels, up to the first that the IR leaves
/// undefined.
fn exports(failure: &Failure, target: usize) -> Expectation {
    let (outcome, mut tolerance) = (&failure.outcome, 0.0_f64);
    let mut lanes = BTreeMap::new();
    for lane in LaneMask::new(outcome.live).lanes() {
        let words = [0, 1, 2, 3].map(|word| outcome.exports.get(&(target, word, lane)));
        let mut channels = Vec::new();
        for scalar in words.iter().map_while(|word| {
            word.filter(|scalar| matches!(scalar.tolerance, Tolerance::None | Tolerance::Near(..)))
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
