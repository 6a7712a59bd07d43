//! GLSL, as it is written for Vulkan, OpenGL, WebGL or Shadertoy, to SPIR-V.
//!
//! A file does not say which of those it is for. Each dialect that it may be in is tried, and the
//! error that is reported is that of the dialect which got furthest.

mod dialect;
mod glslang;
mod opaque;
#[cfg(test)]
mod tests;
mod tokens;
mod unit;

use std::path::{Path, PathBuf};

use quadwave_report::{Error, Location, files};

pub(crate) use self::dialect::Dialect;
use self::dialect::{PREFIX, Repairs, Translator};
use self::glslang::Refusal;
use self::tokens::{Token, tokens};
pub(crate) use self::unit::Origin;
use self::unit::{Line, Unit};

/// The most compilations of one dialect.
const MOST_ATTEMPTS: usize = 16;

/// What the preprocessor is given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Preprocessing {
    /// Macros, with their values.
    pub defines: Vec<(String, String)>,
    /// Further folders to look for includes in.
    pub include_folders: Vec<PathBuf>,
}

/// What SPIR-V does not record about the GLSL that it came from.
pub(crate) struct Glsl {
    pub dialect: Dialect,
    /// Where each line that glslang saw came from.
    pub origins: Vec<Option<Origin>>,
    /// The main file and its includes.
    pub files: Vec<PathBuf>,
    /// The numbers that loose uniforms are initialised with, which glslang drops.
    pub initialisers: Vec<(String, Vec<f64>)>,
}

/// A refusal, with the line that it is about.
struct Failure {
    refusal: Refusal,
    line: Option<Line>,
    /// How many of the user's lines come before the error.
    progress: usize,
}

/// The SPIR-V of a fragment or compute shader.
pub(crate) fn compile(
    file: &Path,
    preprocessing: &Preprocessing,
) -> Result<(Vec<u8>, Glsl), Error> {
    let unit = Unit::read(file, &preprocessing.include_folders)?;
    let translator = Translator::new(&unit);
    let is_compute = match &files::extension(file)[..] {
        "glsl" => translator.states_group_size(),
        extension => extension == "comp",
    };
    let stage = if is_compute { "comp" } else { "frag" };
    let mut furthest: Option<Failure> = None;
    for dialect in translator.dialects(!is_compute) {
        let mut repairs = Repairs::default();
        for _ in 0..MOST_ATTEMPTS {
            let lines = translator.translate(dialect, &repairs, &preprocessing.defines);
            let text = String::from_iter(lines.iter().flat_map(|line| [&line.text[..], "\n"]));
            let failure = match glslang::compile(file, &text, stage, dialect != Dialect::Vulkan)? {
                Ok(spirv) => {
                    let origins = lines.into_iter().map(|line| line.origin).collect();
                    let (files, initialisers) = (unit.files.clone(), initialisers(&unit));
                    return Ok((spirv, Glsl { dialect, origins, files, initialisers }));
                }
                Err(refusal) => Failure::new(refusal, lines),
            };
            let is_repaired = dialect != Dialect::Vulkan && failure.repair(&mut repairs);
            if furthest.as_ref().is_none_or(|known| failure.progress > known.progress) {
                furthest = Some(failure);
            }
            if !is_repaired {
                break;
            }
        }
    }
    Err(furthest.expect("every file has a dialect").into_error(file))
}

/// A variable's name as the user wrote it, before any rewriting.
pub(crate) fn own_name(name: &str) -> String {
    name.strip_prefix(PREFIX).unwrap_or(name).replace(opaque::DOT, ".")
}

impl Failure {
    fn new(refusal: Refusal, mut lines: Vec<Line>) -> Self {
        lines.truncate(refusal.line.unwrap_or(usize::MAX));
        let progress = lines.iter().filter(|line| line.origin.is_some()).count();
        let line = lines.pop().filter(|_| refusal.line.is_some());
        Self { progress: progress + usize::from(line.is_none()), refusal, line }
    }

    /// Adds what may avoid this error, and returns whether that is anything new.
    fn repair(&self, repairs: &mut Repairs) -> bool {
        let tokens = tokens(self.line.as_ref().map(|line| &line.text[..]));
        if self.refusal.message.contains("overloaded functions must have") {
            let declared = tokens.array_windows().find(|[kind, name, open]| {
                kind.is_word() && name.is_word() && kind.text != "return" && open.text == "("
            });
            return declared.is_some_and(|[_, name, _]| {
                !name.text.starts_with(PREFIX) && repairs.own_functions.insert(name.text.into())
            });
        }
        // Shadertoy's site declares each channel by what is bound to it.
        let is_channel =
            |token: &&Token| token.text.len() == 9 && token.text.starts_with("iChannel");
        self.refusal.message.contains("no matching overloaded function")
            && tokens.iter().filter(is_channel).any(|channel| {
                let kind = repairs.channels.entry(channel.text.into()).or_insert("sampler2D");
                let before = *kind;
                *kind = if before == "sampler2D" { "samplerCube" } else { "sampler3D" };
                *kind != before
            })
    }

    fn into_error(self, main_file: &Path) -> Error {
        let message = self.refusal.message.replace(opaque::DOT, ".").replace(PREFIX, "");
        let cause = format!("glslang: {message}");
        let Some((file, number)) = self.line.and_then(|line| line.origin) else {
            return Error::in_file(main_file, cause);
        };
        let whole = quadwave_loader::read_text(&file).unwrap_or_default();
        let text = whole.lines().nth(number as usize - 1).unwrap_or_default();
        // A message begins with the token at fault, in quotes.
        let quoted = message.strip_prefix('\'').and_then(|rest| Some(rest.split_once('\'')?.0));
        let token = tokens([text]).into_iter().find(|token| Some(token.text) == quoted);
        let indent = text.len() - text.trim_start().len();
        let span = token.map_or(indent..text.len(), |at| at.start..at.start + at.text.len());
        Error::at(Location::in_line(file.to_path_buf(), number, text.into(), span), cause)
    }
}

/// Reads each `uniform TYPE NAME = …;` whose value is a number, or a constructor of numbers.
fn initialisers(unit: &Unit) -> Vec<(String, Vec<f64>)> {
    let code = unit.lines.iter().map(|line| line.text.trim()).filter(|text| !text.starts_with('#'));
    let code = Vec::from_iter(code).join(" ");
    let read = |statement: &str| {
        let (declaration, value) = statement.rsplit_once("uniform ")?.1.split_once('=')?;
        let name = declaration.split_whitespace().last()?.split('[').next()?;
        let listed = value.split_once('(').map_or(value, |(_, inside)| inside);
        let numbers = listed.trim().trim_matches([')', '{', '}']).split(',');
        let numbers = numbers.map(|number| match number.trim() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            number => number.trim_end_matches(['f', 'F', 'u', 'U']).parse().ok(),
        });
        Some((name.to_owned(), numbers.collect::<Option<_>>()?))
    };
    code.split(';').filter_map(read).collect()
}
