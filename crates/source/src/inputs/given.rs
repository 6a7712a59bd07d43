//! What the user supplies.

use std::path::PathBuf;

use quadwave_report::{Error, Location, words};

use crate::spirv::types::Scalar;

/// A value for something that the shader names.
#[derive(Clone, Debug)]
pub(crate) struct Given<T> {
    /// The name in the source.
    pub name: String,
    /// What it is set to.
    pub value: T,
    /// Where a mistake in it is reported.
    pub place: Location,
}

impl<T> Given<T> {
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(self.place.clone(), format!("`{}` {cause}", self.name))
    }

    /// The error for a name that the shader lacks. `noun` is the kind of the `known` names.
    pub(super) fn unknown(&self, noun: &str, known: &[String]) -> Error {
        const LISTED: usize = 100;
        let mut names = Vec::from_iter(known.iter().take(LISTED).map(|name| format!("`{name}`")));
        names.extend((known.len() > LISTED).then(|| "and more".into()));
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        self.error(format_args!("is no {noun} of the shader, which has {names}"))
    }
}

impl Given<Vec<f64>> {
    /// Fails unless these are `count` values of a type.
    pub(super) fn expect(&self, scalar: Scalar, count: usize) -> Result<(), Error> {
        if self.value.len() != count {
            return Err(self.miscounted(count));
        }
        self.expect_in_range(scalar, &self.value)
    }

    pub(super) fn miscounted(&self, count: usize) -> Error {
        self.error(format_args!("takes {}, not {}", words::count(count, "value"), self.value.len()))
    }

    pub(super) fn expect_in_range(&self, scalar: Scalar, values: &[f64]) -> Result<(), Error> {
        let Some(value) = values.iter().find(|&&value| !scalar.holds(value)) else { return Ok(()) };
        Err(self.error(format_args!("cannot hold {value}, as it is of type {scalar}")))
    }
}

/// The user's inputs. Of two values for one name, the later counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    /// The picture's size, or the invocations that a dispatch covers.
    pub size: Option<(u32, u32)>,
    /// A dispatch's workgroups.
    pub groups: Option<[u32; 3]>,
    /// Members of blocks, specialisation constants and varyings.
    pub uniforms: Vec<Given<Vec<f64>>>,
    /// A picture file for each image.
    pub textures: Vec<Given<PathBuf>>,
    /// The bytes of whole blocks.
    pub buffers: Vec<Given<Vec<u8>>>,
}
