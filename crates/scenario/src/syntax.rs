//! Reading and writing RON.

use ron::extensions::Extensions;

use crate::model::Scenario;

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub(crate) fn parse(text: &str) -> ron::error::SpannedResult<Scenario> {
    options().from_str(text)
}

/// A scenario laid out as a person would: one resource, register or vertex a line.
pub fn print(scenario: &Scenario) -> ron::Result<String> {
    let layout = ron::ser::PrettyConfig::new().depth_limit(3).new_line("\n").escape_strings(false);
    Ok(options().to_string_pretty(scenario, layout)? + "\n")
}
