//! Runs the suites that need outside tools or material, and prints counts.

mod api;
mod c_functions;
mod captures;
mod encodings;
mod exec;
mod exec_check;
mod faults;
mod harness;
mod kernels;
mod manual;
mod near_misses;
mod policies;
mod sanitizer;
mod scenarios;
mod shader_files;
mod sources;
mod timing;
mod vectors;
mod verify;
mod viewer;
mod whole_chip;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::outside::has_shared;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The suites to run. By default all, or with no ../shared all that can do without it.
    suites: Vec<String>,
    /// A build of this tree's command, to save compiling it.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

/// Where a suite's cases come from.
#[derive(Clone, Copy, PartialEq)]
enum Material {
    Own,
    Shared,
}

/// A suite's name, its material, and a function that prints its counts and fails below its pass mark.
type Suite = (&'static str, Material, fn() -> Result<()>);

const SUITES: &[Suite] = &[
    ("api", Material::Own, api::run),
    ("tables", Material::Own, || crate::tables::run(&[], true)),
    ("coverage", Material::Own, || crate::coverage::run(true)),
    ("encodings", Material::Shared, encodings::run),
    ("vectors", Material::Shared, vectors::run),
    ("shader-files", Material::Own, shader_files::run),
    ("radv-assembly", Material::Shared, shader_files::run_radv),
    ("scenarios", Material::Shared, scenarios::run),
    ("sanitizer", Material::Shared, sanitizer::run),
    ("verify", Material::Shared, verify::run),
    ("near-misses", Material::Own, near_misses::run),
    ("opencl-kernels", Material::Shared, kernels::run_opencl),
    ("hip-kernels", Material::Own, kernels::run_hip),
    ("faults", Material::Shared, faults::run),
    ("policies", Material::Shared, policies::run),
    ("timing", Material::Shared, timing::run),
    ("whole-chip", Material::Shared, whole_chip::run),
    ("c-functions", Material::Own, c_functions::run),
    ("viewer", Material::Own, viewer::run),
    ("exec", Material::Shared, exec::run),
    ("exec-check", Material::Shared, exec_check::run),
    ("sources", Material::Own, sources::run),
    ("manual", Material::Own, manual::run),
];

/// The suites to run, and the names of those that are left out for want of `../shared`.
fn choose(named: &[String], has_shared: bool) -> Result<(Vec<Suite>, Vec<&'static str>)> {
    let names: Vec<_> = SUITES.iter().map(|suite| suite.0).collect();
    for name in named {
        ensure!(names.contains(&name.as_str()), "no suite `{name}`; try {}", names.join(", "));
    }
    let wanted =
        SUITES.iter().filter(|suite| named.is_empty() || named.iter().any(|name| name == suite.0));
    let (chosen, left_out): (Vec<Suite>, Vec<Suite>) =
        wanted.partition(|suite| has_shared || suite.1 == Material::Own);
    let left_out: Vec<_> = left_out.iter().map(|suite| suite.0).collect();
    ensure!(
        named.is_empty() || left_out.is_empty(),
        "../shared is missing, and is needed by: {}",
        left_out.join(", ")
    );
    Ok((chosen, left_out))
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (chosen, left_out) = choose(&args.suites, has_shared())?;
    if let Some(program) = &args.program {
        let program = program.canonicalize().with_context(|| program.display().to_string())?;
        harness::GIVEN_PROGRAM.get_or_init(|| program);
    }
    let mut failed = Vec::new();
    for (name, _, suite) in chosen {
        println!("== {name}");
        let start = Instant::now();
        match suite() {
            Ok(()) => println!("ok in {:.1} s", start.elapsed().as_secs_f64()),
            Err(error) => {
                println!("FAILED: {error:#}");
                failed.push(name);
            }
        }
    }
    left_out.iter().for_each(|name| println!("== {name}: LEFT OUT, because ../shared is missing"));
    ensure!(failed.is_empty(), "failed suites: {}", failed.join(", "));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_is_left_out_only_if_shared_is_missing_and_nobody_named_it() {
        let (chosen, left_out) = choose(&[], true).unwrap();
        assert_eq!((chosen.len(), left_out.len()), (SUITES.len(), 0));
        let (chosen, left_out) = choose(&[], false).unwrap();
        assert_eq!(chosen.len() + left_out.len(), SUITES.len());
        assert!(left_out.contains(&"faults") && chosen.iter().any(|suite| suite.0 == "api"));
        assert_eq!(choose(&["api".into()], false).unwrap().0.len(), 1);
        assert!(choose(&["api".into(), "faults".into()], false).is_err());
        assert!(choose(&["no-such-suite".into()], true).is_err());
    }
}
