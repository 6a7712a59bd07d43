//! Prints how one quad runs through the IR under a mask policy.

use quadwave_ir::{ExecutedInstruction, Halt, MaskPlan, Scalar, Tolerance, Type};
use quadwave_memory::Access;
use quadwave_report::words;

use crate::input::memory::PlacedInput;
use crate::request::ParsedFile;

/// A table of each executed instruction, with its mask and its result in the quad of `lane`.
pub(crate) fn render(
    file: &ParsedFile,
    plan: &MaskPlan,
    placed: &PlacedInput,
    lane: Option<usize>,
) -> String {
    let memory =
        placed.resources.layout.snapshot(Access::ReadWrite, Access::ReadWrite).instantiate();
    let masked = plan.run(&file.reference, &placed.launch, &memory, true);
    let first = lane.unwrap_or(placed.input.coverage.trailing_zeros() as usize) & !3;
    let mut text = format!(
        "lanes {first}-{}: L live, H helper; lower case is off\n\nline  mask  {:43}  instruction\n",
        first + 3,
        "register afterwards"
    );
    for ExecutedInstruction { span, exec, live, register } in masked.log {
        let letter = |lane: usize| {
            [['h', 'H'], ['l', 'L']][(live >> lane & 1) as usize][(exec >> lane & 1) as usize]
        };
        let value = |lane| {
            register.as_ref().map_or(String::new(), |(element, all)| spell(element, all.get(lane)))
        };
        let place = file.locate(span);
        let (mask, values) = (
            String::from_iter((first..first + 4).map(letter)),
            Vec::from_iter((first..first + 4).map(|lane| format!("{:10}", value(lane)))),
        );
        text += &format!(
            "{:4}  {mask}  {}  {}\n",
            place.line().unwrap_or(0),
            values.join(" "),
            shorten(place.text())
        );
    }
    text + &match masked.outcome {
        Ok(_) => String::new(),
        Err(Halt::Endless(_)) => "stopped: it does not end\n".to_owned(),
        Err(Halt::Undefined(_, cause)) => format!("stopped: {cause}\n"),
        Err(Halt::Unsupported(_, cause)) => format!("stopped: {cause}\n"),
    }
}

fn spell(element: &Type, scalar: Option<&Scalar>) -> String {
    match (scalar.filter(|scalar| scalar.tolerance != Tolerance::Undefined), element.float_format())
    {
        (None, _) => "garbage".to_owned(),
        (Some(scalar), Some(format)) => words::short_float(format.value(scalar.bits) as f32),
        (Some(scalar), None) => words::word(scalar.bits as u32),
    }
}

/// Drops a line's comment and a call's arguments, which would not fit the screen.
fn shorten(line: &str) -> String {
    let line = line.split(';').next().unwrap_or(line).trim();
    line.split_once('(')
        .filter(|_| line.contains('@'))
        .map_or(line.to_owned(), |(call, _)| format!("{call}(…)"))
}
