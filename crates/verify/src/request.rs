//! A file of IR to verify, with the limits of the search.

use std::collections::BTreeSet;
use std::path::Path;

use quadwave_ir::{Function, Module, Reference};
use quadwave_isa::Chip;
use quadwave_report::{Diagnostic, DiagnosticKind, Error, Location, files};
use quadwave_scenario::Options;

use crate::input::poison;
use crate::input::poison::PoisonBindings;
use crate::input::test_input::TestInput;
use crate::outside::template;
use crate::verification::Verified;

/// Limits on the search for a failing input.
#[derive(Clone, Copy)]
pub(crate) struct SearchBudget<'a> {
    /// The most inputs to generate.
    pub inputs: u64,
    /// Whether a failure is shrunk and described. Otherwise only its kind and its input are
    /// reported.
    pub explains: bool,
    /// An input that runs more IR instructions than this counts as non-terminating.
    pub steps: u64,
    /// An input to try before the others.
    pub first: Option<&'a TestInput>,
}

impl SearchBudget<'_> {
    pub(crate) const FULL: Self = Self { inputs: 1024, steps: 6000, explains: true, first: None };
}

/// A file of IR, with the options for verifying it.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub file: &'a Path,
    pub text: &'a str,
    pub options: &'a Options,
    /// The only function to verify, if not all.
    pub wanted: Option<&'a str>,
    pub budget: SearchBudget<'a>,
}

/// A request whose file has been parsed for one target.
pub(crate) struct ParsedFile<'a> {
    pub file: &'a Path,
    pub text: &'a str,
    pub module: &'a Module,
    pub reference: Reference<'a>,
    pub poison_bindings: &'a PoisonBindings,
    pub options: &'a Options,
    pub budget: SearchBudget<'a>,
}

impl Request<'_> {
    /// The chip to assume under a policy, where it decides only the layout of descriptors and the
    /// reach of permutes.
    pub(crate) fn chip(&self) -> &'static Chip {
        self.options.chip.unwrap_or(Chip::DEFAULT)
    }

    /// Parses the file, and calls `work` with the wanted functions. With `bind_for`, `poison`
    /// resources are first replaced with that chip's descriptors. `attributes` are added to every
    /// function.
    pub(crate) fn with_parsed_file<T>(
        &self,
        bind_for: Option<&'static Chip>,
        attributes: &[(String, String)],
        work: impl FnOnce(&ParsedFile, &[&Function]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { file, options, budget, .. } = *self;
        let mut module = Module::parse(self.text);
        let (mut text, poison_bindings) = match bind_for {
            Some(chip) => poison::bind_poison_resources(self.text, &module, chip)?,
            None => (self.text.to_owned(), PoisonBindings::default()),
        };
        if !poison_bindings.functions.is_empty() {
            module = Module::parse(&text);
        }
        if let Some(numbered) = bind_for.and_then(|_| template::numbered(&text, &module)) {
            text = numbered;
            module = Module::parse(&text);
        }
        for function in &mut module.functions {
            attributes.iter().for_each(|(name, value)| add_attribute(function, name, value));
        }
        let parsed = ParsedFile {
            file,
            text: &text,
            module: &module,
            reference: Reference::new(&module),
            poison_bindings: &poison_bindings,
            options,
            budget,
        };
        work(
            &parsed,
            &Vec::from_iter(
                module.functions.iter().filter(|function| is_wanted(function, self.wanted)),
            ),
        )
    }
}

impl ParsedFile<'_> {
    pub(crate) fn locate(&self, span: std::ops::Range<usize>) -> Location {
        Location::in_text(self.file, self.text, span)
    }

    pub(crate) fn unknown(
        &self,
        function: &Function,
        kind: DiagnosticKind,
        message: &str,
    ) -> Verified {
        Verified::unknown(
            function,
            Diagnostic::new(kind, message).at(self.locate(function.span.clone())),
        )
    }
}

/// Reads a file of IR, and checks that it defines the `wanted` function, or any function if none is
/// named.
pub(crate) fn read(file: &Path, options: &Options, wanted: Option<&str>) -> Result<String, Error> {
    if files::extension(file) == "mir" {
        return Err(Error::in_file(file, "MIR is not supported").inconclusive());
    }
    let text = quadwave_loader::read_ir(file, &options.for_loader()?)?;
    if Module::parse(&text).functions.iter().any(|function| is_wanted(function, wanted)) {
        return Ok(text);
    }
    let cause = wanted.map_or("this defines no function of LLVM IR".into(), |name| {
        format!("no function is named `{name}`")
    });
    Err(Error::in_file(file, cause))
}

pub(crate) fn is_wanted(function: &Function, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|name| name.trim_start_matches('@') == function.name)
}

/// Adds an attribute as `llc` does for its flags: target features are appended, and for anything
/// else the function's own value wins.
fn add_attribute(function: &mut Function, name: &str, value: &str) {
    match function.attributes.get_mut(name) {
        Some(own) if name == "target-features" => *own += &format!(",{value}"),
        Some(_) => {}
        None => drop(function.attributes.insert(name.to_owned(), value.to_owned())),
    }
    if value == "true" {
        function.assume_float_option(name);
    }
}

/// The file's text with only the functions that `functions` depend on, and with `functions`
/// themselves if `keeps_own` is set.
pub(crate) fn context(
    text: &str,
    module: &Module,
    functions: &[&Function],
    keeps_own: bool,
) -> String {
    let (mut needed, mut open) = (
        BTreeSet::from_iter(
            functions.iter().filter(|_| keeps_own).map(|function| &function.name[..]),
        ),
        functions.to_vec(),
    );
    // A variable's initialiser or an alias may name a function.
    let named = module
        .functions
        .iter()
        .filter(|function| keeps_own && module.is_named_by_global(&function.name));
    open.extend(named.filter(|function| needed.insert(&function.name)));
    while let Some(user) = open.pop() {
        let new = user.mentions().filter(|name| needed.insert(name));
        open.extend(
            new.filter_map(|name| module.functions.iter().find(|function| function.name == name)),
        );
    }
    let mut text = text.to_owned();
    for other in
        module.functions.iter().rev().filter(|function| !needed.contains(&function.name[..]))
    {
        // Blank lines replace the function, so that line numbers stay the same.
        text.replace_range(
            other.span.clone(),
            &"\n".repeat(text[other.span.clone()].matches('\n').count()),
        );
    }
    text
}
