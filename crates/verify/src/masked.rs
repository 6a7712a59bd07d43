//! Shows one quad's way through IR under a mask policy.

use quadwave_ir::{ExecutedInstruction, Function, Halt, Scalar, Tolerance, Type};
use quadwave_report::{Error, words};

use crate::case::{Argument, TestInput};
use crate::convention::Convention;
use crate::counterexample::inputs;
use crate::modes::Quad;
use crate::policy::Policy;
use crate::trial::Harness;
use crate::unit::{ParsedFile, Request};
use crate::{bindings, campaign};

impl Harness<'_> {
    /// Each instruction with the lanes that ran it, and its register afterwards.
    pub(crate) fn masked_trace(
        &mut self,
        case: &TestInput,
        lane: Option<u32>,
    ) -> Result<String, Error> {
        let (launch, resources) = self.set_up(case)?;
        let Some(plan) = &self.plan else { return Ok(String::new()) };
        let access = quadwave_device::Access::ReadWrite;
        let masked =
            plan.run(&self.unit.reference, &launch, &resources.memory(access, access), true);
        let first = lane.unwrap_or(case.coverage.trailing_zeros()) as usize & !3;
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
                register
                    .as_ref()
                    .map_or(String::new(), |(element, all)| spell(element, all.get(lane)))
            };
            let place = self.unit.locate(span);
            let (mask, values) = (
                String::from_iter((first..first + 4).map(letter)),
                Vec::from_iter((first..first + 4).map(|it| format!("{:10}", value(it)))),
            );
            text += &format!(
                "{:4}  {mask}  {}  {}\n",
                place.line().unwrap_or(0),
                values.join(" "),
                shorten(place.text())
            );
        }
        Ok(text
            + &match masked.outcome {
                Ok(_) => String::new(),
                Err(Halt::Endless(_)) => "stopped: it does not end\n".to_owned(),
                Err(Halt::Undefined(_, cause)) => format!("stopped: {cause}\n"),
                Err(Halt::Unsupported(_, cause)) => format!("stopped: {cause}\n"),
            })
    }
}

fn spell(element: &Type, scalar: Option<&Scalar>) -> String {
    match (scalar.filter(|it| it.tolerance != Tolerance::Undefined), element.real()) {
        (None, _) => "garbage".to_owned(),
        (Some(scalar), Some(real)) => words::short_float(real.value(scalar.bits) as f32),
        (Some(scalar), None) => words::word(scalar.bits as u32),
    }
}

/// A call's arguments would push the rest off the screen.
fn shorten(line: &str) -> String {
    let line = line.split(';').next().unwrap_or(line).trim();
    line.split_once('(')
        .filter(|_| line.contains('@'))
        .map_or(line.to_owned(), |it| format!("{}(…)", it.0))
}

/// Runs each wanted function on one quad.
pub(crate) fn demonstrate(
    request: &Request,
    policy: &Policy,
    quad: &Quad,
) -> Result<String, Error> {
    let (lanes, generation) = (policy.lanes(request.options)?, request.generation());
    let run = |unit: &ParsedFile, function: &Function| {
        let refused = |cause: &str| Error::at(unit.locate(function.span.clone()), cause);
        let convention =
            Convention::of(function).map_err(|cause| refused(&cause).inconclusive())?;
        let shader = bindings::empty_shader(generation)?;
        let (mut harness, generator, _) =
            campaign::set_up(unit, function, convention, shader, None, Some((policy, lanes)))
                .map_err(|cause| refused(cause).inconclusive())?;
        let mut case = TestInput {
            coverage: quad.coverage.into(),
            ..generator.case(request.options.garbage_seed.unwrap_or(0))
        };
        for (name, values) in &quad.arguments {
            let number =
                function.parameters.iter().position(|it| it.name == name.trim_start_matches('%'));
            let (Some(number), false) = (number, values.is_empty()) else {
                return Err(refused(&format!(
                    "no parameter is named `{name}`, or it is given no value"
                )));
            };
            let parameter = &function.parameters[number];
            let Argument::Values(all) = &mut case.arguments[number] else {
                return Err(refused(&format!("`{name}` is a resource, which cannot be set")));
            };
            let (value_type, used) =
                (&parameter.value_type, if parameter.has("inreg") { 1 } else { values.len() });
            let bits = |value: f64| {
                value_type.real().map_or(
                    value as i128 as u128 & u128::MAX.unbounded_shr(128 - value_type.bits()),
                    |real| real.encode(value),
                )
            };
            all.iter_mut()
                .zip(values[..used].iter().cycle())
                .for_each(|(lane, &value)| lane.fill(bits(value).into()));
        }
        let trace = harness.masked_trace(&case, None)?;
        Ok(format!(
            "@{} under {}\n{}\n{trace}",
            function.name,
            policy.describe(lanes),
            inputs(&harness, &case).join("\n")
        ))
    };
    request.with_unit(Some(generation), &[], |unit, functions| {
        functions.iter().map(|it| run(unit, it)).collect()
    })
}
