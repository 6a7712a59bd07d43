//! Files with several functions, and the ways to compile IR into one with `llc`.

use std::path::{Path, PathBuf};

use quadwave_isa::{Chip, WaveSize};

use crate::error::Error;
use crate::llc::flags::{Flags, run_lines};
use crate::object::Object;
use crate::options::Options;
use crate::shader::Shader;
use crate::{entry, llc, read};

/// A file of machine code, from which each function can be taken as a shader.
pub struct Listing {
    object: Object,
    file: PathBuf,
    options: Options,
}

impl Listing {
    /// Loads a file of any supported form.
    pub fn of_file(path: &Path, options: &Options) -> Result<Self, Error> {
        let object = read::object(path, options).map_err(|problem| problem.in_file(path))?;
        Ok(Self { object, file: path.into(), options: options.clone() })
    }

    /// Whether the file defines this symbol.
    pub fn has_label(&self, name: &str) -> bool {
        self.object.labels.contains_key(name)
    }

    /// Whether the file has PAL's metadata.
    pub fn is_for_pal(&self) -> bool {
        self.object.metadata.is_for_pal()
    }

    /// The named function or, with no name, the only one. A wave size in the options overrides
    /// `wave_size`.
    pub fn shader(&self, name: Option<&str>, wave_size: Option<WaveSize>) -> Result<Shader, Error> {
        let wave_size = self.options.wave_size.or(wave_size);
        let options = Options { entry: name.map(str::to_owned), wave_size, ..self.options.clone() };
        entry::shader(&self.object, &self.file, &options)
            .map_err(|problem| problem.in_file(&self.file))
    }
}

/// One way to compile a file of IR.
#[derive(Clone)]
pub struct Build {
    flags: Flags,
    options: Options,
}

impl Build {
    /// One build for each distinct RUN line, and the RUN lines that gave none. If the options
    /// choose a chip, or there are no RUN lines, there is a single build.
    pub fn all_of(ir: &str, options: &Options) -> (Vec<Self>, Vec<String>) {
        let build = |flags| Self { flags, options: options.clone() };
        let is_chosen =
            options.chip.is_some() || options.llc_flags.iter().any(|flag| flag.contains("-mcpu"));
        let lines = run_lines(ir);
        if is_chosen || lines.is_empty() {
            return (vec![build(Flags::for_file(ir, options))], Vec::new());
        }
        let (mut builds, mut skipped) = (Vec::<Self>::new(), Vec::new());
        for line in lines {
            match Flags::of_line(&line)
                .filter(|flags| flags.chip().is_some())
                .map(|flags| flags.completed(ir, options))
            {
                Some(flags) if builds.iter().any(|build| build.flags == flags) => {}
                Some(flags) => builds.push(build(flags)),
                None => skipped.push(line),
            }
        }
        (builds, skipped)
    }

    /// Why none of these RUN lines gave a build.
    pub fn why_none(skipped: &[String]) -> &'static str {
        let is_for_our_chip =
            |line: &String| Flags::of_any_line(line).is_some_and(|flags| flags.chip().is_some());
        match skipped.iter().any(is_for_our_chip) {
            true => {
                "the RUN lines for supported chips make no machine code; name a chip with --target"
            }
            false => "no RUN line calls llc for a supported chip; name one with --target",
        }
    }

    /// The major version of `llc`, if it reports one.
    pub fn llvm_major(&self) -> Option<u32> {
        llc::version(&self.options).ok().map(|version| version.1)
    }

    /// The flags that `llc` is given.
    pub fn flags(&self) -> &[String] {
        &self.flags.0
    }

    /// The chip, or why it is not supported.
    pub fn chip(&self) -> Result<&'static Chip, String> {
        Chip::named(self.flags.value("mcpu").unwrap_or_default()).map_err(|error| error.to_string())
    }

    /// The wave size, if the flags name one.
    pub fn wave_size(&self) -> Option<WaveSize> {
        self.flags.wave_size()
    }

    /// This build with `-opt-bisect-limit`, so that only the first `passes` optional passes run.
    pub fn limited_to(&self, passes: usize) -> Self {
        let mut build = self.clone();
        build.flags.0.push(format!("-opt-bisect-limit={passes}"));
        build
    }

    /// This build without the flags whose names begin with `start`.
    pub fn without(&self, start: &str) -> Self {
        let mut build = self.clone();
        build.flags.0.retain(|flag| !flag.trim_start_matches('-').starts_with(start));
        build
    }

    /// The passes that `llc` may skip, in the order in which it runs them on this IR.
    pub fn optional_passes(&self, ir: &str) -> Option<Vec<String>> {
        let (_, messages) =
            llc::call(ir, &self.limited_to(i32::MAX as usize).flags, &self.options).ok()?;
        let name = |line: &str| {
            Some(
                line.strip_prefix("BISECT: ")?
                    .split_once(") ")?
                    .1
                    .rsplit_once(" on ")?
                    .0
                    .to_owned(),
            )
        };
        Some(messages.lines().filter_map(name).collect())
    }

    /// The LLVM function attributes that are equivalent to the flags, as names and values.
    pub fn attributes(&self) -> Vec<(String, String)> {
        let attribute = |flag: &String| {
            let flag = flag.trim_start_matches('-');
            let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
            let (name, value) = match (name, value) {
                ("mattr", _) => ("target-features", value),
                ("fp-contract", "fast") => (name, "true"),
                ("denormal-fp-math" | "denormal-fp-math-f32", _) => (name, value),
                (_, "true" | "1") if name.ends_with("fp-math") => {
                    (name.strip_prefix("enable-")?, "true")
                }
                _ => return None,
            };
            Some((name.to_owned(), value.to_owned()))
        };
        self.flags.0.iter().filter_map(attribute).collect()
    }

    /// Compiles `ir`, and returns the code and, if it could be read, the assembly text. `file` is
    /// only named in messages.
    pub fn compile(&self, ir: &str, file: &Path) -> Result<(Listing, Option<String>), Error> {
        let (object, text) = llc::object_with(ir, &self.flags, &self.options)
            .map_err(|problem| problem.in_file(file))?;
        let options = Options { wave_size: self.flags.wave_size(), ..self.options.clone() };
        Ok((Listing { object, file: file.into(), options }, text))
    }
}
