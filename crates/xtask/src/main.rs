//! Development tasks: `cargo xtask --help`.

mod bench;
mod conformance;
mod coverage;
mod llvm_mc;
mod llvm_tests;
mod outside;
mod tables;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Regenerate the opcode tables by probing llvm-mc.
    Tables {
        /// Fail if the committed tables differ, and write nothing.
        #[arg(long)]
        check: bool,
    },
    /// Regenerate docs/coverage.md from the tables and the executor.
    Coverage {
        /// Fail if the committed page differs, and write nothing.
        #[arg(long)]
        check: bool,
    },
    /// Run the outside test material in ../shared and print counts.
    Conformance {
        /// The suites to run; all of them by default.
        suites: Vec<String>,
    },
    /// Time a release build beside native code and lavapipe, and fail if a ratio misses its target.
    Bench,
    /// Run `verify` on a repeatable random sample of LLVM's codegen tests, and print counts.
    LlvmTests(llvm_tests::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Tables { check } => tables::run(check),
        Task::Coverage { check } => coverage::run(check),
        Task::Conformance { suites } => conformance::run(&suites),
        Task::Bench => bench::run(),
        Task::LlvmTests(args) => llvm_tests::run(&args),
    }
}
