//! `quadwave view`.

use std::path::PathBuf;

use quadwave::{Options, Scenario, VerifyOptions, ViewOptions};

use crate::common::Common;
use crate::output;
use crate::overwrite;
use crate::progress::Progress;
use crate::serve::Server;
use crate::status::{Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  quadwave view draw.ron -o lanes.html
  quadwave view draw.ron --pixel 3,4 -o lanes.html
  quadwave view frame.qwc -o frame.html
  quadwave view frame.qwc --serve
  quadwave view shader.ll --asm shader.s -o counterexample.html";

/// Show frames, pixels and lanes in a browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A scenario, a shader or a capture. IR that `verify` fails shows its counterexample
    file: PathBuf,
    /// Where to write the page
    #[arg(short, long, value_name = "OUT.html", required_unless_present = "serve")]
    output: Option<PathBuf>,
    /// Serve the page to this machine until interrupted, and record any wave on demand
    #[arg(long, conflicts_with = "output")]
    serve: bool,
    /// The port to serve on [default: any that is free]
    #[arg(long, value_name = "N", conflicts_with = "output")]
    port: Option<u16>,
    /// Include the wave that shades this pixel, and open it
    #[arg(long, value_name = "X,Y", value_parser = crate::trace::pixel)]
    pixel: Vec<(u32, u32)>,
    /// Include the wave with this number, and open it
    #[arg(long, value_name = "N", value_delimiter = ',')]
    wave: Vec<u64>,
    /// The machine code of a .ll file, in place of what llc makes
    #[arg(long, value_name = "CODE.s")]
    asm: Option<PathBuf>,
}

/// A page that shows a failure is still a success.
pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let named = common.inputs_with(&args.file).into_iter().chain(args.asm.clone());
    overwrite::refuse(named, &args.output)?;
    let (mut options, mut how) = (common.options(), ViewOptions::default());
    (how.pixels, how.waves) = (args.pixel.clone(), args.wave.clone());
    let mut file = &args.file;
    options.shader = args.asm.clone().or(options.shader);
    let code = options.shader.clone();
    if quadwave::extension_of(file) == "ll" {
        how.verified = quadwave::verify(file, &options, &VerifyOptions::default())?
            .functions
            .into_iter()
            .find(|verified| verified.counterexample.is_some());
        (file, options.shader) = (code.as_ref().unwrap_or(file), None);
    }
    let mut scenario =
        match how.verified.as_ref().and_then(|verified| verified.counterexample.as_ref()) {
            Some(text) => {
                let mut own = Options::default();
                own.machine = options.machine;
                Scenario::parse(text, &own)?
            }
            None => Scenario::open(file, &options)?,
        };
    overwrite::refuse(scenario.input_files(), &args.output)?;
    let Some(path) = &args.output else {
        let server = Server::bind(scenario.viewer(&how)?, args.port.unwrap_or(0))?;
        match common.json {
            true => output::print_json(&serde_json::json!({ "url": server.url() }))?,
            false => output::print(&format!("serving {}\npress Ctrl-C to stop", server.url()))?,
        }
        return Err(server.run());
    };
    let progress = Progress::of(&mut scenario);
    let page = scenario.view(&how)?;
    drop(progress);
    quadwave::write_atomically(path, |out| out.write_all(page.as_bytes()))?;
    match common.json {
        true => output::print_json(
            &serde_json::json!({ "file": path.to_string_lossy(), "bytes": page.len() }),
        )?,
        false => output::print(&format!("wrote {}", path.display()))?,
    }
    Ok(Status::Pass)
}
