//! The ways to compile a file of IR with `llc`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use quadwave_isa::{Chip, WaveSize};

use crate::error::Error;
use crate::listing::Listing;
use crate::llc;
use crate::llc::flags::Flags;
use crate::llc::recipe::Recipe;
use crate::llc::run_line::RunLine;
use crate::options::Options;

/// One way to compile a file of IR.
#[derive(Clone)]
pub struct Build {
    recipe: Recipe,
    options: Options,
}

impl Build {
    /// One build for each distinct RUN line, and the RUN lines that gave none. If the options
    /// choose a chip, or there are no RUN lines, there is a single build.
    pub fn all_of(ir: &str, options: &Options) -> (Vec<Self>, Vec<String>) {
        let build = |recipe| Self { recipe, options: options.clone() };
        let is_chosen =
            options.chip.is_some() || options.llc_flags.iter().any(|flag| flag.contains("-mcpu"));
        let lines = RunLine::all_in(ir);
        if is_chosen || lines.is_empty() {
            return (vec![build(Recipe::for_file(ir, options))], Vec::new());
        }
        let (mut builds, mut skipped) = (Vec::<Self>::new(), Vec::new());
        for line in lines {
            match Recipe::of_line(&line).map(|recipe| recipe.completed(ir, options)) {
                Some(recipe) if builds.iter().any(|build| build.recipe == recipe) => {}
                Some(recipe) => builds.push(build(recipe)),
                None => skipped.push(line.text),
            }
        }
        (builds, skipped)
    }

    /// Why no RUN line of this file gave a build.
    pub fn why_none(ir: &str) -> &'static str {
        let is_for_our_chip =
            |line: &RunLine| Flags::of_any_line(line).is_some_and(|flags| flags.chip().is_some());
        match RunLine::all_in(ir).into_iter().find(is_for_our_chip) {
            Some(RunLine { edits: None, .. }) => {
                "a RUN line uses more of sed than the commands s/A/B/, s/A/B/g and /A/d"
            }
            Some(_) => {
                "the RUN lines for supported chips make no machine code; name a chip with --target"
            }
            None => "no RUN line calls llc for a supported chip; name one with --target",
        }
    }

    /// The IR after the RUN line's `sed` commands. `file` is only named in messages.
    pub fn source<'a>(&self, ir: &'a str, file: &Path) -> Result<Cow<'a, str>, Error> {
        self.recipe.source(ir).map_err(|problem| problem.in_file(file))
    }

    /// The RUN line's `sed` commands.
    pub fn edits(&self) -> Vec<String> {
        self.recipe.edits.iter().map(ToString::to_string).collect()
    }

    /// This build with another `llc`.
    pub fn by(&self, llc: &Path) -> Self {
        let options = Options { llc: Some(llc.into()), ..self.options.clone() };
        Self { options, ..self.clone() }
    }

    /// This build with each other release of `llc` on `PATH`, by major version.
    pub fn by_other_releases(&self) -> BTreeMap<u32, Self> {
        let (own, builds) = (self.llvm_major(), llc::tools::installed().map(|llc| self.by(&llc)));
        let numbered = builds.filter_map(|build| Some((build.llvm_major()?, build)));
        numbered.filter(|(major, _)| Some(*major) != own).collect()
    }

    /// The major version of `llc`, if it reports one.
    pub fn llvm_major(&self) -> Option<u32> {
        llc::version(&self.options).ok().map(|version| version.1)
    }

    /// The flags that `llc` is given.
    pub fn flags(&self) -> &[String] {
        &self.recipe.flags.0
    }

    /// The chip, or why it is not supported.
    pub fn chip(&self) -> Result<&'static Chip, String> {
        Chip::named(self.recipe.flags.value("mcpu").unwrap_or_default())
            .map_err(|error| error.to_string())
    }

    /// The wave size, if the flags name one.
    pub fn wave_size(&self) -> Option<WaveSize> {
        self.recipe.flags.wave_size()
    }

    /// This build with one more flag.
    pub fn with(&self, flag: &str) -> Self {
        let mut build = self.clone();
        build.recipe.flags.0.push(flag.to_owned());
        build
    }

    /// This build with `-opt-bisect-limit`, so that only the first `passes` optional passes run.
    pub fn limited_to(&self, passes: usize) -> Self {
        self.with(&format!("-opt-bisect-limit={passes}"))
    }

    /// This build without the flags whose names begin with `start`.
    pub fn without(&self, start: &str) -> Self {
        let mut build = self.clone();
        build.recipe.flags.0.retain(|flag| !flag.trim_start_matches('-').starts_with(start));
        build
    }

    /// The passes that `llc` may skip, in the order in which it runs them on this IR.
    pub fn optional_passes(&self, ir: &str) -> Option<Vec<String>> {
        let (_, messages) =
            llc::call(ir, &self.limited_to(i32::MAX as usize).recipe.flags, &self.options).ok()?;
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
        self.recipe.flags.0.iter().filter_map(attribute).collect()
    }

    /// Compiles `ir`, and returns the code and, if it could be read, the assembly text. `file` is
    /// only named in messages.
    pub fn compile(&self, ir: &str, file: &Path) -> Result<(Listing, Option<String>), Error> {
        let (object, text) = llc::object_with(ir, &self.recipe.flags, &self.options)
            .map_err(|problem| problem.in_file(file))?;
        let options = Options { wave_size: self.recipe.flags.wave_size(), ..self.options.clone() };
        Ok((Listing { object, file: file.into(), options }, text))
    }
}
