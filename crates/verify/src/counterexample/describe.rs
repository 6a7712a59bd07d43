//! Describes an input, and the differences that it causes, in words.

use quadwave_ir::{GARBAGE, Scalar, Type};
use quadwave_report::{ResultPlace, WrongResult, words};
use quadwave_wave::LaneMask;

use crate::abi::convention::Convention;
use crate::compare::comparison::{Difference, ResultLocation};
use crate::input::test_input::{Argument, TestInput};
use crate::trial::harness::Harness;

/// The most differences, and the most lanes of an argument, that a message lists.
pub(super) const LISTED: usize = 8;

/// `subject` names the implementation, as in "the machine".
pub(super) fn difference(
    Difference { location, expected, actual }: &Difference,
    subject: &str,
) -> String {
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
        ResultLocation::Passed { what, wave, lane } => format!("wave {wave}, lane {lane}, {what}"),
        ResultLocation::Lds(offset) => format!("byte {offset} of LDS"),
        ResultLocation::Stack { offset, lane } => format!("lane {lane}, byte {offset} of scratch"),
        ResultLocation::Variable { name, offset } => format!("byte {offset} of @{name}"),
    };
    let [expected, actual] = [expected, actual].map(|value| match *value {
        None => "nothing".into(),
        Some(GARBAGE) => "garbage".into(),
        Some(word) => format!("{} ({word:#x})", words::word(word)),
    });
    format!("{place}: the IR gives {expected}, {subject} {actual}")
}

/// A [`difference`], with its place in the counterexample's scenario.
pub(super) fn wrong_result(wrong: &Difference, subject: &str) -> WrongResult {
    let place = match wrong.location {
        ResultLocation::Export { target, lane, .. } => Some(ResultPlace::Export { target, lane }),
        ResultLocation::Vgpr { register, lane } => Some(ResultPlace::Vgpr { register, lane }),
        ResultLocation::Sgpr(register) => Some(ResultPlace::Sgpr(register)),
        ResultLocation::Survival(lane) => Some(ResultPlace::Exec { lane }),
        ResultLocation::Memory { ref resource, offset } => {
            Some(ResultPlace::Buffer { name: resource.clone(), offset: offset.into() })
        }
        ResultLocation::Lds(offset) => Some(ResultPlace::Lds { offset }),
        ResultLocation::Stack { offset, lane } => Some(ResultPlace::Scratch { offset, lane }),
        _ => None,
    };
    WrongResult { place, note: difference(wrong, subject) }
}

/// One line for the live lanes, and one for each argument that the function uses.
pub(crate) fn inputs(harness: &Harness, input: &TestInput) -> Vec<String> {
    let (convention, covered) = (harness.convention, LaneMask::new(input.coverage));
    let lanes = if convention == Convention::Pixel { covered.whole_quads() } else { covered };
    let mut notes = vec![format!("the live lanes at launch are {:#x}", input.coverage)];
    let group = &input.workgroup;
    if convention == Convention::Kernel {
        notes.push(format!(
            "{:?} workgroups of {:?} work-items run, from the ID {:?}",
            group.groups(),
            group.size,
            group.id
        ));
    }
    let parameters = harness.function.parameters.iter().zip(harness.function.used_values());
    for ((parameter, _), argument) in
        parameters.zip(&input.arguments).filter(|((_, is_used), _)| *is_used)
    {
        let value = |scalars: &[Scalar]| spell(parameter.passed_type(), scalars);
        let text = match argument {
            Argument::Handle(handle, 0) => format!("{handle:x?}"),
            Argument::Handle(handle, step) => format!("{handle:x?} + {step} * lane"),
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

fn spell(value_type: &Type, scalars: &[Scalar]) -> String {
    let element = |scalar: &Scalar| {
        value_type
            .float_format()
            .map_or(scalar.bits.to_string(), |format| format!("{:?}", format.value(scalar.bits)))
    };
    let elements = Vec::from_iter(scalars.iter().map(element)).join(" ");
    if scalars.len() == 1 { elements } else { format!("<{elements}>") }
}
