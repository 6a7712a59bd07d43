//! Reading and writing RON.

use std::path::Path;

use quadwave_report::{Error, files};
use ron::extensions::Extensions;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Why the set-up of a shader on standard input cannot be saved.
pub const NEEDS_A_FILE: &str =
    "a scenario must name this shader's file, and standard input is none; save the shader first";

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> ron::error::SpannedResult<T> {
    options().from_str(text)
}

/// A scenario laid out as a person would: one resource, register or vertex a line.
pub fn print(scenario: &impl Serialize) -> ron::Result<String> {
    let layout = ron::ser::PrettyConfig::new().depth_limit(3).new_line("\n").escape_strings(false);
    Ok(options().to_string_pretty(scenario, layout)? + "\n")
}

/// Writes a scenario file.
pub fn save(scenario: &impl Serialize, path: &Path) -> Result<(), Error> {
    if files::extension(path) != "ron" {
        return Err(Error::in_file(path, "a scenario's name must end in .ron"));
    }
    let text = print(scenario).map_err(|error| Error::in_file(path, error))?;
    files::write_atomically(path, |out| writeln!(out, "{text}"))
}
