//! `quadwave modes`.

use std::path::PathBuf;

use quadwave::{Policy, Quad};

use crate::common::Common;
use crate::judging::Policies;
use crate::output;
use crate::status::{Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  quadwave modes shader.ll
  quadwave modes shader.ll --policy amd,intel-dispatch,intel-vmask
  quadwave modes shader.ll --without whole-quad --run --coverage 0x3 --set u=1,2,3,4";

/// Print the execution mode that a mask policy gives each instruction of IR, and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file of LLVM IR
    file: PathBuf,
    /// Only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    policies: Policies,
    /// Run one quad under the policy, and print its masks and registers
    #[arg(long, conflicts_with = "json")]
    run: bool,
    /// The covered lanes of that quad [default: 0x1]
    #[arg(long, value_name = "MASK", value_parser = mask, requires = "run")]
    coverage: Option<u8>,
    /// A parameter's value in each lane of that quad
    #[arg(long, value_name = "NAME=A,B,C,D", value_parser = argument, requires = "run")]
    set: Vec<(String, Vec<f64>)>,
}

fn mask(text: &str) -> Result<u8, std::num::ParseIntError> {
    match text.to_ascii_lowercase().split_at_checked(2) {
        Some(("0x", digits)) => u8::from_str_radix(digits, 16),
        Some(("0b", digits)) => u8::from_str_radix(digits, 2),
        _ => text.parse(),
    }
}

fn argument(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    let parse = |(name, values): (&str, &str)| {
        Some((
            name.to_owned(),
            values.split(',').map(|value| value.trim().parse().ok()).collect::<Option<_>>()?,
        ))
    };
    text.split_once('=').and_then(parse).ok_or("expected a name and numbers, such as u=1,2,3,4")
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let (mut options, policies) =
        (common.options(), args.policies.chosen(Policy::all().into_iter().next())?);
    options.entry = args.function.clone().or(options.entry);
    if args.run {
        let mut quad = Quad::default();
        (quad.coverage, quad.arguments) =
            (args.coverage.unwrap_or(quad.coverage), args.set.clone());
        for policy in &policies {
            output::print(quadwave::run_policy(&args.file, &options, policy, &quad)?.trim_end())?;
        }
        return Ok(Status::Pass);
    }
    for modes in quadwave::modes(&args.file, &options, &policies)? {
        if !common.json {
            output::print(modes.to_string().trim_end())?;
        }
        for row in modes.rows.iter().filter(|row| common.json && !row.modes.is_empty()) {
            let mut object = serde_json::json!(row);
            (object["file"], object["function"]) =
                (args.file.to_string_lossy().into(), modes.function.clone().into());
            output::print_json(&object)?;
        }
    }
    Ok(Status::Pass)
}
