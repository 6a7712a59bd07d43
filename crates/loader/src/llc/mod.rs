//! Compiles LLVM IR with `llc`, as the file's RUN lines would.

pub(crate) mod bitcode;
pub(crate) mod flags;
pub(crate) mod recipe;
pub(crate) mod run_line;
mod sed;
pub(crate) mod tools;

use std::process::Command;

use self::flags::Flags;
use self::recipe::Recipe;
use crate::child::Killed;
use crate::error::{Cause, LoadResult, Location, Problem};
use crate::object::Object;
use crate::options::Options;
use crate::{assembly, child, elf};

/// The most characters of a message that a report repeats.
const MESSAGE_LENGTH: usize = 400;

/// Runs `llc` on `ir`, and returns its standard output and standard error.
pub(crate) fn call(ir: &str, flags: &Flags, options: &Options) -> LoadResult<(Vec<u8>, String)> {
    let llc = tools::find(options)?;
    let mut command = Command::new(&llc);
    // Symbolising the stack trace of a crash takes seconds.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").args(&flags.0);
    let timeout = options.llc_timeout.unwrap_or(child::TIMEOUT);
    let child::Output { status, stdout, stderr: messages } =
        child::run(command, ir.as_bytes(), timeout, &options.cancel)
            .map_err(|error| Problem::invalid(format!("cannot run {}: {error}", llc.display())))?;
    let status = status.map_err(|killed| {
        let start = messages.lines().next().filter(|_| killed == Killed::TooMuchOutput);
        let start = start.map(|line| format!(", beginning: {}", shortened(line)));
        Cause::CompilerFailed(format!("llc {killed}{}", start.unwrap_or_default()))
    })?;
    // An old `llc` only warns, and compiles for another chip.
    if messages.contains("is not a recognized processor") {
        let chip = flags.value("mcpu").unwrap_or_default();
        return Err(Problem::invalid(format!(
            "{} does not know {chip}; name a newer one with --llc",
            llc.display()
        )));
    }
    if status.success() { Ok((stdout, messages)) } else { Err(first_error(&messages, status, ir)) }
}

fn shortened(message: &str) -> &str {
    message.char_indices().nth(MESSAGE_LENGTH).map_or(message, |(end, _)| &message[..end])
}

/// Classifies a failure of `llc`. Bad IR or a bad flag is the input's fault. Anything else is the
/// compiler's, and is inconclusive.
fn first_error(messages: &str, status: std::process::ExitStatus, ir: &str) -> Problem {
    let located = messages.lines().find_map(|message| {
        let mut parts = message.split_once("<stdin>:")?.1.splitn(3, ':');
        let line: u32 = parts.next()?.parse().ok()?;
        let column: usize = parts.next()?.parse().ok()?;
        let cause = Cause::Invalid(format!("llc: {}", parts.next()?.strip_prefix(" error: ")?));
        let text = ir.lines().nth(line.checked_sub(1)? as usize).unwrap_or_default().to_owned();
        let start = text.floor_char_boundary(column.saturating_sub(1));
        Some(Problem { location: Some(Location { line, span: start..text.len(), text }), cause })
    });
    let first = messages
        .lines()
        .find(|line| {
            !line.starts_with("PLEASE") && !line.contains("warning") && !line.starts_with("BISECT")
        })
        .or(messages.lines().next())
        .map_or("no message", shortened);
    let pass = messages
        .lines()
        .rev()
        .find_map(|line| line.split_once("Running pass '")?.1.split('\'').next());
    let first = pass.map_or(first.to_owned(), |pass| format!("{first} (in {})", shortened(pass)));
    located.unwrap_or_else(|| {
        match messages.contains("Unknown command line argument")
            || messages.contains("input module cannot be verified")
        {
            true => Problem::invalid(format!("llc: {first}")),
            false => Cause::CompilerFailed(format!("llc failed ({status}): {first}")).into(),
        }
    })
}

pub(crate) fn object(ir: &str, options: &Options) -> LoadResult<Object> {
    let recipe = Recipe::for_file(ir, options);
    object_with(&recipe.source(ir)?, &recipe.flags, options).map(|compiled| compiled.0)
}

/// The machine code and its assembly.
///
/// `llc` prints some operands that no assembler takes, such as a DPP mask with too many bits, and
/// yet encodes them. The code then comes from its object file, and has no assembly.
pub(crate) fn object_with(
    ir: &str,
    flags: &Flags,
    options: &Options,
) -> LoadResult<(Object, Option<String>)> {
    let listing = String::from_utf8_lossy(&call(ir, flags, options)?.0).into_owned();
    let options = Options { wave_size: flags.wave_size(), ..options.clone() };
    let (mut object, listing) = match assembly::object(&listing, 1, &options) {
        Ok(object) => (object, Some(listing)),
        Err(Problem { location: Some(_), cause })
            if cause.to_string().contains("is not between") =>
        {
            let flags = Flags([&flags.0[..], &["-filetype=obj".to_owned()]].concat());
            (elf::object(&call(ir, &flags, &options)?.0, &options)?, None)
        }
        Err(Problem { location: Some(at), cause }) => {
            return Err(
                Cause::CompilerFailed(format!("llc wrote `{}`: {cause}", at.text.trim())).into()
            );
        }
        Err(problem) => return Err(problem),
    };
    object.wave_size = object.wave_size.or(flags.wave_size());
    object.listing.values_mut().for_each(|source| source.line = None);
    Ok((object, listing))
}

/// The first line of `llc --version` that has a version, and its major number.
pub(crate) fn version(options: &Options) -> LoadResult<(String, u32)> {
    let printed = call("", &Flags(vec!["--version".to_owned()]), options)?.0;
    let numbered = |line: &str| {
        let major = line.split_once("version ")?.1.split('.').next()?.parse().ok()?;
        Some((line.trim().to_owned(), major))
    };
    let version = String::from_utf8_lossy(&printed).lines().find_map(numbered);
    version.ok_or_else(|| Problem::invalid("`llc --version` names no version"))
}
