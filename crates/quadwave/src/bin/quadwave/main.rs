//! The `quadwave` command: a thin layer on the library, with one module for each subcommand.

mod allocator;
mod asm;
mod check;
mod common;
mod completions;
mod disasm;
mod exec;
mod expected;
mod fuzz;
mod judging;
mod list;
mod merge;
mod modes;
mod output;
mod overwrite;
mod progress;
mod reduce;
mod run;
mod serve;
mod source;
mod status;
mod time;
mod trace;
mod verify;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const AFTER_HELP: &str = "\
Examples:
  quadwave                               Run the built-in demo
  quadwave trace shader.s                Watch the lanes of a shader, with no set-up
  quadwave trace a.frag --pixel 9,5      Watch the lanes that shade a pixel of GLSL
  quadwave check scenarios/              Test every scenario in a folder
  quadwave exec -- vkcube                Be the GPU of a Vulkan or OpenGL program
  quadwave verify shader.ll              Compare what llc makes with what the IR means
  quadwave fuzz --target gfx1030         Look for miscompiles in generated shaders
  quadwave time shader.s                 Count cycles and stalls
  quadwave view draw.ron -o lanes.html   Write a lane viewer for the browser
  quadwave run draw.ron -o picture.png   Save what a draw produces

The file name - stands for standard input.

Exit status:
  0 pass, 1 fail, 2 bad usage or bad input, 3 inconclusive";

#[derive(Parser)]
#[command(version, about, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    common: common::Common,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(run::Args),
    Check(check::Args),
    Exec(exec::Args),
    List(list::Args),
    Trace(trace::Args),
    View(view::Args),
    Time(time::Args),
    Verify(verify::Args),
    Modes(modes::Args),
    Fuzz(fuzz::Args),
    Merge(merge::Args),
    Reduce(reduce::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    quadwave::on_llc_choice(common::announce_llc);
    let outcome = match command {
        Some(Command::Run(args)) => run::run(&args, &common),
        Some(Command::Check(args)) => check::run(&args, &common),
        Some(Command::Exec(args)) => {
            return exec::run(&args, &common).unwrap_or_else(|failure| failure.report().into());
        }
        Some(Command::List(args)) => list::run(&args, &common),
        Some(Command::Trace(args)) => trace::run(&args, &common),
        Some(Command::View(args)) => view::run(&args, &common),
        Some(Command::Time(args)) => time::run(&args, &common),
        Some(Command::Verify(args)) => verify::run(&args, &common),
        Some(Command::Modes(args)) => modes::run(&args, &common),
        Some(Command::Fuzz(args)) => fuzz::run(&args, &common),
        Some(Command::Merge(args)) => merge::run(&args, &common),
        Some(Command::Reduce(args)) => reduce::run(&args, &common),
        Some(Command::Asm(args)) => asm::run(&args, &common),
        Some(Command::Disasm(args)) => disasm::run(&args, &common),
        Some(Command::Completions(args)) => completions::run(&args, Cli::command()),
        None => run::run(&run::Args::default(), &common),
    };
    outcome.unwrap_or_else(|failure| failure.report()).into()
}
