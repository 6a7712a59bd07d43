//! Development tasks: `cargo xtask --help`.

mod bench;
mod browser;
mod conformance;
mod coverage;
mod cross_validate;
mod llvm_mc;
mod llvm_tests;
mod mutants;
mod outside;
mod piglit;
mod recordings;
mod release;
mod tables;

use clap::Parser;
use quadwave_isa::Chip;

#[derive(Parser)]
enum Task {
    /// Regenerate the opcode tables by probing llvm-mc, and the enum `Op` from them.
    Tables {
        /// The chips to probe. Without any, all are probed.
        #[arg(value_parser = Chip::named, conflicts_with = "ops_only")]
        chips: Vec<&'static Chip>,
        /// Fail if the committed files differ, and write nothing.
        #[arg(long)]
        check: bool,
        /// Regenerate only `Op`, from the tables as they are. This needs no llvm-mc.
        #[arg(long)]
        ops_only: bool,
    },
    /// Regenerate docs/coverage.md from the tables and the executor.
    Coverage {
        /// Fail if the committed page differs, and write nothing.
        #[arg(long)]
        check: bool,
    },
    /// Run the suites that need LLVM, browsers or ../shared, and print counts.
    Conformance(conformance::Args),
    /// Regenerate tests/release: the released API, the files it writes and its answers.
    Release(release::Args),
    /// Time a release build beside native code and lavapipe, and fail if a ratio misses its target.
    Bench,
    /// Time the viewer in browsers on a frame of 500 draws and on a wave64, and fail if it lags.
    BenchViewer(bench::viewer::Args),
    /// Score the cycle model on each recorded program, with figures fitted to the others.
    CrossValidate,
    /// Run `verify` on a repeatable random sample of LLVM's codegen tests, and print counts.
    LlvmTests(llvm_tests::Args),
    /// Make random edits to the code of LLVM's tests, and count how many `verify` catches.
    Mutants(mutants::Args),
    /// Run a repeatable random sample of piglit under `exec` and on llvmpipe, and print counts.
    Piglit(piglit::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Tables { check, ops_only: true, .. } => tables::update_op_enum(check),
        Task::Tables { chips, check, ops_only: false } => tables::run(&chips, check),
        Task::Coverage { check } => coverage::run(check),
        Task::Conformance(args) => conformance::run(&args),
        Task::Release(args) => release::run(&args),
        Task::Bench => bench::run(),
        Task::BenchViewer(args) => bench::viewer::run(&args),
        Task::CrossValidate => cross_validate::run(),
        Task::LlvmTests(args) => llvm_tests::run(&args),
        Task::Mutants(args) => mutants::run(&args),
        Task::Piglit(args) => piglit::run(&args),
    }
}
