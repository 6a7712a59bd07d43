//! The state that is shared while each of a shader's inputs gets its value.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use quadwave_report::{Error, words};

use super::defaults::{Defaults, spell};
use super::given::{Given, Inputs};
use crate::plan::Plan;
use crate::spirv::dependence::Input;
use crate::spirv::interface::Interface;

/// The most bytes in all buffers and images together.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

/// What was chosen for the inputs that the user left out.
#[derive(Clone, Default)]
pub(crate) struct Assumed {
    /// One statement each.
    pub statements: Vec<String>,
    /// The uniforms among them that are no arrays.
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// The inputs that hold a guessed value.
    pub inputs: HashSet<Input>,
}

impl Assumed {
    pub(super) fn uniform(&mut self, name: String, values: Vec<f64>) {
        self.statements.push(format!("{name} = {}", spell(&values)));
        self.uniforms.push((name, values));
    }
}

/// The names of one kind that the shader has, and those of the user's that have been found.
#[derive(Default)]
pub(super) struct Names {
    pub known: Vec<String>,
    pub found: HashSet<String>,
}

impl Names {
    /// The last value that is given for any of these names.
    pub(super) fn find<'a, T>(
        &mut self,
        all: &'a [Given<T>],
        names: &[String],
    ) -> Option<&'a Given<T>> {
        let matching = Vec::from_iter(all.iter().filter(|given| names.contains(&given.name)));
        self.found.extend(matching.iter().map(|given| given.name.clone()));
        matching.last().copied()
    }

    pub(super) fn refuse_unknown<T>(&self, all: &[Given<T>], noun: &str) -> Result<(), Error> {
        let unknown = all.iter().find(|given| !self.found.contains(&given.name));
        unknown.map_or(Ok(()), |given| Err(given.unknown(noun, &self.known)))
    }
}

pub(super) struct Binder<'a> {
    pub file: &'a Path,
    pub interface: &'a Interface,
    pub inputs: &'a Inputs,
    /// The source's own values for its uniforms.
    pub initialisers: &'a [(String, Vec<f64>)],
    pub defaults: Defaults,
    /// A picture's last row is at texture coordinate 0, as on Shadertoy.
    pub flips_textures: bool,
    pub plan: Plan,
    pub assumed: Assumed,
    pub uniforms: Names,
    pub textures: Names,
    pub buffers: Names,
    /// By the ID of a pointer type, the index of a buffer that such pointers point at.
    pub pointees: HashMap<u32, usize>,
    pub bytes: u64,
}

impl Binder<'_> {
    pub(super) fn invalid(&self, cause: String) -> Error {
        Error::in_file(self.file, cause)
    }

    pub(super) fn unsupported(&self, what: String) -> Error {
        self.invalid(format!("{what} is not supported")).inconclusive()
    }

    /// Counts the bytes of a buffer or image, before they are made.
    pub(super) fn reserve(&mut self, name: &str, bytes: u64) -> Result<(), Error> {
        const MOST_RESOURCES: usize = 1024;
        self.bytes = self.bytes.saturating_add(bytes);
        let limit = match self.plan.buffers.len() + self.plan.images.len() {
            MOST_RESOURCES.. => format!("{MOST_RESOURCES} buffers and images"),
            _ if self.bytes > MOST_BYTES => words::mebibytes(MOST_BYTES),
            _ => return Ok(()),
        };
        Err(self.invalid(format!("with `{name}`, the inputs are past the limit of {limit}")))
    }
}
