//! Runs one quad with the user's inputs under a mask policy.

use std::path::Path;

use quadwave_ir::Function;
use quadwave_report::Error;
use quadwave_scenario::Options;

use crate::abi::convention::Convention;
use crate::counterexample::{describe, policy_trace};
use crate::input::test_input::{Argument, TestInput};
use crate::policy::Policy;
use crate::request;
use crate::request::{ParsedFile, Request, SearchBudget};
use crate::trial::harness::Harness;

/// The inputs of one quad, for [`run_policy`]. What it leaves out is generated.
#[derive(Clone, Debug)]
pub struct Quad {
    /// A bit for each covered lane.
    pub coverage: u8,
    /// Values for parameters, by name. The lanes take the values in turn, repeating them if needed.
    pub arguments: Vec<(String, Vec<f64>)>,
}

/// Runs one quad under a policy, and returns a table of each instruction's mask and register.
pub fn run_policy(
    file: impl AsRef<Path>,
    options: &Options,
    policy: &Policy,
    quad: &Quad,
) -> Result<String, Error> {
    if !(1..16).contains(&quad.coverage) {
        return Err(Error::usage(format!(
            "a quad's coverage is from 1 to 0xf, not {:#x}",
            quad.coverage
        )));
    }
    let (file, wanted) = (file.as_ref(), options.entry.as_deref());
    let text = &request::read(file, options, wanted)?;
    demonstrate(&Request { file, text, options, wanted, budget: SearchBudget::FULL }, policy, quad)
}

/// Runs each wanted function on one quad.
fn demonstrate(request: &Request, policy: &Policy, quad: &Quad) -> Result<String, Error> {
    let (lanes, chip) = (policy.lanes(request.options)?, request.chip());
    let run = |parsed: &ParsedFile, function: &Function| {
        let refused = |cause: &str| Error::at(parsed.locate(function.span.clone()), cause);
        let convention =
            Convention::of(function).map_err(|cause| refused(&cause).inconclusive())?;
        let (harness, generator) =
            Harness::for_policy(parsed, function, convention, policy, chip, lanes)
                .map_err(|cause| refused(cause).inconclusive())?;
        let mut input = TestInput {
            coverage: quad.coverage.into(),
            ..generator.input(request.options.garbage_seed.unwrap_or(0))
        };
        for (name, values) in &quad.arguments {
            let number = function
                .parameters
                .iter()
                .position(|parameter| parameter.name == name.trim_start_matches('%'));
            let (Some(number), false) = (number, values.is_empty()) else {
                return Err(refused(&format!(
                    "no parameter is named `{name}`, or it is given no value"
                )));
            };
            let parameter = &function.parameters[number];
            let Argument::Values(all) = &mut input.arguments[number] else {
                return Err(refused(&format!("`{name}` is a resource, which cannot be set")));
            };
            let (value_type, used) =
                (&parameter.value_type, if parameter.has("inreg") { 1 } else { values.len() });
            let bits = |value: f64| {
                value_type.float_format().map_or(
                    value as i128 as u128 & u128::MAX.unbounded_shr(128 - value_type.bits()),
                    |format| format.encode(value),
                )
            };
            all.iter_mut()
                .zip(values[..used].iter().cycle())
                .for_each(|(lane, &value)| lane.fill(bits(value).into()));
        }
        let trace =
            policy_trace::render(parsed, &policy.plan(function), &harness.place(&input)?, None);
        Ok(format!(
            "@{} under {}\n{}\n{trace}",
            function.name,
            policy.describe(lanes),
            describe::inputs(&harness, &input).join("\n")
        ))
    };
    request.with_parsed_file(Some(chip), &[], |parsed, functions| {
        functions.iter().map(|function| run(parsed, function)).collect()
    })
}
