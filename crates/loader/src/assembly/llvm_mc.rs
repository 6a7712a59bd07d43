//! Has an installed `llvm-mc` expand macros, conditionals and included files into plain assembly.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use quadwave_isa::{Chip, WaveSize};

use super::line::Line;
use super::{chip, line};
use crate::child;
use crate::error::{Cause, LoadResult, Problem};
use crate::limits::{LISTING_LINES, check_lines};
use crate::options::Options;

const TIMEOUT: Duration = Duration::from_secs(20);
/// The memory limit of `llvm-mc`, which expands a `.rept` in full before it prints any of it.
#[cfg(unix)]
const MAX_KIBIBYTES: u32 = 1 << 20;
/// Longer files are not retried with `llvm-mc`: they are compiler output, with no rare spellings.
const MAX_BYTES_TO_RETRY: usize = 1 << 20;

/// Starts an `.ident` that carries a source line's number. One is put before each line, and
/// `llvm-mc` repeats it wherever it expands that line.
const MARKER: &str = "\"quadwave line ";

const DIRECTIVES: &[&str] =
    &[".macro", ".rept", ".rep", ".irp", ".irpc", ".include", ".incbin", ".altmacro"];

/// No marker may stand between one of these and its `.end_` directive.
const BLOCKS: &[&str] = &[
    ".amdhsa_kernel",
    ".amd_kernel_code_t",
    ".amdgpu_metadata",
    ".amdgpu_pal_metadata",
    ".amd_amdgpu_hsa_metadata",
];

fn first_need<'a>(lines: &[Line<'a>]) -> Option<(Line<'a>, &'a str)> {
    lines.iter().find_map(|&(mut line)| {
        while line.take_label().is_some() {}
        let name = line.words().0;
        // Keys of the metadata, which end in a colon, were taken as labels.
        (DIRECTIVES.contains(&name) || name.starts_with(".if")).then_some((line, name))
    })
}

pub(super) fn is_needed(lines: &[Line]) -> bool {
    first_need(lines).is_some()
}

/// Whether `llvm-mc` might accept text that our assembler refused with `problem`.
pub(super) fn is_worth_trying(text: &str, problem: &Problem) -> bool {
    text.len() <= MAX_BYTES_TO_RETRY
        && problem.location.is_some()
        && !problem.cause.to_string().contains("limit")
}

/// What `llvm-mc` printed.
pub(super) struct Expansion(String);

impl Expansion {
    /// The expanded lines, each numbered as the source line that it came from.
    pub(super) fn lines(&self) -> Vec<Line<'_>> {
        let (mut lines, mut number) = (line::lines(&self.0, 1), 1);
        for line in &mut lines {
            let marked = line.words().1.strip_prefix(MARKER);
            number = marked
                .and_then(|digits| digits.trim_end_matches('"').parse().ok())
                .unwrap_or(number);
            line.number = number;
        }
        lines
    }
}

/// Runs `llvm-mc` on the lines. Included files are looked up in the folder of `file`.
pub(super) fn expand(
    lines: &[Line],
    file: &Path,
    chip: &'static Chip,
    options: &Options,
) -> LoadResult<Expansion> {
    let (input, sources) = marked(lines);
    let mut best: Option<Problem> = None;
    'programs: for program in programs() {
        for features in feature_sets(chip, options) {
            let mut command = command(&program);
            command.args(target_flags(lines, chip, &features));
            command.current_dir(
                file.parent().filter(|folder| folder.is_dir()).unwrap_or(".".as_ref()),
            );
            let failed = |cause: &dyn std::fmt::Display| {
                Problem::from(Cause::CompilerFailed(format!("llvm-mc {cause}")))
            };
            let output = child::run(command, input.as_bytes(), TIMEOUT, &options.cancel)
                .map_err(|error| failed(&format_args!("cannot be run: {error}")))?;
            let status = output.status.map_err(|killed| failed(&killed))?;
            let unknown = ["not a recognized processor", "unable to get target"];
            if unknown.iter().any(|message| output.stderr.contains(message)) {
                continue 'programs;
            }
            if status.success() {
                let text = String::from_utf8_lossy(&output.stdout).into_owned();
                check_lines(&text, LISTING_LINES)?;
                return Ok(Expansion(text));
            }
            let first = output.stderr.lines().next().unwrap_or("no message");
            let problem = first_error(&output.stderr, &sources)
                .ok_or_else(|| failed(&format_args!("failed ({status}): {first}")))?;
            let reach = |problem: &Problem| problem.location.as_ref().map(|at| at.line);
            best = best.filter(|best| reach(best) >= reach(&problem)).or(Some(problem));
        }
        break;
    }
    Err(best.unwrap_or_else(|| {
        let lack = format!("with no `llvm-mc` or `llvm-mc-NN` on PATH that knows {chip}");
        match first_need(lines) {
            Some((line, name)) => {
                line.problem(name, Cause::Unsupported(format!("{lack}, `{name}`")))
            }
            None => Problem::invalid(lack),
        }
    }))
}

/// The input for `llvm-mc`, and the line that each of its lines stands for.
fn marked<'a>(lines: &[Line<'a>]) -> (String, Vec<Line<'a>>) {
    let (mut input, mut sources, mut is_in_block) = (String::new(), Vec::new(), false);
    for &line in lines {
        if !is_in_block && !line.code.is_empty() {
            input += &format!(".ident {MARKER}{}\"\n", line.number);
            sources.push(line);
        }
        let name = line.words().0;
        is_in_block = BLOCKS.contains(&name) || is_in_block && !name.starts_with(".end_");
        input.extend([line.whole, "\n"]);
        sources.push(line);
    }
    (input, sources)
}

/// The `llvm-mc` programs on `PATH`, highest version suffix first.
fn programs() -> impl Iterator<Item = PathBuf> {
    let names =
        (14..40).rev().map(|version| format!("llvm-mc-{version}")).chain(["llvm-mc".to_owned()]);
    names.filter_map(|name| which::which(name).ok())
}

/// The `-mattr` values to try. Only an attempt shows the text's wave size, and whether it uses
/// true16 register names.
fn feature_sets(chip: &'static Chip, options: &Options) -> Vec<String> {
    let is_possible = |size: &WaveSize| {
        options.wave_size.is_none_or(|chosen| chosen == *size)
            && (chip.has_wave32 || *size == WaveSize::W64)
    };
    let halves: &[_] = if chip.has_true16 { &[",-real-true16", ",+real-true16"] } else { &[""] };
    let sizes = [WaveSize::W32, WaveSize::W64].into_iter().filter(is_possible);
    let with_halves = |size: WaveSize| {
        halves.iter().map(move |half| format!("+wavefrontsize{}{half}", size.lanes()))
    };
    sizes.flat_map(with_halves).collect()
}

/// `llvm-mc` refuses a file whose `.amdgcn_target` differs from its flags in any way.
fn target_flags(lines: &[Line], chip: &'static Chip, features: &str) -> [String; 3] {
    let has = |start| lines.iter().any(|line| line.code.starts_with(start));
    let system = if has(".amdgpu_pal_metadata") { "amdpal" } else { "amdhsa" };
    let assumed = format!("amdgcn-amd-{system}--{chip}");
    let stated = chip::triple(lines).filter(|triple| triple.contains("-gfx")).unwrap_or(&assumed);
    let (triple, processor) = stated.split_at(stated.find("-gfx").unwrap_or(0));
    let mut parts = processor[1..].split(':');
    let chip = parts.next().unwrap_or_default();
    let signed = |part: &str| match part.strip_suffix('+') {
        Some(name) => format!(",+{name}"),
        None => format!(",-{}", part.trim_end_matches('-')),
    };
    [
        format!("-triple={}", triple.strip_suffix('-').unwrap_or(triple)),
        format!("-mcpu={chip}"),
        format!("-mattr={features}{}", String::from_iter(parts.map(signed))),
    ]
}

#[cfg(unix)]
fn command(program: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    let script = format!("ulimit -c 0; ulimit -d {MAX_KIBIBYTES} 2>/dev/null; exec \"$@\"");
    command.args(["-c", &script, "sh"]).arg(program).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command
}

#[cfg(not(unix))]
fn command(program: &Path) -> Command {
    Command::new(program)
}

/// The first error in `llvm-mc`'s messages. One inside a macro is located at the macro's call.
fn first_error(messages: &str, sources: &[Line]) -> Option<Problem> {
    let mut rest = messages.lines().skip_while(|message| !message.contains(": error: ")).peekable();
    let (place, cause) = rest.peek()?.split_once(": error: ")?;
    let source = rest.find_map(|message| {
        let number: usize = message.strip_prefix("<stdin>:")?.split(':').next()?.parse().ok()?;
        sources.get(number.checked_sub(1)?)
    });
    let place = if place.starts_with('<') { String::new() } else { format!("{place}: ") };
    let cause = format!("llvm-mc: {place}{cause}");
    Some(source.map_or_else(|| Problem::invalid(&cause), |line| line.invalid(line.code, &cause)))
}
